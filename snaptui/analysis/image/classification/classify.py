"""Runs the three stages on two still images, and applies the classifiers in order."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    apply_blur,
    compute_difference_mask,
    compute_max_difference,
    get_image_box,
    pack_colors,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.animation import detect_fade, detect_slide_transition
from snaptui.analysis.image.classification.background import classify_background
from snaptui.analysis.image.classification.borders import classify_borders, include_enclosing_borders, is_only_restyled
from snaptui.analysis.image.classification.colors import (
    ColorChange,
    detect_color_change,
    detect_contrast_loss,
    group_color_changes,
)
from snaptui.analysis.image.classification.density import (
    describe_density_change,
    has_similar_color_mass,
    is_content_resized,
    is_rounding_offset,
    normalize_density,
    restore_density,
)
from snaptui.analysis.image.classification.indicators import detect_moved_indicator
from snaptui.analysis.image.classification.movement import (
    classify_movement,
    detect_reordering,
    exclude_displaced,
    has_moved,
)
from snaptui.analysis.image.classification.region_change import (
    RegionChange,
    exclude_categories,
    exclude_covered_matches,
    has_category,
    list_boxes,
)
from snaptui.analysis.image.classification.selections import detect_selection_change, exclude_moved_highlight
from snaptui.analysis.image.classification.sliders import detect_moved_sliders, detect_progress_changes
from snaptui.analysis.image.classification.unexplained_pixels import (
    describe_changed_pixels,
    find_unexplained_edges,
    find_unexplained_pixels,
)
from snaptui.analysis.image.classification.unmatched_elements import classify_unmatched_elements
from snaptui.analysis.image.matching.match import match_elements
from snaptui.analysis.image.matching.result import MatchResult, select_foreground
from snaptui.analysis.image.segmentation.segment import Segmentation, segment_images
from snaptui.core.box import Box, Vector
from snaptui.core.categories import Category
from snaptui.core.changes import compute_fingerprint
from snaptui.core.finding_kind import FindingKind


def classify_differences(
    old: Array, new: Array, equal_lines: Sequence[tuple[Box, Box]], *, is_lossy: bool
) -> list[RegionChange]:
    """Return the changes between two premultiplied RGBA images. An empty list means that only rasterization differs.

    `equal_lines` has the old and new box of each line in which OCR found the same text.
    """
    if is_lossy and _is_recompressed(old, new):
        return []
    if normalized := normalize_density(old, new):
        changes, has_unread_text = _classify_resampled(*normalized, is_lossy=is_lossy)
        if not is_content_resized(changes, normalized[1]):
            density_change = describe_density_change(old, new, has_unread_text=has_unread_text)
            return [density_change, *(restore_density(change, old, new) for change in changes)]
    rows = _find_changed_rows(old, new)
    offset = Vector(0, rows.start)
    lines = [(old_box.translate(-offset), new_box.translate(-offset)) for old_box, new_box in equal_lines]
    return [
        replace(change, box=change.box.translate(offset), old_box=change.old_box and change.old_box.translate(offset))
        for change in _classify_rows(old[rows], new[rows], lines, rows.start, is_lossy=is_lossy)
    ]


def list_resampled_lines(old: Array, new: Array, *, is_lossy: bool) -> list[RegionChange]:
    """Return the lines of text that a DENSITY_CHANGED change includes, because they differ only slightly."""
    normalized = normalize_density(old, new)
    changes = _classify_rows(*normalized, [], 0, is_lossy=is_lossy, is_resampled=True) if normalized else []
    return [restore_density(change, old, new) for change in changes if change.kind == FindingKind.TEXT_CHANGED_SLIGHTLY]


def _classify_resampled(old: Array, new: Array, *, is_lossy: bool) -> tuple[list[RegionChange], bool]:
    """Return the changes that resampling does not explain, and whether any line of text differs slightly."""
    changes = _classify_rows(old, new, [], 0, is_lossy=is_lossy, is_resampled=True)
    lines = [change for change in changes if change.kind == FindingKind.TEXT_CHANGED_SLIGHTLY]
    if lines:
        # The position and color of a line are compared only if it has a match. Its box can contain a changed icon.
        others = exclude_categories(changes, Category.COLOR_CHANGE, Category.PADDING_CHANGE)
        content_boxes = [change.box for change in others if change not in lines]
        equal_lines = [
            (line.old_box, line.box)
            for line in lines
            if line.old_box and not any(map(line.box.intersects, content_boxes))
        ]
        changes = _classify_rows(old, new, equal_lines, 0, is_lossy=is_lossy, is_resampled=True)
    return [change for change in changes if change.kind != FindingKind.TEXT_CHANGED_SLIGHTLY], bool(lines)


def _is_recompressed(old: Array, new: Array) -> bool:
    """Recompression changes nearly every edge, with errors that cancel out locally. An edit changes only its blocks."""
    if old.shape != new.shape:
        return False
    edges = compute_difference_mask(old[:, 1:], old[:, :-1], thresholds.MIN_LOSSY_CONTRAST_LEVELS)
    changed_edges = compute_difference_mask(old, new)[:, 1:][edges]
    if not edges.any() or changed_edges.mean() < thresholds.MIN_RECOMPRESSED_EDGE_FRACTION:
        return False
    difference = cv2.subtract(new, old, dtype=cv2.CV_16S)
    luma_noise = apply_blur(cv2.cvtColor(difference.astype(np.float32), cv2.COLOR_RGBA2GRAY))
    bias = cv2.blur(difference, (thresholds.RECOMPRESSION_WINDOW_PIXELS, thresholds.RECOMPRESSION_WINDOW_PIXELS))
    return bool(
        np.abs(luma_noise).max() <= thresholds.LOSSY_NOISE_LEVELS
        and np.abs(bias).max() <= thresholds.MAX_RECOMPRESSION_BIAS_LEVELS
    )


def _find_changed_rows(old: Array, new: Array) -> slice:
    if old.shape != new.shape:
        return slice(0, None)
    rows = np.flatnonzero((pack_colors(old) != pack_colors(new)).any(axis=1)).tolist()
    if not rows:
        return slice(0, 1)
    return slice(max(0, rows[0] - thresholds.CONTEXT_PIXELS), rows[-1] + thresholds.CONTEXT_PIXELS)


def _classify_rows(
    old_image: Array,
    new_image: Array,
    equal_lines: Sequence[tuple[Box, Box]],
    top: int,
    *,
    is_lossy: bool,
    is_resampled: bool = False,
) -> list[RegionChange]:
    """The images are the rows from `top` of the screenshots. `is_resampled` means that one of them was scaled."""
    noise_levels = thresholds.LOSSY_NOISE_LEVELS if is_lossy else 0
    is_same_size = old_image.shape == new_image.shape
    segmentations = segment_images(old_image, new_image, noise_levels)
    if segmentations is None:
        if is_same_size:
            return describe_changed_pixels(compute_difference_mask(old_image, new_image), old_image, new_image)
        return [RegionChange(FindingKind.NOT_ANALYZED, "too much detail to explain", get_image_box(new_image))]
    old, new = segmentations
    result = match_elements(old, new, equal_lines)
    if is_resampled:
        result = replace(result, is_rerasterized=True, is_resampled=True)
    changes = _classify_matches(old, new, result, top, is_lossy=is_lossy)
    if not is_same_size or is_resampled or any(change.displacement_scope for change in changes):
        return changes
    # Pixels can be compared by position everywhere except where the spacing changed.
    moved_boxes = _list_moved_boxes(result) if has_category(changes, Category.PADDING_CHANGE) else []
    explained_boxes = list_boxes(exclude_categories(changes, Category.PADDING_CHANGE))
    changes += find_unexplained_pixels(old, new, result.matches, explained_boxes + moved_boxes, noise_levels)
    if not result.is_rerasterized or result.has_new_theme:
        explained_boxes = list_boxes(exclude_categories(changes, Category.COLOR_CHANGE, Category.PADDING_CHANGE))
        changes += find_unexplained_edges(old, new, result.matches, explained_boxes + moved_boxes)
    return changes


def _list_moved_boxes(result: MatchResult) -> list[Box]:
    boxes = {element.outer_box for element in (*result.unmatched.old, *result.unmatched.new)}
    for match in result.matches:
        old, new = match.old, match.new
        if old.outer_box != new.outer_box:
            boxes.add(Box.union([old.outer_box, new.outer_box]))
        if old.is_line and compute_max_difference(old.box, new.box) > thresholds.MAX_STATIC_LINE_OFFSET_PIXELS:
            boxes.add(Box.union([old.box, new.box]))
    return list(boxes)


def _classify_matches(
    old: Segmentation, new: Segmentation, result: MatchResult, top: int, *, is_lossy: bool
) -> list[RegionChange]:
    """Classify content and state, then geometry, then color. Each step skips what the previous steps explain."""
    text_height, old_canvas, new_canvas = old.text_height, get_image_box(old.image), get_image_box(new.image)
    changes = _classify_content(result, new)
    replacements = [
        change
        for change in exclude_categories(changes, Category.TEXT_CHANGE)
        if change.kind not in (FindingKind.ELEMENT_ADDED, FindingKind.ELEMENT_REMOVED)
    ]
    matches = exclude_covered_matches(result.matches, replacements)

    moved = [match for match in matches if has_moved(match, text_height, is_rerasterized=result.is_rerasterized)]
    if result.has_new_theme or not select_foreground(moved):
        moved = [match for match in moved if match.is_foreground or not is_only_restyled(match, text_height)]
    has_movement = bool(moved) or old_canvas != new_canvas
    if result.is_resampled:
        moved = [match for match in moved if not is_rounding_offset(match)]
    if moved and not has_category(changes, Category.FONT_CHANGE):
        changes += _list_optional(detect_reordering(matches, text_height))
    moved = exclude_covered_matches(
        moved, [change for change in changes if change.category == Category.SEMANTIC_CHANGE]
    )
    changes += _list_optional(detect_slide_transition(moved, matches, text_height))
    if unexplained_moves := exclude_displaced(moved, changes, text_height):
        canvas_size_change = Vector(
            abs(new_canvas.width - old_canvas.width), abs(new_canvas.height - old_canvas.height)
        )
        changes.append(classify_movement(unexplained_moves, result.matches, canvas_size_change, text_height, top))
    color_changes, border_changes = classify_borders(result, old, new, changes, has_movement=has_movement)
    changes += border_changes
    changes += _list_optional(_classify_canvas_size(old_canvas, new_canvas, changes, text_height))

    # A change in position does not explain a change in color.
    geometry_categories = Category.PADDING_CHANGE, Category.LAYOUT_CHANGE
    explained = [change for change in changes if change.category not in geometry_categories or change in replacements]
    noise_levels = thresholds.LOSSY_BACKGROUND_NOISE_LEVELS if is_lossy else 0
    fill_changes, background_changes = classify_background(old, new, explained, noise_levels, has_movement=has_movement)
    changes += background_changes
    color_changes += fill_changes
    if result.is_resampled:
        matches = [match for match in matches if not has_similar_color_mass(match)]
    color_changes += filter(
        None, (detect_color_change(match, is_rerasterized=result.is_rerasterized) for match in matches)
    )
    if is_lossy or result.is_resampled:
        tolerance = (
            thresholds.MAX_RESAMPLED_STROKE_LEVELS if result.is_resampled else thresholds.MIN_LOSSY_CONTRAST_LEVELS
        )
        color_changes = [
            color_change
            for color_change in color_changes
            if compute_max_difference(color_change.old, color_change.new) > tolerance or color_change in fill_changes
        ]
    color_changes = [
        color_change
        for color_change in color_changes
        if not any(_is_color_explained(color_change.box, change) for change in explained)
    ]
    changes = _add_color_changes(changes, color_changes, new)
    if has_category(changes, Category.COLOR_CHANGE):
        changes += _list_optional(detect_contrast_loss(matches))
    return changes


def _list_optional(change: RegionChange | None) -> list[RegionChange]:
    return [change] if change else []


def _classify_content(result: MatchResult, new: Segmentation) -> list[RegionChange]:
    """Classify the unmatched foreground elements and the states of controls."""
    matches, text_height = result.matches, new.text_height
    sliders = list(detect_moved_sliders(result))
    element_changes = [
        change
        for change in include_enclosing_borders(classify_unmatched_elements(result, new), result.unmatched)
        if not any(change.box.intersects(slider.box) for slider in sliders)
    ]
    selection = detect_selection_change(matches, text_height) or detect_moved_indicator(matches, text_height)
    return [*sliders, *element_changes, *_list_optional(selection), *detect_progress_changes(matches, text_height)]


def _classify_canvas_size(
    old: Box, new: Box, changes: Sequence[RegionChange], text_height: float
) -> RegionChange | None:
    """Report a different image size, unless one of `changes` explains it."""
    if old == new or any(change.displacement_scope for change in changes):
        return None
    is_margin = old.get_size_difference(new) <= thresholds.MAX_CANVAS_MARGIN_TEXT_HEIGHTS * text_height
    is_width_similar = abs(old.width - new.width) <= thresholds.MAX_SPACING_TEXT_HEIGHTS * text_height
    if is_width_similar and has_category(changes, Category.PADDING_CHANGE):
        return None
    old_size, new_size = f"{old.width}×{old.height}", f"{new.width}×{new.height}"
    return RegionChange(
        FindingKind.CANVAS_MARGIN_CHANGED if is_margin else FindingKind.CANVAS_RESIZED,
        f"size {old_size} → {new_size}",
        new,
        identity=compute_fingerprint("canvas", new.width - old.width, new.height - old.height),
        old_value=old_size,
        new_value=new_size,
        values=(f"size {new.width - old.width:+} × {new.height - old.height:+} px",),
    )


def _is_color_explained(color_box: Box, change: RegionChange) -> bool:
    # A highlight can extend beyond the box of its label, so compare sizes instead of testing containment.
    if change.category == Category.SEMANTIC_CHANGE and change.box.intersects(color_box):
        return color_box.width <= change.box.width and color_box.height <= change.box.height
    expanded_box = change.box.expand(thresholds.COLOR_CONTAINMENT_MARGIN_PIXELS)
    return change.category != Category.TEXT_CHANGE and expanded_box.contains(color_box)


def _add_color_changes(
    changes: Sequence[RegionChange], color_changes: Sequence[ColorChange], new: Segmentation
) -> list[RegionChange]:
    """Return `changes` followed by `color_changes`, which are reported as either one fade or color pairs."""
    color_changes = exclude_moved_highlight(color_changes, changes)
    # After a displacement, the edge of one panel is easily matched with the edge of another.
    if any(change.displacement_scope == "row_and_below" for change in changes):
        color_changes = [change for change in color_changes if change.is_exact or change.role != "border"]
    if fade := detect_fade(color_changes, new.image):
        # An element often moves slightly while it fades.
        fade_box = fade.box.expand(new.text_height)
        return [
            *(
                change
                for change in changes
                if change.category != Category.PADDING_CHANGE or not fade_box.contains(change.box)
            ),
            fade,
        ]
    return [*changes, *group_color_changes(color_changes)]
