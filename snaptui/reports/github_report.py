"""`check --format github`: workflow annotations for the rows of the queue, in its order."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from snaptui.core.categories import Category
from snaptui.core.findings import Verdict
from snaptui.core.text import format_count
from snaptui.reports.escaping import escape_output
from snaptui.reports.row_details import find_file_lines, list_categories
from snaptui.review.items import ReviewItem
from snaptui.review.queue import Queue
from snaptui.review.review import Review
from snaptui.review.rows import PatternRow, Section

_MAX_ANNOTATIONS = 50  # GitHub displays 10 per level for a step, and 50 for a job.
_MAX_ANNOTATIONS_PER_ROW = 3
_ANNOTATION_LEVELS: dict[Verdict | None, str] = {Verdict.CHANGED: "error", Verdict.UNSURE: "warning"}


@dataclass(frozen=True, slots=True)
class _Annotation:
    item: ReviewItem
    line: int | None
    level: str
    title: str
    message: str


def format_report(review: Review, queue: Queue) -> str:
    rows = (row for row in queue.undecided_rows if row.section is not Section.IGNORED)
    annotations = list(itertools.islice((item for row in rows for item in _list_annotations(row)), _MAX_ANNOTATIONS))
    line_numbers = find_file_lines(review, [(annotation.item, annotation.line) for annotation in annotations])
    lines = list(map(_format_annotation, annotations, line_numbers, strict=True))
    lines += (
        f"::notice file={_escape_property(file.path)},title=UNREVIEWED::{_escape_message(file.reason)}"
        for file in review.unreviewed
    )
    change_count = sum(item.needs_review for item in queue.items if item.change.primary_change_id is None)
    lines.append(f"{format_count(change_count, 'snapshot change')} to review.")
    if review.unreviewed:  # GitHub may omit their notices.
        lines.append(f"{format_count(len(review.unreviewed), 'changed file')} not reviewed.")
    return "\n".join(lines)


def _list_annotations(row: PatternRow) -> Iterator[_Annotation]:
    if notes := row.list_notes():
        item = row.representative.item
        line = next((example.line for example in row.examples[::-1] if example.line), None)
        yield _Annotation(item, line, "warning", "EXCEPTION", notes[0])
    other_count = len(row.members) - 1
    others = f" (and in {format_count(other_count, 'other snapshot')})" if other_count else ""
    if row.is_described_by_rules:
        item, title = row.first_example.member.item, next(iter(list_categories(row)), Category.OTHER)
        level = _ANNOTATION_LEVELS.get(row.verdict, "notice")
        yield _Annotation(item, row.first_example.line, level, title, row.summary + _format_entry(item) + others)
        return
    for example in row.examples[:_MAX_ANNOTATIONS_PER_ROW]:
        item, finding = example.member.item, example.finding
        if finding and finding.category not in item.ignored_categories:
            level = _ANNOTATION_LEVELS.get(finding.verdict, "notice")
            message = finding.summary + _format_entry(item) + others
            yield _Annotation(item, example.line, level, finding.category_name, message)


def _format_entry(item: ReviewItem) -> str:
    return f" in {item.change.part.entry}" if item.change.part.entry else ""


def _format_annotation(annotation: _Annotation, line_number: int) -> str:
    change = annotation.item.change
    properties = (
        f"file={_escape_property(change.pending_path or change.path)},line={line_number},title={annotation.title}"
    )
    return f"::{annotation.level} {properties}::{_escape_message(annotation.message)}"


def _escape_message(text: str) -> str:
    return escape_output(text.replace("%", "%25"))


def _escape_property(text: str) -> str:
    return _escape_message(text).replace(":", "%3A").replace(",", "%2C")
