"""Detects screenshots that were captured at a different phase of an animation."""

from collections.abc import Sequence

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    compute_color_range,
    compute_correlation,
    crop_image,
    find_dominant_color,
    get_perimeter_pixels,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.colors import ColorChange
from snaptui.analysis.image.classification.region_change import RegionChange
from snaptui.analysis.image.matching.result import Match, select_foreground
from snaptui.analysis.image.segmentation.elements import Element, compute_bounds
from snaptui.core.box import Box
from snaptui.core.changes import compute_fingerprint
from snaptui.core.finding_kind import FindingKind


def detect_fade(changes: Sequence[ColorChange], new_image: Array) -> RegionChange | None:
    """Detect that the colors of `changes` were all blended with their backdrop at one opacity."""
    pairs = list(dict.fromkeys((change.old, change.new) for change in changes))
    has_fill = any(change.role in ("fill", "background") for change in changes)
    if not has_fill and len(pairs) < thresholds.MIN_FADED_FOREGROUND_COLOR_COUNT:
        return None
    old_colors, new_colors = np.array(pairs, float).swapaxes(0, 1)
    box = Box.union([change.box for change in changes])
    min_fraction = thresholds.MIN_FADED_FRACTION if has_fill else thresholds.MIN_FADED_FOREGROUND_FRACTION
    for margin in thresholds.BACKDROP_MARGINS_PIXELS:
        backdrop = find_dominant_color(get_perimeter_pixels(crop_image(new_image, box.expand(margin))))
        if opacity := _estimate_opacity(old_colors - backdrop, new_colors - backdrop, min_fraction):
            identity = compute_fingerprint(round(opacity, 1))
            return RegionChange(FindingKind.OPACITY_CHANGED, f"faded to {opacity:.0%}", box, identity=identity)
    return None


def _estimate_opacity(old_offsets: Array, new_offsets: Array, min_fraction: float) -> float | None:
    """Return the opacity of the fainter side, if it fits `min_fraction` of the colors' offsets from the backdrop."""
    is_fade_in = np.abs(new_offsets).sum() > np.abs(old_offsets).sum()
    opaque, faded = (new_offsets, old_offsets) if is_fade_in else (old_offsets, new_offsets)
    squared_contrasts = (opaque * opaque).sum(axis=1)
    is_measurable = squared_contrasts > thresholds.MIN_FADE_CONTRAST_LEVELS**2
    if not is_measurable.any():
        return None
    opacity = float(np.median((opaque * faded).sum(axis=1)[is_measurable] / squared_contrasts[is_measurable]))
    errors = np.abs(faded - opacity * opaque).max(axis=1)
    is_inlier = errors <= thresholds.FADE_ERROR_LEVELS.get_limit(np.abs(opaque).max(axis=1))
    measurable_count = np.count_nonzero(is_inlier & is_measurable)
    if is_inlier.mean() < min_fraction or opacity not in thresholds.OPACITY_FRACTION or not measurable_count:
        return None
    if measurable_count > 1 and compute_color_range(opaque[is_inlier]) > thresholds.MIN_FADE_COLOR_RANGE_LEVELS:
        return opacity
    # One color that becomes slightly paler can be a new color. A strong color that becomes much paler is a fade.
    is_strong = np.abs(opaque[is_inlier]).max() > thresholds.MIN_SINGLE_COLOR_CONTRAST_LEVELS
    return opacity if is_strong and opacity in thresholds.SINGLE_COLOR_OPACITY_FRACTION else None


def detect_slide_transition(
    moved: Sequence[Match], matches: Sequence[Match], text_height: float
) -> RegionChange | None:
    """Detect that the elements in `moved` shifted and faded together, while all other `matches` are identical."""
    sliding = select_foreground(moved)
    static = [match for match in select_foreground(matches) if match not in sliding]
    if not sliding or not static or not all(match.is_exact for match in static):
        return None
    contrast_ratios = [match.new.contrast / max(match.old.contrast, 1) for match in sliding]
    if (
        np.ptp([match.shift for match in sliding], axis=0).max() >= thresholds.MAX_SLIDE_SHIFT_RANGE_PIXELS
        or np.ptp(contrast_ratios) >= thresholds.MAX_SLIDE_CONTRAST_RANGE_RATIO
        or np.mean(contrast_ratios) in thresholds.SAME_CONTRAST_RATIO
        or sliding[0].old.background == sliding[0].new.background
    ):
        return None
    box = compute_bounds(element for match in moved for element in (match.old, match.new))
    box = box.expand(thresholds.SLIDE_MARGIN_TEXT_HEIGHTS * text_height)
    return RegionChange(
        FindingKind.SLIDE_TRANSITION, "captured while sliding and fading", box, displacement_scope="row_and_below"
    )


def measure_spinner_rotation(old: Element, new: Element) -> int | None:
    """Return the angle in degrees if `new` is the hollow ring or arc `old` after a rotation."""
    if min(old.box.short_side, new.box.short_side) < thresholds.MIN_SPINNER_PIXELS:
        return None
    step_count = 360 // thresholds.SPINNER_STEP_DEGREES
    radii, polar_images = [], []
    for element in old, new:
        points = cv2.findNonZero((element.coverage > thresholds.MIN_SPINNER_COVERAGE).view(np.uint8))
        if points is None:
            return None
        center, radius = cv2.minEnclosingCircle(points)
        polar_size, flags = (thresholds.SPINNER_RADIUS_BIN_COUNT, step_count), cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
        polar = cv2.warpPolar(element.coverage, polar_size, center, radius + 1, flags)
        if polar[:, : thresholds.SPINNER_CENTER_BIN_COUNT].max() > thresholds.MAX_SPINNER_CENTER_COVERAGE:
            return None
        radii.append(radius)
        polar_images.append(polar)
    if max(radii) - min(radii) > thresholds.SPINNER_RADIUS_TOLERANCE_PIXELS:
        return None
    old_polar, new_polar = polar_images
    correlations = [compute_correlation(np.roll(old_polar, step, axis=0), new_polar) for step in range(step_count)]
    # A uniform ring correlates at every angle, so the best angle must improve on no rotation.
    min_correlation = max(
        thresholds.MIN_SPINNER_CORRELATION, correlations[0] + thresholds.MIN_SPINNER_CORRELATION_INCREASE
    )
    return (
        thresholds.SPINNER_STEP_DEGREES * int(np.argmax(correlations)) if max(correlations) > min_correlation else None
    )
