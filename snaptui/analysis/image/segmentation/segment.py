"""Converts edge components to elements. Every edge pixel belongs to exactly one element."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    Mask,
    compute_color_range,
    crop_image,
    find_outer_contours,
    get_perimeter_pixels,
)
from snaptui.analysis.image.segmentation import thresholds
from snaptui.analysis.image.segmentation.borders import split_border
from snaptui.analysis.image.segmentation.edges import EdgeMap, detect_edges
from snaptui.analysis.image.segmentation.elements import Element, Shape, select_shape
from snaptui.analysis.image.segmentation.phrases import group_phrases
from snaptui.core.box import Box


@dataclass(frozen=True, slots=True)
class Segmentation:
    image: Array
    edge_mask: Mask
    elements: list[Element]
    text_height: float


def segment_images(old: Array, new: Array, tolerance: int) -> tuple[Segmentation, Segmentation] | None:
    """Segment both images with one text height, ignoring `tolerance` levels of noise.

    Return None if either image has too many components.
    """
    old_edges, new_edges = (detect_edges(image, thresholds.EDGE_STEP_LEVELS + tolerance) for image in (old, new))
    if max(len(old_edges.boxes), len(new_edges.boxes)) > thresholds.MAX_COMPONENT_COUNT:
        return None
    text_height = _estimate_text_height(np.concatenate([old_edges.boxes, new_edges.boxes]))
    return _segment_image(old_edges, text_height), _segment_image(new_edges, text_height)


def list_foreground_elements(image: Array) -> list[Element]:
    """Return the phrases, icons and pictures of `image`. The phrases are in reading order."""
    edges = detect_edges(image, thresholds.EDGE_STEP_LEVELS)
    if len(edges.boxes) > thresholds.MAX_COMPONENT_COUNT:
        return []
    return select_shape(_segment_image(edges, _estimate_text_height(edges.boxes)).elements, Shape.FOREGROUND)


def _estimate_text_height(component_boxes: Array) -> float:
    _, _, widths, heights = component_boxes.T
    is_glyph = (heights > thresholds.GLYPH_HEIGHT_PIXELS.low) & (heights < thresholds.GLYPH_HEIGHT_PIXELS.high)
    is_glyph &= widths <= thresholds.MAX_GLYPH_ASPECT_RATIO * heights
    if not is_glyph.any():
        return thresholds.DEFAULT_TEXT_HEIGHT_PIXELS
    estimate = np.quantile(heights[is_glyph], thresholds.TEXT_HEIGHT_QUANTILE)
    return float(np.clip(estimate, thresholds.MIN_TEXT_HEIGHT_PIXELS, thresholds.MAX_TEXT_HEIGHT_PIXELS))


def _segment_image(edges: EdgeMap, text_height: float) -> Segmentation:
    elements: list[Element] = []
    glyphs: list[Element] = []
    blocks: list[Element] = []
    lefts, tops, widths, heights = edges.boxes.T
    rights, bottoms = lefts + widths, tops + heights
    max_filled_area = thresholds.MAX_FILLED_AREA_SQUARE_TEXT_HEIGHTS * text_height * text_height
    # Components are visited from the largest, so that an element absorbs the components in its holes.
    is_absorbed = np.zeros(len(edges.boxes), bool)
    for index in np.argsort(-widths * heights, kind="stable").tolist():
        if is_absorbed[index]:
            continue
        box, pixel_count = Box(*edges.boxes[index].tolist()), edges.pixel_counts[index]
        labels = crop_image(edges.labels, box)
        mask = labels == index + 1
        is_sparse = mask.size > max_filled_area and pixel_count < thresholds.SPARSE_COMPONENT_FRACTION * mask.size
        filled = mask if is_sparse else _fill_holes(mask)
        children = np.zeros(0, int)
        if box.short_side >= thresholds.MIN_CONTAINER_SIDE_PIXELS and (
            is_sparse or np.count_nonzero(filled) > pixel_count
        ):
            children = np.flatnonzero((tops > box.y) & (bottoms < box.bottom))
            children = children[(lefts[children] > box.x) & (rights[children] < box.right)]
        if box.long_side > thresholds.MIN_BORDER_TEXT_HEIGHTS * text_height and (
            segments := split_border(edges, box, mask, edges.boxes[children], text_height)
        ):
            for segment in segments:
                (glyphs if segment.is_foreground else elements).append(segment)
            continue
        if len(children):
            is_absorbed[children] |= np.isin(children + 1, labels[filled])
        element = Element(Shape.FOREGROUND, box, edges.image, filled)
        if _is_shadow(element):
            elements.append(Element(Shape.CORNER, box, edges.image, filled))
        elif box.height > thresholds.MAX_GLYPH_TEXT_HEIGHTS * text_height:
            elements.append(element)
        else:
            (blocks if _is_block(element, text_height) else glyphs).append(element)
    round_letters = [block for block in blocks if _is_round_letter(block, glyphs)]
    elements += [block for block in blocks if block not in round_letters]
    elements += group_phrases(glyphs + round_letters, text_height)
    return Segmentation(edges.image, edges.vertical_edges | edges.horizontal_edges, elements, text_height)


def _fill_holes(mask: Mask) -> Mask:
    filled = mask.astype(np.uint8)
    cv2.drawContours(filled, find_outer_contours(mask), -1, (1,), cv2.FILLED)
    return filled.view(bool)


def _is_shadow(element: Element) -> bool:
    """Detect the steep part of a shadow or faint outline. A faint icon, in contrast, has a uniform surround."""
    if (
        np.ptp(element.pixels[..., 1]) > thresholds.MAX_SHADOW_GREEN_RANGE_LEVELS
        or element.contrast >= thresholds.MAX_SHADOW_CONTRAST_LEVELS
    ):
        return False
    return compute_color_range(get_perimeter_pixels(crop_image(element.image, element.box.expand(1)))) > 0


def _is_block(element: Element, text_height: float) -> bool:
    """Return whether `element` is solid, and too large or too square to be a glyph of ordinary text."""
    width, height = element.box.size
    is_square = (
        abs(width - height) <= thresholds.SQUARE_TOLERANCE_PIXELS
        and height > thresholds.MIN_SQUARE_SIDE_TEXT_HEIGHTS * text_height
        and element.mask.mean() > thresholds.MIN_SQUARE_FILL_FRACTION
    )
    is_large = height > thresholds.MIN_BLOCK_HEIGHT_TEXT_HEIGHTS * text_height and width > text_height
    return (is_square or is_large) and element.is_solid


def _is_round_letter(block: Element, glyphs: Sequence[Element]) -> bool:
    """The "o" of a heading is as round as a radio button, but has an adjacent letter of the same color."""
    box = block.box
    min_overlap = thresholds.MIN_ADJACENT_LETTER_OVERLAP_FRACTION * box.height
    max_gap = thresholds.MAX_ADJACENT_LETTER_GAP_RATIO * box.height
    return any(
        box.get_y_overlap(glyph.box) > min_overlap
        and box.get_x_overlap(glyph.box) > -max_gap
        and block.color == glyph.color
        for glyph in glyphs
    )
