"""Filtering and counting the changes of a queue."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from snaptui.core.categories import FACT_CATEGORIES, Category
from snaptui.core.findings import Verdict
from snaptui.review.items import ReviewItem
from snaptui.review.queue import Queue
from snaptui.review.rows import Member, PatternRow, Section


def format_verdict(verdict: Verdict | None) -> str:
    return "analyzing" if verdict is None else verdict.label


def matches_query(row: PatternRow, member: Member, query: str) -> bool:
    """Return whether every word of `query` occurs in the title, status, verdict or findings of `member` or `row`."""
    change = member.item.change
    verdict = f"{format_verdict(None)} {Section.ANALYSING}" if member.verdict is None else member.verdict.label
    findings = (f"{finding.category_name} {finding.summary}" for finding in member.findings)
    row_words = row.kind, row.decision_state or "", row.summary
    text = " ".join((change.title, change.status, verdict, *row_words, *findings)).casefold()
    return all(word in text for word in query.casefold().split())


@dataclass(frozen=True, slots=True)
class Totals:
    change_count: int
    decided_count: int
    undecided_row_count: int
    changed_fact_count: int
    """Distinct pairs of old and new values, in findings that are neither decided nor ignored."""
    queued_count: int
    """Changes that are waiting for any stage of the analysis."""


def compute_totals(queue: Queue) -> Totals:
    primary_items = [item for item in queue.items if item.change.primary_change_id is None]
    changed_facts = {
        (finding.old, finding.new)
        for row in queue.undecided_rows
        for member in row.members
        for finding in member.findings
        if finding.category in FACT_CATEGORIES
        and finding.category not in {Category.ID_CHANGE, *member.item.ignored_categories}
    }
    return Totals(
        change_count=len(primary_items),
        decided_count=sum(bool(item.decision_state) for item in primary_items),
        undecided_row_count=len(queue.undecided_rows),
        changed_fact_count=len(changed_facts),
        queued_count=sum(item.analysis is None or item.analysis.next_stage is not None for item in queue.items),
    )


def list_distinct_items(members: Iterable[Member]) -> list[ReviewItem]:
    """Return each changed snapshot of `members` once."""
    return list(
        {member.item.change.id: member.item for member in members if not member.item.change.is_unchanged}.values()
    )


def format_verdict_counts(items: Iterable[ReviewItem]) -> str:
    counts = Counter(item.verdict for item in items)
    verdicts = (*reversed(Verdict), None)
    return ", ".join(f"{counts[verdict]:,} {format_verdict(verdict)}" for verdict in verdicts if counts[verdict])


def count_categories(items: Iterable[ReviewItem]) -> Counter[Category]:
    """Count, for each category, the undecided changes that have a finding of it."""
    return Counter(
        category
        for item in items
        if not item.decision_state
        for category in {finding.category for finding in item.findings}
    )
