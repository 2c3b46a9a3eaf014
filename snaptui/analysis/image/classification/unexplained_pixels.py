"""Final checks on the pixels. A difference that no classifier explains is UNKNOWN, which cannot be ignored."""

from collections.abc import Sequence

import cv2
import numpy as np

from snaptui.analysis.image import pixels
from snaptui.analysis.image.arrays import (
    Array,
    Mask,
    apply_threshold,
    compute_difference_mask,
    compute_gradient,
    compute_neighbor_differences,
    crop_image,
    dilate_mask,
    get_bounding_box,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.region_change import RegionChange
from snaptui.analysis.image.matching.result import Match, select_foreground
from snaptui.analysis.image.segmentation.elements import compute_bounds
from snaptui.analysis.image.segmentation.segment import Segmentation
from snaptui.core.box import X_AXIS, Y_AXIS, Box
from snaptui.core.finding_kind import FindingKind
from snaptui.core.text import format_count


def find_unexplained_pixels(
    old: Segmentation, new: Segmentation, matches: Sequence[Match], explained: Sequence[Box], noise_levels: int
) -> list[RegionChange]:
    """Report the changed pixels outside `explained` and `matches` that resampling cannot have caused."""
    tolerance = round(thresholds.UNEXPLAINED_LEVELS.get_limit(noise_levels))
    changed = _exclude_explained(
        compute_difference_mask(old.image, new.image, tolerance), matches, explained, old.text_height
    )
    if not changed.any():
        return []
    box = get_bounding_box(changed).expand(1)
    old_region, new_region = crop_image(old.image, box), crop_image(new.image, box)
    gradient = cv2.max(compute_gradient(old_region), compute_gradient(new_region))
    excess = cv2.subtract(cv2.absdiff(old_region, new_region), gradient // 8 * thresholds.RESAMPLING_GRADIENT_EIGHTHS)
    crop_image(changed, box)[:] &= apply_threshold(excess, round(thresholds.RESAMPLING_LEVELS.get_limit(noise_levels)))
    return describe_changed_pixels(changed, old.image, new.image)


def find_unexplained_edges(
    old: Segmentation, new: Segmentation, matches: Sequence[Match], explained: Sequence[Box]
) -> list[RegionChange]:
    """Report the strong edges that exist in only one image. A color change cannot add or remove an edge."""
    lost = np.zeros(old.edge_mask.shape, bool)
    for axis in X_AXIS, Y_AXIS:
        # A border that is visible in only one theme adds an edge just inside an existing edge.
        window = (1, thresholds.EDGE_SEARCH_PIXELS) if axis == X_AXIS else (thresholds.EDGE_SEARCH_PIXELS, 1)
        old_steps, new_steps = (
            compute_neighbor_differences(old.image, axis),
            compute_neighbor_differences(new.image, axis),
        )
        for source, target in (old_steps, new_steps), (new_steps, old_steps):
            is_near_edge = dilate_mask(apply_threshold(target, 0), window)
            lost |= apply_threshold(source, thresholds.MIN_REQUIRED_EDGE_LEVELS) & ~is_near_edge
    lost = _exclude_explained(lost, matches, explained, old.text_height)
    return [create_edge_change(box.expand(thresholds.MATCH_MARGIN_PIXELS)) for box in _find_regions(lost)]


def create_edge_change(box: Box) -> RegionChange:
    return RegionChange(FindingKind.UNEXPLAINED_EDGE, "an outline differs", box)


def _exclude_explained(mask: Mask, matches: Sequence[Match], explained: Sequence[Box], text_height: float) -> Mask:
    remainder = mask.copy()
    for box in explained:
        crop_image(remainder, box.expand(text_height))[:] = False
    for match in select_foreground(matches):  # These were already compared by shape and color.
        crop_image(remainder, compute_bounds([match.old, match.new]).expand(thresholds.MATCH_MARGIN_PIXELS))[:] = False
    return remainder


def _find_regions(mask: Mask) -> list[Box]:
    return [Box(*region) for region in pixels.find_changed_regions(mask)]


def describe_changed_pixels(changed: Mask, old: Array, new: Array) -> list[RegionChange]:
    changes = []
    for box in _find_regions(changed):
        mask = crop_image(changed, box)
        visible = compute_difference_mask(crop_image(old, box), crop_image(new, box), thresholds.MAX_FAINT_PIXEL_LEVELS)
        count = format_count(int(mask.sum()), "pixel" if visible[mask].any() else "faint pixel")
        changes.append(RegionChange(FindingKind.UNEXPLAINED_PIXELS, f"{count} changed", box))
    return changes
