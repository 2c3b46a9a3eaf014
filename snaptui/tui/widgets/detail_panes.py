"""The pattern, meaning, fact and category panes. Each takes only the lines and columns that its content needs."""

import itertools
import math
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual.containers import Horizontal

from snaptui.tui.rendering.details import PaneContent
from snaptui.tui.rendering.lines import LineSource, wrap_paragraphs
from snaptui.tui.rendering.palette import Palette
from snaptui.tui.widgets.line_view import BORDER_CELLS, LineView

_FRAME_COLUMNS = BORDER_CELLS + 1  # The border and the scrollbar.
_TITLE_MARGIN_COLUMNS = 3
# Rounding the widths keeps the panes in position while the selection moves between similar rows.
_WIDTH_STEP_COLUMNS = 4
_MIN_TALL_SCREEN_LINES = 36
_MAX_CONTENT_LINES, _MAX_TALL_CONTENT_LINES = 3, 7
_LABEL_GAP_COLUMNS = 2


class DetailPanes(Horizontal):
    def __init__(self) -> None:
        self.categories_view = LineView("categories")
        self._views = LineView("pattern"), LineView("meaning"), LineView("facts"), self.categories_view
        super().__init__(*self._views, id="details")
        self._content_key: object = None

    @property
    def max_height(self) -> int:
        is_tall = self.app.size.height >= _MIN_TALL_SCREEN_LINES
        return BORDER_CELLS + (_MAX_TALL_CONTENT_LINES if is_tall else _MAX_CONTENT_LINES)

    def show_contents(self, contents: Sequence[PaneContent], content_key: object, palette: Palette) -> None:
        """`contents` has one item for each pane, or none. The panes scroll to the top if `content_key` is new."""
        panes = {view: content for view, content in zip(self._views, contents, strict=False) if content.paragraphs}
        widths = _distribute_width(list(map(_measure_width, panes.values())), self.app.size.width)
        max_line_count, line_count = self.max_height - BORDER_CELLS, 0
        for view in self._views:
            view.display = view in panes
        for (view, content), width in zip(panes.items(), widths, strict=True):
            text_width = max(1, width - _FRAME_COLUMNS)
            if content.labels:
                lines = LineSource.from_lines(list(self._format_lists(content, text_width, max_line_count, palette)))
            else:
                lines = wrap_paragraphs(self.app.console, content.paragraphs, text_width)
            view.styles.width = width
            view.set_titles(content.title)
            view.show_lines(lines, keep_scroll=content_key == self._content_key)
            line_count = max(line_count, min(lines.line_count, max_line_count), len(content.labels))
        self.styles.height = line_count and line_count + BORDER_CELLS
        self._content_key = content_key

    def _format_lists(self, content: PaneContent, width: int, max_line_count: int, palette: Palette) -> Iterator[Text]:
        """Align the lists beside their labels, and shorten the longest ones so that every label is visible."""
        label_width = _measure_label_width(content)
        list_width = max(1, width - label_width)

        def wrap_list(text: str) -> list[Text]:
            return list(Text(text).wrap(self.app.console, list_width))

        texts = [paragraph.plain for paragraph in content.paragraphs]
        line_limits = _share_fairly([len(wrap_list(text)) for text in texts], max(max_line_count, len(texts)))
        for label, text, line_limit in zip(content.labels, texts, line_limits, strict=True):
            lines = next((lines for lines in map(wrap_list, _shorten_list(text)) if len(lines) <= line_limit), None)
            if lines is None:
                lines = wrap_list(text)[:line_limit]
                lines[-1].truncate(list_width - 1)
                lines[-1].append("…")
            for prefix, line in zip(itertools.chain([label], itertools.repeat("")), lines, strict=False):
                yield Text.assemble((prefix.ljust(label_width), palette.muted), line)


def _shorten_list(text: str, max_item_count: int = 16) -> Iterator[str]:
    """Yield `text`, then versions with fewer items. They keep the last item, which is the rarest value."""
    yield text
    *items, last_item = text.split(", ")
    for item_count in range(min(len(items) - 1, max_item_count), 0, -1):
        yield ", ".join((*items[:item_count], "…", last_item))


def _measure_label_width(content: PaneContent) -> int:
    return max((cell_len(label) + _LABEL_GAP_COLUMNS for label in content.labels), default=0)


def _measure_width(content: PaneContent) -> int:
    """Return the width of a pane in which no paragraph wraps."""
    text_width = _measure_label_width(content) + max(paragraph.cell_len for paragraph in content.paragraphs)
    width = max(text_width, cell_len(content.title) + _TITLE_MARGIN_COLUMNS) + _FRAME_COLUMNS
    return math.ceil(width / _WIDTH_STEP_COLUMNS) * _WIDTH_STEP_COLUMNS


def _share_fairly(demands: Sequence[int], total: int) -> list[int]:
    """Meet the small demands, and divide the rest of `total` equally among the others."""
    shares = [0] * len(demands)
    for position, index in enumerate(sorted(range(len(demands)), key=demands.__getitem__)):
        shares[index] = min(demands[index], (total - sum(shares)) // (len(demands) - position))
    return shares


def _distribute_width(demands: Sequence[int], total_width: int) -> list[int]:
    """Return widths that add up to `total_width`. The last pane gets the columns that no pane needs."""
    if widths := _share_fairly(demands, total_width):
        widths[-1] += total_width - sum(widths)
    return widths
