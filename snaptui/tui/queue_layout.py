"""The rows that the reviewer can display: sections, patterns, and the changes of a pattern."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from snaptui.core.categories import Category
from snaptui.core.findings import FactChange
from snaptui.formats.presentation import has_image_suffix
from snaptui.review.counts import (
    Totals,
    compute_totals,
    count_categories,
    format_verdict_counts,
    list_distinct_items,
    matches_query,
)
from snaptui.review.queue import Queue
from snaptui.review.rows import Member, PatternRow, Section
from snaptui.review.state import ReviewState

type RowKey = tuple[str, ...]

_LARGE_ROW_MEMBER_COUNT = 500


@dataclass(frozen=True, slots=True)
class SectionSummary:
    verdict_counts: str
    changed_facts: Sequence[FactChange]
    category_counts: Sequence[tuple[Category, int]]


@dataclass(frozen=True, eq=False)
class Row:
    """What takes time proportional to the number of members is cached, because it is displayed after every key."""

    kind: Literal["section", "pattern", "change"]
    key: RowKey
    parent_keys: tuple[RowKey, ...]
    """The key of the row's section, then that of its pattern, if those are rows."""
    section: Section
    members: Sequence[Member]
    pattern: PatternRow | None = None
    """For a change, the pattern that lists it."""
    section_patterns: Sequence[PatternRow] = ()

    @property
    def can_unfold(self) -> bool:
        return self.kind == "section" or len(self.members) > 1 or (self.kind == "pattern" and self.has_rules)

    @property
    def has_rules(self) -> bool:
        return self.pattern is not None and self.pattern.is_described_by_rules

    @cached_property
    def change_count(self) -> int:
        return len({member.item.change.id for member in self.members})

    @cached_property
    def undecided_change_count(self) -> int:
        """In the DECIDED section, these are the changes that still have edits in other rows."""
        return sum(not item.decision_state for item in list_distinct_items(self.members))

    @cached_property
    def is_removal_list(self) -> bool:
        """True for a pattern of several removed snapshots."""
        is_recurring = self.kind == "pattern" and len(self.members) > 1
        return is_recurring and all(member.item.change.status == "removed" for member in self.members)

    @cached_property
    def pattern_title(self) -> str:
        return self.pattern.title if self.pattern else ""

    @cached_property
    def pattern_properties(self) -> Sequence[tuple[str, str]]:
        return self.pattern.list_properties() if self.pattern and self.kind == "pattern" else ()

    @cached_property
    def category_names(self) -> Sequence[str]:
        """The categories of the row's own findings, the most frequent first."""
        counts = Counter(finding.category_name for member in self.members for finding in member.findings)
        return [name for name, _ in counts.most_common()]

    @cached_property
    def section_summary(self) -> SectionSummary:
        items = list_distinct_items(self.members)
        facts = dict.fromkeys(fact for item in items if item.analysis for fact in item.analysis.facts)
        changed_facts = [fact for fact in facts if fact.state != "kept"]
        return SectionSummary(format_verdict_counts(items), changed_facts, count_categories(items).most_common())


@dataclass(frozen=True, slots=True, eq=False)
class QueueLayout:
    """The rows for one `state` and one filter `query`. Building it is slow, and is done off the UI thread."""

    state: ReviewState
    query: str
    queue: Queue
    rows: Sequence[Row]
    """Every row that matches `query`, including those inside folded rows."""
    totals: Totals
    is_mostly_images: bool
    image_rows: Sequence[PatternRow]
    """The rows of images that match `query` and need review. The grid shows them."""


def build_layout(state: ReviewState, queue: Queue, query: str = "") -> QueueLayout:
    """`queue` is the queue of `state`."""
    rows: list[Row] = []
    key_counts: Counter[RowKey] = Counter()
    for section, all_patterns in queue.sections.items():
        patterns = list(_filter_patterns(all_patterns, query)) if query else all_patterns
        parent_keys: tuple[RowKey, ...] = ()
        if patterns and section is not Section.REVIEW:  # The top of the queue needs no heading.
            parent_keys = ((section,),)
            members = [member for pattern in patterns for member in pattern.members]
            rows.append(Row("section", (section,), (), section, members, section_patterns=patterns))
        for pattern in patterns:
            key: RowKey = pattern.key, pattern.decision_state or ""
            key_counts[key] += 1
            row = Row("pattern", (*key, str(key_counts[key])), parent_keys, section, pattern.members, pattern)
            rows.append(row)
            member_parents = *parent_keys, row.key
            rows += (
                Row("change", (*row.key, member.item.change.id), member_parents, section, (member,), pattern)
                for member in (pattern.members if row.can_unfold else ())
            )
    _fill_caches(queue, rows)
    is_mostly_images = 2 * sum(has_image_suffix(item.change.path) for item in queue.items) > len(queue.items)
    image_rows = [
        row.pattern
        for row in rows
        if row.pattern and row.kind == "pattern" and row.section is Section.REVIEW
        if all(has_image_suffix(member.item.change.path) for member in row.members)
    ]
    return QueueLayout(state, query, queue, rows, compute_totals(queue), is_mostly_images, image_rows)


def _fill_caches(queue: Queue, rows: Sequence[Row]) -> None:
    """Compute now what the first selection of a large row would otherwise compute on the UI thread."""
    if queue.items:
        queue.list_pending_members(queue.items[0])
    for row in rows:
        # The rows that are being analyzed are replaced too soon to be worth it.
        if len(row.members) < _LARGE_ROW_MEMBER_COUNT or row.section is Section.ANALYSING:
            continue
        if row.pattern:
            _ = row.pattern.summary, row.pattern.examples, row.pattern_properties, row.category_names
        else:
            _ = row.change_count, row.undecided_change_count, row.section_summary, row.category_names


def _filter_patterns(patterns: Sequence[PatternRow], query: str) -> Iterator[PatternRow]:
    for pattern in patterns:
        if members := [member for member in pattern.members if matches_query(pattern, member, query)]:
            yield replace(pattern, members=members)
