"""`check --format markdown`, for a pull request comment or a job summary."""

import re
from collections.abc import Iterator, Sequence

from snaptui.core.text import format_count, truncate
from snaptui.reports.escaping import escape_output
from snaptui.reports.row_details import (
    get_section_title,
    is_headed_by_summary,
    list_findings,
    list_properties,
    list_remarks,
)
from snaptui.review.counts import format_verdict_counts
from snaptui.review.queue import Queue
from snaptui.review.rows import REVIEW_SECTIONS, PatternRow
from snaptui.scan.listing import UnreviewedFile

_MAX_REPORT_BYTES = 60_000  # GitHub limits a comment to 65,536 characters.
_MAX_CODE_SPAN_CHARACTERS = 300
_MAX_LINES_PER_ROW = 5
_MAX_TITLES_PER_ROW = 5
_MAX_UNREVIEWED_FILES = 20


def format_report(queue: Queue, unreviewed: Sequence[UnreviewedFile]) -> str:
    if not unreviewed:
        return _format_changes(queue, _MAX_REPORT_BYTES)
    lines = [f"\n\n### Unreviewed ({len(unreviewed):,})\n"]
    lines += (f"- {_format_code(file.path)}: {file.reason}" for file in unreviewed[:_MAX_UNREVIEWED_FILES])
    if len(unreviewed) > _MAX_UNREVIEWED_FILES:
        lines.append(f"- and {len(unreviewed) - _MAX_UNREVIEWED_FILES:,} more, which `snaptui check` lists")
    section = "\n".join(lines)
    return _format_changes(queue, _MAX_REPORT_BYTES - len(section.encode())) + section


def _format_changes(queue: Queue, max_bytes: int) -> str:
    if not (items := [item for item in queue.items if item.change.primary_change_id is None]):
        return "## Snapshots\n\nNo goldens have changed."
    totals = f"{format_count(len(items), 'change')}, {format_count(len(queue.undecided_rows), 'decision')}"
    blocks = [f"## Snapshots\n\n{totals}: {format_verdict_counts(items)}.\n"]
    remaining_bytes, omitted_count = max_bytes, 0
    for section, rows in queue.sections.items():
        heading, is_open = f"{get_section_title(section).capitalize()} ({len(rows):,})", section in REVIEW_SECTIONS
        blocks.append(f"### {heading}\n" if is_open else f"<details><summary>{heading}</summary>\n")
        for row in rows:
            text = "\n".join(_format_row(row)) if remaining_bytes > 0 else ""
            remaining_bytes -= len(text.encode()) + 1
            if remaining_bytes > 0:
                blocks.append(text)
            else:
                omitted_count += 1
        blocks.append("" if is_open else "\n</details>\n")
    if omitted_count:
        blocks.append(f"{format_count(omitted_count, 'more row')} did not fit here. Run `snaptui` to see them.")
    return "\n".join(blocks).rstrip()


def _format_row(row: PatternRow) -> Iterator[str]:
    member_count = len(row.members)
    if is_headed_by_summary(row):
        yield f"- **{member_count:,} ×** {_format_code(row.summary)}"
    else:
        yield f"- {'**Exception:** ' if row.kind == 'exception' else ''}{_format_code(row.title)}"
    findings = list_findings(row)
    for finding in findings[:_MAX_LINES_PER_ROW]:
        yield f"  - {_format_code(finding.category_name)} {_format_code(finding.summary)}"
    if len(findings) > _MAX_LINES_PER_ROW:
        yield f"  - and {format_count(len(findings) - _MAX_LINES_PER_ROW, 'more finding')}"
    yield from (f"  - {name}: {_format_code(text)}" for name, text in list_properties(row)[:_MAX_LINES_PER_ROW])
    yield from (f"  - {_format_code(remark)}" for remark in list_remarks(row))
    if is_headed_by_summary(row):
        titles = ", ".join(_format_code(member.item.change.title) for member in row.members[:_MAX_TITLES_PER_ROW])
        omitted_count = member_count - _MAX_TITLES_PER_ROW
        yield f"  - in {titles} and {omitted_count:,} more" if omitted_count > 0 else f"  - in {titles}"


def _format_code(text: str) -> str:
    """Return `text` as a code span, inside which GitHub renders no mention, link, emoji or HTML."""
    text = escape_output(truncate(text, _MAX_CODE_SPAN_CHARACTERS))
    delimiter = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{delimiter} {text} {delimiter}" if "`" in text or not text.strip() else f"`{text}`"
