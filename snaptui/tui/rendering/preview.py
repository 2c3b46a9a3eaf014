"""Rendering a change for the main pane. It runs off the UI thread, and caches the last decoded change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rich.text import Text
from textual.geometry import Size

from snaptui.core.changes import Change
from snaptui.core.errors import SnaptuiError
from snaptui.core.text import format_count, make_printable
from snaptui.formats.presentation import SnapshotPair, detect_content_type, extract_display_texts
from snaptui.review.review import Review
from snaptui.tui.graphics import Graphics
from snaptui.tui.rendering.diff_document import DiffDocument, Side
from snaptui.tui.rendering.diff_layout import DiffLayout
from snaptui.tui.rendering.names import get_short_name, truncate_left
from snaptui.tui.rendering.palette import Palette
from snaptui.tui.rendering.preview_request import PreviewRequest

if TYPE_CHECKING:
    from PIL import Image

    from snaptui.tui.rendering.images import ImageComparison

_MIN_SIDE_BY_SIDE_COLUMNS = 100
_SIDE_BY_SIDE_GUTTER_COLUMNS = 14
_LABEL_MARGIN_COLUMNS = 3


@dataclass(frozen=True, slots=True)
class Preview:
    """Exactly one of `diff`, `block_lines` and `canvas` is set."""

    view_label: str
    diff: DiffLayout | None = None
    block_lines: Sequence[Text] = ()
    """The image drawn with Unicode block characters, for a terminal without a graphics protocol."""
    canvas: Image.Image | None = None


class PreviewRenderer:
    def __init__(self, review: Review, graphics: Graphics | None) -> None:
        self._review = review
        self._cell_size = Size(*graphics.cell_size) if graphics else None
        self._change: Change | None = None
        self._pair: SnapshotPair | None = None
        self._sibling: tuple[Change, SnapshotPair] | None = None
        self._documents: dict[tuple[SnapshotPair, bool, tuple[int, ...]], DiffDocument] = {}
        self._images: ImageComparison | None = None

    def render_preview(self, request: PreviewRequest, palette: Palette) -> Preview:
        if self._change != request.change or self._pair is None:
            self._pair = self._review.load_pair(request.change)
            self._sibling = self._load_sibling(request.change, self._pair)
            self._change, self._documents, self._images = request.change, {}, None
        pair, content_type, pane = self._pair, detect_content_type(self._pair), request.pane_size
        if content_type == "image":
            return self._render_images(pair, request, palette)
        if content_type == "binary":
            sizes = ("no file" if data is None else format_count(len(data), "byte") for data in (pair.old, pair.new))
            raise SnaptuiError(
                f"Cannot show a diff, because the content is not UTF-8 text ({' → '.join(sizes)}). "
                "If it is text, save it as UTF-8. You can still accept or reject it."
            )
        document = self._get_document(pair, request, is_raw=False)
        # Wrapping destroys the layout of terminal output, so it is side by side by default only if both sides fit.
        would_wrap_ansi = document.is_ansi and 2 * document.measure_width() + _SIDE_BY_SIDE_GUTTER_COLUMNS > pane.width
        is_wide = pane.width >= _MIN_SIDE_BY_SIDE_COLUMNS and not would_wrap_ansi
        views = ["side by side", "unified", "raw"] if is_wide else ["unified", "side by side", "raw"]
        if pair.path.lower().endswith(".svg") and not document.is_ansi:
            views.insert(1, "image")
        if not document.has_both_sides:
            views.remove("side by side")
        if self._sibling:
            views.insert(0, "sibling")
        view = views[request.text_view_index % len(views)]
        if view == "image":
            return self._render_images(pair, request, palette, is_svg=True)
        if view == "sibling" and self._sibling:
            return self._render_sibling_diff(*self._sibling, request)
        document = self._get_document(pair, request, is_raw=view == "raw")
        fits_unfolded = document.is_ansi and len(document.lines[Side.NEW]) + len(document.hunks) <= pane.height
        is_folded = request.is_context_folded and not fits_unfolded
        layout = DiffLayout(document, pane.width, is_split=view == "side by side", is_folded=is_folded)
        return Preview("raw" if document.is_raw else view, diff=layout)

    def _render_sibling_diff(self, sibling: Change, pair: SnapshotPair, request: PreviewRequest) -> Preview:
        """`pair` has the content of `sibling` as its old side."""
        texts = extract_display_texts(pair)
        is_identical = texts.old == texts.new
        document = self._get_document(replace(pair, old=pair.new) if is_identical else pair, request, is_raw=False)
        is_folded = request.is_context_folded and not is_identical
        prefix = "new, identical to " if is_identical else "new, as a diff from "
        name = truncate_left(
            get_short_name(sibling), max(1, request.pane_size.width - len(prefix) - _LABEL_MARGIN_COLUMNS)
        )
        return Preview(
            prefix + name, diff=DiffLayout(document, request.pane_size.width, is_split=False, is_folded=is_folded)
        )

    def _load_sibling(self, change: Change, pair: SnapshotPair) -> tuple[Change, SnapshotPair] | None:
        """For a new text snapshot, return the most similar other one, and a pair of the two."""
        if change.old or change.renamed_from or detect_content_type(pair) != "text":
            return None
        sibling = self._review.find_nearest_sibling(change)
        return (sibling, replace(pair, old=self._review.load_pair(sibling).new)) if sibling else None

    def _get_document(self, pair: SnapshotPair, request: PreviewRequest, *, is_raw: bool) -> DiffDocument:
        key = pair, is_raw, request.pinned_lines
        if key not in self._documents:
            self._documents[key] = DiffDocument(pair, request.pinned_lines, is_raw=is_raw)
        return self._documents[key]

    def _render_images(
        self, pair: SnapshotPair, request: PreviewRequest, palette: Palette, *, is_svg: bool = False
    ) -> Preview:
        from snaptui.tui.rendering import blocks, images

        comparison = self._images = self._images or images.ImageComparison(pair, is_svg=is_svg)
        view: str = request.image_view
        label = "before, after, difference" if view == "side by side" else view
        if view == "flip":
            view = "before" if request.is_flipped_to_old else "after"
            label = f"flip with b: {view}"
        label = "; ".join(comparison.decode_errors) or label
        pane = request.pane_size
        if self._cell_size:
            surface = images.Surface(self._cell_size, min_legible_scale=0.4, max_scale=3)
            tiles = comparison.render_tiles(view, request.viewport, request.boxes, pane, surface)
            return Preview(label, canvas=images.render_canvas(tiles, pane, self._cell_size, palette.background_rgb))
        captions = [Text(make_printable(request.caption), "bold", end="")] if request.caption else []
        pane = Size(pane.width, max(1, pane.height - len(captions)))
        tiles = comparison.render_tiles(view, request.viewport, request.boxes, pane, blocks.BLOCK_SURFACE)
        return Preview(label, block_lines=captions + blocks.render_block_lines(tiles, palette.muted))
