"""A diff prepared for display: the printable text of each line, its syntax colors and its edited ranges."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from rich.ansi import AnsiDecoder
from rich.text import Span

from snaptui.analysis.text.diff.differences import Difference, DifferenceKind
from snaptui.analysis.text.diff.text_diff import Diff, diff_texts
from snaptui.analysis.text.diff.tokens import ANSI_STYLE, strip_styles
from snaptui.core.text import make_printable
from snaptui.formats.presentation import SnapshotPair, decode_raw_texts, extract_display_texts
from snaptui.tui.rendering.palette import Palette

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_MAX_HIGHLIGHTED_LINE_CHARACTERS = 2000


class Side(IntEnum):
    """An index into pairs of old and new values."""

    OLD = 0
    NEW = 1


@dataclass(frozen=True, slots=True)
class Hunk:
    old_lines: range
    new_lines: range
    is_changed: bool = True


@dataclass(frozen=True, slots=True)
class EditSpan:
    """The range of characters in one displayed line that an edit covers."""

    start: int
    end: int
    edit_index: int


class DiffDocument:
    def __init__(self, pair: SnapshotPair, pinned_lines: Collection[int] = (), *, is_raw: bool) -> None:
        texts = extract_display_texts(pair)
        diff = diff_texts(texts.old, texts.new)
        # If normalization removed the whole difference, only the raw text shows it.
        is_invisible = all(difference.kind is DifferenceKind.ESCAPES for difference in diff.differences)
        self.is_raw = is_raw or (is_invisible and pair.old != pair.new and not pinned_lines)
        if self.is_raw:
            texts, pinned_lines = decode_raw_texts(pair), ()
            diff = diff_texts(texts.old.replace("\x1b", "␛"), texts.new.replace("\x1b", "␛"))
        self.lines = tuple(text.source.split("\n")[:-1] for text in (diff.old, diff.new))
        self.has_both_sides = pair.old is not None and pair.new is not None and pair.old != pair.new
        self.is_ansi = texts.syntax == "ansi"
        # These dictionaries are keyed by side and line index.
        self.edit_spans: defaultdict[tuple[Side, int], list[EditSpan]] = defaultdict(list)
        self.whole_line_edits: dict[tuple[Side, int], int] = {}
        self.moved_lines: set[tuple[Side, int]] = set()
        self.edit_starts: dict[tuple[int, Side], tuple[int, int]] = {}
        """By edit index and side, the line index and the column at which the edit starts."""
        self._display_text_cache: dict[tuple[Side, int], str] = {}
        for index, difference in enumerate(diff.differences):
            if difference.kind is not DifferenceKind.ESCAPES:
                self._add_difference(diff, difference, index)
        self.hunks = list(self._list_hunks(diff, pinned_lines))
        self._lexer = _load_lexer(texts.syntax)
        self._ansi_spans = [_decode_ansi_spans(lines) for lines in self.lines] if self.is_ansi else []

    def _add_difference(self, diff: Diff, difference: Difference, edit_index: int) -> None:
        is_move = difference.kind is DifferenceKind.MOVE
        is_between_lines = (
            difference.kind in (DifferenceKind.BLOCK, DifferenceKind.SEPARATOR) or difference.detail == "blank lines"
        )
        for side, text, start, end in (
            (Side.OLD, diff.old, difference.old_start, difference.old_end),
            (Side.NEW, diff.new, difference.new_start, difference.new_end),
        ):
            offsets = text.lines.offsets
            for line_index in range(text.get_line_index(start), text.get_line_index(max(start, end - 1)) + 1):
                if line_index >= len(offsets) - 1 or (start == end == offsets[line_index] and is_between_lines):
                    continue
                column = 0
                if start <= offsets[line_index] and offsets[line_index + 1] <= end:
                    if is_move:
                        self.moved_lines.add((side, line_index))
                        self.whole_line_edits.setdefault((side, line_index), edit_index)
                    else:
                        self.whole_line_edits[side, line_index] = edit_index
                else:  # An empty span is invisible, but keeps its part of a long line unfolded.
                    line_start, line_end = offsets[line_index], offsets[line_index + 1] - 1
                    origin = text.get_plain_offset(line_start)
                    column, end_column = (
                        text.get_plain_offset(min(max(offset, line_start), line_end)) - origin
                        for offset in (start, end)
                    )
                    self.edit_spans[side, line_index].append(EditSpan(column, end_column, edit_index))
                self.edit_starts.setdefault((edit_index, side), (line_index, column))

    def _list_hunks(self, diff: Diff, pinned_lines: Collection[int]) -> Iterator[Hunk]:
        """Add to the hunks of `diff` the lines that differ only in styles or generated values, and `pinned_lines`."""
        edited_indexes = {index for side, index in (*self.edit_spans, *self.whole_line_edits) if side is Side.NEW}
        extra_indexes = sorted(edited_indexes | {line - 1 for line in pinned_lines}, reverse=True)
        offset, line_counts = 0, [len(lines) for lines in self.lines]
        for old_start, old_end, new_start, new_end in (
            *diff.line_hunks,
            (*[line_counts[0]] * 2, *[line_counts[1]] * 2),
        ):
            while extra_indexes and extra_indexes[-1] < new_end:
                if (index := extra_indexes.pop()) < new_start:
                    is_changed = self.lines[Side.OLD][index + offset] != self.lines[Side.NEW][index]
                    is_changed &= index in edited_indexes
                    yield Hunk(range(index + offset, index + offset + 1), range(index, index + 1), is_changed)
            if old_start < old_end or new_start < new_end:
                yield Hunk(range(old_start, old_end), range(new_start, new_end))
            offset = old_end - new_end

    def get_display_text(self, side: Side, line_index: int) -> str:
        if (side, line_index) not in self._display_text_cache:
            raw_line = self.lines[side][line_index]
            text = strip_styles(raw_line)
            self._display_text_cache[side, line_index] = make_printable(text.replace("\t", " "))
        return self._display_text_cache[side, line_index]

    def get_style_spans(self, side: Side, line_index: int, palette: Palette) -> list[Span]:
        if self.is_ansi:
            return self._ansi_spans[side][line_index]
        text = self.get_display_text(side, line_index)
        if self._lexer is None or len(text) > _MAX_HIGHLIGHTED_LINE_CHARACTERS:
            return []
        return list(_highlight_syntax(self._lexer, text, palette))

    def measure_width(self) -> int:
        """Return the length of the longest new line."""
        line_indexes = range(len(self.lines[Side.NEW]))
        return max((len(self.get_display_text(Side.NEW, index).rstrip()) for index in line_indexes), default=0)


def _decode_ansi_spans(lines: list[str]) -> list[list[Span]]:
    """Interpret only style sequences. Every other control character is replaced by a printable symbol."""
    decoder = AnsiDecoder()
    escaped_lines = (
        re.sub(rf"({ANSI_STYLE.pattern})|[^\x1b]+|\x1b", lambda match: match[1] or make_printable(match[0]), line)
        for line in lines
    )
    return [decoder.decode_line(line).spans for line in escaped_lines]


def _load_lexer(syntax: str | None) -> Lexer | None:
    if syntax is None or syntax in ("text", "ansi"):
        return None
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(syntax)


def _highlight_syntax(lexer: Lexer, text: str, palette: Palette) -> Iterator[Span]:
    from pygments.token import Comment, Keyword, Name, Number, String

    styles = {
        Comment: palette.muted,
        Name.Tag: palette.accent,
        Name.Attribute: palette.accent,
        Keyword: palette.warning,
        Number: palette.warning,
        String: palette.success,
    }
    for start, token_type, value in lexer.get_tokens_unprocessed(f"{text}\n"):
        style = next((styles[ancestor] for ancestor in token_type.split() if ancestor in styles), None)
        if style is not None:
            yield Span(start, start + len(value), style)
