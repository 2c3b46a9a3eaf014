"""Recognizes borders, rules and panels, and splits them into lines and corners."""

from collections.abc import Iterator

import cv2
import numpy as np

from snaptui.analysis.image.arrays import Array, Mask, crop_image
from snaptui.analysis.image.segmentation import thresholds
from snaptui.analysis.image.segmentation.edges import EdgeMap
from snaptui.analysis.image.segmentation.elements import Element, Shape, is_textured
from snaptui.core.box import X_AXIS, Y_AXIS, Box


def split_border(edges: EdgeMap, box: Box, mask: Mask, child_boxes: Array, text_height: float) -> list[Element]:
    """Return the segments of the component with `box` and `mask`, or an empty list if it is not a border.

    `child_boxes` has a row for each component inside `box`.
    """
    is_empty = not len(child_boxes)
    has_label = _has_label(child_boxes, box.height, text_height)
    max_icon_height = thresholds.MAX_EMPTY_ICON_TEXT_HEIGHTS if is_empty else thresholds.MAX_ICON_TEXT_HEIGHTS
    is_compact = box.long_side < thresholds.MAX_ICON_ASPECT_RATIO * box.short_side
    if (
        (is_compact and box.height < max_icon_height * text_height and not has_label)
        or (is_empty and box.long_side < thresholds.MIN_EMPTY_BORDER_TEXT_HEIGHTS * text_height)
        or is_textured(crop_image(edges.image, box))
    ):
        return []
    horizontal = _find_straight_runs(mask & ~crop_image(edges.vertical_edges, box), X_AXIS, text_height)
    vertical = _find_straight_runs(mask & ~crop_image(edges.horizontal_edges, box), Y_AXIS, text_height)
    straight_fraction = (np.count_nonzero(horizontal) + np.count_nonzero(vertical)) / np.count_nonzero(mask)
    longest_line = max(horizontal.sum(axis=1).max(), vertical.sum(axis=0).max())
    has_rule = longest_line > thresholds.MIN_RULE_TEXT_HEIGHTS * text_height
    min_fraction = thresholds.MIN_STRAIGHT_FRACTION_WITH_RULE if has_rule else thresholds.MIN_STRAIGHT_FRACTION
    if straight_fraction <= min_fraction and not has_label:
        return []
    layers = {Shape.HORIZONTAL: horizontal, Shape.VERTICAL: vertical, Shape.CORNER: mask & ~horizontal & ~vertical}
    return [
        segment
        for shape, layer in layers.items()
        for segment in _extract_segments(edges.image, box, shape, layer, is_empty=is_empty)
    ]


def _has_label(child_boxes: Array, border_height: int, text_height: float) -> bool:
    if not len(child_boxes):
        return False
    _, tops, widths, heights = child_boxes.T
    is_letter = (
        (heights > thresholds.LETTER_TEXT_HEIGHTS.low * text_height)
        & (heights < thresholds.LETTER_TEXT_HEIGHTS.high * text_height)
        & (heights < thresholds.MAX_LETTER_HEIGHT_FRACTION * border_height)
    )
    if not is_letter.any():
        return False
    centers = tops + heights / 2
    offsets = np.abs(centers - centers[is_letter][0])
    is_in_row = is_letter & (offsets < thresholds.MAX_LETTER_OFFSET_TEXT_HEIGHTS * text_height)
    is_word = widths[is_in_row].sum() > thresholds.MIN_LABEL_ASPECT_RATIO * heights[is_in_row].max()
    return bool(is_word or is_letter.sum() > thresholds.MAX_ICON_PART_COUNT)


def _find_straight_runs(mask: Mask, axis: int, text_height: float) -> Mask:
    def find_runs(min_length: int) -> Mask:
        kernel = np.ones((1, min_length) if axis == X_AXIS else (min_length, 1), np.uint8)
        return cv2.dilate(cv2.erode(mask.view(np.uint8), kernel, borderValue=(0,)), kernel).view(bool)

    long_runs = find_runs(int(thresholds.MIN_RUN_TEXT_HEIGHTS * text_height) | 1)
    # Text that touches a line breaks it into short runs.
    line_lengths = long_runs.sum(axis=1 if axis == X_AXIS else 0, keepdims=True)
    is_on_line = line_lengths > thresholds.MIN_INTERRUPTED_LINE_TEXT_HEIGHTS * text_height
    return long_runs | (find_runs(thresholds.MIN_INTERRUPTED_RUN_PIXELS) & is_on_line)


def _extract_segments(image: Array, border_box: Box, shape: Shape, layer: Mask, *, is_empty: bool) -> Iterator[Element]:
    """Yield an element for each component of `layer`, a mask relative to `border_box`."""
    contours, hierarchy = cv2.findContours(layer.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, contour in enumerate(contours):
        *_, parent_index = hierarchy[0, index]
        if parent_index >= 0:  # The contour of a hole.
            continue
        local_box = Box(*cv2.boundingRect(contour))
        filled = np.zeros((local_box.height, local_box.width), np.uint8)
        cv2.drawContours(filled, [contour], -1, (1,), cv2.FILLED, offset=(-local_box.x, -local_box.y))
        box, mask = local_box.translate(border_box.origin), filled.view(bool) & crop_image(layer, local_box)
        segment = Element(shape, box, image, mask, border_box=border_box, is_border_empty=is_empty)
        if shape is Shape.CORNER and not _is_single_stroke(segment):  # A foreground element that touches the border.
            segment = Element(Shape.FOREGROUND, box, image, filled.view(bool))
        yield segment


def _is_single_stroke(corner: Element) -> bool:
    """Return whether either every row or every column of `corner` crosses at most one stroke."""
    if corner.box.short_side <= thresholds.MAX_THIN_CORNER_PIXELS:
        return True
    intensity = corner.pixels.sum(axis=2, dtype=np.int32)
    row_variation = (np.abs(np.diff(intensity, axis=1)) * corner.mask[:, 1:]).sum(axis=1).max()
    column_variation = (np.abs(np.diff(intensity, axis=0)) * corner.mask[1:]).sum(axis=0).max()
    max_variation = thresholds.SINGLE_STROKE_VARIATION_LEVELS.get_limit(np.ptp(intensity[corner.mask]))
    return bool(min(row_variation, column_variation) <= max_variation)
