"""Recognizes SVGs whose source changed while their drawing did not, as after new ids or another rounding."""

import re
import sys
from xml.etree import ElementTree

import cv2
import numpy as np

from snaptui.analysis.image import pixels
from snaptui.analysis.image.arrays import compute_gradient
from snaptui.analysis.image.svg import rasterize_svg
from snaptui.core.errors import SnaptuiError

_SIDE_PIXELS = 640
_MAX_SHIFT_DIVISOR = 3  # An edge may move by a rendered pixel divided by this. resvg rounds edges to a quarter pixel.
# A thin stroke has no pixel far from an edge, so colors and styles are compared in the source too.
_EXACT_ATTRIBUTE = re.compile(r"aria-.*|on.*|role|font.*|style|fill|stroke.*|.*color|.*opacity|(?:\{.*\})?href")
_ID_REFERENCE = re.compile(r"url\([^)]*\)|^#(?=.*[^\da-fA-F]).*")
_EXACT_ELEMENT = re.compile(r"(?:\{.*\})?(?:animate\w*|set|foreignObject)")


def has_same_drawing(old: bytes, new: bytes) -> bool:
    """False also if the SVGs differ in what a still image may omit: text, styles, links, labels or animation."""
    try:
        if _list_exact_content(old) != _list_exact_content(new):
            return False
        old_pixels, new_pixels = (
            pixels.premultiply_alpha(pixels.decode_image(rasterize_svg(svg, sys.platform, _SIDE_PIXELS)))
            for svg in (old, new)
        )
    except SnaptuiError, ElementTree.ParseError:
        return False
    if old_pixels.shape != new_pixels.shape or not (gradient := compute_gradient(old_pixels)).any():
        return False
    return not np.any(cv2.absdiff(old_pixels, new_pixels) > gradient // _MAX_SHIFT_DIVISOR)


def _list_exact_content(svg: bytes) -> list[object]:
    root = ElementTree.fromstring(svg)
    content: list[object] = [root.get("width"), root.get("height"), " ".join(root.itertext()).split()]
    for element in root.iter():
        if _EXACT_ELEMENT.fullmatch(element.tag):
            content.append(ElementTree.tostring(element))
        content += sorted(
            (name, _ID_REFERENCE.sub("", value))
            for name, value in element.attrib.items()
            if _EXACT_ATTRIBUTE.fullmatch(name)
        )
    return content
