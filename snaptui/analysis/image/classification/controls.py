"""Recognizes the states of toggles, check boxes and highlighted labels by their geometry."""

from collections.abc import Sequence

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    compute_color_range,
    compute_max_difference,
    crop_image,
    erode_mask,
    find_dominant_color,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.matching.toggles import find_knob_side, has_same_control_size
from snaptui.analysis.image.segmentation.elements import Element
from snaptui.core.box import Box


def describe_state_change(old: Element, new: Element, text_height: float) -> str | None:
    """Return a summary if `old` and `new` are two states of one control."""
    if _is_highlighted_label(old, new):
        return "unselected → selected"
    if _is_highlighted_label(new, old):
        return "selected → unselected"
    if not has_same_control_size(old, new) or old.box.height > thresholds.MAX_CONTROL_TEXT_HEIGHTS * text_height:
        return None
    old_side, new_side = find_knob_side(old), find_knob_side(new)
    if old_side and new_side and old_side != new_side:
        return "toggle off → on" if new_side == "right" else "toggle on → off"
    if _is_check_box(old, text_height) and _is_check_box(new, text_height):
        for is_unchecked in _has_empty_center, _has_uniform_center:
            if is_unchecked(old) != is_unchecked(new):
                return "unchecked → checked" if is_unchecked(old) else "checked → unchecked"
    return None


def is_choice_group(elements: Sequence[Element], text_height: float) -> bool:
    """Detect check boxes or radio buttons. If these appear to be reordered, only their states changed."""
    if not all(_is_check_box(element, text_height) for element in elements):
        return False
    max_scatter = max(element.color_scatter for element in elements)
    return max_scatter < thresholds.MAX_CHECK_BOX_SCATTER or any(map(_has_empty_center, elements))


def _is_highlighted_label(label: Element, tile: Element) -> bool:
    """Return whether `tile` is a disc or pill that contains `label`."""
    padding = min(tile.box.width - label.box.width, tile.box.height - label.box.height)
    is_too_tall = tile.box.height > thresholds.MAX_HIGHLIGHT_HEIGHT_RATIO * label.box.height
    if not tile.is_solid or padding < thresholds.MIN_HIGHLIGHT_PADDING_PIXELS or is_too_tall:
        return False
    center, (width, height) = label.box.center, tile.box.size
    surround = crop_image(label.image, Box(round(center.x - width / 2), round(center.y - height / 2), width, height))
    if not surround.size:
        return False
    side_color = find_dominant_color(surround[:, [0, -1]])
    if compute_max_difference(side_color, label.background) > thresholds.MAX_SAME_COLOR_LEVELS:
        return False  # `label` is on a tile too.
    strokes = np.abs(tile.pixels.astype(np.float32) - np.array(tile.fill_color, np.float32)).sum(axis=2)
    strokes *= erode_mask(tile.mask, thresholds.HIGHLIGHT_INTERIOR_KERNEL_PIXELS)
    return bool(
        strokes.any()
        and cv2.matchTemplate(strokes, label.coverage, cv2.TM_CCOEFF_NORMED).max()
        > thresholds.MIN_HIGHLIGHT_CORRELATION
    )


def _is_check_box(element: Element, text_height: float) -> bool:
    width, height = element.box.size
    is_square = abs(width - height) <= thresholds.CHECK_BOX_SQUARE_TOLERANCE_PIXELS
    return is_square and height < thresholds.MAX_CHECK_BOX_TEXT_HEIGHTS * text_height and element.is_solid


def _has_uniform_center(element: Element) -> bool:
    colors = element.pixels[erode_mask(element.mask, element.box.short_side // 2)]
    return not len(colors) or compute_color_range(colors) < thresholds.MAX_UNIFORM_CENTER_LEVELS


def _has_empty_center(element: Element) -> bool:
    """The dot of a radio button is uniform too, but does not have the background color."""
    center_color = element.pixels[element.box.height // 2, element.box.width // 2]
    contrast = compute_max_difference(center_color, element.background)
    return contrast < thresholds.MAX_EMPTY_CENTER_LEVELS and _has_uniform_center(element)
