"""Recognizes a toggle switch by the circle of its knob."""

from typing import Literal

import numpy as np

from snaptui.analysis.image.arrays import Array, compute_gradient_magnitude, compute_max_difference
from snaptui.analysis.image.matching import thresholds
from snaptui.analysis.image.matching.similarity import has_different_background
from snaptui.analysis.image.segmentation.elements import Element

type KnobSide = Literal["left", "right"]

_ANGLES = np.linspace(-np.pi, np.pi, 24, endpoint=False)


def is_recolored_toggle(old: Element, new: Element) -> bool:
    """Compare only the side of the knob, because its shadow can be visible in one theme only."""
    has_new_color = compute_max_difference(old.color, new.color) > thresholds.MAX_SAME_COLOR_LEVELS
    if not (has_new_color or has_different_background(old, new)) or not has_same_control_size(old, new):
        return False
    side = find_knob_side(old)
    return side is not None and side == find_knob_side(new)


def has_same_control_size(old: Element, new: Element) -> bool:
    return old.box.get_size_difference(new.box) <= thresholds.CONTROL_SIZE_PIXELS.get_limit(old.box.short_side)


def find_knob_side(element: Element) -> KnobSide | None:
    """Return None if `element` is not a toggle switch."""
    width, height = element.box.size
    if (
        width / height not in thresholds.TOGGLE_ASPECT_RATIO
        or height not in thresholds.TOGGLE_HEIGHT_PIXELS
        or element.mask.mean() < thresholds.MIN_TOGGLE_FILL_FRACTION
    ):
        return None
    gradient = compute_gradient_magnitude(element.pixels)
    left_score, right_score = _score_left_knob(gradient), _score_left_knob(gradient[:, ::-1])
    if abs(left_score - right_score) < thresholds.MIN_KNOB_SCORE_DIFFERENCE_RATIO:
        return None
    return "left" if left_score > right_score else "right"


def _score_left_knob(gradient: Array) -> float:
    """Score the size and completeness of the best circle at the left end that has a uniform interior and track."""
    height, width = gradient.shape
    search_ranges = thresholds.KNOB_X_RATIOS, thresholds.KNOB_Y_RATIOS, thresholds.KNOB_RADIUS_RATIOS
    grid = np.meshgrid(*(np.linspace(first, last, count) for first, last, count in search_ranges))
    x, y, radius = (ratios.reshape(-1, 1) * height for ratios in grid)

    def sample_gradient(columns: Array, rows: Array) -> Array:
        return gradient[rows.astype(int).clip(0, height - 1), columns.astype(int).clip(0, width - 1)]

    outline_edges, interior_edges = (
        sample_gradient(x + distance * np.cos(_ANGLES), y + distance * np.sin(_ANGLES))
        > thresholds.MIN_KNOB_EDGE_LEVELS
        for distance in (radius, thresholds.KNOB_INTERIOR_FRACTION * radius)
    )
    track = sample_gradient(x + radius + (width - x - radius) * np.array(thresholds.TRACK_SAMPLE_FRACTIONS), y)
    outline_fractions = outline_edges.mean(axis=1)
    is_knob = (
        outline_edges[:, np.abs(_ANGLES) < thresholds.KNOB_FRONT_RADIANS].all(axis=1)
        & (outline_fractions >= thresholds.MIN_KNOB_OUTLINE_FRACTION)
        & ~interior_edges.any(axis=1)
        & (track <= thresholds.MAX_TRACK_GRADIENT_LEVELS).all(axis=1)
    )
    return float((is_knob * outline_fractions * radius.ravel() / height).max())
