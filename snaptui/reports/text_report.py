"""`check --format text`, and the summary that the pre-commit hook prints."""

from collections.abc import Iterator, Sequence

import click

from snaptui.core.changes import Change
from snaptui.core.text import format_count, truncate
from snaptui.formats.discovery import INCLUDE_HINT, SEARCHED_LOCATIONS, UPDATE_SNAPSHOTS_HINT
from snaptui.reports.escaping import escape_output
from snaptui.reports.row_details import (
    get_section_title,
    is_headed_by_summary,
    list_categories,
    list_findings,
    list_properties,
    list_remarks,
)
from snaptui.review.counts import format_verdict, format_verdict_counts
from snaptui.review.queue import Queue
from snaptui.review.rows import PatternRow, Section
from snaptui.scan.listing import UnreviewedFile

_MAX_FINDINGS_PER_ROW = 4
_MAX_PROPERTIES_PER_ROW = 8
_MAX_PROPERTY_CHARACTERS = 200
_MAX_TITLES_PER_ROW = 3
_SECTION_COLORS = {Section.REVIEW: "red", Section.REWORDED: "green", Section.COSMETIC: "green"}
_ORIGIN_SUFFIXES = {"working": "", "staged": " (staged)", "pending": " (pending)"}


def format_report(queue: Queue, unreviewed: Sequence[UnreviewedFile]) -> str:
    lines = []
    for section, rows in queue.sections.items():
        heading = f"{get_section_title(section)} ({len(rows):,})"
        lines.append(click.style(heading, fg=_SECTION_COLORS.get(section), bold=True))
        lines += [escape_output(line) for row in rows for line in _format_row(row)]
        lines.append("")
    if unreviewed:
        heading = click.style(f"UNREVIEWED ({len(unreviewed):,})", fg="yellow", bold=True)
        lines += [heading, *format_unreviewed(unreviewed), ""]
    if not queue.items:
        lines += ["No goldens have changed. snaptui looked for:", *(f"  {line}" for line in SEARCHED_LOCATIONS)]
        return "\n".join([*lines, INCLUDE_HINT, UPDATE_SNAPSHOTS_HINT])
    items = [item for item in queue.items if item.change.primary_change_id is None]
    change_count = format_count(len(items), "change")
    if not (unresolved := [item for item in items if item.needs_review]):
        return "\n".join([*lines, f"{change_count}: all accepted or ignored."])
    totals = f"{change_count}, {format_count(len(queue.undecided_rows), 'decision')}"
    return "\n".join([*lines, f"{totals}: {format_verdict_counts(unresolved)}. Run `snaptui` to review."])


def format_unreviewed(files: Sequence[UnreviewedFile]) -> Iterator[str]:
    """Yield the paths that share a reason, followed by that reason."""
    for reason in dict.fromkeys(file.reason for file in files):
        yield from (f"  {escape_output(file.path)}" for file in files if file.reason == reason)
        yield f"    {reason}"


def format_summary(rows: Sequence[PatternRow], max_rows: int) -> Iterator[str]:
    """Yield one unescaped line for each of the first `max_rows` rows, then a count of the others."""
    for row in rows[:max_rows]:
        label = "exception" if row.kind == "exception" else format_verdict(row.verdict)
        location = f"  in {row.title}" if len(row.members) == 1 else ""
        yield f"  {label:<9} {len(row.members):>5,} × {row.summary}{location}"
    if len(rows) > max_rows:
        yield f"  and {format_count(len(rows) - max_rows, 'more row')}"


def _format_title(change: Change) -> str:
    return change.title + _ORIGIN_SUFFIXES[change.origin]


def _format_row(row: PatternRow) -> Iterator[str]:
    item, member_count, indent = row.representative.item, len(row.members), " " * (len(row.id) + 4)
    tags = "".join(f" ({tag})" for tag in (row.kind, format_verdict(row.verdict)) if tag in ("exception", "unsure"))
    findings = list_findings(row)
    if is_headed_by_summary(row):
        categories = "" if findings else f"  [{', '.join(list_categories(row))}]"
        yield f"  {row.id}  {member_count:,} × {row.summary}{categories}{tags}"
    else:
        yield f"  {row.id}  {_format_title(item.change)}{tags}"
    for finding in findings[:_MAX_FINDINGS_PER_ROW]:
        source_tag = " (vlm)" if finding.source == "vlm" else ""
        ignored_tag = " (ignored)" if finding.category in item.ignored_categories else ""
        yield f"{indent}{finding.category_name}{source_tag}{ignored_tag}  {finding.summary}"
    if len(findings) > _MAX_FINDINGS_PER_ROW:
        yield f"{indent}and {format_count(len(findings) - _MAX_FINDINGS_PER_ROW, 'more finding')}"
    for name, text in list_properties(row)[:_MAX_PROPERTIES_PER_ROW]:
        yield f"{indent}{name}: {truncate(text, _MAX_PROPERTY_CHARACTERS)}"
    yield from (indent + remark for remark in list_remarks(row))
    if is_headed_by_summary(row):
        yield from (f"{indent}in {_format_title(member.item.change)}" for member in row.members[:_MAX_TITLES_PER_ROW])
        if member_count > _MAX_TITLES_PER_ROW:
            yield f"{indent}and {member_count - _MAX_TITLES_PER_ROW:,} more"
