"""A scrolling pane that renders only the visible lines. Its content is Rich text, and is never parsed as markup."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from snaptui.core.text import make_printable
from snaptui.tui.rendering.lines import LineSource, wrap_paragraphs

BORDER_CELLS = 2
"""The lines, and the columns, that the border of a pane takes."""


def escape_title(title: str) -> Content:
    return Content(make_printable(title))


class LineView(ScrollView, can_focus=False):
    class Resized(Message):
        pass

    @dataclass
    class Clicked(Message):
        view: LineView
        line_index: int

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._source = LineSource.from_lines([])
        self._last_size = Size(0, 0)
        self._titles = "", ""
        self._strip_style, self._strip_width = Style(), 0
        self._strip_cache: dict[int, Strip] = {}

    @property
    def text_width(self) -> int:
        """The scrollbar's column is always reserved, so that text does not rewrap when the scrollbar appears."""
        return max(self.size.width - 1, 1)

    def show_lines(self, source: LineSource, *, keep_scroll: bool = False) -> None:
        self._source = source
        self.virtual_size = Size(0, source.line_count)
        if not keep_scroll:
            self.scroll_to(y=0, animate=False, immediate=True)
        # A key press changes few lines in most panes, and repainting a line costs far more than comparing it.
        old_strips, self._strip_cache = self._strip_cache, {}
        top = self.scroll_offset.y
        for line_index in range(top, top + self.size.height):
            if line_index not in old_strips or self._get_strip(line_index) != old_strips[line_index]:
                self.refresh_line(line_index)

    def redraw_lines(self) -> None:
        """Render the same source again, because what it returns has changed."""
        self.show_lines(self._source, keep_scroll=True)

    def wrap_text(self, paragraphs: Sequence[Text]) -> LineSource:
        return wrap_paragraphs(self.app.console, paragraphs, self.text_width)

    def set_titles(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._titles:  # Setting either one repaints the whole pane.
            self._titles = title, subtitle
            self.border_title, self.border_subtitle = escape_title(title), subtitle

    def scroll_to_line(self, line_index: int, margin_lines: int) -> None:
        margin_lines = min(margin_lines, max(0, (self.size.height - 1) // 2))
        region = Region(0, max(0, line_index - margin_lines), 1, 2 * margin_lines + 1)
        self.scroll_to_region(region, animate=False, immediate=True, force=True, x_axis=False)

    def render_lines(self, crop: Region) -> list[Strip]:
        style, width = self.rich_style, self.size.width  # These are too slow to compute for each line.
        if (style, width) != (self._strip_style, self._strip_width):
            self._strip_style, self._strip_width, self._strip_cache = style, width, {}
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._get_strip(y + self.scroll_offset.y)

    def _get_strip(self, line_index: int) -> Strip:
        if line_index not in self._strip_cache:
            source, style = self._source, self._strip_style
            segments = source.render_line(line_index).render(self.app.console) if line_index < source.line_count else ()
            strip = Strip(segments).apply_style(style)
            self._strip_cache[line_index] = strip.adjust_cell_length(self._strip_width, style)
        return self._strip_cache[line_index]

    def on_resize(self) -> None:
        if self.size != self._last_size:
            self._last_size = self.size
            self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (line_index := offset.y + self.scroll_offset.y) < self._source.line_count:
            self.post_message(self.Clicked(self, line_index))
