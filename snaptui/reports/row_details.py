"""What the text and Markdown reports say about a row, and where a row is in its file."""

from collections import Counter
from collections.abc import Iterator

from snaptui.core.findings import Finding
from snaptui.formats.presentation import find_stored_line
from snaptui.review.items import ReviewItem
from snaptui.review.review import Review
from snaptui.review.rows import PatternRow, Section


def get_section_title(section: Section) -> str:
    # A rejected change is no longer in the working tree, so every decided row in a report is accepted.
    return "ACCEPTED" if section is Section.DECIDED else section


def is_headed_by_summary(row: PatternRow) -> bool:
    """False if the title of its one snapshot is the heading of `row`."""
    return len(row.members) > 1 or row.is_described_by_rules


def list_findings(row: PatternRow) -> list[Finding]:
    """Return the findings to print, or none if the summary in the heading of `row` already states them."""
    if row.is_described_by_rules:
        return []
    findings = row.representative.rank_findings()
    return [] if is_headed_by_summary(row) and [finding.summary for finding in findings] == [row.summary] else findings


def list_categories(row: PatternRow) -> list[str]:
    """Return the category names of the findings of `row`, the most common first."""
    counts = Counter(finding.category_name for member in row.members for finding in member.findings)
    return [name for name, _ in counts.most_common()]


def list_properties(row: PatternRow) -> list[tuple[str, str]]:
    """Return the properties of `row` that its summary does not already state."""
    return [
        (name, text) for name, text in row.list_properties() if name != "locations" or not row.has_locations_in_summary
    ]


def list_remarks(row: PatternRow) -> Iterator[str]:
    item = row.representative.item
    yield from row.list_notes()
    if item.change.is_unchanged:
        yield "This snapshot has not changed. Accepting the row dismisses it."
    if not row.decision_state and (count := sum(member.item.is_previously_rejected for member in row.members)):
        yield "The same content was rejected before" + (f", in {count:,} of them." if row.members[1:] else ".")
    if item.change.note:
        yield item.change.note


def find_file_lines(review: Review, locations: list[tuple[ReviewItem, int | None]]) -> list[int]:
    """Convert line numbers in display texts to those in the files on disk. It is 1 where there is no such text."""
    indexes = [
        index
        for index, (item, _) in enumerate(locations)
        if item.change.new and item.analysis and item.analysis.content_type == "text"
    ]
    lines = [1] * len(locations)
    pairs = review.contents.load_new_versions([locations[index][0].change for index in indexes])
    for index, pair in zip(indexes, pairs, strict=True):
        item, line = locations[index]
        if pair and item.change.new:
            lines[index] = max(1, item.change.new.line_offset + find_stored_line(pair, line))
    return lines
