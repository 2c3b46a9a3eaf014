"""Searches the other image's pixels for unmatched elements, because two images are rarely segmented identically."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    Mask,
    apply_blur,
    compute_gradient,
    compute_max_difference,
    crop_image,
    get_image_box,
)
from snaptui.analysis.image.matching import thresholds
from snaptui.analysis.image.matching.result import DisplacementField, ElementSets, Match, find_clusters
from snaptui.analysis.image.segmentation.elements import Element, Shape, compute_bounds, is_textured, merge_elements
from snaptui.core.box import Box, Vector

_MARGIN_PIXELS = 5


def match_templates(
    elements: ElementSets, old_image: Array, new_image: Array, matches: Sequence[Match], displacement: DisplacementField
) -> tuple[list[Match], ElementSets]:
    """Match each cluster whose elements all occur in the other image. Return the new matches and the remainder."""
    new_matches, unmatched = [], []
    reversed_matches = [Match(match.new, match.old) for match in matches] if elements.new else []
    for cluster in find_clusters(elements, displacement, margin=1):
        shifts = displacement.find_nearest_shifts(compute_bounds(cluster.old or cluster.new))
        if cluster.has_both_sides:
            shifts.append(compute_bounds(cluster.old).get_offset_to(compute_bounds(cluster.new)))
        reversed_shifts = [-shift for shift in shifts]
        copies = _match_copies(cluster.old, new_image, shifts, matches)
        if copies is not None and _match_copies(cluster.new, old_image, reversed_shifts, reversed_matches) is not None:
            new_matches += copies
        elif (
            cluster.has_both_sides
            and displacement.has_varying_x_shifts
            and _is_stretched(old := merge_elements(cluster.old), new := merge_elements(cluster.new))
        ):
            new_matches.append(Match(old, new, thresholds.MAX_STATIC_RESIDUAL))
        else:
            unmatched.append(cluster)
    return new_matches, ElementSets.concatenate(unmatched)


def _match_copies(
    elements: Sequence[Element], image: Array, shifts: Sequence[Vector], existing_matches: Sequence[Match]
) -> list[Match] | None:
    """Match each of `elements` with a copy in `image`. Return None unless all have an unclaimed copy."""
    matches = []
    for element in elements:
        copy = find_copy(element, image, shifts)
        if copy is None or any(_is_claimed(element.box, copy.box, match) for match in existing_matches):
            return None
        matches.append(Match(element, copy, thresholds.MAX_STATIC_RESIDUAL))
    return matches


def _is_claimed(source: Box, copy: Box, match: Match) -> bool:
    """A repeated digit or row has an adjacent copy, which `match` can have assigned to a different element."""
    return (
        match.new.box.get_x_overlap(copy) > thresholds.MIN_CLAIMED_OVERLAP_FRACTION * copy.width
        and match.new.box.get_y_overlap(copy) > thresholds.MIN_CLAIMED_OVERLAP_FRACTION * copy.height
        and compute_max_difference(match.shift, source.get_offset_to(copy)) > thresholds.MAX_SAME_SHIFT_PIXELS
    )


def find_copy(element: Element, image: Array, shifts: Iterable[Vector]) -> Element | None:
    """Find the pixels of `element` in `image`, within resampling error, at approximately one of `shifts`."""
    mask = np.pad(element.mask, _MARGIN_PIXELS)
    if not mask.any():
        return None
    template = _crop_and_blur(element.image, element.box)
    is_photo = (
        element.is_solid and is_textured(element.pixels) and mask.size < thresholds.MAX_SHIFTED_TEMPLATE_PIXEL_COUNT
    )
    tolerance = thresholds.PHOTO_RESAMPLING_ERROR_LEVELS if is_photo else thresholds.RESAMPLING_ERROR_LEVELS
    max_errors = tolerance.get_limit(compute_gradient(template, thresholds.LOCAL_CONTRAST_KERNEL_PIXELS).max(axis=2))
    for box in dict.fromkeys(element.box.translate(shift) for shift in shifts):
        is_too_large = box != element.box and mask.size > thresholds.MAX_SHIFTED_TEMPLATE_PIXEL_COUNT
        if is_too_large or crop_image(image, box).shape != element.pixels.shape:
            continue
        region = _crop_and_blur(image, box)
        for aligned in region, _align_subpixel(region, template, mask):
            if (cv2.absdiff(template, aligned).max(axis=2) <= max_errors)[mask].all():
                return Element(Shape.FOREGROUND, box, image, element.mask)
    return None


def _crop_and_blur(image: Array, box: Box) -> Array:
    """Include a margin around `box`, and replicate the outer pixels of `image` where necessary."""
    box = box.expand(_MARGIN_PIXELS)
    rows = np.arange(box.y, box.bottom).clip(0, image.shape[0] - 1)
    columns = np.arange(box.x, box.right).clip(0, image.shape[1] - 1)
    return apply_blur(image[np.ix_(rows, columns)].astype(np.float32), kernel_size=7)


def _align_subpixel(region: Array, template: Array, mask: Mask) -> Array:
    """Translate `region` by up to one pixel to fit `template` inside `mask`, with one Lucas-Kanade step."""
    gradients = np.stack([np.gradient((region + template) / 2, axis=axis)[mask].ravel() for axis in (1, 0)], axis=1)
    errors = (template - region)[mask].ravel()
    dx, dy = np.linalg.solve(gradients.T @ gradients + np.eye(2), gradients.T @ errors).clip(-1, 1)
    transform, size = np.array([[1, 0, -dx], [0, 1, -dy]]), get_image_box(region).size
    return cv2.warpAffine(region, transform, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _is_stretched(old: Element, new: Element) -> bool:
    """Return whether only the uniform sections of the element changed in width, as in a flexible table column."""
    max_stretch = thresholds.STRETCH_PIXELS.get_limit(old.box.width)
    if old.box.height != new.box.height or not 0 < abs(old.box.width - new.box.width) <= max_stretch:
        return False
    old_columns, new_columns = _drop_repeated_columns(old.pixels), _drop_repeated_columns(new.pixels)
    if old_columns.shape != new_columns.shape:
        return False
    return bool(cv2.absdiff(old_columns, new_columns).max() <= thresholds.MAX_STRETCH_ERROR_LEVELS)


def _drop_repeated_columns(region: Array) -> Array:
    return region[:, np.concatenate([[True], (region[:, 1:] != region[:, :-1]).any(axis=(0, 2))])]
