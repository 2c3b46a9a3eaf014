"""Rendering of HTML pages with Chromium, and the markup and output format that the generators share."""

import html
import json
import math
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

FONT_FAMILIES = "DejaVu Sans", "Liberation Sans", "Liberation Serif", "Noto Sans", "Nimbus Sans", "DejaVu Sans Mono"
ICON_PATHS = {
    "check": "M4 12l5 5L20 6",
    "cross": "M5 5l14 14M19 5L5 19",
    "plus": "M12 4v16M4 12h16",
    "home": "M4 11l8-7 8 7v9H4z",
    "star": "M12 3l3 6 6 1-4.500 4.500L18 21l-6-3-6 3 1.500-6.500L3 10l6-1z",
    "mail": "M4 6h16v12H4zM4 6l8 7 8-7",
    "clock": "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 3",
}
_COLUMN_COUNT = 7
# `--window-size` includes browser UI, which would otherwise clip the last row.
_EXTRA_WINDOW_HEIGHT_PIXELS = 200
_CHROMIUM_FLAGS = "--headless --no-sandbox --disable-background-networking --disable-lcd-text --user-data-dir=profile"

Image.MAX_IMAGE_PIXELS = None  # The screenshot of all pages can exceed Pillow's decompression bomb limit.


def build_icon(name: str, color: str = "currentColor", size: int = 20) -> str:
    path = f'<path d="{ICON_PATHS[name]}" fill="none" stroke="{color}" stroke-width="2"/>'
    return f'<svg width="{size}" height="{size}" viewBox="0 0 24 24">{path}</svg>'


def capture_pages(pages: Sequence[str], scale: int, width: int, height: int) -> list[Image.Image]:
    """Return a screenshot of each HTML page in `pages`, of `width` × `height` CSS pixels at device scale `scale`.

    The pages are rendered as a grid of iframes in one run, because starting Chromium takes longer than rendering.
    """
    positions = [(index % _COLUMN_COUNT * width, index // _COLUMN_COUNT * height) for index in range(len(pages))]
    iframes = "".join(
        f'<iframe scrolling="no" style="position:absolute;border:0;left:{x}px;top:{y}px" width="{width}" '
        f'height="{height}" srcdoc="{html.escape(page)}"></iframe>'
        for (x, y), page in zip(positions, pages, strict=True)
    )
    window_height = math.ceil(len(pages) / _COLUMN_COUNT) * height + _EXTRA_WINDOW_HEIGHT_PIXELS
    size_flags = f"--window-size={_COLUMN_COUNT * width},{window_height}", f"--force-device-scale-factor={scale}"
    command = ["chromium", *_CHROMIUM_FLAGS.split(), *size_flags, "--screenshot=grid.png", "grid.html"]
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "grid.html").write_text(iframes)
        subprocess.run(command, cwd=directory, check=True, capture_output=True)
        with Image.open(Path(directory, "grid.png")) as grid:
            return [grid.crop((x * scale, y * scale, (x + width) * scale, (y + height) * scale)) for x, y in positions]


def format_label_row(old_name: str, new_name: str, categories: Sequence[str], note: str) -> str:
    """Return the labels.jsonl line for the images `<old_name>.png` and `<new_name>.png`."""
    row = {"id": new_name, "old": f"{old_name}.png", "new": f"{new_name}.png", "categories": categories, "note": note}
    return json.dumps(row)
