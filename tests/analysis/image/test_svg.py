import pytest
from PIL import Image

from snaptui.analysis.image.pixels import decode_image
from snaptui.analysis.image.svg import rasterize_svg
from snaptui.analysis.image.svg_comparison import has_same_drawing
from snaptui.core.errors import SnaptuiError


def test_svg_is_rasterized_without_reading_referenced_files(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "private.png")
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" width="20" height="10"><rect width="20" height="10" fill="blue"/>
        <image href="{tmp_path}/private.png" width="10" height="10"/></svg>"""
    image = decode_image(rasterize_svg(svg.encode(), "linux"))
    opaque_blue = 0, 0, 255, 255
    assert [color for _, color in image.getcolors()] == [opaque_blue]


def test_malformed_svg_raises_an_error_with_the_parser_message():
    with pytest.raises(SnaptuiError, match="Cannot render this SVG: unclosed token"):
        rasterize_svg(b"<svg", "linux")


PLOT = """<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300" aria-label="Sales">
<title>Plot</title><clipPath id="cp1"><rect width="400" height="300"/></clipPath>
<g clip-path="url(#cp1)"><circle cx="80.12" cy="90.37" r="4" fill="#333"/>
<path d="M10 10L390.40 200" stroke="#333" stroke-width="0.3"/></g></svg>"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("cp1", "cp2", True),
        ("80.12", "80.13", True),
        ("390.40", "390.4", True),
        ("80.12", "80.62", False),
        ('stroke="#333"', 'stroke="#444"', False),
        ('id="cp1"><rect width="400"', 'id="cp1"><rect width="200"', False),
        ("Sales", "Costs", False),
        ("Plot", "Chart", False),
        ("</svg>", "", False),
    ],
)
def test_drawing_is_the_same_only_after_invisible_edits(old, new, is_same):
    assert has_same_drawing(PLOT.encode(), PLOT.replace(old, new).encode()) == is_same
