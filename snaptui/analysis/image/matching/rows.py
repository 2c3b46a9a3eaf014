"""Aligns rows before words are matched, so that the words of a removed row are not matched with those of the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from snaptui.analysis.image.arrays import Array, crop_image, get_origins_and_sizes
from snaptui.analysis.image.matching import thresholds
from snaptui.analysis.image.matching.result import ElementSets, Match, RowBlock
from snaptui.analysis.image.segmentation.elements import Element
from snaptui.core.box import X_AXIS, Y_AXIS, Box, Vector

_THUMBNAIL_SIZE = 64, 8


@dataclass(frozen=True, slots=True)
class _CollapsedBlock:
    elements: list[Element]
    top: int
    bottom: int
    """The rows of the opposite image between the block's upper and lower neighbor."""
    shift: Vector
    """The offset of the upper neighbor in the opposite image."""


def align_rows(unmatched: ElementSets, matches: Sequence[Match]) -> tuple[list[Match], list[RowBlock]]:
    """Return pairs of similar phrases (anchors), and the blocks of rows that only one image has.

    `matches` has the identical foreground elements, and `unmatched` has all others. An anchor predicts the position of
    its neighbors, and does not imply that its text is unchanged.
    """
    anchors = _find_anchors(unmatched.select(_is_phrase_shaped), matches)
    pairs = [*matches, *anchors]
    old_boxes, new_boxes = [pair.old.box for pair in pairs], [pair.new.box for pair in pairs]
    remainder = unmatched.exclude_matched(anchors)
    removed = _find_collapsed_blocks(remainder.old, remainder.new, old_boxes, new_boxes)
    inserted = _find_collapsed_blocks(remainder.new, remainder.old, new_boxes, old_boxes)
    return anchors, [
        *(RowBlock(ElementSets(block.elements, []), block.shift) for block in removed),
        *(RowBlock(ElementSets([], block.elements), -block.shift) for block in inserted),
    ]


def _is_phrase_shaped(element: Element) -> bool:
    width, height = element.box.size
    return (
        thresholds.MIN_UNIQUE_HEIGHT_PIXELS <= height <= thresholds.MAX_ANCHOR_HEIGHT_PIXELS
        and width > thresholds.MIN_UNIQUE_ASPECT_RATIO * height
    )


def _find_anchors(phrases: ElementSets, matches: Sequence[Match]) -> list[Match]:
    """Pair the phrases that are each other's most similar phrase in a column, if another pair moved equally."""
    if not phrases.has_both_sides:
        return []
    old_starts, old_sizes = get_origins_and_sizes(phrase.box for phrase in phrases.old)
    new_starts, new_sizes = get_origins_and_sizes(phrase.box for phrase in phrases.new)
    old_lefts, old_widths, old_heights = old_starts[:, :1], old_sizes[:, :1], old_sizes[:, 1:]
    new_lefts, (new_widths, new_heights) = new_starts[:, X_AXIS], new_sizes.T
    width_errors = np.abs(np.log(new_widths / old_widths))
    is_eligible = (old_lefts < new_lefts + new_widths) & (new_lefts < old_lefts + old_widths)
    is_eligible &= np.maximum(width_errors, np.abs(np.log(new_heights / old_heights))) < thresholds.MAX_ANCHOR_LOG_RATIO
    if not is_eligible.any():
        return []
    scores = (_create_thumbnails(phrases.old) @ _create_thumbnails(phrases.new).T) * is_eligible
    # A phrase that has a nearly equal rival, such as a repeated label, does not identify its row.
    is_best = scores > thresholds.MIN_ANCHOR_CORRELATION
    for array_axis in 0, 1:
        is_near_best = scores >= scores.max(axis=array_axis, keepdims=True) - thresholds.MIN_ANCHOR_LEAD_CORRELATION
        is_best &= is_near_best & (is_near_best.sum(axis=array_axis, keepdims=True) == 1)
    anchors = [Match(phrases.old[old_index], phrases.new[new_index]) for old_index, new_index in np.argwhere(is_best)]
    y_shifts = np.array([pair.new.box.center.y - pair.old.box.center.y for pair in (*anchors, *matches)])
    return [
        anchor
        for anchor, y_shift in zip(anchors, y_shifts, strict=False)
        if np.count_nonzero(np.abs(y_shifts - y_shift) <= thresholds.MAX_SAME_SHIFT_PIXELS) > 1
    ]


def _create_thumbnails(phrases: Sequence[Element]) -> Array:
    """Return a unit vector for each phrase. The dot product of two vectors is the correlation of their shapes."""
    thumbnails = np.zeros((len(phrases), *_THUMBNAIL_SIZE[::-1]), np.float32)
    for thumbnail, phrase in zip(thumbnails, phrases, strict=True):
        if phrase.extent.area:
            resized = cv2.resize(
                crop_image(phrase.coverage, phrase.extent), _THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA
            )
            thumbnail[:] = cv2.GaussianBlur(resized, (5, 3), 0)
    # All text has the same vertical profile, so only the deviations from it identify a phrase.
    vectors = (thumbnails - thumbnails.mean(axis=2, keepdims=True)).reshape(len(phrases), -1)
    return np.divide(vectors, np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6))


def _find_collapsed_blocks(
    elements: Sequence[Element], opposites: Sequence[Element], sources: Sequence[Box], targets: Sequence[Box]
) -> list[_CollapsedBlock]:
    """Group the `elements` whose upper and lower neighbors are adjacent in the opposite image. Each group has text.

    `sources` has the boxes of the paired elements in the same image, and `targets` their boxes in the opposite image.
    """
    (starts, sizes), (target_starts, target_sizes) = get_origins_and_sizes(sources), get_origins_and_sizes(targets)
    y_centers = (starts + sizes / 2)[:, Y_AXIS]
    y_shifts = (target_starts + target_sizes / 2)[:, Y_AXIS] - y_centers
    if not sources or np.ptp(y_shifts) < thresholds.MIN_UNIQUE_HEIGHT_PIXELS:
        return []
    blocks: list[_CollapsedBlock] = []
    for element in elements:
        box = element.box
        distances = np.maximum(np.maximum(starts - (box.right, box.bottom), box.origin - starts - sizes), 0)
        distances = distances @ (1, thresholds.VERTICAL_DISTANCE_RATIO)
        is_above, is_below = y_centers < box.y, y_centers > box.bottom
        if not (is_above.any() and is_below.any()):
            continue
        upper, lower = (int(np.where(side, distances, np.inf).argmin()) for side in (is_above, is_below))
        is_in_paired_row = distances[~(is_above | is_below)].min(initial=np.inf) < max(distances[[upper, lower]])
        top, bottom = targets[upper].bottom, targets[lower].y
        if (
            not is_in_paired_row
            and y_shifts[upper] - y_shifts[lower] >= box.height
            and targets[upper].center.y < targets[lower].center.y
            and not any(top < other.box.center.y < bottom and other.box.get_x_overlap(box) > 0 for other in opposites)
        ):
            if block := next((block for block in blocks if block.top <= bottom and top <= block.bottom), None):
                block.elements.append(element)
            else:
                blocks.append(_CollapsedBlock([element], top, bottom, sources[upper].get_offset_to(targets[upper])))
    return [block for block in blocks if _has_unique_text(block.elements, opposites)]


def _has_unique_text(elements: Sequence[Element], opposites: Sequence[Element]) -> bool:
    """Return whether any phrase of `elements` resembles none of `opposites`. Otherwise the block can have moved."""
    for phrase in (element for element in elements if element.is_text):
        max_difference = thresholds.CANDIDATE_WIDTH_PIXELS.get_limit(phrase.box.width)
        candidates = [other for other in opposites if other.box.get_size_difference(phrase.box) <= max_difference]
        thumbnails = _create_thumbnails([phrase, *candidates])
        if not (thumbnails[1:] @ thumbnails[0] > thresholds.MIN_MOVED_PHRASE_CORRELATION).any():
            return True
    return False
