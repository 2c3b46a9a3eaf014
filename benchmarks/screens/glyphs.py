"""Replace one glyph by a similar one and count the misses: `python glyphs.py ROUND_COUNT`.

Each edit is rendered alone, and with the text moved, recolored or hinted. Requires fontconfig's `fc-match`.
"""

import io
import random
import subprocess
import sys
from collections import Counter
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from snaptui.analysis.image.compare import compare_images
from snaptui.analysis.image.ocr import apply_ocr
from snaptui.core.categories import Category
from snaptui.core.findings import Stage
from snaptui.models.ocr import LineReader

FONT_FAMILIES = (
    "DejaVu Sans",
    "Liberation Sans",
    "Liberation Serif",
    "Noto Sans",
    "Open Sans",
    "Roboto",
    "DejaVu Sans Mono",
)
FONT_SIZES = 11, 12, 13, 14, 16, 26
CONTEXT_LINES = "Your plan renews soon", "Signed in from Lisbon", "Three seats are free"
EDITS_BY_TYPE = {
    "digit": [("Total due 463.50", "Total due 468.50"), ("Order 5061 sent", "Order 5081 sent"), ("9 left", "8 left")],
    "letter": [("Form the list", "Farm the list"), ("Edit contact", "Edit content"), ("Cafe open", "Café open")],
    "punctuation": [
        ("Total 1,250 kg", "Total 1.250 kg"),
        ("At 12:45 today", "At 12;45 today"),
        ("Net 15%", "Net -15%"),
    ],
    "none": [("Total due 463.50",) * 2, ("Edit contact",) * 2],
}
RENDER_OPTIONS_BY_VARIANT: dict[str, dict[str, Any]] = {
    "alone": {},
    "moved": {"left": 14.5},
    "dark": {"is_dark": True},
    "hinted": {"is_hinted": True},
}
IGNORED_CATEGORIES = {Category.COLOR_CHANGE, Category.PADDING_CHANGE, Category.NOISE}


def render_paragraph(
    last_line: str, font_path: str, font_size: int, *, left: float = 10, is_dark: bool = False, is_hinted: bool = False
) -> bytes:
    factor = 1 if is_hinted else 6  # Supersampling removes the effect of hinting.
    background, text_color = ("#16181d", "#e6e8eb") if is_dark else ("white", "#24292f")
    image = Image.new("RGB", (16 * font_size * factor, 9 * font_size * factor), background)
    font = ImageFont.truetype(font_path, font_size * factor)
    for index, line in enumerate((*CONTEXT_LINES, last_line)):
        position = left * factor, (2 * index + 2) * font_size * factor
        ImageDraw.Draw(image).text(position, line, text_color, font, anchor="ls")
    buffer = io.BytesIO()
    image.reduce(factor).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def main(round_count: int) -> None:
    font_paths = [subprocess.check_output(["fc-match", "-f", "%{file}", family], text=True) for family in FONT_FAMILIES]
    rng, reader = random.Random(1), LineReader()
    total_counts: Counter[tuple[str, str]] = Counter()
    ignored_counts: Counter[tuple[str, str]] = Counter()
    for _ in range(round_count):
        for edit_type, edits in EDITS_BY_TYPE.items():
            old_line, new_line = rng.choice(edits)
            font_path, font_size = rng.choice(font_paths), rng.choice(FONT_SIZES)
            old_png = render_paragraph(old_line, font_path, font_size)
            for variant, options in RENDER_OPTIONS_BY_VARIANT.items():
                new_png = render_paragraph(new_line, font_path, font_size, **options)
                analysis = compare_images(old_png, new_png)
                if analysis.next_stage == Stage.OCR:
                    analysis = apply_ocr(analysis, old_png, new_png, reader.read_lines)
                total_counts[edit_type, variant] += 1
                if {finding.category for finding in analysis.findings} <= IGNORED_CATEGORIES:
                    ignored_counts[edit_type, variant] += 1
                    if old_line != new_line:
                        print(f"missed {new_line!r}: {variant=}, {font_size=}, {font_path=}")
    for (edit_type, variant), total_count in total_counts.items():
        print(f"{edit_type=}, {variant=}: {ignored_counts[edit_type, variant]} of {total_count} ignored")


if __name__ == "__main__":
    main(int(sys.argv[1]))
