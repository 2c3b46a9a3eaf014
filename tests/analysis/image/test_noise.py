"""The boundary between rasterization noise and the smallest real edits."""

from dataclasses import replace

import pytest
from mock_screens import BASE_SCREEN, Screen, analyze_images, create_price_edit, detect_categories
from PIL import Image, ImageDraw
from support import encode_image

from snaptui.core.findings import Verdict


def render_with_subpixel_shift(screen, shift_thirds):
    """Return `screen` as a PNG, shifted right by `shift_thirds` thirds of a pixel."""
    image = replace(screen, scale=3 * screen.scale).render()
    matrix = 1, 0, -shift_thirds, 0, 1, 0
    shifted = image.transform(image.size, Image.Transform.AFFINE, matrix, fillcolor=image.getpixel((0, 0)))
    return encode_image(shifted.reduce(3))


def test_subpixel_shift_is_cosmetic_unless_text_also_changes():
    screen = Screen(scale=2)
    old = render_with_subpixel_shift(screen, 0)
    assert analyze_images(old, render_with_subpixel_shift(screen, 1)).verdict == Verdict.COSMETIC
    edited_screen = replace(screen, **create_price_edit("$64.80"))
    assert detect_categories(old, render_with_subpixel_shift(edited_screen, 1)) == {"TEXT_CHANGE"}


def test_jpeg_saved_at_another_quality_is_noise():
    old, new = (BASE_SCREEN.encode("JPEG", quality=quality) for quality in (95, 90))
    assert detect_categories(old, new) == {"NOISE"}


def render_heading(divider_y=40, second_word_color="#000000", second_word_offset=0, background="white"):
    image = Image.new("RGBA", (200, 80), background)
    draw = ImageDraw.Draw(image)
    draw.text((10, 10), "Total", "black", font_size=14)
    draw.text((49 + second_word_offset, 10), "amount", second_word_color, font_size=14)
    draw.line((10, divider_y, 190, divider_y), "#cccccc")
    return encode_image(image)


@pytest.mark.parametrize(
    ("edit", "expected_category"),
    [
        ({"divider_y": 41}, "PADDING_CHANGE"),
        ({"second_word_offset": 1}, "PADDING_CHANGE"),
        ({"second_word_color": "#141414"}, "COLOR_CHANGE"),
        ({"background": "#fefefe"}, "COLOR_CHANGE"),
        ({"background": "#ffffff00"}, "COLOR_CHANGE"),
    ],
)
def test_minimal_position_or_color_edit_is_not_noise(edit, expected_category):
    assert detect_categories(render_heading(), render_heading(**edit)) == {expected_category}


def test_recolored_thick_border_is_a_color_change():
    old = Screen(border_width=3)
    assert detect_categories(old, replace(old, border_color="#d93025")) == {"COLOR_CHANGE"}


def test_wider_border_is_a_layout_change():
    assert detect_categories(BASE_SCREEN, replace(BASE_SCREEN, border_width=2)) == {"LAYOUT_CHANGE"}


def render_paragraph(last_line, font_size=14, last_line_stroke_width=0):
    """Return a PNG of three lines of text. Supersampling removes the effect of font hinting."""
    factor = 6
    image = Image.new("RGB", (20 * font_size * factor, 9 * font_size * factor), "white")
    draw = ImageDraw.Draw(image)
    lines = ("Your plan renews soon", 0), ("Signed in from Lisbon", 0), (last_line, last_line_stroke_width)
    for index, (line, stroke_width) in enumerate(lines):
        position = 10 * factor, (2 * index + 2) * font_size * factor
        draw.text(position, line, "#24292f", font_size=font_size * factor, anchor="ls", stroke_width=stroke_width)
    return encode_image(image.reduce(factor))


@pytest.mark.parametrize("font_size", range(11, 19))
@pytest.mark.parametrize(
    "lines",
    [
        ("Net 15%", "Net -15%"),
        ("Total 1,250 kg", "Total 1.250 kg"),
        ("A 110", "A 1110"),
        ("Form filed", "Form filled"),
        ("Wait..", "Wait..."),
    ],
    ids=" / ".join,
)
def test_edit_of_one_thin_glyph_is_a_text_change_in_both_directions(lines, font_size):
    first, second = (render_paragraph(line, font_size) for line in lines)
    assert (detect_categories(first, second), detect_categories(second, first)) == ({"TEXT_CHANGE"}, {"TEXT_CHANGE"})


def test_bolder_text_of_the_same_width_is_a_text_change():
    old, new = render_paragraph("Learn more"), render_paragraph("Learn more", last_line_stroke_width=2)
    # The diff stage cannot distinguish a slightly heavier weight from different glyphs.
    assert detect_categories(old, new) == {"TEXT_CHANGE"}
