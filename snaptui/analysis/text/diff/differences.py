"""The output of the text diff: ranges that differ, before they are classified."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from snaptui.analysis.text.diff.alignment import DiffHunk
from snaptui.analysis.text.diff.structure import Location


class DifferenceKind(Enum):
    TOKENS = auto()
    TYPE = auto()
    """A value was replaced by one of another type."""
    KEY = auto()
    """A key was renamed."""
    BLOCK = auto()
    """A line or field was added or removed, with everything that is nested in it."""
    MOVE = auto()
    NESTING = auto()
    """The indentation changed, and with it the parent."""
    WHITESPACE = auto()
    SEPARATOR = auto()
    """A comma, a blank line, a list marker or padding that an adjacent difference requires."""
    GENERATED_VALUE = auto()
    BROKEN_REFERENCE = auto()
    """A generated value that was not renamed one-to-one."""
    COLOR = auto()
    STYLE = auto()
    """An ANSI attribute such as bold changed."""
    ILLEGIBLE = auto()
    """The new ANSI style conceals the text, or has too little contrast."""
    ESCAPES = auto()
    """Other ANSI escape sequences draw the same cells."""


CONTENT_KINDS = (DifferenceKind.TOKENS, DifferenceKind.TYPE, DifferenceKind.KEY, DifferenceKind.BLOCK)
"""The kinds that add, remove or replace words."""


class Difference(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    kind: DifferenceKind
    old_start: int
    old_end: int
    new_start: int
    new_end: int
    location: Location = ()
    detail: str = ""
    """What the two texts do not show: the types, the kind of whitespace, the new order or the styles."""
    values: tuple[str, str] | None = None
    """The old and new value of the key, if this is their only difference."""

    def shift(self, old_offset: int, new_offset: int, parent_location: Location) -> Difference:
        return Difference(
            self.kind,
            self.old_start + old_offset,
            self.old_end + old_offset,
            self.new_start + new_offset,
            self.new_end + new_offset,
            parent_location + self.location,
            self.detail,
            self.values,
        )


def list_equal_ranges(differences: Sequence[Difference], old_length: int, new_length: int) -> Iterator[DiffHunk]:
    """Yield the corresponding ranges of all characters that `differences` leave unchanged, including moved ones."""
    moves = [difference.kind is DifferenceKind.MOVE for difference in differences]
    old_ranges = _group_unchanged_ranges(((item.old_start, item.old_end) for item in differences), moves, old_length)
    new_ranges = _group_unchanged_ranges(((item.new_start, item.new_end) for item in differences), moves, new_length)
    for move_index, ranges in old_ranges.items():
        remaining_new_ranges, new_start, new_end = iter(new_ranges[move_index]), 0, 0
        for old_start, old_end in ranges:
            while old_start < old_end:
                if new_start == new_end:
                    new_start, new_end = next(remaining_new_ranges)
                length = min(old_end - old_start, new_end - new_start)
                yield DiffHunk(old_start, old_start + length, new_start, new_start + length)
                old_start, new_start = old_start + length, new_start + length


def _group_unchanged_ranges(
    spans: Iterable[tuple[int, int]], moves: Sequence[bool], length: int
) -> dict[int | None, list[tuple[int, int]]]:
    """Return the ranges outside the replaced `spans`, by the index of the innermost moved span that contains them."""
    ordered = sorted((start, -end, not moves[index], index) for index, (start, end) in enumerate(spans) if start < end)
    ranges: defaultdict[int | None, list[tuple[int, int]]] = defaultdict(list)
    open_moves: list[tuple[int | None, int]] = [(None, length + 1)]
    position = 0
    for start, negated_end, is_replaced, index in (*ordered, (length, -length, True, -1)):
        while True:
            move_index, move_end = open_moves[-1]
            if position < (end := min(start, move_end)):
                ranges[move_index].append((position, end))
                position = end
            if move_end > start:
                break
            open_moves.pop()
        if is_replaced:
            position = -negated_end
        else:
            open_moves.append((index, -negated_end))
    return ranges
