"""Detects color changes in matched elements, and groups all color changes by their old and new color."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Color,
    compute_color_fraction,
    compute_gradient_magnitude,
    compute_max_difference,
    crop_image,
    find_dominant_color,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.local_differences import find_recolored_stroke
from snaptui.analysis.image.classification.region_change import RegionChange
from snaptui.analysis.image.matching.result import Match, select_foreground
from snaptui.analysis.image.segmentation.elements import Element, Shape
from snaptui.core.box import Box, Vector
from snaptui.core.changes import compute_fingerprint
from snaptui.core.contrast import compute_contrast_ratio
from snaptui.core.finding_kind import FindingKind

type ColorRole = Literal["background", "fill", "text", "icon", "border"]

_ROLES_BY_PRIORITY: tuple[ColorRole, ...] = ("background", "fill", "text", "icon", "border")


@dataclass(frozen=True, slots=True)
class ColorChange:
    old: Color
    new: Color
    box: Box
    role: ColorRole
    is_exact: bool = True
    """False if the colors are estimates, as for a stroke so thin that no pixel has its full color."""


@dataclass(frozen=True, slots=True)
class Stroke:
    color: Color
    mass: float
    """The width times the contrast. It is 0 for a step between two backgrounds."""


def measure_stroke(line: Element) -> Stroke:
    profile = line.profile.astype(int)
    low, high = np.minimum(profile[0], profile[-1]), np.maximum(profile[0], profile[-1])
    overshoots = np.abs(profile - profile.clip(low, high)).max(axis=1)
    return Stroke(tuple(profile[overshoots.argmax()].tolist()), float(overshoots.sum()))


def detect_color_change(match: Match, *, is_rerasterized: bool) -> ColorChange | None:
    """Compare the strokes of the matched elements. `background.py` compares the regions without edges."""
    old, new = match.old, match.new
    tolerance = 0 if old.box == new.box else thresholds.ROUNDING_LEVELS
    if old.is_line:
        change = _compare_line_colors(old, new)
    elif match.is_exact or not match.is_foreground:
        return None
    elif match.is_recolored_graphic:
        return _compare_graphic_colors(old, new)
    else:
        change = _compare_foreground_colors(match) or _compare_partial_colors(old, new)
        if is_rerasterized and match.residual > thresholds.MIN_RASTERIZER_COLOR_RESIDUAL:
            tolerance = thresholds.RASTERIZER_COLOR_TOLERANCE_LEVELS
    return change if change and compute_max_difference(change.old, change.new) > tolerance else None


def detect_contrast_loss(matches: Sequence[Match]) -> RegionChange | None:
    """Report the text and icons that became hard to see. The result has no `values`, so no ignore folds it."""
    losses = {}
    for match in select_foreground(matches):
        old, new = match.old, match.new
        if match.is_exact or (new.is_solid and not new.is_text) or min(old.background[3], new.background[3]) < 255:
            continue
        old_ratio, new_ratio = (compute_contrast_ratio(element.color, element.background) for element in (old, new))
        if new_ratio < min(thresholds.MIN_LEGIBLE_CONTRAST_RATIO, thresholds.MIN_KEPT_CONTRAST_FRACTION * old_ratio):
            losses[new.box] = new_ratio, old_ratio
    if not losses:
        return None
    new_ratio, old_ratio = min(losses.values())
    summary = f"contrast {old_ratio:.1f}:1 → {new_ratio:.1f}:1"
    return RegionChange(FindingKind.CONTRAST_LOST, summary, Box.union(list(losses)), identity=summary)


def _compare_graphic_colors(old: Element, new: Element) -> ColorChange | None:
    """Return the most frequent color change that exceeds the effect of a half-pixel shift."""
    changed = cv2.absdiff(old.pixels, new.pixels).max(axis=2) > compute_gradient_magnitude(old.pixels) / 2
    if not changed.any():
        return None
    old_color = find_dominant_color(old.pixels[changed])
    new_color = find_dominant_color(new.pixels[changed & (old.pixels == old_color).all(axis=2)])
    return ColorChange(old_color, new_color, new.box, "icon")


def _compare_partial_colors(old: Element, new: Element) -> ColorChange | None:
    is_static = compute_max_difference(old.box, new.box) <= thresholds.SNAP_PIXELS
    shift = Vector(0, 0) if is_static else old.box.get_offset_to(new.box)
    if old.background != new.background or not (colors := find_recolored_stroke(old, new, shift)):
        return None
    old_color, new_color = colors
    return ColorChange(old_color, new_color, new.box, "text" if old.is_text else "icon", is_exact=False)


def _compare_foreground_colors(match: Match) -> ColorChange | None:
    old, new = match.old, match.new
    role: ColorRole = "text" if old.is_text else "icon"
    if old.is_solid and not old.is_text and _has_different_fill(match):
        if compute_color_fraction(old.masked_pixels, old.fill_color) <= thresholds.MIN_FILL_FRACTION:
            return None
        return ColorChange(old.fill_color, new.fill_color, new.box, role, is_exact=old.is_two_tone)
    has_thick_strokes = _has_thick_strokes(old) and _has_thick_strokes(new)
    if has_thick_strokes and (old.is_two_tone or match.residual < thresholds.MAX_SAME_RASTERIZER_RESIDUAL):
        if old.color != new.color:
            return ColorChange(old.color, new.color, new.box, role)
        if old.is_two_tone and new.is_two_tone:
            return None
    # A rasterizer redistributes coverage, but preserves its total and its hue.
    old_mass, new_mass = old.color_mass, new.color_mass
    mass_change = np.abs(old_mass - new_mass).max() / max(np.abs([old_mass, new_mass]).max(), 1)
    tolerance = 0 if old.background == new.background else thresholds.NEW_BACKGROUND_STROKE_LEVELS
    if (
        mass_change > thresholds.COLOR_MASS_FRACTION.get_limit(match.residual)
        and compute_max_difference(old.color, new.color) > tolerance
    ):
        return ColorChange(old.color, new.color, new.box, role, is_exact=False)
    return None


def _has_different_fill(match: Match) -> bool:
    old, new = match.old, match.new
    tolerance = thresholds.RERASTERIZED_FILL_LEVELS if match.residual > thresholds.MAX_SAME_RASTERIZER_RESIDUAL else 0
    mean_change = np.abs(old.masked_pixels.mean(axis=0) - new.masked_pixels.mean(axis=0)).max()
    return bool(
        compute_max_difference(old.fill_color, new.fill_color) > tolerance
        and mean_change > thresholds.MIN_MEAN_COLOR_CHANGE_LEVELS
        and compute_color_fraction(new.masked_pixels, old.fill_color) <= thresholds.MIN_FILL_FRACTION
    )


def _has_thick_strokes(element: Element) -> bool:
    full_count = np.count_nonzero((element.pixels == element.color).all(axis=2) & element.mask)
    stroke_count = np.count_nonzero(element.coverage > thresholds.STROKE_COVERAGE)
    return bool(
        full_count >= max(thresholds.MIN_FULL_COLOR_PIXEL_COUNT, thresholds.MIN_FULL_COLOR_FRACTION * stroke_count)
    )


def _compare_line_colors(old: Element, new: Element) -> ColorChange | None:
    if np.array_equal(old.profile, new.profile):
        return _compare_underline_colors(old.underline, new.underline) if old.underline and new.underline else None
    old_stroke, new_stroke = measure_stroke(old), measure_stroke(new)
    is_step = max(old_stroke.mass, new_stroke.mass) < thresholds.MIN_STROKE_MASS_LEVEL_PIXELS
    if is_step or old_stroke.color == new_stroke.color:
        change = _compare_side_colors(old, new)
    else:
        change = ColorChange(old_stroke.color, new_stroke.color, new.box, "border")
    return change if change and not _has_subpixel_shift(old, new) else None


def _compare_underline_colors(old: Element, new: Element) -> ColorChange | None:
    old_stroke, new_stroke = measure_stroke(old), measure_stroke(new)
    if (
        min(old_stroke.mass, new_stroke.mass) >= thresholds.MIN_STROKE_MASS_LEVEL_PIXELS
        and compute_max_difference(old_stroke.color, new_stroke.color) > thresholds.MIN_UNDERLINE_CHANGE_LEVELS
    ):
        return ColorChange(old_stroke.color, new_stroke.color, new.box, "border")
    return None


def _compare_side_colors(old: Element, new: Element) -> ColorChange | None:
    """Compare the colors on each side of an edge.

    A thick border is segmented as two step edges, and the strip between them is too thin for `background.py`.
    """
    if old.box.size == new.box.size and old.box.long_side >= thresholds.MIN_STEP_EDGE_LENGTH_PIXELS:
        for index in 0, -1:
            old_color, new_color = tuple(old.profile[index].tolist()), tuple(new.profile[index].tolist())
            if compute_max_difference(old_color, new_color) > thresholds.MIN_SIDE_CHANGE_LEVELS:
                return ColorChange(old_color, new_color, new.box, "border", is_exact=False)
    return None


def _has_subpixel_shift(old: Element, new: Element) -> bool:
    """A line that moves by a fraction of a pixel gains on one side the intensity that it loses on the other."""
    if old.box.get_overlap(new.box, old.cross_axis) <= 0:
        masses = measure_stroke(old).mass, measure_stroke(new).mass
        return len(old.profile) != len(new.profile) and min(masses) > thresholds.MIN_SHIFTED_MASS_FRACTION * max(masses)
    box = Box.union([old.box, new.box]).expand(1)
    old_region, new_region = crop_image(old.image, box), crop_image(new.image, box)
    if old_region.shape != new_region.shape:
        return False
    array_axis = 1 if old.shape is Shape.HORIZONTAL else 0
    profile_change = np.median(new_region.astype(int) - old_region, axis=array_axis).sum(axis=1)
    gain, loss = profile_change.clip(min=0).sum(), -profile_change.clip(max=0).sum()
    is_balanced = min(gain, loss) >= thresholds.MIN_SHIFTED_BALANCE_FRACTION * max(gain, loss)
    return bool(is_balanced and np.abs(profile_change[[0, -1]]).max() <= thresholds.MAX_SHIFTED_SURROUND_LEVELS)


def group_color_changes(changes: Sequence[ColorChange]) -> list[RegionChange]:
    """Return a change for each pair of colors, or a single change if there are too many pairs to list."""
    groups: defaultdict[tuple[Color, Color], list[ColorChange]] = defaultdict(list)
    for change in sorted(changes, key=lambda change: not change.is_exact):
        similar_pairs = (pair for pair in groups if not change.is_exact and _is_blend_of(change, *pair))
        groups[next(similar_pairs, (change.old, change.new))].append(change)
    merged = [
        ColorChange(
            old_color,
            new_color,
            Box.union([change.box for change in group]),
            min((change.role for change in group), key=_ROLES_BY_PRIORITY.index),
        )
        for (old_color, new_color), group in groups.items()
    ]
    merged.sort(key=lambda change: (_ROLES_BY_PRIORITY.index(change.role), -change.box.area))
    # The words of each screen differ, so text counts by its presence.
    elements_key = compute_fingerprint(
        sorted((change.role, *change.box.size) for change in changes if change.role != "text"),
        any(change.role == "text" for change in changes),
    )
    region_changes = [replace(_describe_color_change(change), elements_key=elements_key) for change in merged]
    if len(region_changes) <= thresholds.MAX_LISTED_COLOR_COUNT:
        return region_changes
    return [
        replace(
            region_changes[0],
            summary=f"{len(region_changes)} colors: {region_changes[0].summary}, …",
            box=Box.union([change.box for change in region_changes]),
            identity=compute_fingerprint(sorted(change.identity or "" for change in region_changes)),
            values=tuple(value for change in region_changes for value in change.values),
        )
    ]


def _is_blend_of(change: ColorChange, old_color: Color, new_color: Color) -> bool:
    """Return whether `change` can be a thin stroke's partial rendering of `old_color` changing to `new_color`."""
    direction, reference = (
        np.subtract(change.new, change.old, dtype=float),
        np.subtract(new_color, old_color, dtype=float),
    )
    min_product = thresholds.MIN_BLENDED_DIRECTION_COSINE * np.linalg.norm(direction) * np.linalg.norm(reference)
    is_similar = compute_max_difference(change.old, old_color) < thresholds.MAX_BLENDED_COLOR_LEVELS
    return is_similar and bool(direction @ reference > min_product)


def _describe_color_change(change: ColorChange) -> RegionChange:
    old, new = _format_color(change.old), _format_color(change.new)
    return RegionChange(
        FindingKind.COLOR_CHANGED,
        f"{change.role} {old} → {new}",
        change.box,
        identity=compute_fingerprint(old, new),
        old_value=old,
        new_value=new,
        values=(f"{old} → {new}",),
    )


def _format_color(color: Color) -> str:
    *channels, alpha = color
    if not alpha:
        return "transparent"
    digits = "".join(f"{min(255, round(channel * 255 / alpha)):02x}" for channel in channels)
    return f"#{digits}" if alpha == 255 else f"#{digits}{alpha:02x}"
