"""The largest pane. It shows a diff, images, or the overview of a section."""

import asyncio
import logging
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual.app import ComposeResult
from textual.geometry import Offset, Size
from textual.message import Message
from textual.widget import Widget

from snaptui.core.errors import SnaptuiError
from snaptui.core.findings import Finding
from snaptui.core.text import get_first_line, make_printable
from snaptui.review.items import ReviewItem, get_severity_rank
from snaptui.review.review import Review
from snaptui.tui.background import run_in_daemon_thread
from snaptui.tui.graphics import Graphics
from snaptui.tui.rendering.lines import LineSource
from snaptui.tui.rendering.palette import Palette, create_palette
from snaptui.tui.rendering.preview_request import IMAGE_VIEWS, Annotations, PreviewRequest, Viewport
from snaptui.tui.widgets.line_view import LineView, escape_title

if TYPE_CHECKING:
    from snaptui.tui.rendering.preview import Preview, PreviewRenderer

logger = logging.getLogger(__name__)

_LOADING_DELAY_SECONDS = 0.1
_MAX_ZOOM_FACTOR = 32
_SCROLL_STEP_LINES = 3
_FOCUS_MARGIN_LINES = 4


@dataclass
class PreviewRendered(Message, bubble=False):
    request: PreviewRequest
    result: Preview | str
    """The preview, or an error message."""


class MainPane(Widget):
    def __init__(self, review: Review, graphics: Graphics | None) -> None:
        super().__init__(id="main")
        self.view = LineView("diff")
        self._review, self._graphics = review, graphics
        self._renderer: PreviewRenderer | None = None
        self._preview: Preview | None = None
        self._image_widget: Any = None
        self._item: ReviewItem | None = None
        self._annotations = Annotations()
        self._drawn_annotations = self._annotations
        """Those of the displayed preview, which lags behind the selection while the next one is rendered."""
        self._focused_rows: list[int] = []
        self._finding: Finding | None = None
        self._latest_request: PreviewRequest | None = None
        self._rendered_request: PreviewRequest | None = None
        self._has_new_request = asyncio.Event()
        self._text_view_index, self._image_view = 0, IMAGE_VIEWS[0]
        self._is_context_folded, self._is_flipped_to_old = True, False
        self._viewport = Viewport()

    def compose(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        self.run_worker(self._render_previews(), name="preview")

    def on_resize(self) -> None:
        self.request_preview()

    def on_line_view_clicked(self, click: LineView.Clicked) -> None:
        click.stop()
        if self._preview and self._preview.diff and self._preview.diff.is_folded_row(click.line_index):
            self.toggle_context()

    @property
    def is_rendering(self) -> bool:
        return self._latest_request != self._rendered_request

    @property
    def _is_showing_image(self) -> bool:
        return self._preview is not None and self._preview.diff is None

    def show_lines(self, title: str, lines: LineSource) -> None:
        is_same_content = self._item is None and self.border_title == escape_title(title).markup
        self._item = self._latest_request = self._rendered_request = self._preview = None
        self.border_title, self.border_subtitle = escape_title(title), ""
        self._set_content(lines, keep_scroll=is_same_content)

    def show_change(self, title: str, item: ReviewItem, finding: Finding | None, annotations: Annotations) -> None:
        """Show a diff that is scrolled to the focus of `annotations`, or an image that is zoomed to `finding`."""
        if self._item is None or self._item.change.id != item.change.id:
            self._viewport, self._is_context_folded, self._finding = Viewport(), True, None
        if finding != self._finding:
            self._viewport = Viewport(target=finding.box if finding else None)
        old_annotations, old_rows = self._annotations, self._focused_rows
        self._item, self._finding, self._annotations = item, finding, annotations
        self.border_title = escape_title(title)
        self.request_preview()
        if annotations != old_annotations and not self.is_rendering:
            self._update_focus()
            self.view.redraw_lines()
            if self._focused_rows != old_rows:
                self._scroll_to_focus()

    def cycle_view(self) -> None:
        if self._is_showing_image and self._item and not self._item.change.path.lower().endswith(".svg"):
            self._image_view = IMAGE_VIEWS[(IMAGE_VIEWS.index(self._image_view) + 1) % len(IMAGE_VIEWS)]
        else:
            self._text_view_index += 1
        self.request_preview()

    def flip_image(self) -> None:
        """Alternate the old and new image at the same position, which makes small movements visible."""
        if self._is_showing_image:
            self._is_flipped_to_old = self._image_view != "flip" or not self._is_flipped_to_old
            self._image_view = "flip"
            self.request_preview()

    def toggle_context(self) -> None:
        """Switch between the changed regions and the whole diff or image."""
        self._is_context_folded = not self._is_context_folded
        self._set_viewport(Viewport(shows_whole_image=not self._is_context_folded))

    def zoom_image(self, factor: float) -> None:
        zoom = min(_MAX_ZOOM_FACTOR, max(1 / _MAX_ZOOM_FACTOR, self._viewport.zoom * factor))
        self._set_viewport(replace(self._viewport, zoom=zoom))

    def scroll_preview(self, x_steps: int, y_steps: int, *, by_page: bool) -> None:
        if self._is_showing_image:
            self._set_viewport(replace(self._viewport, pan_steps=self._viewport.pan_steps + Offset(x_steps, y_steps)))
        else:
            step_lines = max(1, self.view.size.height - 2) if by_page else _SCROLL_STEP_LINES
            self.view.scroll_relative(y=y_steps * step_lines, animate=False, immediate=True)

    def _set_viewport(self, viewport: Viewport) -> None:
        self._viewport = viewport
        self.request_preview()

    def request_preview(self, *, force: bool = False) -> None:
        """Have the worker render the current change, unless the request is unchanged and `force` is False."""
        if self._item is None or not self.size.area:
            return
        request = self._create_request(self._item)
        if force or request != self._latest_request:
            self._latest_request = request
            self._has_new_request.set()
            self.set_timer(_LOADING_DELAY_SECONDS, partial(self._show_loading_message, request))

    def _create_request(self, item: ReviewItem) -> PreviewRequest:
        image_findings = sorted(
            (finding for finding in item.findings if finding.box),
            key=lambda finding: (finding.category in item.ignored_categories, get_severity_rank(finding)),
        )
        focused = self._finding or next(iter(image_findings), None)
        viewport = self._viewport
        if focused and focused.box and focused.old_box:
            offset = Offset(focused.old_box.x - focused.box.x, focused.old_box.y - focused.box.y)
            viewport = replace(viewport, old_image_offset=offset)
        return PreviewRequest(
            item.change,
            pane_size=Size(max(1, self.size.width - 1), self.size.height),
            text_view_index=self._text_view_index,
            image_view=self._image_view,
            is_context_folded=self._is_context_folded,
            viewport=viewport,
            boxes=tuple(finding.box for finding in image_findings if finding.box),
            is_flipped_to_old=self._is_flipped_to_old,
            caption=focused.summary if focused and focused.box else "",
            pinned_lines=tuple(self._annotations.missing_edits),
        )

    async def _render_previews(self) -> None:
        """Render one request at a time. Requests that are superseded meanwhile are never rendered."""
        while await self._has_new_request.wait():
            self._has_new_request.clear()
            if request := self._latest_request:
                result = await run_in_daemon_thread(partial(self._render_preview, request, create_palette(self.app)))
                self.post_message(PreviewRendered(request, result))

    def _render_preview(self, request: PreviewRequest, palette: Palette) -> Preview | str:
        from snaptui.tui.rendering.preview import PreviewRenderer

        self._renderer = self._renderer or PreviewRenderer(self._review, self._graphics)
        try:
            return self._renderer.render_preview(request, palette)
        except SnaptuiError as error:
            return str(error)
        except Exception as error:  # One malformed golden must not prevent the review of the others.
            logger.exception("Cannot render %s", request.change.title)
            return f"Cannot display this change: {get_first_line(error)}. You can still accept or reject it."

    def _show_loading_message(self, request: PreviewRequest) -> None:
        """If `request` is slow, remove the previous change's preview, which would appear under the new title."""
        rendered = self._rendered_request
        if request == self._latest_request and (rendered is None or rendered.change.id != request.change.id):
            self._show_message("Loading…")

    def _show_message(self, message: str) -> None:
        self._preview, self.border_subtitle = None, ""
        self._set_content(self.view.wrap_text([Text(make_printable(message))]))

    def on_preview_rendered(self, message: PreviewRendered) -> None:
        request, preview = message.request, message.result
        if request != self._latest_request:
            return
        previous_request, self._rendered_request = self._rendered_request, request
        if isinstance(preview, str):
            self._show_message(preview)
            return
        self._preview, self.border_subtitle = preview, escape_title(preview.view_label)
        if (diff := preview.diff) is None:
            self._set_content(LineSource.from_lines(preview.block_lines), canvas=preview.canvas)
            return
        palette = create_palette(self.app)
        self._update_focus()
        lines = LineSource(
            len(diff.rows), lambda index: diff.render_row(index, palette, self._drawn_annotations, self._focused_rows)
        )
        is_resize = previous_request is not None and replace(previous_request, pane_size=request.pane_size) == request
        self._set_content(lines, keep_scroll=is_resize)
        self.call_after_refresh(self._scroll_to_focus)

    def _update_focus(self) -> None:
        diff = self._preview.diff if self._preview else None
        self._drawn_annotations = self._annotations
        self._focused_rows = diff.find_focused_rows(self._annotations) if diff else []

    def _scroll_to_focus(self) -> None:
        """If the old and the new side of the edit do not both fit, the later one is displayed."""
        for row_index in self._focused_rows if self._preview else ():
            self.view.scroll_to_line(row_index, margin_lines=_FOCUS_MARGIN_LINES)
        if len(rows := self._focused_rows) > 1 and self._preview and rows[-1] - rows[0] < self.view.size.height:
            self.view.scroll_to_line(rows[0], margin_lines=0)

    def _set_content(self, lines: LineSource, *, keep_scroll: bool = False, canvas: object = None) -> None:
        """Show `canvas` with terminal graphics if it is given, else show `lines`."""
        self.view.show_lines(lines, keep_scroll=keep_scroll)
        self.view.display = canvas is None
        if canvas is not None and self._image_widget is None and self._graphics:
            self._image_widget = self._graphics.widget_class(canvas, id="image")
            self.mount(self._image_widget)
        elif self._image_widget is not None:
            self._image_widget.display = canvas is not None
            self._image_widget.image = canvas
