"""The before, after and difference images: which region of each to show, and where in the pane."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageStat
from textual.geometry import NULL_OFFSET, Size

from snaptui.analysis.image import pixels
from snaptui.core.box import Box
from snaptui.core.errors import SnaptuiError
from snaptui.formats.presentation import SnapshotPair
from snaptui.tui.rendering.preview_request import Viewport

OUTLINE_RGB = 0, 90, 255
# Both light and dark content of a transparent image is visible on gray.
TRANSPARENCY_BACKGROUND = "#b8b8b8"
_TILE_GAP_COLUMNS = 1
_EXPORT_GAP_PIXELS = 16
# One line of text or one control from a high-density screenshot stays legible far below `min_legible_scale`.
_MAX_LINE_HEIGHT_PIXELS, _MIN_LEGIBLE_LINE_HEIGHT_PIXELS = 200, 20


@dataclass(frozen=True, slots=True)
class Surface:
    """The resolution and limits of one way to display images in a terminal."""

    cell_size: Size
    """The size of a character cell, in pixels."""
    min_legible_scale: float
    """The smallest scale at which the text in a screenshot is readable."""
    max_scale: float
    can_draw_outlines: bool = True


@dataclass(frozen=True, slots=True)
class Tile:
    """A caption at `column` and `row` of the pane, with an image below it."""

    caption: str
    image: Image.Image
    column: int
    row: int
    column_count: int


@dataclass(frozen=True, slots=True, order=True)
class _Grid:
    scale: float
    tiles_per_row: int
    tile_size: Size
    """In character cells, without the caption."""


class ImageComparison:
    def __init__(self, pair: SnapshotPair, *, is_svg: bool = False) -> None:
        self.decode_errors: list[str] = []
        self._images: dict[str, Image.Image] = {}
        for name, data in ("before", pair.old), ("after", pair.new):
            try:
                if data is not None:
                    self._images[name] = pixels.decode_image(_rasterize_svg(data) if is_svg else data)
            except SnaptuiError as error:
                self.decode_errors.append(f"{name}: {error}")
        if not self._images:
            raise SnaptuiError(self.decode_errors[-1])
        self._bounds = Box(0, 0, *pixels.get_common_size(*self._images.values()))
        if len(self._images) == 2:
            self._magnitude = pixels.compute_difference_magnitude(*self._images.values())
            difference = pixels.render_difference(self._images["after"], self._magnitude)
            self._images["difference"] = difference.convert("RGBA")

    def render_tiles(
        self, view: str, viewport: Viewport, boxes: Sequence[Box], pane_size: Size, surface: Surface
    ) -> list[Tile]:
        """Render one tile if `view` is "overlay" or the name of an image, else a tile for each image."""
        is_single_tile = view in self._images or (view == "overlay" and len(self._images) > 1)
        names = [view] if is_single_tile else list(self._images)
        can_crop = bool(boxes) and not viewport.shows_whole_image and "difference" in self._images
        # Use the first candidate region that is legible, or else the last.
        regions = [self._bounds]
        if can_crop and viewport.target:
            regions = [_add_margin(viewport.target)]
        elif can_crop:
            regions += _add_margin(Box.union(boxes)), _add_margin(boxes[0])
        for target in regions:
            if (grid := _choose_grid(len(names), target, pane_size, surface)).scale >= surface.min_legible_scale:
                break
        scale = grid.scale
        tile_width = grid.tile_size.width * surface.cell_size.width
        tile_height = grid.tile_size.height * surface.cell_size.height
        center_x, center_y = target.x + target.width / 2, target.y + target.height / 2
        # If even that is illegible, show a close-up of part of it, and use the difference tile as an overview.
        is_line = target.height <= _MAX_LINE_HEIGHT_PIXELS and scale * target.height >= _MIN_LEGIBLE_LINE_HEIGHT_PIXELS
        if is_close_up := can_crop and scale < surface.min_legible_scale and not is_line:
            scale = surface.min_legible_scale
            center_x, center_y = self._find_most_changed_point(target, tile_width / scale, tile_height / scale)
        scale *= viewport.zoom
        x, width = _compute_visible_range(center_x, tile_width / scale, viewport.pan_steps.x, self._bounds.width)
        y, height = _compute_visible_range(center_y, tile_height / scale, viewport.pan_steps.y, self._bounds.height)
        window = Box(x, y, width, height)
        is_on_finding = can_crop and target == _add_margin(viewport.target or boxes[0])
        image_rows = min(grid.tile_size.height, math.ceil(round(height * scale) / surface.cell_size.height))
        tiles = []
        for index, name in enumerate(names):
            if name in ("before", "after"):
                caption = f"{name} {self._images[name].width}x{self._images[name].height}"
                # An outline makes text illegible in block characters, and would be the main difference in a flip.
                has_outlines = name == "after" and len(names) > 1 and surface.can_draw_outlines
                offset = viewport.old_image_offset if name == "before" and is_on_finding else NULL_OFFSET
                shifted_window = Box(x + offset.x, y + offset.y, width, height)
                image = self._render_window(name, shifted_window, scale, boxes if has_outlines else [])
            elif name == "overlay":
                caption = "before in red, after in green"
                image = self._render_window(name, window, scale, boxes if surface.can_draw_outlines else [])
            elif is_close_up and len(names) > 1:
                caption = "difference; box = close-up"
                overview_scale = min(tile_width / self._bounds.width, tile_height / self._bounds.height)
                image = self._render_window(name, self._bounds, overview_scale, [window])
            else:
                caption = name if window == self._bounds else f"{name} from ({x}, {y})"
                image = self._render_window(name, window, scale, boxes)
            grid_row, grid_column = divmod(index, grid.tiles_per_row)
            column = grid_column * (grid.tile_size.width + _TILE_GAP_COLUMNS)
            tiles.append(Tile(caption, image, column, grid_row * (image_rows + 1), grid.tile_size.width))
        return tiles

    def render_side_by_side(self) -> Image.Image:
        """Return all images in one row, at full size."""
        stride = self._bounds.width + _EXPORT_GAP_PIXELS
        canvas = Image.new("RGBA", (stride * len(self._images) - _EXPORT_GAP_PIXELS, self._bounds.height))
        for index, image in enumerate(self._images.values()):
            canvas.paste(image, (index * stride, 0))
        return canvas

    def _find_most_changed_point(self, region: Box, width: float, height: float) -> tuple[float, float]:
        """Return the center, within `region`, of the `width` by `height` window with the largest difference."""
        left, top = max(0, region.x), max(0, region.y)
        magnitude = self._magnitude[top : region.bottom, left : region.right]
        y = _find_peak(magnitude.sum(axis=1), height)
        band = magnitude[max(0, int(y - height / 2)) : int(y + height / 2) + 1]
        return left + _find_peak(band.sum(axis=0), width), top + y

    def _crop_image(self, name: str, window: Box) -> Image.Image:
        return pixels.flatten_alpha(self._images[name].crop(window.edges), TRANSPARENCY_BACKGROUND)

    def _render_overlay(self, window: Box) -> Image.Image:
        """Common content is gray, old content red and new content green, on a light or a dark background."""
        before, after = (self._crop_image(name, window).convert("L") for name in ("before", "after"))
        red, green = (after, before) if ImageStat.Stat(after).median[0] > 127 else (before, after)
        return Image.merge("RGB", (red, green, ImageChops.darker(before, after)))

    def _render_window(self, name: str, window: Box, scale: float, outlined_boxes: Sequence[Box]) -> Image.Image:
        size = max(1, round(window.width * scale)), max(1, round(window.height * scale))
        resampling = Image.Resampling.NEAREST if scale >= 2 else Image.Resampling.LANCZOS
        cropped = self._render_overlay(window) if name == "overlay" else self._crop_image(name, window)
        image = cropped.resize(size, resampling, reducing_gap=3)
        for box in outlined_boxes:
            left, top = (box.x - window.x) * scale - 2, (box.y - window.y) * scale - 2
            right, bottom = left + box.width * scale + 3, top + box.height * scale + 3
            ImageDraw.Draw(image).rectangle((left, top, right, bottom), outline=OUTLINE_RGB)
        return image


def _rasterize_svg(svg: bytes) -> bytes:
    from snaptui.analysis.image.svg import rasterize_svg

    return rasterize_svg(svg, sys.platform)


def _choose_grid(tile_count: int, target: Box, pane_size: Size, surface: Surface) -> _Grid:
    """Return the arrangement of `tile_count` tiles that shows `target` at the largest scale."""
    grids = []
    for tiles_per_row in range(1, tile_count + 1):
        columns = max(1, (pane_size.width + _TILE_GAP_COLUMNS) // tiles_per_row - _TILE_GAP_COLUMNS)
        rows = max(1, pane_size.height // math.ceil(tile_count / tiles_per_row) - 1)
        scales = columns * surface.cell_size.width / target.width, rows * surface.cell_size.height / target.height
        grids.append(_Grid(min(*scales, surface.max_scale), tiles_per_row, Size(columns, rows)))
    return max(grids)


def _add_margin(box: Box) -> Box:
    """Include the context of `box`, such as the rest of the number around a changed digit."""
    x_margin, y_margin = max(12, min(2 * box.height, 80)), max(3, min(box.height // 5, 20))
    return Box(box.x - x_margin, box.y - y_margin, box.width + 2 * x_margin, box.height + 2 * y_margin)


def _find_peak(weights: np.ndarray, window_length: float) -> float:
    # A Hann window favors its middle, so the change is centered instead of at the edge.
    return float(np.convolve(weights, np.hanning(min(len(weights), max(3, int(window_length)))), "same").argmax())


def _compute_visible_range(center: float, length: float, pan_steps: int, image_length: int) -> tuple[int, int]:
    """Return the start and length along one axis, clamped to the image."""
    length = max(1, min(length, image_length))
    start = round(min(max(0, center + pan_steps * length / 4 - length / 2), image_length - length))
    return start, min(image_length - start, round(length))


def render_canvas(
    tiles: Sequence[Tile], pane_size: Size, cell_size: Size, background_rgb: tuple[int, int, int]
) -> Image.Image:
    """Combine `tiles` into one image, for a terminal with graphics."""
    canvas = Image.new("RGB", (pane_size.width * cell_size.width, pane_size.height * cell_size.height), background_rgb)
    text_color = "black" if sum(background_rgb) > 400 else "white"
    for tile in tiles:
        x, y = tile.column * cell_size.width, tile.row * cell_size.height
        ImageDraw.Draw(canvas).text((x, y), tile.caption, fill=text_color, font_size=cell_size.height * 0.75)
        canvas.paste(tile.image, (x, y + cell_size.height))
    return canvas
