"""The canonical form in which texts are diffed: without ANSI styles, and with generated values masked.

What that form hides is compared afterwards, for the characters that the diff has matched.
"""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from snaptui.analysis.text.diff.alignment import DiffHunk
from snaptui.analysis.text.diff.differences import Difference, DifferenceKind
from snaptui.analysis.text.diff.generated_values import GeneratedValue, describe_masks
from snaptui.analysis.text.diff.structure import Segments, split_lines
from snaptui.analysis.text.diff.styles import CellStyle, apply_sequence, is_legibility_lost
from snaptui.analysis.text.diff.tokens import ANSI_STYLE, strip_styles


class _OffsetMap:
    """Maps offsets in a text to those in a longer source, from which characters were removed."""

    def __init__(self, removals: Iterable[tuple[int, int]]) -> None:
        """`removals` has, in order, the source offset and the number of characters removed after it."""
        self.offsets: list[int] = []
        self._totals = [0]
        for source_offset, count in removals:
            self.offsets.append(source_offset - self._totals[-1])
            self._totals.append(self._totals[-1] + count)

    def get_source_offset(self, offset: int) -> int:
        """Removed characters belong to the character at their offset."""
        return offset + self._totals[bisect.bisect_left(self.offsets, offset)]


class CanonicalText:
    def __init__(self, source: str, values: Sequence[GeneratedValue] = ()) -> None:
        """`values` are masked. Their offsets refer to `source` without its styles."""
        self.source = source
        self.plain = strip_styles(source)
        self._escapes = list(ANSI_STYLE.finditer(source)) if len(self.plain) < len(source) else []
        self._values = values
        self.text = _mask_values(self.plain, self._values) if self._values else self.plain
        self.lines: Segments = split_lines(self.text)

    @property
    def has_styles(self) -> bool:
        return bool(self._escapes)

    @property
    def is_verbatim(self) -> bool:
        return not (self._escapes or self._values)

    @cached_property
    def _escape_map(self) -> _OffsetMap:
        return _OffsetMap((escape.start(), len(escape[0])) for escape in self._escapes)

    @cached_property
    def _value_map(self) -> _OffsetMap:
        return _OffsetMap((value.start, value.end - value.start - 1) for value in self._values)

    def get_plain_offset(self, offset: int) -> int:
        return self._value_map.get_source_offset(offset) if self._values else offset

    def get_source_offset(self, offset: int) -> int:
        offset = self.get_plain_offset(offset)
        return self._escape_map.get_source_offset(offset) if self._escapes else offset

    def get_plain(self, start: int, end: int) -> str:
        return self.plain[self.get_plain_offset(start) : self.get_plain_offset(end)]

    def get_source(self, start: int, end: int) -> str:
        return self.source[self.get_source_offset(start) : self.get_source_offset(end)]

    def get_line_index(self, offset: int) -> int:
        return bisect.bisect(self.lines.offsets, offset) - 1

    def list_masks(self, start: int, end: int) -> Sequence[int]:
        offsets = self._value_map.offsets
        return offsets[bisect.bisect_left(offsets, start) : bisect.bisect_left(offsets, end)]

    @cached_property
    def cell_styles(self) -> list[CellStyle]:
        """The visible style of each character of `text`."""
        styles: list[CellStyle] = []
        style = CellStyle()
        for offset, escape in zip(self._escape_map.offsets, self._escapes, strict=True):
            styles += [style] * (offset - len(styles))
            style = apply_sequence(style, escape[0])
        styles += [style] * (len(self.plain) - len(styles))
        if self._values:
            styles = [styles[self.get_plain_offset(offset)] for offset in range(len(self.text))]
        space_styles = {style: style.on_space() for style in set(styles)}
        visible = [
            space_styles[style] if cell.isspace() else style for cell, style in zip(self.text, styles, strict=True)
        ]
        return visible[:-1] + styles[-1:]  # A style that is never reset affects whatever is printed next.

    def describe_styles(self, start: int, end: int) -> str:
        """Name the styles of the characters in the range that are not whitespace."""
        cells = zip(self.text[start:end], self.cell_styles[start:end], strict=True)
        return ", ".join(dict.fromkeys(str(style) for cell, style in cells if not cell.isspace()))


def _mask_values(text: str, values: Sequence[GeneratedValue]) -> str:
    ends = [0, *(value.end for value in values)]
    return (
        "".join(text[end : value.start] + value.mask for end, value in zip(ends, values, strict=False))
        + text[ends[-1] :]
    )


def compare_generated_values(
    old: CanonicalText, new: CanonicalText, equal_ranges: Sequence[DiffHunk]
) -> Iterator[Difference]:
    """Yield the values that were renamed. A name that was split or merged is a broken reference."""
    occurrences = [
        (offset, offset - hunk.old_start + hunk.new_start)
        for hunk in equal_ranges
        for offset in old.list_masks(hunk.old_start, hunk.old_end)
    ]
    renamings = [(_get_qualified_name(old, left), _get_qualified_name(new, right)) for left, right in occurrences]
    old_counts, new_counts = (Counter(names[side] for names in set(renamings)) for side in (0, 1))
    for (left, right), (old_name, new_name) in zip(occurrences, renamings, strict=True):
        if old_name != new_name:
            is_one_to_one = old_counts[old_name] == new_counts[new_name] == 1
            kind = DifferenceKind.GENERATED_VALUE if is_one_to_one else DifferenceKind.BROKEN_REFERENCE
            location = new.lines.get_member_location(new.get_line_index(right))
            yield Difference(kind, left, left + 1, right, right + 1, location, describe_masks(old.text[left]))


def _get_qualified_name(text: CanonicalText, offset: int) -> str:
    """Each type of counter has its own sequence: `Guid_1` and `DateTime_1` are different values."""
    name = text.get_plain(offset, offset + 1)
    return text.text[max(0, offset - 3) : offset] + name if name.isdigit() else name


def _classify_style_change(old: CellStyle, new: CellStyle) -> DifferenceKind:
    if is_legibility_lost(old, new):
        return DifferenceKind.ILLEGIBLE
    return DifferenceKind.COLOR if old.attributes == new.attributes else DifferenceKind.STYLE


def compare_styles(
    old: CanonicalText, new: CanonicalText, equal_ranges: Sequence[DiffHunk], renamed_offsets: set[int]
) -> Iterator[Difference]:
    """Yield the matched cells whose style or escape sequences differ, except those at `renamed_offsets` of `old`."""
    for hunk in equal_ranges:
        if old.get_source(hunk.old_start, hunk.old_end) == new.get_source(hunk.new_start, hunk.new_end) and (
            hunk.slice_old(old.cell_styles) == hunk.slice_new(new.cell_styles)
        ):
            continue
        is_renamed = map(renamed_offsets.__contains__, hunk.old_indexes)
        cells = zip(hunk.slice_old(old.cell_styles), hunk.slice_new(new.cell_styles), is_renamed, strict=True)
        offset, shift = hunk.old_start, hunk.new_start - hunk.old_start
        for (styles, is_skipped), run in itertools.groupby(
            cells, lambda cell: (cell[0] != cell[1] and cell[:2], cell[2])
        ):
            start, offset = offset, offset + sum(1 for _ in run)
            span = start, offset, start + shift, offset + shift
            if styles:
                # The edit that renames a value also replaces its escape sequences.
                span = (start, start, start + shift, start + shift) if is_skipped else span
                yield Difference(_classify_style_change(*styles), *span, (), f"{styles[0]} → {styles[1]}")
            elif not is_skipped and old.get_source(start, offset) != new.get_source(start + shift, offset + shift):
                yield Difference(DifferenceKind.ESCAPES, *span)
