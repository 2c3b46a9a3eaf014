"""The elements of a segmented screenshot, and their measurements."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    Color,
    Mask,
    crop_image,
    find_dominant_color,
    find_outer_contours,
    get_bounding_box,
    pack_colors,
)
from snaptui.analysis.image.segmentation import thresholds
from snaptui.core.box import X_AXIS, Y_AXIS, Box, Vector

_CHANNEL_WEIGHTS = np.full(4, 1 / 3, np.float32)


class Shape(StrEnum):
    FOREGROUND = auto()
    """Text, an icon or a picture. The other shapes are segments of a border, which can stretch."""
    CORNER = auto()
    HORIZONTAL = auto()
    VERTICAL = auto()


# Not frozen: a phrase and its words refer to each other, so the links are set after construction.
@dataclass(eq=False)
class Element:
    shape: Shape
    box: Box
    """Includes one pixel of background on each side."""
    image: Array
    """The whole screenshot."""
    mask: Mask
    """The pixels of `box` that belong to the element."""
    parts: Sequence[Element] = ()
    """The words of a phrase, or the items in a row of one repeated shape."""
    phrase: Element | None = None
    """For a word, the phrase that contains it."""
    border_box: Box | None = None
    """For a border segment, the box of the whole border."""
    is_border_empty: bool = False
    """Whether that border encloses no other component."""

    @property
    def is_foreground(self) -> bool:
        return self.shape is Shape.FOREGROUND

    @property
    def is_line(self) -> bool:
        return self.shape is Shape.HORIZONTAL or self.shape is Shape.VERTICAL

    @property
    def axis(self) -> int:
        """The axis along which a line runs."""
        return Y_AXIS if self.shape is Shape.VERTICAL else X_AXIS

    @property
    def cross_axis(self) -> int:
        return X_AXIS if self.shape is Shape.VERTICAL else Y_AXIS

    @property
    def outer_box(self) -> Box:
        return self.border_box or self.box

    @cached_property
    def pixels(self) -> Array:
        return crop_image(self.image, self.box)

    @property
    def masked_pixels(self) -> Array:
        return self.pixels[self.mask]

    @cached_property
    def pixel_key(self) -> bytes:
        """Equal for elements with the same shape, size and pixels."""
        content: bytes = (pack_colors(self.pixels) * self.mask).tobytes()
        return f"{self.shape}{self.box.size}".encode() + content

    @cached_property
    def background(self) -> Color:
        outer_rows = np.concatenate([self.pixels[row][self.mask[row]] for row in (0, -1)])
        return find_dominant_color(outer_rows if len(outer_rows) else self.pixels)

    @cached_property
    def _background_distances(self) -> Array:
        return np.abs(self.pixels - np.array(self.background, np.float32)) @ _CHANNEL_WEIGHTS * self.mask

    @cached_property
    def contrast(self) -> float:
        return float(self._background_distances.max())

    @cached_property
    def coverage(self) -> Array:
        """The foreground's share of each pixel, from 0 to 1. It does not depend on the colors."""
        return self._background_distances / max(self.contrast, 1)

    @cached_property
    def color(self) -> Color:
        """The color of the fully covered pixels."""
        return find_dominant_color(self.pixels[self.coverage >= self.coverage.max() * thresholds.FULL_COVERAGE])

    @property
    def color_mass(self) -> Array:
        """The sum of all pixels' differences from the background, for each channel."""
        return (self.masked_pixels.astype(float) - self.background).sum(axis=0)

    @cached_property
    def mean_color(self) -> Color:
        """The contrast of `color` with the mean hue of all pixels, in which subpixel antialiasing cancels out."""
        mass = self.color_mass
        color = self.background + mass * 3 * self.contrast / max(np.abs(mass).sum(), 1)
        return tuple(color.round().astype(int).tolist())

    @cached_property
    def fill_color(self) -> Color:
        return find_dominant_color(self.masked_pixels)

    @cached_property
    def centroid(self) -> Vector:
        box = self.box
        if self.is_line:
            steps = np.abs(np.diff(self.profile.astype(int), axis=0)).sum(axis=1)
            offset = float(steps @ np.arange(1, len(steps) + 1) / steps.sum()) if steps.any() else 0.5
            return Vector(box.center.x, box.y + offset) if self.axis == X_AXIS else Vector(box.x + offset, box.center.y)
        if not self.is_foreground:
            return box.center
        moments = cv2.moments(self.coverage)
        if not (mass := moments["m00"]):
            return box.center
        return Vector(box.x + 0.5 + moments["m10"] / mass, box.y + 0.5 + moments["m01"] / mass)

    @cached_property
    def profile(self) -> Array:
        """The colors in the cross-section at the middle of a line."""
        return (
            self.pixels[:, self.box.width // 2] if self.shape is Shape.HORIZONTAL else self.pixels[self.box.height // 2]
        )

    @cached_property
    def underline(self) -> Element | None:
        """The only section of a line that has a different color, as under the active tab or beside the active row."""
        if not self.is_line or self.box.long_side < thresholds.MIN_UNDERLINED_LINE_PIXELS:
            return None
        strip = self.pixels if self.axis == X_AXIS else self.pixels.swapaxes(0, 1)
        median_profile = np.median(strip[:, :: 1 + strip.shape[1] // 32], axis=1, keepdims=True)
        deviations = np.abs(strip - median_profile).max(axis=(0, 2))
        outliers = np.flatnonzero(deviations > thresholds.MIN_UNDERLINE_CONTRAST_LEVELS)
        runs = np.split(outliers, np.flatnonzero(np.diff(outliers) > thresholds.MAX_UNDERLINE_GAP_PIXELS) + 1)
        run = max(runs, key=len)
        if len(run) < max(thresholds.MIN_UNDERLINE_PIXELS, thresholds.MIN_UNDERLINE_FRACTION * len(outliers)):
            return None
        x, y, width, height = self.box
        start, length = int(run[0]), int(run[-1] - run[0]) + 1
        box = Box(x + start, y, length, height) if self.axis == X_AXIS else Box(x, y + start, width, length)
        return Element(self.shape, box, self.image, np.ones((box.height, box.width), bool))

    @cached_property
    def extent(self) -> Box:
        """The bounds without shadows and faint antialiasing, relative to `box`."""
        return get_bounding_box(self.coverage > thresholds.VISIBLE_COVERAGE)

    @cached_property
    def is_solid(self) -> bool:
        """Whether the element is a filled convex shape, such as a tile, photo, disc or control."""
        width, height = self.box.size
        if min(width, height) < thresholds.MIN_SOLID_SIDE_PIXELS or width < thresholds.MIN_SOLID_ASPECT_RATIO * height:
            return False
        contour = max(find_outer_contours(self.mask), key=cv2.contourArea)
        min_area = thresholds.MIN_SOLID_HULL_FRACTION * cv2.contourArea(cv2.convexHull(contour))
        return cv2.contourArea(contour) > min_area > thresholds.MIN_SOLID_BOX_FRACTION * (width - 1) * (height - 1)

    @cached_property
    def color_scatter(self) -> float:
        """The mean distance of the pixels from blends of `background` and `color`, relative to `contrast`."""
        offsets = self.masked_pixels.astype(np.float32) - self.background
        direction = np.subtract(self.color, self.background, dtype=np.float32)
        projections = offsets @ direction / max(float(direction @ direction), 1)
        mean_distance = float(np.abs(offsets - projections[:, None] * direction).mean())
        return mean_distance / (self.contrast + thresholds.SCATTER_CONTRAST_OFFSET_LEVELS)

    @property
    def is_two_tone(self) -> bool:
        return self.color_scatter < thresholds.MAX_TWO_TONE_SCATTER

    @cached_property
    def is_text(self) -> bool:
        width, height = self.extent.size
        if width < thresholds.MIN_TEXT_ASPECT_RATIO * height or height < thresholds.MIN_TEXT_EXTENT_PIXELS:
            return False
        is_short = width < thresholds.MAX_SHORT_TEXT_ASPECT_RATIO * height
        if is_short and self.color_scatter > thresholds.MAX_SHORT_TEXT_SCATTER:
            return False
        has_button_shape = width < thresholds.MAX_BUTTON_ASPECT_RATIO * height
        if has_button_shape and height > thresholds.MAX_SOLID_TEXT_HEIGHT_PIXELS and self.is_solid:
            return False
        stroke_starts = np.diff((self.coverage > thresholds.STROKE_COVERAGE).view(np.int8), axis=1) == 1
        stroke_count = int(np.count_nonzero(stroke_starts, axis=1).max())
        min_stroke_count = max(thresholds.MIN_TEXT_STROKE_COUNT, thresholds.MIN_TEXT_STROKE_RATIO * width / height)
        glyph_count = cv2.connectedComponents((self.coverage > thresholds.GLYPH_COVERAGE).view(np.uint8))[0] - 1
        return glyph_count >= thresholds.MIN_TEXT_GLYPH_COUNT and stroke_count >= min_stroke_count


def compute_bounds(elements: Iterable[Element]) -> Box:
    return Box.union([element.box for element in elements])


def merge_elements(elements: Sequence[Element], phrase: Element | None = None) -> Element:
    """Return one foreground element with the pixels of all `elements`."""
    box = compute_bounds(elements)
    mask = np.zeros((box.height, box.width), bool)
    for element in elements:
        x, y, width, height = element.box
        mask[y - box.y : y - box.y + height, x - box.x : x - box.x + width] |= element.mask
    return Element(Shape.FOREGROUND, box, elements[0].image, mask, phrase=phrase)


def select_shape(elements: Iterable[Element], shape: Shape) -> list[Element]:
    return [element for element in elements if element.shape is shape]


def is_textured(region: Array) -> bool:
    """In a photo, few pixels equal their neighbors. A gradient behind a panel is constant in one direction."""
    short_side = min(region.shape[:2])
    if short_side < thresholds.MIN_TEXTURE_SIDE_PIXELS:
        return False
    stride = 1 + short_side // 64
    colors = pack_colors(region)
    samples = colors[:-1:stride, :-1:stride]
    is_distinct = (samples != colors[:-1:stride, 1::stride]) & (samples != colors[1::stride, :-1:stride])
    return bool(is_distinct.mean() > thresholds.MIN_TEXTURE_FRACTION)
