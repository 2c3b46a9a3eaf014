"""Drawing the crops of the grid's tiles. It runs off the UI thread."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from PIL import Image, ImageDraw
from textual.geometry import Size

from snaptui.analysis.image import pixels
from snaptui.core.box import Box
from snaptui.core.changes import Change
from snaptui.core.errors import SnaptuiError
from snaptui.review.review import Review
from snaptui.review.rows import PatternRow
from snaptui.tui.grid_layout import PAIR_GAP_PIXELS, Crop, GridStyle, GridTile, arrange_tiles, get_image_area
from snaptui.tui.rendering.blocks import BLOCK_SURFACE
from snaptui.tui.rendering.images import OUTLINE_RGB, TRANSPARENCY_BACKGROUND

BLOCK_STYLE = GridStyle(BLOCK_SURFACE.cell_size, Size(70, 14), text_line_count=2, legible_line_pixels=18, max_scale=2)

_MISSING_IMAGE = Image.new("RGBA", (64, 64))


@dataclass(frozen=True, slots=True)
class RenderedTile:
    tile: GridTile
    image: Image.Image


def create_graphics_style(cell_size: Size) -> GridStyle:
    return GridStyle(cell_size, Size(36, 10), text_line_count=1, legible_line_pixels=13, max_scale=4)


def render_grid(
    review: Review, rows: Iterable[PatternRow], pane_size: Size, style: GridStyle, background_rgb: tuple[int, int, int]
) -> list[RenderedTile]:
    """Render the first of `rows` that fit in `pane_size`. A version that is missing or corrupt is drawn blank."""

    @cache
    def load_images(change: Change) -> list[Image.Image]:
        pair = review.load_pair(change)
        return [_decode_image(pair.old), _decode_image(pair.new)]

    def get_image_box(change: Change) -> Box:
        return Box(0, 0, *pixels.get_common_size(*load_images(change)))

    rendered_tiles = []
    for tile in arrange_tiles(rows, pane_size, style, get_image_box):
        canvas = Image.new("RGB", get_image_area(tile.region, style), background_rgb)
        old, new = load_images(tile.row.representative.item.change)
        for crop in tile.crops:
            _draw_crop(canvas, crop, old, new, has_outlines=style is not BLOCK_STYLE)
        rendered_tiles.append(RenderedTile(tile, canvas))
    return rendered_tiles


def _decode_image(data: bytes | None) -> Image.Image:
    try:
        return _MISSING_IMAGE if data is None else pixels.decode_image(data)
    except SnaptuiError:  # The tile's text has the error, which is a finding.
        return _MISSING_IMAGE


def _draw_crop(canvas: Image.Image, crop: Crop, old: Image.Image, new: Image.Image, *, has_outlines: bool) -> None:
    resampling = Image.Resampling.NEAREST if crop.scale >= 2 else Image.Resampling.LANCZOS
    before, after = (
        pixels.flatten_alpha(image.crop(window.edges), TRANSPARENCY_BACKGROUND).resize(crop.side_size, resampling)
        for image, window in ((old, crop.old_window), (new, crop.new_window))
    )
    for finding in crop.findings if has_outlines else ():
        if finding.box:
            left, top, right, bottom = (
                crop.scale * edge for edge in finding.box.translate(-crop.new_window.origin).edges
            )
            ImageDraw.Draw(after).rectangle((left - 2, top - 2, right + 1, bottom + 1), outline=OUTLINE_RGB)
    x, y = crop.position
    canvas.paste(before, (x, y))
    canvas.paste(
        after, (x, y + before.height + PAIR_GAP_PIXELS) if crop.is_stacked else (x + before.width + PAIR_GAP_PIXELS, y)
    )
