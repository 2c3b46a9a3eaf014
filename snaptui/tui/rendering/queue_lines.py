"""The rows of the queue as lines of text."""

import bisect
import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.style import Style
from rich.text import Text

from snaptui.core.findings import Verdict
from snaptui.core.text import format_count, make_printable
from snaptui.review.rows import Member, Section
from snaptui.tui.queue_layout import Row
from snaptui.tui.queue_model import QueueModel, get_member_key
from snaptui.tui.rendering.lines import LineSource
from snaptui.tui.rendering.names import NameAbbreviator, get_short_name
from snaptui.tui.rendering.palette import VERDICT_SYMBOLS, Palette

_MEASURED_PAGE_ROWS = 60
_MIN_MULTILINE_COLUMNS = 20
_MIN_LINE_LIMIT, _MAX_LINE_LIMIT = 2, 5
_GUTTER_COLUMNS = 2  # The selection arrow and the mark.
_SYMBOL_COLUMNS = 2  # The verdict symbol and a space.
_GAP = "  "


class QueueRenderer:
    """The columns are a symbol, the number of snapshots, a name and a summary. A recurring pattern has no name.

    A row that does not fit in these columns takes two lines, and more while `max_height` has free lines.
    """

    def __init__(
        self,
        queue: QueueModel,
        palette: Palette,
        get_width: Callable[[], int],
        max_height: int,
        previous: QueueRenderer | None,
    ) -> None:
        """`get_width` is called for each line, so that the first frame shows rows although it precedes any resize."""
        self._queue, self._palette, self._get_width = queue, palette, get_width
        self._rows, self._selected_row = queue.visible_rows, queue.selected_row
        # Only three pages of rows around the selection are measured, so that the cost is independent of the row count.
        first_index = max(0, queue.selected_index // _MEASURED_PAGE_ROWS - 1) * _MEASURED_PAGE_ROWS
        self._indexes: range = range(first_index, min(len(self._rows), first_index + 3 * _MEASURED_PAGE_ROWS))
        width = get_width() - _GUTTER_COLUMNS
        self._measurement_key: tuple[range, int, int] = self._indexes, width, max_height
        self._columns: _Columns
        self._first_lines: list[int]
        """The first line of each measured row, then the line after the last one."""
        if previous and previous._rows is self._rows and previous._measurement_key == self._measurement_key:
            self._columns, self._first_lines = previous._columns, previous._first_lines  # Only the selection moved.
        else:
            self._measure_rows(width, max_height)
        self.lines = LineSource(self.get_line_index(len(self._rows)), self._render_line)

    def _measure_rows(self, width: int, max_height: int) -> None:
        rows = [self._rows[index] for index in self._indexes]
        summaries = {row: self._format_summary(row) for row in rows if row.kind == "pattern"}
        self._columns = _Columns(rows, summaries, width)
        line_counts = [1] * len(rows)
        free_line_count = max_height - len(self._rows)
        for line_limit in range(_MIN_LINE_LIMIT, _MAX_LINE_LIMIT + 1) if width >= _MIN_MULTILINE_COLUMNS else ():
            for index, row in enumerate(rows):
                is_allowed = line_limit == _MIN_LINE_LIMIT or free_line_count > 0
                if is_allowed and row in summaries and line_counts[index] == line_limit - 1:
                    line_counts[index] = len(self._columns.split_row(row, summaries[row], width, line_limit))
                    free_line_count -= line_counts[index] - (line_limit - 1)
        self._first_lines = list(itertools.accumulate(line_counts, initial=self._indexes.start))

    def get_line_index(self, row_index: int) -> int:
        """Return the first line of a row. A row that is not measured has one line."""
        nearest_index = max(self._indexes.start, min(row_index, self._indexes.stop))
        return self._first_lines[nearest_index - self._indexes.start] + row_index - nearest_index

    def get_row_index(self, line_index: int) -> int:
        nearest_line = max(self._first_lines[0], min(line_index, self._first_lines[-1]))
        return self._indexes.start + bisect.bisect(self._first_lines, nearest_line) - 1 + line_index - nearest_line

    def _render_line(self, line_index: int) -> Text:
        row_index, width, marks = self.get_row_index(line_index), self._get_width(), self._queue.marked_members
        row, first_line = self._rows[row_index], self.get_line_index(row_index)
        members, line_offset = self._get_members(row), line_index - first_line
        marked_count = sum(get_member_key(member) in marks for member in members) if marks and not line_offset else 0
        text = Text("▶" if row is self._selected_row and not line_offset else " ", end="")
        text.append(" " if not marked_count else "*" if marked_count == len(members) else "-", self._palette.warning)
        if row.kind == "section":
            text += self._render_section(row)
        elif row.kind == "change":
            text += self._render_change(row, width - _GUTTER_COLUMNS)
        else:
            line_count = self.get_line_index(row_index + 1) - first_line
            text += self._render_pattern(row, width - _GUTTER_COLUMNS, line_count, line_offset)
        text.truncate(width, overflow="ellipsis", pad=True)
        if row is self._selected_row:
            text.stylize(self._palette.selected)
        return text

    def _get_members(self, row: Row) -> Sequence[Member]:
        return self._queue.selected_members if row is self._selected_row and row.kind != "change" else row.members

    def _format_summary(self, row: Row) -> str:
        assert row.pattern is not None
        item, layout = row.members[0].item, self._queue.layout
        if row.kind == "change":
            other_count = len(layout.queue.list_pending_members(item)) - (not row.pattern.decision_state)
            return f"in {format_count(other_count, 'more row')}" if other_count > 0 else ""
        is_staged = not row.can_unfold and item.change.origin == "staged" and not item.decision_state
        prefix = "staged: " if is_staged and not layout.state.scope.staged else ""
        return prefix + make_printable(row.pattern.summary)

    def _render_section(self, row: Row) -> Text:
        palette, members = self._palette, self._get_members(row)
        text = Text(f"{'▾' if self._queue.is_unfolded(row) else '▸'} {row.section}", end="")
        text.stylize(palette.get_verdict_style(Verdict.__members__.get(row.section)))
        text.stylize("bold")
        count = row.change_count if members is row.members else len({member.item.change.id for member in members})
        text.append(f" ({count:,}{_format_joined_count(len(row.members) - len(members), ', ')})", palette.muted)
        if row.section is Section.DECIDED and row.undecided_change_count:
            text.append(f"  {row.undecided_change_count:,} only in part", palette.muted)
        if row.section is Section.IGNORED:
            names = sorted(name.removesuffix("_CHANGE").lower() for name in row.category_names)
            text.append(f"  {', '.join(names)}", palette.muted)
        return text

    def _choose_symbol(self, row: Row) -> tuple[str, Style]:
        assert row.pattern is not None
        palette, pattern = self._palette, row.pattern
        verdict = (row.members[0] if row.kind == "change" else pattern.representative).verdict
        if pattern.decision_state:
            return ("✓", palette.success) if pattern.decision_state == "accepted" else ("✗", palette.error)
        if self._queue.is_skipped(row):
            return "»", palette.muted
        if pattern.kind == "exception":
            return "!", palette.error + Style(bold=True)
        fold_symbol = "▾" if self._queue.is_unfolded(row) else "▸"
        return fold_symbol if row.can_unfold else VERDICT_SYMBOLS[verdict], palette.get_verdict_style(verdict)

    def _render_change(self, row: Row, width: int) -> Text:
        summary, text_width = self._format_summary(row), self._columns.get_text_width(width)
        name_width = max(1, text_width - _SYMBOL_COLUMNS - (len(_GAP + summary) if summary else 0))
        name = self._columns.abbreviator.abbreviate_name(row.members[0].item.change, name_width)
        name += " " * (min(name_width, self._columns.change_name_width) - cell_len(name))
        indent = " " * (width - text_width)
        return Text.assemble(indent, self._choose_symbol(row), " ", name, _GAP, (summary, self._palette.warning))

    def _render_pattern(self, row: Row, width: int, line_count: int, line_offset: int) -> Text:
        columns, palette, (symbol, style) = self._columns, self._palette, self._choose_symbol(row)
        member_count = len(self._get_members(row))
        summary = _format_joined_count(len(row.members) - member_count, suffix=_GAP) + self._format_summary(row)
        lines = columns.split_row(row, summary, width, line_count)
        name, summary = lines[line_offset] if line_offset < len(lines) else ("", "")
        summary_style = Style() if row.can_unfold else style + Style(bold=False)
        text = Text.assemble(name, (summary, palette.muted if row.section is Section.DECIDED else summary_style))
        if line_offset:
            return Text(" " * (width - columns.get_text_width(width))) + text
        count = f"{member_count:>{columns.count_width},}"
        return Text.assemble((symbol, style), " ", (count, "bold" if row.can_unfold else palette.muted), _GAP, text)


class _Columns:
    """The column widths for some rows."""

    def __init__(self, rows: Sequence[Row], summaries: Mapping[Row, str], width: int) -> None:
        """`summaries` has the summary of each pattern in `rows`."""
        self.count_width = max((len(f"{len(row.members):,}") for row in summaries), default=1)
        self.abbreviator = NameAbbreviator(row.members[0].item.change for row in rows if not row.can_unfold)
        change_names = (get_short_name(row.members[0].item.change) for row in rows if row.kind == "change")
        self.change_name_width = max(map(cell_len, change_names), default=0)
        width_counts = Counter(
            (cell_len(get_short_name(row.members[0].item.change)), cell_len(_GAP + summary))
            for row, summary in summaries.items()
            if summary and not row.can_unfold
        )
        text_width = self.get_text_width(width)

        def count_fitting_rows(name_width: int) -> int:
            return sum(
                count for (name, summary), count in width_counts.items() if name <= name_width <= text_width - summary
            )

        self._name_width = max(sorted({name for name, _ in width_counts}), key=count_fitting_rows, default=0)

    def get_text_width(self, width: int) -> int:
        """Return the columns of `width` that are left for the name and the summary."""
        return max(1, width - _SYMBOL_COLUMNS - self.count_width - len(_GAP))

    def split_row(self, row: Row, summary: str, width: int, line_limit: int) -> list[tuple[str, str]]:
        """Return the part of the name and the part of `summary` in each line of the pattern `row`."""
        text_width = self.get_text_width(width)
        if row.can_unfold:
            return [("", line) for line in _wrap_text(summary, text_width, line_limit)]
        change = row.members[0].item.change
        name = get_short_name(change)
        if not summary:
            return [(self.abbreviator.abbreviate_name(change, text_width), "")]
        if cell_len(name) <= self._name_width <= text_width - cell_len(_GAP + summary):
            return [(set_cell_size(name, self._name_width) + _GAP, summary)]
        if line_limit == 1:
            return [(self.abbreviator.abbreviate_name(change, text_width // 2) + _GAP, summary)]
        summary_width = max(1, text_width - len(_GAP))
        if cell_len(name) > text_width:
            name_line_count = 2 if line_limit > _MIN_LINE_LIMIT else 1
            name = self.abbreviator.abbreviate_name(change, name_line_count * text_width)
        name_lines = _wrap_name(name, text_width)
        summary_lines = _wrap_text(summary, summary_width, line_limit - len(name_lines))
        return [*((line, "") for line in name_lines), *((_GAP, line) for line in summary_lines)]


def _format_joined_count(count: int, prefix: str = "", suffix: str = "") -> str:
    """Describe the changes that joined the selected row, which a decision on it does not include."""
    return f"{prefix}+{count:,} new{suffix}" if count else ""


def _wrap_name(name: str, width: int) -> list[str]:
    """Split `name` into one or two lines, after a separator if the rest then fits in `width` cells."""
    if cell_len(name) <= width:
        return [name]
    end = len(chop_cells(name, max(2, width))[0])
    separator_end = max(name.rfind(separator, 0, end) for separator in " _-.") + 1
    end = separator_end if separator_end and cell_len(name[separator_end:]) <= width else end
    return [name[:end], name[end:]]


def _wrap_text(text: str, width: int, line_limit: int) -> list[str]:
    """Break `text` at spaces in the second half of a line, or else at `width`. The last line has all the rest."""
    lines: list[str] = []
    while len(lines) < line_limit - 1 and cell_len(text) > width:
        end = len(chop_cells(text, max(2, width))[0])
        end = space_index if (space_index := text.rfind(" ", end // 2 + 1, end + 1)) > 0 else end
        lines.append(text[:end])
        text = text[end:].lstrip(" ")
    return [*lines, text]
