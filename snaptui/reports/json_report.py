"""`check --format json`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from snaptui.core.findings import Finding, Scores
from snaptui.reports.row_details import find_file_lines
from snaptui.review.items import ReviewItem
from snaptui.review.queue import Queue
from snaptui.review.review import Review
from snaptui.review.rows import PatternRow

_VLM_FIELD_NAMES = "vision_model", "explanation", "elements"
_SCORE_NAMES = [field.name for field in fields(Scores)]


def format_report(review: Review, queue: Queue, *, include_vlm_fields: bool) -> str:
    linked_ids: defaultdict[str | None, list[str]] = defaultdict(list)
    for item in queue.items:
        linked_ids[item.change.primary_change_id].append(item.change.id)
    rows = queue.undecided_rows
    lines = find_file_lines(review, [(row.first_example.member.item, row.first_example.line) for row in rows])
    patterns = _format_list(_serialize_pattern(row, line, linked_ids) for row, line in zip(rows, lines, strict=True))
    changes = _format_list(_serialize_change(item, queue, include_vlm_fields) for item in queue.items)
    files = json.dumps([{"path": file.path, "reason": file.reason} for file in review.unreviewed])
    report = f'{{"version": 1, "patterns": {patterns}, "changes": {changes}, "unreviewed": {files}}}'
    # CI runners execute `##[command]` anywhere in a line. The JSON escape hides it and preserves the value.
    return report.replace("##[", "#\\u0023[")


def _format_list(records: Iterable[Mapping[str, Any]]) -> str:
    return f"[\n{',\n'.join(map(json.dumps, records))}\n]"


def _serialize_pattern(row: PatternRow, line: int, linked_ids: Mapping[str | None, Sequence[str]]) -> dict[str, Any]:
    displayed = row.first_example.member.item.change
    ids = [member.item.change.id for member in row.members if not member.item.change.is_unchanged]
    return {
        "id": row.id,
        "kind": row.kind,
        "summary": row.summary,
        "changes": [*ids, *(linked_id for change_id in ids for linked_id in linked_ids.get(change_id, ()))],
        "edit_count": row.edit_count,
        "location": {"path": displayed.path, "entry": displayed.part.entry, "line": line},
    }


def _serialize_change(item: ReviewItem, queue: Queue, include_vlm_fields: bool) -> dict[str, Any]:
    change, analysis = item.change, item.analysis
    assert analysis is not None
    rename_source = change.renamed_from
    return {
        "id": change.id,
        "path": change.path,
        "entry": change.part.entry,
        "status": change.status,
        "kind": analysis.content_type,
        "verdict": analysis.verdict.label,
        "group": queue.group_ids[change.id],
        "patterns": [row.id for row in queue.rows_by_change[change.id] if not row.decision_state],
        "accepted": item.decision_state == "accepted",
        "ignored": item.is_ignored,
        "previously_rejected": item.is_previously_rejected,
        "comment": None,
        "origin": change.origin,
        "pending": change.pending_path,
        "renamed_from": rename_source and rename_source.path,
        "renamed_from_entry": rename_source and rename_source.part.entry,
        "note": analysis.model_error or change.note,
        "scores": {name: getattr(analysis.scores, name) for name in _SCORE_NAMES},
        "findings": [_serialize_finding(item, finding) for finding in analysis.findings],
        **{name: getattr(analysis, name) for name in _VLM_FIELD_NAMES if include_vlm_fields},
    }


def _serialize_finding(item: ReviewItem, finding: Finding) -> dict[str, Any]:
    return {
        "category": finding.category_name,
        "summary": finding.summary,
        "old": finding.old,
        "new": finding.new,
        "source": finding.source,
        "ignored": finding.category in item.ignored_categories,
        "box": finding.box,
        "line": finding.line,
    }
