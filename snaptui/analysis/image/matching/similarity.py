"""Measures of shape similarity that are independent of color and rasterization."""

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    apply_blur,
    compute_correlation,
    compute_gradient,
    compute_gradient_magnitude,
    compute_max_difference,
    compute_step_sizes,
    crop_image,
    erode_mask,
    get_image_box,
)
from snaptui.analysis.image.matching import thresholds
from snaptui.analysis.image.segmentation.elements import Element
from snaptui.core.box import Box

_NO_MATCH_RESIDUAL = 1.0
_BLUR_MARGIN_PIXELS = 5
_SUBPIXEL_COUNT = 4
_THUMBNAIL_HEIGHT_PIXELS = 16


def has_different_background(old: Element, new: Element) -> bool:
    return compute_max_difference(old.background, new.background) > thresholds.MAX_SAME_COLOR_LEVELS


def compute_residual(old: Element, new: Element) -> float:
    """Return the largest local difference in coverage, from 0 to 1, that remains after aligning the elements."""
    if old.pixel_key == new.pixel_key:
        return 0.0
    residual = _compute_shape_residual(old, new)
    if residual <= thresholds.MAX_STATIC_RESIDUAL or not (old.is_solid and new.is_solid):
        return residual
    has_different_fill = compute_max_difference(old.fill_color, new.fill_color) > thresholds.MAX_SAME_FILL_LEVELS
    if has_different_fill or old.background != new.background:
        return min(residual, _compute_solid_residual(old, new))
    return residual


def _compute_shape_residual(old: Element, new: Element) -> float:
    width, height = old.extent.size
    widening = new.extent.width - width
    is_height_similar = abs(height - new.extent.height) <= thresholds.EXTENT_HEIGHT_TOLERANCE_PIXELS
    if not is_height_similar or abs(widening) > thresholds.EXTENT_WIDTH_PIXELS.get_limit(width):
        return _NO_MATCH_RESIDUAL
    residual = _compute_coverage_residual(old, new)
    # Piecewise alignment can fit the shorter text around an inserted glyph, so compare in both directions.
    if residual <= thresholds.MAX_RERASTERIZED_RESIDUAL and widening > thresholds.MAX_SAME_WIDTH_PIXELS:
        residual = max(residual, _compute_coverage_residual(new, old))
    if residual > thresholds.MAX_RERASTERIZED_RESIDUAL:
        return residual
    # Neither direction detects a doubled glyph. A rasterizer that changes a line's length changes all its glyphs.
    if (
        abs(widening) > thresholds.MAX_SAME_WIDTH_PIXELS
        and old.is_text
        and min(width, new.extent.width) > thresholds.MIN_LINE_ASPECT_RATIO * height
        and not is_different_throughout(old, new)
    ):
        return _NO_MATCH_RESIDUAL
    # Coverage ignores hue, which is most of the content of a picture.
    if old.is_solid and not (old.is_two_tone and new.is_two_tone):
        return max(residual, _compute_interior_residual(old, new))
    return residual


def _compute_coverage_residual(old: Element, new: Element) -> float:
    margins = (_BLUR_MARGIN_PIXELS,) * 4
    old_coverage = apply_blur(cv2.copyMakeBorder(old.coverage, *margins, cv2.BORDER_CONSTANT), kernel_size=7)
    new_coverage = apply_blur(cv2.copyMakeBorder(new.coverage, *margins, cv2.BORDER_CONSTANT), kernel_size=7)
    gain = float(old_coverage.sum() / max(new_coverage.sum(), 1e-3))
    if _has_different_weight(old, new, gain):
        return _NO_MATCH_RESIDUAL
    new_coverage = new_coverage * gain
    peak = max(float(old_coverage.max()), float(new_coverage.max()), 1e-3)
    dx = (new.centroid.x - new.box.x) - (old.centroid.x - old.box.x)
    dy = (new.centroid.y - new.box.y) - (old.centroid.y - old.box.y)

    def compute_errors(x_offset: float, y_offset: float) -> Array:
        return cv2.absdiff(old_coverage, _translate_image(new_coverage, -x_offset, -y_offset, old_coverage.shape[::-1]))

    rigid_residual = float(compute_errors(round(dx), round(dy)).max()) / peak
    if rigid_residual < thresholds.NEGLIGIBLE_RESIDUAL:
        return rigid_residual
    rigid_residual = min(rigid_residual, float(compute_errors(dx, dy).max()) / peak)
    is_too_large = old_coverage.size > thresholds.MAX_ALIGNED_PIXEL_COUNT
    if rigid_residual < thresholds.NEGLIGIBLE_RESIDUAL or is_too_large or not old.is_text:
        return rigid_residual

    # Each glyph is snapped to the pixel grid separately, so each column uses the best offset for its window.
    max_offset = thresholds.GLYPH_OFFSET_PIXELS.get_limit(abs(old.extent.width - new.extent.width))
    max_offset = min(thresholds.MAX_GLYPH_OFFSET_PIXELS, max_offset)
    window_width = max(thresholds.MIN_GLYPH_WINDOW_PIXELS, round(thresholds.GLYPH_WINDOW_RATIO * old.extent.height)) | 1
    x_offsets = dx + np.arange(-max_offset, max_offset + 0.1, 1 / _SUBPIXEL_COUNT)
    y_offsets = {round(dy), round(dy * _SUBPIXEL_COUNT) / _SUBPIXEL_COUNT}
    errors = np.stack([compute_errors(x_offset, y_offset) for x_offset in x_offsets for y_offset in y_offsets])
    window_costs = cv2.blur(np.einsum("shw,shw->sw", errors, errors), (window_width, 1))
    column_errors = np.take_along_axis(errors.max(axis=1), window_costs.argmin(axis=0)[None], axis=0)
    return min(rigid_residual, float(column_errors.max()) / peak)


def _has_different_weight(old: Element, new: Element, gain: float) -> bool:
    """Return whether `gain`, the old total coverage divided by the new, exceeds the effect of a rasterizer."""
    color_difference = compute_max_difference(old.color, new.color)
    background_difference = compute_max_difference(old.background, new.background)
    is_recolored = max(color_difference, background_difference) >= thresholds.MAX_SIMILAR_COLOR_LEVELS
    max_gain = thresholds.MAX_RECOLORED_GAIN_RATIO if is_recolored else thresholds.MAX_GAIN_RATIO
    # Bolder text is also wider. The fraction is positive if the element with more coverage is the wider one.
    width = max(old.extent.width, 1)
    bolder_widening_fraction = (old.extent.width - new.extent.width) / width * np.sign(gain - 1)
    return not 1 / max_gain < gain < max_gain or (
        abs(gain - 1) > thresholds.MIN_WEIGHT_CHANGE_FRACTION
        and bolder_widening_fraction
        > max(thresholds.MIN_WEIGHT_WIDENING_FRACTION, thresholds.MIN_WEIGHT_WIDENING_PIXELS / width)
        and color_difference < thresholds.MIN_REWEIGHTING_COLOR_LEVELS
    )


def _translate_image(image: Array, dx: float, dy: float, canvas_size: tuple[int, ...]) -> Array:
    return cv2.warpAffine(image, np.array([[1, 0, dx], [0, 1, dy]], float), canvas_size)


def _compute_solid_residual(old: Element, new: Element) -> float:
    """Compare the mask and interior of a tile or photo, whose antialiased outline changes with the background."""
    size_difference = old.box.get_size_difference(new.box)
    if size_difference > thresholds.SOLID_SIZE_PIXELS.get_limit(old.box.short_side):
        return _NO_MATCH_RESIDUAL
    width, height = max(old.box.width, new.box.width), max(old.box.height, new.box.height)
    old_mask, new_mask = (
        _translate_image(mask.view(np.uint8), width / 2 - box.width // 2, height / 2 - box.height // 2, (width, height))
        for mask, box in ((old.mask, old.box), (new.mask, new.box))
    )
    if erode_mask(old_mask != new_mask, thresholds.SOLID_OUTLINE_TOLERANCE_PIXELS + size_difference).any():
        return _NO_MATCH_RESIDUAL
    return _compute_interior_residual(old, new)


def _compute_interior_residual(old: Element, new: Element) -> float:
    """Return the error of the best color map between the interiors of the elements."""
    size = max(old.box.width, new.box.width) + 2, max(old.box.height, new.box.height) + 2
    # Align the top left corners, the bottom right corners, or the positions in the screenshot.
    offsets = {(0, 0), (old.box.width - new.box.width, old.box.height - new.box.height), old.box.get_offset_to(new.box)}
    residual = _NO_MATCH_RESIDUAL
    for dx, dy in offsets:
        old_mask = _translate_image(old.mask.view(np.uint8), 1, 1, size)
        new_mask = _translate_image(new.mask.view(np.uint8), 1 + dx, 1 + dy, size)
        interior = erode_mask(old_mask & new_mask, thresholds.INTERIOR_KERNEL_PIXELS)
        if np.count_nonzero(interior) < thresholds.MIN_INTERIOR_FRACTION * np.count_nonzero(old.mask):
            continue
        old_colors = apply_blur(_translate_image(old.pixels, 1, 1, size), kernel_size=3)[interior].astype(np.float32)
        new_colors = apply_blur(_translate_image(new.pixels, 1 + dx, 1 + dy, size), kernel_size=3)[interior].astype(
            np.float32
        )
        if np.abs(old_colors - new_colors).max() <= thresholds.MAX_SAME_INTERIOR_LEVELS:
            return 0.0
        residual = min(
            residual, thresholds.COLOR_MAP_RESIDUAL_RATIO * compute_two_way_map_error(old_colors, new_colors)
        )
    return residual


def compute_two_way_map_error(old_colors: Array, new_colors: Array) -> float:
    """Return the larger error of the linear color maps from old to new and from new to old."""
    return max(_compute_map_error(old_colors, new_colors), _compute_map_error(new_colors, old_colors))


def _compute_map_error(source: Array, target: Array) -> float:
    """Return the largest error of the best linear map from `source` to `target` colors, relative to their range."""
    source, target = source - source.mean(axis=0), target - target.mean(axis=0)
    ridge = thresholds.COLOR_MAP_RIDGE_SQUARE_LEVELS * len(source) * np.eye(4)
    color_map = np.linalg.solve(source.T @ source + ridge, source.T @ target)
    color_range = max(float(np.ptp(target, axis=0).max()), thresholds.MIN_COLOR_MAP_RANGE_LEVELS)
    return float(np.abs(source @ color_map - target).max() / color_range)


def has_same_outlines(old: Array, new: Array) -> bool:
    """Return whether two regions show one flat graphic in different colors. Recoloring moves no edge."""
    if old.shape != new.shape or min(old.shape[:2]) < thresholds.MIN_OUTLINE_SIDE_PIXELS:
        return False
    for array_axis in 0, 1:
        old_steps, new_steps = compute_step_sizes(old, array_axis), compute_step_sizes(new, array_axis)
        for source, target in (old_steps, new_steps), (new_steps, old_steps):
            strong = source > max(thresholds.MIN_STRONG_EDGE_LEVELS, thresholds.MIN_STRONG_EDGE_FRACTION * source.max())
            if not strong.any() or strong.mean() > thresholds.MAX_EDGE_DENSITY_FRACTION:
                return False
            max_lost_count = min(
                thresholds.MAX_LOST_EDGE_FRACTION * strong.sum(),
                np.clip(
                    min(strong.shape) // thresholds.SIDE_PIXELS_PER_LOST_EDGE, *thresholds.LOST_EDGE_PIXEL_COUNT_BOUNDS
                ),
            )
            if np.count_nonzero(strong & (target < thresholds.MIN_RETAINED_EDGE_LEVELS)) > max_lost_count:
                return False
    return True


def is_color_mapped(old: Array, new: Array) -> bool:
    """Return whether one linear color map converts the region `old` to `new`, and both have the same edges."""
    box = get_image_box(old)
    is_size_supported = (
        box.short_side >= thresholds.MIN_COLOR_MAP_SIDE_PIXELS and box.area <= thresholds.MAX_ALIGNED_PIXEL_COUNT
    )
    if old.shape != new.shape or not is_size_supported:
        return False
    old_colors, new_colors = (
        apply_blur(region, kernel_size=3).reshape(-1, 4).astype(np.float32) for region in (old, new)
    )
    if _compute_map_error(old_colors, new_colors) > thresholds.MAX_COLOR_MAP_ERROR_FRACTION:
        return False
    gradients = compute_gradient_magnitude(old), compute_gradient_magnitude(new)
    is_strong = np.maximum(*gradients) > thresholds.MIN_STRONG_EDGE_LEVELS
    return not (is_strong & (np.minimum(*gradients) < thresholds.MIN_RETAINED_EDGE_LEVELS)).any()


def is_different_throughout(old: Element, new: Element) -> bool:
    """Return whether most windows along a line of text differ, as with a new rasterizer. An edit changes few."""
    window_width = max(thresholds.MIN_LINE_WINDOW_PIXELS, round(thresholds.LINE_WINDOW_RATIO * old.box.height))
    if (
        min(old.box.width, new.box.width) < thresholds.MIN_LINE_WINDOW_COUNT * window_width
        or abs(old.box.height - new.box.height) > thresholds.LINE_HEIGHT_TOLERANCE_PIXELS
        or old.coverage.size > thresholds.MAX_ALIGNED_PIXEL_COUNT
    ):
        return False
    padding, search_distance = 2, thresholds.LINE_SEARCH_PIXELS + abs(old.box.width - new.box.width)
    old_line = _upsample_columns(old.coverage, padding, padding)
    new_line = _upsample_columns(new.coverage, padding + search_distance, 2 * thresholds.LINE_HEIGHT_TOLERANCE_PIXELS)
    padding, search_distance, window_width = (
        length * _SUBPIXEL_COUNT for length in (padding, search_distance, window_width)
    )
    peak, window_differs = old_line.max(), []
    for left in range(padding, old_line.shape[1] - window_width - padding + 1, window_width):
        window = old_line[:, left : left + window_width]
        search_area = new_line[:, left : left + window_width + 2 * search_distance]
        if window.max() > thresholds.MAX_BLANK_WINDOW_COVERAGE * peak and search_area.shape[1] >= window_width:
            _, _, (x, y), _ = cv2.minMaxLoc(cv2.matchTemplate(search_area, window, cv2.TM_SQDIFF))
            best_fit = crop_image(search_area, Box(x, y, window_width, len(window)))
            best_fit = best_fit * window.sum() / max(best_fit.sum(), 1e-3)
            window_differs.append(np.abs(window - best_fit).max() > thresholds.MAX_SAME_WINDOW_COVERAGE * peak)
    min_count = max(thresholds.MIN_LINE_WINDOW_COUNT, thresholds.MIN_DIFFERENT_WINDOW_FRACTION * len(window_differs))
    return bool(sum(window_differs) >= min_count)


def _upsample_columns(coverage: Array, x_padding: int, y_padding: int) -> Array:
    """Pad, blur and stretch `coverage` horizontally, so that a search can compensate for a subpixel shift."""
    blurred = apply_blur(np.pad(coverage, ((y_padding, y_padding), (x_padding, x_padding))), 7)
    return cv2.resize(blurred, None, fx=_SUBPIXEL_COUNT, fy=1, interpolation=cv2.INTER_CUBIC)


def compute_scaled_correlation(old: Element, new: Element) -> float:
    """Return the correlation of the elements' coverage after scaling both to one size."""
    if not (old.extent.width and new.extent.width):
        return 0.0
    width = int(np.clip(_THUMBNAIL_HEIGHT_PIXELS * old.extent.width / old.extent.height, 8, 600))
    thumbnails = []
    for element in old, new:
        visible = crop_image(element.coverage, element.extent)
        thumbnail = cv2.resize(visible, (width, _THUMBNAIL_HEIGHT_PIXELS), interpolation=cv2.INTER_AREA)
        thumbnails.append(cv2.GaussianBlur(thumbnail, (0, 0), 1.0, borderType=cv2.BORDER_CONSTANT))
    return compute_correlation(*thumbnails)


def is_resampled(segment: Element, image: Array, *, end_margin: int = 0) -> bool:
    """Return whether `image` has the pixels of `segment`, up to a half-pixel shift.

    `end_margin` pixels at each end of the segment are not compared.
    """
    x, y, width, height = box = segment.box.expand(1)
    if margin := min(end_margin, box.long_side // 3):
        is_horizontal = width > height
        box = (
            Box(x + margin, y, width - 2 * margin, height)
            if is_horizontal
            else Box(x, y + margin, width, height - 2 * margin)
        )
    source, target = crop_image(segment.image, box), crop_image(image, box)
    if source.shape != target.shape:
        return False
    gradient = cv2.max(compute_gradient(source), compute_gradient(target))
    return bool((cv2.absdiff(source, target) <= gradient // 2 + thresholds.HALF_PIXEL_ERROR_LEVELS).all())
