"""The queue: the patterns of a review as rows, split by what is already decided, in the order of review."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from snaptui.core.changes import compute_fingerprint
from snaptui.core.edits import Rule
from snaptui.core.findings import Analysis, Verdict
from snaptui.decisions.journal import Decision
from snaptui.decisions.selection import Selection
from snaptui.patterns.types import Pattern, PatternKind
from snaptui.review.items import DecisionState, ReviewItem
from snaptui.review.order import sort_rows
from snaptui.review.pattern_finder import FoundPatterns, PatternFinder
from snaptui.review.rows import ID_CHARACTERS, Member, PatternRow, Section
from snaptui.review.state import ReviewState

_APPROVED_RULE = Rule("approved", "only edits that you accepted before")
_UNCHANGED_ANALYSIS = Analysis("text", (), ())


@dataclass(frozen=True, eq=False)
class Queue:
    items: Sequence[ReviewItem]
    """Every change, including the linked ones that no row lists."""
    rows: Sequence[PatternRow]

    @cached_property
    def undecided_rows(self) -> list[PatternRow]:
        return [row for row in self.rows if not row.decision_state]

    @cached_property
    def sections(self) -> Mapping[Section, Sequence[PatternRow]]:
        return {section: list(rows) for section, rows in itertools.groupby(self.rows, lambda row: row.section)}

    @cached_property
    def rows_by_change(self) -> Mapping[str, Sequence[PatternRow]]:
        """All rows of each change. A linked change has those of the change that it is decided with."""
        rows: defaultdict[str, list[PatternRow]] = defaultdict(list)
        for row in self.rows:
            for member in row.members:
                rows[member.item.change.id].append(row)
        for item in self.items:
            if item.change.primary_change_id:
                rows[item.change.id] = rows.get(item.change.primary_change_id, [])
        return rows

    @cached_property
    def _pending_members(self) -> Mapping[str, Sequence[Member]]:
        members = defaultdict(list)
        for row in self.undecided_rows:
            for member in row.members:
                members[member.item.change.id].append(member)
        return members

    @cached_property
    def group_ids(self) -> Mapping[str, str]:
        """By change id, an id that the changes with the same rows share. Accepting another group preserves it."""
        groups: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for change_id, rows in self.rows_by_change.items():
            groups[tuple(row.id for row in rows)].append(change_id)
        group_ids: dict[str, str] = {}
        for change_ids in groups.values():
            group_ids |= dict.fromkeys(change_ids, compute_fingerprint("group", *sorted(change_ids))[:ID_CHARACTERS])
        return group_ids

    def list_pending_members(self, item: ReviewItem) -> Sequence[Member]:
        """Return the parts of `item` in all undecided rows."""
        return self._pending_members.get(item.change.id, ())

    def get_whole_member(self, item: ReviewItem) -> Member:
        """Return everything of `item` that is not approved yet, or all of it if it is decided."""
        if not (members := self.list_pending_members(item)):
            return Member.create(item, range(len(item.edits)), ())
        indexes = [index for member in members for index in member.edit_indexes]
        return Member.create(item, indexes, [key for member in members for key in member.keys])

    def select_members(self, decision: Decision, members: Iterable[Member]) -> Selection:
        """An accept completes a change only with all its pending keys. Every other decision takes changes whole."""
        items: dict[str, ReviewItem] = {}
        keys: defaultdict[str, set[str]] = defaultdict(set)
        for member in members:
            items[member.item.change.id] = member.item
            keys[member.item.change.id].update(member.keys)
        whole, partial, unchanged = [], [], []
        for change_id, item in items.items():
            if item.change.is_unchanged:
                unchanged.append(item.change)
            elif decision != "accept" or self._is_complete(change_id, keys[change_id]):
                whole.append(item.change)
            else:
                partial.append(item.change)
        return Selection(whole, partial, unchanged if decision == "accept" else (), keys)

    def _is_complete(self, change_id: str, keys: Set[str]) -> bool:
        """A member has no `keys` only if it stands for the whole change, such as one that was not analyzed yet."""
        return not keys or all(keys >= set(member.keys) for member in self._pending_members.get(change_id, ()))

    def list_discarded_rows(self, members: Iterable[Member]) -> list[PatternRow]:
        """Return the other rows, restricted to the changes of `members`, that rejecting `members` would discard.

        The list is empty unless they are in several snapshots.
        """
        rejected_keys: defaultdict[str, set[str]] = defaultdict(set)
        for member in members:
            rejected_keys[member.item.change.id].update(member.keys)

        def is_discarded(member: Member) -> bool:
            keys = rejected_keys.get(member.item.change.id)
            return bool(keys and member.edit_indexes and not keys.issuperset(member.keys))

        rows = [
            replace(row, members=discarded)
            for row in self.rows
            if (discarded := list(filter(is_discarded, row.members)))
        ]
        return rows if len({member.item.change.id for row in rows for member in row.members}) > 1 else []


def build_queue(state: ReviewState, finder: PatternFinder, items: Sequence[ReviewItem] | None = None) -> Queue:
    """Return the queue of `items`, by default all those of `state`."""
    items = state.list_items() if items is None else items
    primary_items = [item for item in items if item.change.primary_change_id is None]
    # Accepted changes remain part of the patterns, so that accepting one row does not alter the others.
    current_items = [item for item in primary_items if item.decision_state != "rejected"]
    found = finder.find_patterns(current_items, is_partial_scan=state.scan.deferred_listing is not None)
    rows = [
        *_PatternSplitter(current_items, found, finder, state.scan.history).list_rows(),
        *(_create_whole_row([item]) for item in current_items if item.analysis is None),
        *_list_rejected_rows(item for item in primary_items if item.decision_state == "rejected"),
    ]
    suspicions = {
        change_id: pattern.suspicion
        for pattern in found.patterns
        if not pattern.rules
        for change_id in pattern.occurrences
    }
    return Queue(items, sort_rows(rows, suspicions))


def _list_rejected_rows(items: Iterable[ReviewItem]) -> Iterator[PatternRow]:
    """Rejected changes share a row if they have the same literal edits."""
    groups: defaultdict[object, list[ReviewItem]] = defaultdict(list)
    for item in items:
        groups[frozenset(edit.rules[:1] for edit in item.edits) or item.change.id].append(item)
    return map(_create_whole_row, groups.values())


def _create_whole_row(items: Sequence[ReviewItem]) -> PatternRow:
    """Return a row for changes that are in no pattern: they are rejected, or not analyzed yet."""
    members = [Member.create(item, range(len(item.edits)), ()) for item in items]
    state = items[0].decision_state
    section = Section.DECIDED if state else Section.ANALYSING
    return PatternRow(
        items[0].change.id, "recurring" if items[1:] else "unique", section, members, decision_state=state
    )


class _PatternSplitter:
    """Splits each pattern into a row of its pending edits and a row of its accepted ones."""

    def __init__(
        self, items: Sequence[ReviewItem], found: FoundPatterns, finder: PatternFinder, history: Set[str]
    ) -> None:
        self._items = {item.change.id: item for item in items if item.analysis}
        self._unchanged = {
            key: ReviewItem(change, _UNCHANGED_ANALYSIS) for key, change in found.unchanged_snapshots.items()
        }
        self._found, self._finder, self._history = found, finder, history

    def list_rows(self) -> Iterator[PatternRow]:
        splits = [self._split_members(pattern) for pattern in self._found.patterns]
        pending_ids = {member.item.change.id for pending, _ in splits for member in pending}
        returned = {
            key: item for key, item in self._items.items() if key not in pending_ids and not item.decision_state
        }
        for pattern, (pending, accepted) in zip(self._found.patterns, splits, strict=True):
            if pending:
                yield self._create_row(pattern, pending, None)
            if accepted := [member for member in accepted if member.item.change.id not in returned]:
                yield self._create_row(pattern, accepted, "accepted")
        yield from self._list_returned_rows(returned.values())

    def _list_returned_rows(self, items: Iterable[ReviewItem]) -> Iterator[PatternRow]:
        """`items` are undecided, although all their edits are approved. They share a row, unless they were rejected."""
        members = []
        for item in items:
            indexes = [index for index, edit in enumerate(item.edits) if edit.rules]
            edit_keys = self._finder.get_edit_keys(item)
            member = Member.create(item, indexes, [edit_keys[index] for index in indexes])
            if item.is_previously_rejected:
                yield PatternRow(item.change.id, "unique", Section.REVIEW, [member])
            else:
                members.append(member)
        if members:
            kind: PatternKind = "recurring" if len(members) > 1 else "unique"
            yield PatternRow(_APPROVED_RULE.key, kind, Section.REVIEW, members, [_APPROVED_RULE])

    def _split_members(self, pattern: Pattern) -> tuple[list[Member], list[Member]]:
        pending, accepted = [], []
        for change_id, indexes in pattern.occurrences.items():
            item = self._items.get(change_id) or self._unchanged[change_id]
            edit_keys = self._finder.get_edit_keys(item)
            keys = [edit_keys[index] for index in indexes]
            keys += (self._finder.compute_deviation_key(item.change, deviation) for deviation in pattern.deviations)
            if item.decision_state or (approved := {key for key in keys if key in self._history}).issuperset(keys):
                accepted.append(Member.create(item, indexes, keys))
            elif approved and not pattern.deviations:
                indexes = [index for index in indexes if edit_keys[index] not in approved]
                pending.append(Member.create(item, indexes, [edit_keys[index] for index in indexes]))
            else:
                pending.append(Member.create(item, indexes, keys))
        return pending, accepted

    def _create_row(self, pattern: Pattern, members: Sequence[Member], state: DecisionState | None) -> PatternRow:
        key = " ".join(sorted(rule.key for rule in pattern.rules)) or members[0].item.change.id
        section = Section.DECIDED if state else self._get_section(pattern, members)
        return PatternRow(key, pattern.kind, section, members, pattern.rules, pattern.deviations, state)

    def _get_section(self, pattern: Pattern, members: Sequence[Member]) -> Section:
        verdicts = {member.verdict for member in members}
        has_text_edits = any(edit.old_offset is not None for edit in members[0].item.edits[:1])
        if pattern.rules and has_text_edits and not self._found.is_complete:
            return Section.ANALYSING  # The row may still contain an exception.
        if None in verdicts and Verdict.CHANGED not in verdicts:
            return Section.ANALYSING
        if any(not deviation.edit_indexes for deviation in pattern.deviations):
            return Section.REVIEW  # An absent edit has no finding, so no verdict or ignore applies to it.
        if all(member.item.are_ignored(member.findings) for member in members):
            return Section.IGNORED
        worst = max(verdict for verdict in verdicts if verdict is not None)
        return {Verdict.REWORDED: Section.REWORDED, Verdict.COSMETIC: Section.COSMETIC}.get(worst, Section.REVIEW)
