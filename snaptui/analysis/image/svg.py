"""SVG rasterization without access to the file system."""

from dataclasses import dataclass
from xml.etree import ElementTree

import resvg_py

from snaptui.core.errors import SnaptuiError
from snaptui.core.text import get_first_line


@dataclass(frozen=True, slots=True)
class _FontFamilies:
    sans_serif: str
    serif: str
    monospace: str


_DISPLAY_SIDE_PIXELS = 1200
# resvg omits text unless its fallback font family is installed. Most systems include these families.
_FONTS_BY_PLATFORM = {
    "darwin": _FontFamilies("Helvetica", "Times", "Menlo"),
    "win32": _FontFamilies("Arial", "Times New Roman", "Consolas"),
}
_DEFAULT_FONTS = _FontFamilies("DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono")
# Only fragment references and embedded bitmaps: resvg would read any file path in an href.
_ALLOWED_HREF_PREFIXES = ("#", "data:image/png", "data:image/jpeg")


def rasterize_svg(svg: bytes, platform: str, side_pixels: int = _DISPLAY_SIDE_PIXELS) -> bytes:
    """Render `svg` as a PNG. `platform` is a `sys.platform` value, which selects the fallback fonts."""
    fonts = _FONTS_BY_PLATFORM.get(platform, _DEFAULT_FONTS)
    try:
        root = ElementTree.fromstring(svg)
        for element in root.iter():
            for name, value in list(element.attrib.items()):
                if name.endswith("href") and not value.startswith(_ALLOWED_HREF_PREFIXES):
                    del element.attrib[name]
        return resvg_py.svg_to_bytes(
            svg_string=ElementTree.tostring(root, encoding="unicode"),
            width=side_pixels,
            height=side_pixels,
            font_family=fonts.sans_serif,
            sans_serif_family=fonts.sans_serif,
            serif_family=fonts.serif,
            monospace_family=fonts.monospace,
        )
    except (ElementTree.ParseError, ValueError, RecursionError) as error:
        raise SnaptuiError(f"Cannot render this SVG: {get_first_line(error)}. Press d to view its source.") from None
