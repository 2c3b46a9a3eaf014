"""Detects a new pixel density, and separates its effects from the changes that remain after scaling."""

import math
from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from snaptui.analysis.image.arrays import Array, compute_max_difference, compute_neighbor_differences, get_image_box
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.region_change import RegionChange
from snaptui.analysis.image.matching.result import Match
from snaptui.core.box import X_AXIS, Box
from snaptui.core.changes import compute_fingerprint
from snaptui.core.finding_kind import FindingKind


def normalize_density(old: Array, new: Array) -> tuple[Array, Array] | None:
    """Return both images at the lower pixel density, or None if their densities are equal."""
    small, large = sorted((old, new), key=lambda image: image.shape[1])
    small_box, large_box = get_image_box(small), get_image_box(large)
    ratio = large_box.width / small_box.width
    height = large_box.height / ratio
    if ratio < thresholds.MIN_DENSITY_RATIO or abs(height / small_box.height - 1) > thresholds.DENSITY_HEIGHT_FRACTION:
        return None
    size = small_box.width, small_box.height if abs(height - small_box.height) <= 1 else round(height)
    reduced = cv2.resize(large, size, interpolation=cv2.INTER_AREA)
    correlation = _correlate_edges(small, reduced)
    # In a larger viewport, the content keeps its size.
    if correlation < thresholds.MIN_DENSITY_CORRELATION or correlation <= _correlate_edges(small, large):
        return None
    return (old, reduced) if small is old else (reduced, new)


def _correlate_edges(first: Array, second: Array) -> float:
    """Return the mean correlation of each band of `first` with its best vertical position in `second`.

    `second` must be at least as wide as `first`.
    """
    search_distance = thresholds.DENSITY_SEARCH_PIXELS
    first_edges = _compute_blurred_edges(first)
    second_edges = _compute_blurred_edges(second[: len(first) + search_distance, : first.shape[1]])
    second_edges = np.pad(second_edges, ((0, max(0, len(first) - len(second))), (0, 0)))
    total_correlation = total_weight = 0.0
    for top in range(0, len(first), thresholds.DENSITY_BAND_PIXELS):
        band = first_edges[top : top + thresholds.DENSITY_BAND_PIXELS]
        if weight := float(band.std()):
            search_area = second_edges[max(0, top - search_distance) : top + len(band) + search_distance]
            total_correlation += weight * float(cv2.matchTemplate(search_area, band, cv2.TM_CCOEFF_NORMED).max())
            total_weight += weight
    return total_correlation / total_weight if total_weight else 0.0


def _compute_blurred_edges(image: Array) -> Array:
    """Omit horizontal edges, because a horizontal rule correlates with itself at any scale."""
    steps = cv2.transform(compute_neighbor_differences(image, X_AXIS).astype(np.float32), np.ones((1, 4)))
    return cv2.GaussianBlur(steps, (0, 0), thresholds.DENSITY_BLUR_PIXELS)


def is_content_resized(changes: Iterable[RegionChange], image: Array) -> bool:
    """Return whether one graphic fills `image` and differs in size even after scaling, which a density cannot cause."""
    min_area = thresholds.MIN_RESIZED_CONTENT_FRACTION * get_image_box(image).area
    return any(change.kind == FindingKind.ELEMENT_RESIZED and change.box.area > min_area for change in changes)


def describe_density_change(old: Array, new: Array, *, has_unread_text: bool) -> RegionChange:
    old_box, new_box = get_image_box(old), get_image_box(new)
    old_factor, new_factor = (f"{box.width / min(old_box.width, new_box.width):.3g}×" for box in (old_box, new_box))
    old_size, new_size = (f"{box.width}×{box.height}" for box in (old_box, new_box))
    return RegionChange(
        FindingKind.DENSITY_CHANGED,
        f"pixel density {old_factor} → {new_factor} (size {old_size} → {new_size})",
        new_box,
        identity=compute_fingerprint("density", old_factor, new_factor),
        old_value=old_factor,
        new_value=new_factor,
        text_sides="both" if has_unread_text else None,
    )


def restore_density(change: RegionChange, old: Array, new: Array) -> RegionChange:
    """Convert the boxes of `change` from the result of `normalize_density` to the images `old` and `new`."""
    min_width = min(old.shape[1], new.shape[1])
    old_box = change.old_box and _scale_box(change.old_box, old.shape[1] / min_width)
    return replace(change, box=_scale_box(change.box, new.shape[1] / min_width), old_box=old_box)


def _scale_box(box: Box, factor: float) -> Box:
    left, top = math.floor(box.x * factor), math.floor(box.y * factor)
    return Box(left, top, math.ceil(box.right * factor) - left, math.ceil(box.bottom * factor) - top)


def is_rounding_offset(match: Match) -> bool:
    """Return whether rounding lengths to device pixels explains the movement of `match`. The errors accumulate."""
    old, new = match.old, match.new
    offset = max(map(abs, match.shift)) if match.is_foreground else compute_max_difference(old.box.edges, new.box.edges)
    return offset <= thresholds.ROUNDED_POSITION_PIXELS.get_limit(old.box.y)


def has_similar_color_mass(match: Match) -> bool:
    """Resampling changes the color of each pixel of a thin stroke, but preserves the sum over the element."""
    old_mass, new_mass = match.old.color_mass, match.new.color_mass
    max_difference = thresholds.RESAMPLED_MASS_FRACTION * max(np.abs(old_mass).max(), np.abs(new_mass).max())
    return bool(np.abs(old_mass - new_mass).max() <= max_difference)
