"""Classifies changes between the elements, where neither screenshot has an edge."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    Color,
    Mask,
    apply_threshold,
    compute_color_range,
    compute_difference_mask,
    compute_gradient,
    compute_max_difference,
    crop_image,
    dilate_mask,
    erode_mask,
    find_dominant_color,
    get_image_box,
    pack_colors,
    unpack_color,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.colors import ColorChange
from snaptui.analysis.image.classification.region_change import RegionChange, has_category, list_boxes
from snaptui.analysis.image.classification.unexplained_pixels import describe_changed_pixels
from snaptui.analysis.image.matching.similarity import compute_two_way_map_error
from snaptui.analysis.image.segmentation.segment import Segmentation
from snaptui.core.box import Box
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind

_SAMPLE_STRIDE_PIXELS = 2
_EROSION_MARGIN_PIXELS = 2
"""Restores the pixels that edge detection and erosion remove from the outline of a region."""


def classify_background(
    old: Segmentation, new: Segmentation, explained: Sequence[RegionChange], noise_levels: int, *, has_movement: bool
) -> tuple[list[ColorChange], list[RegionChange]]:
    """Return the color changes and the other changes outside `explained`."""
    height, width = np.minimum(old.edge_mask.shape, new.edge_mask.shape)
    old_image, new_image = old.image[:height, :width], new.image[:height, :width]
    edgeless = ~(old.edge_mask[:height, :width] | new.edge_mask[:height, :width])
    changed = compute_difference_mask(old_image, new_image, noise_levels) & edgeless
    for box in list_boxes(explained):
        crop_image(changed, box.expand(thresholds.SHADOW_MARGIN_TEXT_HEIGHTS * old.text_height))[:] = False
    if not changed.any():
        return [], []
    if has_movement:
        has_new_content = has_category(explained, Category.CONTENT_CHANGE)
        return list(_detect_palette_changes(old, new, _erode_regions(changed), has_new_content=has_new_content)), []
    # A color gradient that moved by a fraction of a pixel changes by less than its slope.
    changed &= apply_threshold(cv2.subtract(cv2.absdiff(old_image, new_image), compute_gradient(old_image)), 0)
    color_changes, changes = _classify_regions(old_image, new_image, changed, edgeless & ~changed, old.text_height)
    if color_changes:
        return color_changes, changes
    for change in changes:
        crop_image(changed, change.box.expand(_EROSION_MARGIN_PIXELS))[:] = False
    if changed.any():
        # Rasterization cannot change a pixel that is far from every edge and gradient.
        changed &= _find_uniform_pixels(old_image) | _find_uniform_pixels(new_image)
        changes += describe_changed_pixels(changed, old_image, new_image)
    return [], changes


def _erode_regions(changed: Mask) -> Array:
    """Unlike `erode_mask`, keep the pixels at the boundary of the image."""
    return cv2.erode(changed.view(np.uint8), np.ones((3, 3), np.uint8))


def _classify_regions(
    old: Array, new: Array, changed: Mask, unchanged: Mask, text_height: float
) -> tuple[list[ColorChange], list[RegionChange]]:
    """Classify each connected region of `changed` as a color change or a replaced picture, from the largest."""
    color_changes, picture_changes = [], []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(_erode_regions(changed))
    areas = stats[:, cv2.CC_STAT_AREA]
    for label in 1 + np.argsort(-areas[1:], kind="stable")[: thresholds.MAX_REGION_COUNT]:
        if areas[label] < thresholds.MIN_REGION_PIXEL_COUNT:
            break
        box = Box(*stats[label, : cv2.CC_STAT_AREA].tolist())
        stride = 1 + int(np.sqrt(areas[label] / thresholds.MAX_SAMPLE_PIXEL_COUNT))
        samples = crop_image(labels, box)[::stride, ::stride] == label
        if not samples.any():
            continue
        old_colors, new_colors = (crop_image(image, box)[::stride, ::stride][samples] for image in (old, new))
        is_large = box.short_side > thresholds.MIN_SMOOTH_PICTURE_TEXT_HEIGHTS * text_height
        if is_large and _is_different_picture(old_colors, new_colors):
            picture_changes.append(RegionChange(FindingKind.ELEMENT_REPLACED, "picture swapped", box, box))
            continue
        is_faint = cv2.absdiff(old_colors, new_colors).max() <= thresholds.MAX_SHADOW_ROUNDING_LEVELS
        surround = box.expand(_EROSION_MARGIN_PIXELS + 1)
        if is_faint and _is_shadow_band(
            crop_image(labels, surround) == label, crop_image(unchanged, surround), text_height
        ):
            continue
        old_color = find_dominant_color(old_colors)
        has_old_color = (old_colors == old_color).all(axis=1)
        is_wide = box.width > thresholds.MIN_BACKGROUND_WIDTH_FRACTION * get_image_box(old).width
        color_changes.append(
            ColorChange(
                old_color,
                find_dominant_color(new_colors[has_old_color]),
                box.expand(_EROSION_MARGIN_PIXELS),
                "background" if is_wide else "fill",
                is_exact=bool(has_old_color.mean() > thresholds.MIN_UNIFORM_FRACTION),
            )
        )
    return color_changes, picture_changes


def _is_different_picture(old_colors: Array, new_colors: Array) -> bool:
    is_picture = all(
        compute_color_range(np.quantile(colors, thresholds.COLOR_RANGE_QUANTILES, axis=0))
        > thresholds.MIN_SMOOTH_PICTURE_RANGE_LEVELS
        for colors in (old_colors, new_colors)
    )
    return is_picture and compute_two_way_map_error(old_colors, new_colors) > thresholds.MAX_SAME_PICTURE_ERROR_FRACTION


def _is_shadow_band(region: Mask, unchanged: Mask, text_height: float) -> bool:
    """Detect a thin band of a blur that was rounded differently. A fill is wide, or is enclosed by edges."""
    if erode_mask(region, round(text_height)).any():
        return False
    kernel_size = thresholds.SHADOW_SURROUND_KERNEL_PIXELS
    surround = dilate_mask(region, (kernel_size, kernel_size)) & ~region
    return bool(surround.any() and unchanged[surround].mean() > thresholds.MIN_UNCHANGED_SURROUND_FRACTION)


def _find_uniform_pixels(image: Array) -> Mask:
    return ~apply_threshold(compute_gradient(image, thresholds.UNIFORM_KERNEL_PIXELS), 0)


def _detect_palette_changes(
    old: Segmentation, new: Segmentation, changed: Array, *, has_new_content: bool
) -> Iterator[ColorChange]:
    """Movement exchanges one background for another, but cannot add a color to the image or remove one from it."""
    stride, canvas = _SAMPLE_STRIDE_PIXELS, get_image_box(changed)
    rows, columns = (stride * indexes for indexes in np.nonzero(changed[::stride, ::stride]))
    old_samples, new_samples = pack_colors(old.image)[rows, columns], pack_colors(new.image)[rows, columns]
    sample_pairs = old_samples.astype(np.uint64) << np.uint64(32) | new_samples
    pairs, counts = np.unique(sample_pairs, return_counts=True)
    old_palette, new_palette = _count_background_colors(old), _count_background_colors(new)
    min_count = thresholds.MIN_COLOR_PAIR_SQUARE_TEXT_HEIGHTS * old.text_height**2 / stride**2
    replaced: list[ColorChange] = []
    removed: list[ColorChange] = []
    added: list[ColorChange] = []
    for index in np.argsort(-counts, kind="stable")[: thresholds.MAX_COLOR_PAIR_COUNT]:
        old_packed, new_packed = divmod(int(pairs[index]), 2**32)
        is_removed = old_palette[old_packed] > thresholds.MIN_EXCLUSIVE_COLOR_RATIO * new_palette[old_packed]
        is_added = new_palette[new_packed] > thresholds.MIN_EXCLUSIVE_COLOR_RATIO * old_palette[new_packed]
        old_color, new_color = unpack_color(old_packed), unpack_color(new_packed)
        is_shade = compute_max_difference(old_color, new_color) <= thresholds.MAX_SHADE_LEVELS
        is_reported = (is_removed and is_added) or ((is_removed or is_added) and not has_new_content and not is_shade)
        if is_reported and counts[index] >= min_count:
            has_pair = sample_pairs == pairs[index]
            box = Box(*cv2.boundingRect(np.stack([columns[has_pair], rows[has_pair]], axis=1).astype(np.int32)))
            is_large = (
                box.width > thresholds.MIN_BACKGROUND_WIDTH_FRACTION * canvas.width
                and box.height > thresholds.MIN_BACKGROUND_HEIGHT_FRACTION * canvas.height
            )
            changes = replaced if is_removed and is_added else removed if is_removed else added
            changes.append(ColorChange(old_color, new_color, box, "background" if is_large else "fill"))
    # A fill that was recolored and moved uncovers a background at its old position, and covers it at its new one.
    moved = [replace(second, old=first.old) for first in removed for second in added if first.new == second.old]
    shared_colors = set(map(unpack_color, old_palette.keys() & new_palette.keys()))
    reported_colors: set[Color] = set()
    for change in *replaced, *moved, *removed, *added:
        if reported_colors.isdisjoint((change.old, change.new)):
            reported_colors |= {change.old, change.new} - shared_colors
            yield change


def _count_background_colors(segmentation: Segmentation) -> Counter[int]:
    grid = np.s_[::_SAMPLE_STRIDE_PIXELS, ::_SAMPLE_STRIDE_PIXELS]
    samples = pack_colors(segmentation.image)[grid][~segmentation.edge_mask[grid]]
    colors, counts = np.unique(samples, return_counts=True)
    return Counter(dict(zip(colors.tolist(), counts.tolist(), strict=True)))
