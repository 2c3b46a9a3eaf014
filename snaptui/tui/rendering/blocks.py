"""Images as block characters, for terminals without graphics. Quadrants have twice the resolution of half blocks."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from rich.color import Color
from rich.style import Style
from rich.text import Span, Text
from textual.geometry import Size

from snaptui.tui.rendering.images import Surface, Tile

BLOCK_SURFACE = Surface(cell_size=Size(2, 4), min_legible_scale=0.9, max_scale=2, can_draw_outlines=False)
"""A character cell is twice as tall as it is wide."""

# Indexed by a bit mask of the foreground quadrants: 1 top left, 2 top right, 4 bottom left, 8 bottom right.
_QUADRANT_CHARACTERS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"


def render_block_lines(tiles: Sequence[Tile], caption_style: Style) -> list[Text]:
    lines: dict[int, Text] = {}
    for tile in tiles:
        caption = Text.assemble((tile.caption[: tile.column_count], caption_style))
        for row, text in enumerate((caption, *convert_to_blocks(tile.image)), tile.row):
            line = lines.setdefault(row, Text(end=""))
            line.append(" " * (tile.column - line.cell_len)).append(text)
    return [lines.get(row, Text()) for row in range(max(lines) + 1)]


def convert_to_blocks(image: Image.Image) -> list[Text]:
    cell_size = BLOCK_SURFACE.cell_size
    column_count, row_count = max(1, image.width // cell_size.width), max(1, round(image.height / cell_size.height))
    samples = np.asarray(image.resize((2 * column_count, 2 * row_count), Image.Resampling.LANCZOS), np.float32)
    # The axes of `cells` are row, column, quadrant and color channel.
    cells = samples.reshape(row_count, 2, column_count, 2, 3).swapaxes(1, 2).reshape(row_count, column_count, 4, 3)
    # A cell has only two colors, so its quadrants are thresholded on the channel with the largest range.
    channel = np.take_along_axis(cells, np.ptp(cells, axis=2).argmax(axis=2)[..., None, None], axis=3)[..., 0]
    is_foreground = channel > (channel.min(axis=2, keepdims=True) + channel.max(axis=2, keepdims=True)) / 2
    foregrounds, backgrounds = (
        ((cells * mask[..., None]).sum(axis=2) / np.maximum(mask.sum(axis=2), 1)[..., None]).astype(int).tolist()
        for mask in (is_foreground, ~is_foreground)
    )
    bit_masks = (is_foreground @ np.array([1, 2, 4, 8])).tolist()
    return [
        Text(
            "".join(_QUADRANT_CHARACTERS[bit_mask] for bit_mask in bit_masks[y]),
            spans=[
                Span(x, x + 1, Style.from_color(Color.from_rgb(*foregrounds[y][x]), Color.from_rgb(*backgrounds[y][x])))
                for x in range(column_count)
            ],
        )
        for y in range(row_count)
    ]
