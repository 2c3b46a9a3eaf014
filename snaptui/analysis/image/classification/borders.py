"""Classifies borders and rules that were added, removed or reshaped."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    apply_blur,
    compute_color_range,
    compute_correlation,
    compute_gradient_magnitude,
    compute_max_difference,
    compute_step_sizes,
    crop_image,
    find_dominant_color,
    get_image_box,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.colors import ColorChange, measure_stroke
from snaptui.analysis.image.classification.region_change import RegionChange, exclude_categories, list_boxes
from snaptui.analysis.image.classification.unexplained_pixels import create_edge_change
from snaptui.analysis.image.matching.result import ElementSets, Match, MatchResult
from snaptui.analysis.image.matching.similarity import is_resampled
from snaptui.analysis.image.matching.template_matching import find_copy
from snaptui.analysis.image.segmentation.elements import Element, Shape, compute_bounds
from snaptui.analysis.image.segmentation.segment import Segmentation
from snaptui.core.box import Box, Vector
from snaptui.core.categories import Category
from snaptui.core.changes import compute_fingerprint
from snaptui.core.finding_kind import FindingKind


def classify_borders(
    result: MatchResult, old: Segmentation, new: Segmentation, explained: Sequence[RegionChange], *, has_movement: bool
) -> tuple[list[ColorChange], list[RegionChange]]:
    """Return the segments that became visible or invisible in a new theme, and the other changes to borders."""
    text_height = old.text_height
    explained = exclude_categories(explained, Category.PADDING_CHANGE)  # Spacing cannot remove a line.
    explained_boxes = list_boxes(explained)
    is_displaced = any(change.displacement_scope == "row_and_below" for change in explained)
    color_changes = []
    # Each pixel density rounds the width of a line differently.
    comparable = [match for match in result.matches if not (result.is_resampled and match.old.is_line)]
    changes = [] if is_displaced else list(_detect_reshaped_borders(comparable, explained_boxes, text_height))
    counterparts: dict[Box | None, Box] = {}
    for match in result.matches:
        if match.old.is_line:
            counterparts |= {match.old.outer_box: match.new.outer_box, match.new.outer_box: match.old.outer_box}
    for is_added, unmatched, target in (False, result.unmatched.old, new), (True, result.unmatched.new, old):
        segments = []
        for segment in unmatched:
            if (
                segment.is_foreground
                or segment.box.long_side < thresholds.MIN_SEGMENT_PIXELS
                or _is_adjacent(segment, explained_boxes, text_height)
            ):
                continue
            if has_movement:
                is_invisible = result.has_new_theme and _is_invisible_on_new_background(
                    segment, target.image, text_height
                )
                if not is_invisible and not _is_explained_by_movement(segment, counterparts, target):
                    segments.append(segment)
            elif _is_present(segment, target):
                continue
            elif _is_invisible_on_new_background(segment, target.image, text_height):
                target_color = find_dominant_color(crop_image(target.image, segment.box))
                old_color, new_color = (target_color, segment.color) if is_added else (segment.color, target_color)
                color_changes.append(ColorChange(old_color, new_color, segment.box, "border", is_exact=False))
            else:
                segments.append(segment)
        if any(segment.is_line for segment in segments) and not (is_displaced and has_movement):
            changes.append(_describe_unmatched_lines(segments, is_added=is_added))
        elif segments and not is_displaced and not changes:
            changes.append(create_edge_change(compute_bounds(segments)))
    return color_changes, changes


def _describe_unmatched_lines(segments: Sequence[Element], *, is_added: bool) -> RegionChange:
    lines = [segment for segment in segments if segment.is_line]
    is_box = len({line.shape for line in lines}) > 1
    return RegionChange(
        FindingKind.BORDER_ADDED if is_added else FindingKind.BORDER_REMOVED,
        f"{'box' if is_box else 'line'} {'added' if is_added else 'removed'}",
        compute_bounds(segments),
        identity=compute_fingerprint(is_box, is_added, sorted({line.profile.tobytes().hex() for line in lines})),
        displacement_scope="row_and_below",
    )


def _is_adjacent(segment: Element, boxes: Sequence[Box], text_height: float) -> bool:
    return any(map(segment.box.expand(thresholds.ADJACENCY_TEXT_HEIGHTS * text_height).intersects, boxes))


def _is_explained_by_movement(segment: Element, counterparts: Mapping[Box | None, Box], target: Segmentation) -> bool:
    """Return whether movement can be the reason that `segment` has no match in `target`.

    `counterparts` maps the box of each matched border, in either image, to its box in the other image.
    """
    text_height, border, counterpart = target.text_height, segment.outer_box, counterparts.get(segment.border_box)
    contrast = compute_color_range(segment.masked_pixels)
    can_be_clipped = not segment.is_border_empty and not get_image_box(segment.image).expand(-1).contains(border)
    if contrast < thresholds.MAX_SHADOW_CONTRAST_LEVELS or can_be_clipped:
        return True
    if segment.is_line:
        is_long = segment.box.long_side > thresholds.MIN_SIGNIFICANT_LINE_TEXT_HEIGHTS * text_height
        is_significant = is_long or (counterpart is None and segment.is_border_empty)
    elif contrast <= thresholds.MIN_VISIBLE_BORDER_CONTRAST_LEVELS:
        is_significant = False
    elif counterpart is None:
        is_significant = segment.box.short_side > text_height
    else:
        is_significant = (
            segment.box.short_side > thresholds.MIN_SIGNIFICANT_CORNER_TEXT_HEIGHTS * text_height
            and counterpart.size == border.size  # A rounded end grows with its border.
        )
    if not is_significant or counterpart is None:
        return not is_significant
    # The segment can have moved with any corner of its border.
    corner_shifts = [
        Vector(dx, dy)
        for dx in (counterpart.x - border.x, counterpart.right - border.right)
        for dy in (counterpart.y - border.y, counterpart.bottom - border.bottom)
    ]
    return find_copy(segment, target.image, corner_shifts) is not None


def is_only_restyled(match: Match, text_height: float) -> bool:
    """Return whether a segment only appears to have moved, because its visible part depends on the colors."""
    return all(
        _has_changed_surround(segment, target)
        and (_is_invisible_on_new_background(segment, target, text_height) or _has_edges_in(segment, target))
        for segment, target in ((match.old, match.new.image), (match.new, match.old.image))
    )


def _is_present(segment: Element, target: Segmentation) -> bool:
    """Return whether `target` has `segment` at the same position, but segmented differently."""
    region = crop_image(target.image, segment.box)
    if region.shape != segment.pixels.shape:
        return False
    if is_resampled(segment, target.image, end_margin=round(target.text_height) if segment.is_line else 0):
        return True
    return _has_same_gradient(segment.pixels, region) or (
        segment.is_line
        and compute_color_range(segment.profile) > thresholds.MAX_SHADOW_CONTRAST_LEVELS
        and _has_edges_in(segment, target.image)
    )


def _has_edges_in(segment: Element, target: Array) -> bool:
    """Return whether `target` has an edge, however faint, nearly everywhere that `segment` has a strong edge."""
    region = crop_image(target, segment.box)
    if region.shape != segment.pixels.shape:
        return False
    array_axis = 1 if segment.shape is Shape.VERTICAL else 0
    steps, target_steps = compute_step_sizes(segment.pixels, array_axis), compute_step_sizes(region, array_axis)
    min_step = max(thresholds.MAX_SHADOW_CONTRAST_LEVELS, thresholds.MIN_STRONG_STEP_FRACTION * steps.max(initial=0))
    is_missing = target_steps[steps > min_step] == 0
    return bool(is_missing.sum() <= thresholds.MAX_MISSING_STEP_FRACTION * is_missing.size)


def _has_same_gradient(first: Array, second: Array) -> bool:
    first, second = _compute_blurred_gradient(first), _compute_blurred_gradient(second)
    if min(first.max(), second.max()) < thresholds.MIN_EDGE_GRADIENT_LEVELS:
        return False
    return bool(np.abs(first / first.max() - second / second.max()).max() < thresholds.MAX_GRADIENT_DIFFERENCE_FRACTION)


def _compute_blurred_gradient(region: Array) -> Array:
    return apply_blur(compute_gradient_magnitude(region))


def _is_invisible_on_new_background(segment: Element, target: Array, text_height: float) -> bool:
    """A panel's faint border or shadow can be invisible on a different background. A separate rule cannot."""
    is_rule = (
        segment.outer_box.short_side < thresholds.MAX_RULE_THICKNESS_TEXT_HEIGHTS * text_height
        and segment.box.short_side >= thresholds.MIN_RULE_THICKNESS_PIXELS
    )
    contrast = compute_color_range(segment.profile if segment.is_line else segment.masked_pixels)
    max_contrast = thresholds.MAX_SHADOW_CONTRAST_LEVELS if is_rule else thresholds.MIN_VISIBLE_BORDER_CONTRAST_LEVELS
    return contrast < max_contrast and _has_changed_surround(segment, target)


def _has_changed_surround(segment: Element, target: Array) -> bool:
    box = segment.box.expand(thresholds.SURROUND_MARGIN_PIXELS)
    source_region, target_region = crop_image(segment.image, box), crop_image(target, box)
    if source_region.shape != target_region.shape:
        return False
    return bool((source_region != target_region).any(axis=2).mean() > thresholds.MIN_CHANGED_SURROUND_FRACTION)


def include_enclosing_borders(changes: Sequence[RegionChange], unmatched: ElementSets) -> Iterator[RegionChange]:
    """Extend the box of each added or removed label to the button or badge that was added or removed with it.

    A graphic whose box is that of an unmatched border in the opposite image was replaced, as a circle by a square.
    """
    old_borders = {segment.outer_box for segment in unmatched.old if segment.is_line}
    new_borders = {segment.outer_box for segment in unmatched.new if segment.is_line}

    def extend_box(label: Box, borders: set[Box]) -> Box:
        max_height = thresholds.MAX_BUTTON_HEIGHT_RATIO * label.height
        return Box.union(
            [label, *(border for border in borders if border.intersects(label) and border.height < max_height)]
        )

    for change in changes:
        if replacement := _detect_replaced_shape(change, unmatched):
            yield replacement
        elif change.kind == FindingKind.ELEMENT_ADDED:
            yield replace(change, box=extend_box(change.box, new_borders))
        elif change.kind == FindingKind.ELEMENT_REMOVED and change.old_box:
            yield replace(change, old_box=extend_box(change.old_box, old_borders))
        else:
            yield change


def _detect_replaced_shape(change: RegionChange, unmatched: ElementSets) -> RegionChange | None:
    if change.kind not in (FindingKind.ELEMENT_ADDED, FindingKind.ELEMENT_REMOVED) or change.text_sides:
        return None
    is_added = change.kind == FindingKind.ELEMENT_ADDED
    for segment in unmatched.old if is_added else unmatched.new:
        border = segment.outer_box
        shared_area = max(0, border.get_x_overlap(change.box)) * max(0, border.get_y_overlap(change.box))
        if segment.is_line and shared_area > thresholds.MIN_REPLACED_AREA_FRACTION * max(border.area, change.box.area):
            return RegionChange(
                FindingKind.ELEMENT_REPLACED,
                "shape changed",
                change.box if is_added else border,
                border if is_added else change.old_box,
                identity=compute_fingerprint(change.identity, crop_image(segment.image, border).tobytes().hex()),
                displacement_scope=None if border.size == change.box.size else change.displacement_scope,
            )
    return None


def _detect_reshaped_borders(
    matches: Sequence[Match], explained_boxes: Sequence[Box], text_height: float
) -> Iterator[RegionChange]:
    corners, lines = [], []
    for match in matches:
        if match.is_foreground or match.is_exact or _is_adjacent(match.new, explained_boxes, text_height):
            continue
        if match.old.is_line and _has_different_width(match.old, match.new):
            lines.append(match.new)
        elif not match.old.is_line and _has_different_curve(match.old, match.new):
            corners.append(match.new)
    for segments, summary in (corners, "corners reshaped"), (lines, "a line's width changed"):
        if segments:
            yield RegionChange(FindingKind.BORDER_RESHAPED, summary, compute_bounds(segments))


def _has_different_width(old: Element, new: Element) -> bool:
    old_stroke, new_stroke = measure_stroke(old), measure_stroke(new)
    old_contrast = compute_max_difference(old_stroke.color, old.profile[0])
    new_contrast = compute_max_difference(new_stroke.color, new.profile[0])
    has_same_colors = old_stroke.color == new_stroke.color and np.array_equal(
        old.profile[[0, -1]], new.profile[[0, -1]]
    )
    has_equal_sides = all(np.array_equal(line.profile[0], line.profile[-1]) for line in (old, new))
    return (
        (has_same_colors or has_equal_sides)
        and min(old_contrast, new_contrast) > thresholds.MAX_SHADOW_CONTRAST_LEVELS
        and abs(old_stroke.mass / old_contrast - new_stroke.mass / new_contrast)
        > thresholds.MIN_LINE_WIDTH_CHANGE_PIXELS
    )


def _has_different_curve(old: Element, new: Element) -> bool:
    """Compare two corners. Only corners of borders with the same size are comparable."""
    if not (old.border_box and new.border_box) or old.border_box.size != new.border_box.size:
        return False
    shift = old.border_box.get_offset_to(new.border_box)
    unshifted_box = new.box.translate(-shift)
    if old.box.short_side < thresholds.MIN_SHAPED_CORNER_PIXELS or not unshifted_box.intersects(old.box):
        return False
    box = Box.union([old.box, unshifted_box])
    old_region, new_region = crop_image(old.image, box), crop_image(new.image, box.translate(shift))
    if old_region.shape != new_region.shape or any(
        compute_color_range(region.reshape(-1, 4)) < thresholds.MAX_SHADOW_CONTRAST_LEVELS
        for region in (old_region, new_region)
    ):
        return False
    correlation = compute_correlation(_compute_blurred_gradient(old_region), _compute_blurred_gradient(new_region))
    if old.background != new.background or old.color != new.color:
        return correlation < thresholds.MIN_RECOLORED_CORNER_CORRELATION
    return correlation < thresholds.MIN_SAME_CORNER_CORRELATION
