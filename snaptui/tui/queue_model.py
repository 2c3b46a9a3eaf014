"""The queue as rows, with a selection that stays on the same changes while analysis and test runs reorder them."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set

from snaptui.review.items import ReviewItem
from snaptui.review.rows import REVIEW_SECTIONS, Example, Member, Section
from snaptui.tui.queue_layout import QueueLayout, Row, RowKey
from snaptui.tui.shown_edits import ShownEdits

type MemberKey = tuple[str, ...]

_INITIALLY_UNFOLDED: frozenset[RowKey] = frozenset((section,) for section in REVIEW_SECTIONS)


def get_member_key(member: Member) -> MemberKey:
    """Identify the part of a change that is in one row."""
    return member.item.change.id, *member.keys[:1]


def _get_ids(members: Iterable[Member]) -> set[str]:
    return {member.item.change.id for member in members}


class QueueModel:
    """The selection, folds, marks and skips on top of a `QueueLayout`. Only the UI thread uses it."""

    def __init__(self, layout: QueueLayout) -> None:
        self.layout = layout
        self.visible_rows: list[Row] = []
        self.selected_index = 0
        self.marked_members: dict[MemberKey, Member] = {}
        self.skipped_keys: set[MemberKey] = set()
        self.is_selection_stale = False
        """True if an update, not the user, changed what a decision key would apply to."""
        self._unfolded_keys: set[RowKey] = set()
        self._shown_edits = ShownEdits(())
        self._selected_members: Sequence[Member] = ()
        self._example_position: tuple[RowKey, int] = (), 0
        self.select_top(reset_folds=True)

    @property
    def selected_row(self) -> Row | None:
        return self.visible_rows[self.selected_index] if self.visible_rows else None

    @property
    def selected_members(self) -> Sequence[Member]:
        """What a decision key applies to: the selected row, except what joined it after it was selected."""
        members = self._selected_members
        if members and (row := self.selected_row) and row.kind == "change":  # It is decided whole.
            return self.layout.queue.list_pending_members(members[0].item) or members
        return members

    @property
    def examples(self) -> Sequence[Example]:
        """The distinct edits of the selected pattern or change."""
        row = self.selected_row
        if row is None or row.pattern is None:
            return ()
        if row.kind == "pattern":
            return row.pattern.examples
        member = self.layout.queue.get_whole_member(row.members[0].item)
        return list(member.list_examples()) or [Example(member, None, None)]

    @property
    def example_index(self) -> int | None:
        """The index in `examples` that the user has stepped to, or None."""
        row, (key, index) = self.selected_row, self._example_position
        return index if row and row.key == key and index < len(self.examples) else None

    @property
    def example(self) -> Example | None:
        row, index = self.selected_row, self.example_index
        if row and row.pattern and row.kind == "pattern" and index is None:
            return row.pattern.first_example
        return examples[index or 0] if (examples := self.examples) else None

    @property
    def previewed_item(self) -> ReviewItem | None:
        return example.member.item if (example := self.example) else None

    @property
    def filtered_members(self) -> list[Member]:
        """All undecided members that match the filter, including those inside folded rows."""
        rows = (row for row in self.layout.rows if row.kind == "pattern" and row.section is not Section.DECIDED)
        return [member for row in rows for member in row.members]

    def select_example(self, offset: int) -> None:
        """Move through `examples` by `offset`, wrapping at both ends."""
        if (row := self.selected_row) and (examples := self.examples):
            index = self.example_index
            if index is None:  # A diff starts at its first example. An image or a list starts with all of them.
                shows_all = row.is_removal_list or (examples[0].finding and examples[0].finding.box)
                index = -1 if offset > 0 and shows_all else 0
            self._example_position = row.key, (index + offset) % len(examples)

    def is_unfolded(self, row: Row) -> bool:
        is_unfolded_by_filter = bool(self.layout.query) and row.kind == "section" and row.section != Section.DECIDED
        return row.key in self._unfolded_keys or is_unfolded_by_filter

    def update_layout(self, layout: QueueLayout) -> None:
        """Switch to `layout`, keeping the selection on the same edits. If that is impossible, mark it as stale."""
        old_row, old_members, had_marks = self.selected_row, self._selected_members, bool(self.marked_members)
        self._set_layout(layout)
        if old_row is None:
            self.select_top()
        elif row := self._find_equivalent_row(old_row, old_members):
            self._reveal_row(row)
            self._selected_members = self._shown_edits.filter_members(row.members)
        else:
            if row := self._find_nearest_row(old_row):
                self._reveal_row(row)
            self.select_index(self.selected_index)
            self.is_selection_stale = True
        # A key that was meant for the marked changes must not apply to the selected row instead.
        self.is_selection_stale |= had_marks and not self.marked_members

    def update_layout_at_top(self, layout: QueueLayout) -> bool:
        """Switch to `layout`, and select its top row. Return whether that has edits that the old selection lacked.

        The selection becomes stale only if a golden of the old one was rewritten.
        """
        shown_edits, was_stale = self._shown_edits, self.is_selection_stale
        changes = (member.item.change for member in self._selected_members)
        is_rewritten = any(change.id not in layout.state.changes and not change.is_unchanged for change in changes)
        self._set_layout(layout)
        self.select_top(reset_folds=True)
        self.is_selection_stale = was_stale or is_rewritten
        return not all(map(shown_edits.includes_member, self.selected_members))

    def apply_filter(self, layout: QueueLayout) -> None:
        self._set_layout(layout)
        self.select_top()

    def select_index(self, index: int) -> None:
        """Select the visible row nearest to `index`, with the members that it has now."""
        self.selected_index = max(0, min(index, len(self.visible_rows) - 1))
        row = self.selected_row
        self._selected_members = row.members if row else ()
        self._shown_edits = ShownEdits(self._selected_members, is_whole=row is not None and row.kind == "change")
        self.is_selection_stale = False

    def select_top(self, *, reset_folds: bool = False) -> None:
        """Select the first row that needs a decision."""
        if reset_folds:
            self._unfolded_keys = set(_INITIALLY_UNFOLDED)
            self._update_visible_rows()
        self.select_index(next(self._list_undecided_indexes(), 0))

    def select_changes(self, change_ids: Set[str]) -> None:
        """Select the largest undecided pattern or change whose members are all in `change_ids`, if there is one."""
        rows = [row for row in self.layout.rows if row.pattern and _get_ids(row.members) <= change_ids]
        if rows:
            self._select_row(
                max(rows, key=lambda row: (row.section is not Section.DECIDED, len(row.members), row.kind == "pattern"))
            )

    def toggle_fold(self) -> None:
        if (row := self.selected_row) and row.can_unfold:
            self._unfolded_keys ^= {row.key}
            self._select_row(row)

    def unfold_row(self) -> None:
        if (row := self.selected_row) and row.can_unfold:
            self._unfolded_keys.add(row.key)
            self._select_row(row)

    def fold_row(self) -> None:
        """Fold the selected row. If it is a change or is already folded, fold and select its parent."""
        if row := self.selected_row:
            if row.key not in self._unfolded_keys and row.parent_keys:
                row = next(parent for parent in self.visible_rows if parent.key == row.parent_keys[-1])
            self._unfolded_keys.discard(row.key)
            self._select_row(row)

    def toggle_mark(self) -> None:
        members = {
            get_member_key(member): member
            for member in self.selected_members
            if member.item.decision_state != "rejected"
        }
        if members.keys() <= self.marked_members.keys():
            self.marked_members = {key: member for key, member in self.marked_members.items() if key not in members}
        else:
            self.marked_members |= members

    def skip_selection(self) -> None:
        self.skipped_keys.update(map(get_member_key, self.selected_members))
        self.advance_selection(self.layout)

    def is_skipped(self, row: Row) -> bool:
        return bool(self.skipped_keys) and self.skipped_keys.issuperset(map(get_member_key, row.members))

    def advance_selection(self, layout: QueueLayout) -> bool:
        """Switch to `layout`, and select the next row that needs a decision.

        Return whether that row is new or has gained edits, so that a key typed ahead was not meant for it.
        """
        old_row, old_rows = self.selected_row, self.layout.rows
        later_rows = self.visible_rows[self.selected_index + 1 :]
        if layout is not self.layout:
            self._set_layout(layout)
        later_keys = [row.key for row in later_rows if old_row and old_row.key not in row.parent_keys]
        positions = {key: position for position, key in enumerate(later_keys)}

        def compute_sort_key(index: int) -> tuple[bool, bool, int]:
            # A decision can reorder the queue. Rows that need review precede harmless ones, even if they moved up.
            row = self.visible_rows[index]
            return (
                self.is_skipped(row),
                row.section not in REVIEW_SECTIONS,
                positions.get(row.key, len(positions) + index),
            )

        self.select_index(min(self._list_undecided_indexes(), key=compute_sort_key, default=0))
        if (new_row := self.selected_row) is None or new_row.section is Section.DECIDED:
            return False
        shown_edits = ShownEdits(next((row.members for row in old_rows if row.key == new_row.key), ()))
        return not all(map(shown_edits.includes_member, new_row.members))

    def _list_undecided_indexes(self) -> Iterator[int]:
        """Yield the index of each visible undecided pattern, change, and folded section of harmless changes."""
        for index, row in enumerate(self.visible_rows):
            is_open_header = row.kind == "section" and (row.section in REVIEW_SECTIONS or self.is_unfolded(row))
            if row.section != Section.DECIDED and not is_open_header:
                yield index

    def _set_layout(self, layout: QueueLayout) -> None:
        self.layout = layout
        if self.marked_members:  # Marks follow their edits into other rows, but never extend to further edits.
            marked_edits = ShownEdits(list(self.marked_members.values()))
            rows = (row for row in layout.queue.rows if row.decision_state != "rejected")
            members = (member for row in rows for member in marked_edits.filter_members(row.members))
            self.marked_members = {get_member_key(member): member for member in members}
        self._update_visible_rows()

    def _update_visible_rows(self) -> None:
        folded_keys = {row.key for row in self.layout.rows if row.can_unfold and not self.is_unfolded(row)}
        self.visible_rows = [row for row in self.layout.rows if folded_keys.isdisjoint(row.parent_keys)]
        self.selected_index = max(0, min(self.selected_index, len(self.visible_rows) - 1))

    def _find_row(self, predicate: Callable[[Row], bool]) -> Row | None:
        return next(filter(predicate, self.layout.rows), None)

    def _find_nearest_row(self, old_row: Row) -> Row | None:
        """Return the row with the key of `old_row`, or else that of its only snapshot, whatever they contain now."""
        if (same_key_row := self._find_row(lambda row: row.key == old_row.key)) or len(old_row.members) > 1:
            return same_key_row
        location = old_row.members[0].item.change.location
        return self._find_row(
            lambda row: (
                row.kind != "section" and len(row.members) == 1 and row.members[0].item.change.location == location
            )
        )

    def _find_equivalent_row(self, old_row: Row, old_members: Sequence[Member]) -> Row | None:
        """Return the row that continues `old_row`, on which a decision applies to no other edits than were shown."""
        is_shown, is_decided = self._shown_edits.includes_member, old_row.section is Section.DECIDED
        same_key_row = self._find_row(lambda row: row.key == old_row.key)
        if same_key_row and any(map(is_shown, same_key_row.members)):
            return same_key_row
        old_ids = _get_ids(old_members)

        def is_equivalent(row: Row) -> bool:
            if row.kind == "section" or len(row.members) != len(old_ids):
                return False
            if (row.section is Section.DECIDED) != is_decided or _get_ids(row.members) != old_ids:
                return False
            pending = self.layout.queue.list_pending_members(row.members[0].item) if row.kind == "change" else ()
            return all(map(is_shown, (*row.members, *pending)))

        return self._find_row(is_equivalent)

    def _reveal_row(self, row: Row) -> None:
        """Unfold the parents of `row` and move the selection to it, without adding members to the selection."""
        self._unfolded_keys.update(row.parent_keys)
        self._update_visible_rows()
        self.selected_index = next(index for index, visible in enumerate(self.visible_rows) if visible.key == row.key)

    def _select_row(self, row: Row) -> None:
        self._reveal_row(row)
        self.select_index(self.selected_index)
