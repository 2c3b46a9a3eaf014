"""Detects changes to part of an element that preserve its shape, and would otherwise be classified as rasterization."""

from dataclasses import dataclass

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    Color,
    compute_difference_mask,
    crop_image,
    dilate_mask,
    find_dominant_color,
    find_outer_contours,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.segmentation.elements import Element
from snaptui.core.box import Box, Vector

_STROKE_SHIFTS = (1, 0), (-1, 0), (2, 0), (-2, 0), (0, 1), (0, -1)


@dataclass(frozen=True, slots=True)
class _Patch:
    old_region: Array
    new_region: Array
    """The aligned pixels of the whole elements."""
    box: Box
    """A connected set of differing pixels in those regions."""


def _find_patches(old: Element, new: Element, shift: Vector) -> list[_Patch]:
    box = Box.union([old.box, new.box.translate(-shift)]).expand(1)
    old_region, new_region = crop_image(old.image, box), crop_image(new.image, box.translate(shift))
    if old_region.shape != new_region.shape or not old_region.size:
        return []
    contours = find_outer_contours(dilate_mask(compute_difference_mask(old_region, new_region), (3, 3)))
    return [
        _Patch(old_region, new_region, Box(*cv2.boundingRect(contour)))
        for contour in contours[: thresholds.MAX_PATCH_COUNT]
    ]


def find_recolored_stroke(old: Element, new: Element, shift: Vector) -> tuple[Color, Color] | None:
    """Return the old and new color of a word or stroke whose pixels all changed in proportion to their coverage.

    A rasterizer, in contrast, changes the outline of a stroke and not its center.
    """
    for patch in _find_patches(old, new, shift):
        old_pixels, new_pixels = crop_image(patch.old_region, patch.box), crop_image(patch.new_region, patch.box)
        changed = compute_difference_mask(old_pixels, new_pixels)
        is_rounding = not compute_difference_mask(old_pixels, new_pixels, thresholds.ROUNDING_LEVELS).any()
        if is_rounding or np.count_nonzero(changed) < thresholds.MIN_PATCH_PIXEL_COUNT:
            continue
        background = old.background if changed.all() else find_dominant_color(old_pixels[~changed])
        offsets = old_pixels.astype(float) - background
        contrasts = np.abs(offsets).sum(axis=2)
        if not _is_proportional(new_pixels[changed].astype(float) - old_pixels[changed], offsets[changed]):
            continue
        strokes = contrasts > thresholds.STROKE_COVERAGE * contrasts[changed].max()
        is_thin = patch.box.short_side <= thresholds.MAX_THIN_PATCH_PIXELS
        min_fraction = (
            thresholds.MIN_RECOLORED_THIN_STROKE_FRACTION if is_thin else thresholds.MIN_RECOLORED_STROKE_FRACTION
        )
        if strokes.any() and changed[strokes].mean() > min_fraction:
            index = contrasts[changed].argmax()
            return tuple(old_pixels[changed][index].tolist()), tuple(new_pixels[changed][index].tolist())
    return None


def _is_proportional(deltas: Array, offsets: Array) -> bool:
    """Return whether each pixel's change in `deltas` is proportional to its offset from the background."""
    contrasts = np.abs(offsets).sum(axis=1)
    errors = deltas - np.outer(contrasts, contrasts @ deltas / max(contrasts @ contrasts, 1))
    # With subpixel antialiasing, each channel has its own coverage.
    channel_errors = deltas - offsets * (offsets * deltas).sum(axis=0) / np.maximum((offsets * offsets).sum(axis=0), 1)
    rounding_error = thresholds.RECOLOR_ROUNDING_SQUARE_LEVELS * len(deltas)
    max_error = thresholds.MAX_RECOLOR_ERROR_FRACTION * (deltas**2).sum() + rounding_error
    return bool(min((errors**2).sum(), (channel_errors**2).sum()) < max_error)


def has_only_shifted_strokes(old: Element, new: Element) -> bool:
    """Return whether the elements differ only in words or strokes that moved by whole pixels."""
    patches = _find_patches(old, new, Vector(0, 0))
    return bool(patches) and all(map(_is_shifted_copy, patches))


def _is_shifted_copy(patch: _Patch) -> bool:
    old_pixels, new_pixels = crop_image(patch.old_region, patch.box), crop_image(patch.new_region, patch.box)
    changed = compute_difference_mask(old_pixels, new_pixels, thresholds.MIN_SHIFTED_PATCH_LEVELS)
    interior = patch.box.expand(-1)
    actual = crop_image(patch.new_region, interior)
    if np.count_nonzero(changed) < thresholds.MIN_PATCH_PIXEL_COUNT or not actual.size:
        return False
    for dx, dy in _STROKE_SHIFTS:
        expected = crop_image(np.roll(patch.old_region, (dy, dx), axis=(0, 1)), interior)
        errors = compute_difference_mask(actual, expected, thresholds.MAX_SHIFTED_ERROR_LEVELS)
        if errors.mean() < thresholds.MAX_SHIFTED_ERROR_FRACTION:
            return True
    return False
