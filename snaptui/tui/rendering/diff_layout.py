"""A diff laid out for one width: side by side or unified, wrapped, with unchanged lines folded."""

import bisect
import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from snaptui.core.text import format_count, make_printable
from snaptui.tui.rendering.diff_document import DiffDocument, Hunk, Side
from snaptui.tui.rendering.palette import Palette
from snaptui.tui.rendering.preview_request import Annotations

_CONTEXT_LINES = 3
_MAX_UNFOLDED_ROWS_PER_LINE = 8
_MIN_LABEL_COLUMNS = 12


class Cell(NamedTuple):
    """Characters `start` to `end` of one line. It is a tuple because a large diff creates hundreds of thousands."""

    side: Side
    line_index: int
    start: int
    end: int
    is_changed: bool
    is_first_row: bool
    """If False and the range is empty, the cell represents a folded part of a long line."""


@dataclass(frozen=True, slots=True)
class FoldedLines:
    line_count: int


type DiffRow = tuple[Cell | None, ...] | FoldedLines


class DiffLayout:
    def __init__(self, document: DiffDocument, width: int, *, is_split: bool, is_folded: bool) -> None:
        self.rows: list[DiffRow] = []
        self._document, self._is_folded = document, is_folded
        self._is_split = is_split and document.has_both_sides
        self._first_rows: dict[tuple[Side, int], int] = {}
        """By side and line index, the first row of each displayed line."""
        self._number_width = len(str(max(map(len, document.lines))))
        self._gutter_width = self._number_width + len(" + ")
        self._text_width = max(4, ((width - 1) // 2 if self._is_split else width) - self._gutter_width)
        adjacent_hunks: list[Hunk] = []
        for hunk in self._list_hunks():
            if isinstance(hunk, FoldedLines):
                self._add_rows(adjacent_hunks)
                self.rows.append(hunk)
                adjacent_hunks = []
            else:
                adjacent_hunks.append(hunk)
        self._add_rows(adjacent_hunks)

    def find_focused_rows(self, annotations: Annotations) -> list[int]:
        """Return, in ascending order, the rows at which the focused edit or line starts on each side."""
        starts: dict[Side, tuple[int, int]] = {}
        if annotations.focused_edit_index is not None and not self._document.is_raw:
            keys = ((annotations.focused_edit_index, side) for side in Side)
            starts = {key[1]: self._document.edit_starts[key] for key in keys if key in self._document.edit_starts}
        if not starts and annotations.focused_line is not None and not self._document.is_raw:
            starts = {Side.NEW: (annotations.focused_line - 1, 0)}
        rows = {self._find_row(side, *start) for side, start in starts.items()}
        return sorted(row for row in rows if row is not None)

    def _find_row(self, side: Side, line_index: int, column: int) -> int | None:
        """Return the row that displays `column` of a line, or None if the line is folded."""
        if (found_index := self._first_rows.get((side, line_index))) is None:
            return None
        for row_index in range(found_index + 1, len(self.rows)):
            row = self.rows[row_index]
            cell = None if isinstance(row, FoldedLines) else row[side if self._is_split else 0]
            if cell is None or cell.is_first_row or cell.start > column:
                break
            found_index = row_index if cell.start < cell.end else found_index
        return found_index

    def is_folded_row(self, row_index: int) -> bool:
        return isinstance(self.rows[row_index], FoldedLines)

    def _list_hunks(self) -> Iterator[Hunk | FoldedLines]:
        # The empty line after a final newline is displayed only if one side lacks it.
        hidden_line_count = int(all(not lines or lines[-1] == "" for lines in self._document.lines))
        old_end, new_end = (max(0, len(lines) - hidden_line_count) for lines in self._document.lines)
        old_index = new_index = 0
        for hunk in self._document.hunks:
            old, new = hunk.old_lines, hunk.new_lines
            head = _CONTEXT_LINES if old_index or new_index else 0
            line_count = min(old.start, old_end) - old_index
            yield from self._fold_unchanged(old_index, new_index, line_count, head=head, tail=_CONTEXT_LINES)
            yield Hunk(
                range(old.start, min(old.stop, old_end)), range(new.start, min(new.stop, new_end)), hunk.is_changed
            )
            old_index, new_index = old.stop, new.stop
        yield from self._fold_unchanged(old_index, new_index, new_end - new_index, head=_CONTEXT_LINES, tail=0)

    def _fold_unchanged(
        self, old_start: int, new_start: int, line_count: int, *, head: int, tail: int
    ) -> Iterator[Hunk | FoldedLines]:
        """Yield `line_count` unchanged lines, folding all except the first `head` and the last `tail`."""
        old, new = range(old_start, old_start + line_count), range(new_start, new_start + line_count)
        if self._is_folded and line_count - head - tail > 1:
            yield Hunk(old[:head], new[:head], is_changed=False)
            yield FoldedLines(line_count - head - tail)
            old, new = old[line_count - tail :], new[line_count - tail :]
        if old:
            yield Hunk(old, new, is_changed=False)

    def _add_rows(self, hunks: list[Hunk]) -> None:
        indent = self._compute_removable_indent(hunks)
        for hunk in hunks:
            shows_old = hunk.is_changed or self._is_split
            old = self._create_cells(Side.OLD, hunk.old_lines, hunk.is_changed, indent) if shows_old else []
            new = self._create_cells(Side.NEW, hunk.new_lines, hunk.is_changed, indent)
            for cells, first_row in (old, len(self.rows)), (new, len(self.rows) + (0 if self._is_split else len(old))):
                self._first_rows |= {
                    (cell.side, cell.line_index): row for row, cell in enumerate(cells, first_row) if cell.is_first_row
                }
            self.rows += itertools.zip_longest(old, new) if self._is_split else ((cell,) for cell in old + new)

    def _compute_removable_indent(self, hunks: list[Hunk]) -> int:
        """If a line of `hunks` would wrap, return how many columns of their common indentation to omit."""
        texts = [self._document.get_display_text(Side.OLD, index) for hunk in hunks for index in hunk.old_lines]
        texts += (self._document.get_display_text(Side.NEW, index) for hunk in hunks for index in hunk.new_lines)
        if self._document.is_ansi or all(len(text) <= self._text_width for text in texts):
            return 0
        return max(0, min(len(text) - len(text.lstrip(" ")) for text in texts if text) - 2)

    def _create_cells(self, side: Side, line_indexes: range, is_changed: bool, indent: int) -> list[Cell]:
        return [
            Cell(side, line_index, start, end, is_changed, row_offset == 0)
            for line_index in line_indexes
            for row_offset, (start, end) in enumerate(self._split_line(side, line_index, is_changed, indent))
        ]

    def _split_line(self, side: Side, line_index: int, is_changed: bool, indent: int) -> list[tuple[int, int]]:
        """Return the character range of each row. In a long line, rows far from any edit fold into an empty range."""
        document = self._document
        text = document.get_display_text(side, line_index)
        if not is_changed or document.is_ansi:
            text = text.rstrip(" ")
        ranges = list(_wrap_text(text, min(indent, len(text)), self._text_width))
        is_long = len(ranges) > _MAX_UNFOLDED_ROWS_PER_LINE
        if not self._is_folded or not is_long or (side, line_index) in document.whole_line_edits:
            return ranges
        starts = [start for start, _ in ranges]
        visible_rows = {0}
        for span in document.edit_spans.get((side, line_index), ()):
            visible_rows.update(range(bisect.bisect(starts, span.start) - 2, bisect.bisect(starts, span.end) + 1))
        folded_ranges = []
        for is_visible, rows in itertools.groupby(range(len(ranges)), visible_rows.__contains__):
            folded_ranges += [ranges[row] for row in rows] if is_visible else [(0, 0)]
        return folded_ranges

    def render_row(
        self, row_index: int, palette: Palette, annotations: Annotations, focused_rows: Collection[int]
    ) -> Text:
        row = self.rows[row_index]
        if isinstance(row, FoldedLines):
            label = f"{'⋯':>{self._number_width}}   {format_count(row.line_count, 'unchanged line')}"
            return Text.assemble((label, palette.muted), end="")
        annotations = Annotations() if self._document.is_raw else annotations
        cells = [self._render_cell(cell, palette, annotations, row_index in focused_rows) for cell in row]
        return Text.assemble(cells[0], ("│", palette.muted), cells[1], end="") if self._is_split else cells[0]

    def _render_cell(self, cell: Cell | None, palette: Palette, annotations: Annotations, is_focused: bool) -> Text:
        document, width = self._document, self._gutter_width + self._text_width
        if cell is None:
            return Text(" " * width, end="")
        line_key, edit_labels = (cell.side, cell.line_index), annotations.edit_labels
        edit_indexes = [span.edit_index for span in document.edit_spans.get(line_key, ())]
        edit_indexes += [document.whole_line_edits[line_key]] if line_key in document.whole_line_edits else []
        missing_edit = annotations.missing_edits.get(cell.line_index + 1) if cell.side is Side.NEW else None
        is_in_other_rows = cell.is_changed and bool(edit_indexes) and all(i in edit_labels for i in edit_indexes)
        is_dimmed = is_in_other_rows and not missing_edit
        text = Text(end="")
        line_number = str(cell.line_index + 1) if cell.is_first_row else ""
        gutter = f"{line_number:>{self._number_width}}{'▶' if is_focused else ' '}"
        text.append(gutter, palette.selected if is_focused else palette.muted)
        if cell.is_changed:
            text.append("-+"[cell.side] + " ", (palette.error, palette.success)[cell.side])
        else:
            text.append("! " if missing_edit else "  ", palette.warning)
        is_folded = cell.end <= cell.start and not cell.is_first_row
        text += Text("⋯", palette.muted) if is_folded else self._render_content(cell, palette, annotations)
        if is_dimmed:
            text.stylize(palette.muted, len(gutter))
        dimming_label = max(edit_labels[index] for index in edit_indexes) if is_dimmed else ""
        label = missing_edit or self._choose_label(cell, dimming_label)
        is_last_row = cell.end >= len(document.get_display_text(*line_key).rstrip(" "))
        free_columns = width - text.cell_len - len(" ()")
        if label and is_last_row and free_columns >= min(cell_len(label), _MIN_LABEL_COLUMNS):
            label_text = Text(make_printable(label))
            label_text.truncate(free_columns, overflow="ellipsis")
            text.append(f" ({label_text.plain})", palette.warning if missing_edit else palette.muted)
        text.truncate(width, pad=True)
        if missing_edit:
            text.stylize_before(palette.missing_edit_line)
        elif cell.is_changed and not is_dimmed and line_key not in document.moved_lines:
            text.stylize_before(palette.changed_lines[cell.side])
        return text

    def _choose_label(self, cell: Cell, dimming_label: str) -> str:
        """A modified line is labeled on its new side, and a block of lines on its first line."""
        document, side = self._document, cell.side
        if not cell.is_changed:
            return ""
        if (edit_index := document.whole_line_edits.get((side, cell.line_index))) is None:
            return dimming_label if side is Side.NEW else ""
        if document.whole_line_edits.get((side, cell.line_index - 1)) == edit_index:
            return ""
        is_moved = (side, cell.line_index) in document.moved_lines
        return ", ".join(filter(None, (("moved away", "moved here")[side] if is_moved else "", dimming_label)))

    def _render_content(self, cell: Cell, palette: Palette, annotations: Annotations) -> Text:
        document, line_key = self._document, (cell.side, cell.line_index)
        characters = list(document.get_display_text(*line_key)[cell.start : cell.end])
        clipped_spans = [
            (max(span.start, cell.start), min(span.end, cell.end), span)
            for span in document.edit_spans.get(line_key, ())
            if span.start < cell.end and span.end > cell.start
        ]
        raw_line = document.lines[cell.side][cell.line_index]
        for start, end, span in () if document.is_ansi else clipped_spans:
            # Make whitespace visible in an edit that has a tab, has only whitespace, or has trailing whitespace.
            edited = raw_line[start:end]
            if "\t" in edited or raw_line[span.start : span.end].isspace() or len(raw_line.rstrip()) < end:
                characters[start - cell.start : end - cell.start] = make_printable(edited).replace(" ", "·")
        text = Text("".join(characters), end="")
        for style_span in document.get_style_spans(*line_key, palette):
            if style_span.start < cell.end and style_span.end > cell.start:
                text.stylize(style_span.style, max(0, style_span.start - cell.start), style_span.end - cell.start)
        # Terminal output keeps its own colors, because they may be what changed.
        emphasis = Style(underline=True, bold=True) if document.is_ansi else palette.changed_words[cell.side]
        for start, end, span in clipped_spans:
            style = palette.muted if span.edit_index in annotations.edit_labels else emphasis
            # The arrow in the gutter identifies only the row, which may have several edits.
            if span.edit_index == annotations.focused_edit_index and len(clipped_spans) > 1:
                style += Style(reverse=True) if document.is_ansi else Style(underline=True)
            text.stylize(style, start - cell.start, end - cell.start)
        return text


def _wrap_text(text: str, start: int, width: int) -> Iterator[tuple[int, int]]:
    """Yield ranges of at most `width` cells, breaking at a space in the last third of a row if there is one."""
    while True:
        end = min(len(text), start + width)
        if not text.isascii():
            while (excess_cells := cell_len(text[start:end]) - width) > 0:
                end -= (excess_cells + 1) // 2
        if end < len(text):
            end = text.rfind(" ", start + width * 2 // 3, end) + 1 or end
        yield start, end
        if end >= len(text):
            return
        start = end
