"""Matches border segments. Many lines and corners look the same, so position is the main criterion."""

import numpy as np

from snaptui.analysis.image.arrays import get_origins_and_sizes
from snaptui.analysis.image.matching import thresholds
from snaptui.analysis.image.matching.result import Candidate, DisplacementField, ElementSets, Match, assign_greedily
from snaptui.analysis.image.segmentation.elements import Element, Shape
from snaptui.core.box import Box

_COST_WEIGHTS = {
    Shape.HORIZONTAL: (thresholds.LENGTHWISE_COST_RATIO, thresholds.CROSSWISE_COST_RATIO),
    Shape.VERTICAL: (thresholds.CROSSWISE_COST_RATIO, thresholds.LENGTHWISE_COST_RATIO),
    Shape.CORNER: (thresholds.CROSSWISE_COST_RATIO, thresholds.CROSSWISE_COST_RATIO),
}


def match_border_segments(segments: ElementSets, displacement: DisplacementField, text_height: float) -> list[Match]:
    """All `segments` must have the same shape."""
    if not segments.has_both_sides:
        return []
    starts, sizes = get_origins_and_sizes(new.box for new in segments.new)
    ends = starts + sizes
    _, border_sizes = get_origins_and_sizes(new.outer_box for new in segments.new)
    styles = [_get_style_key(new) for new in segments.new]
    index_by_box_and_style = {(new.box, styles[index]): index for index, new in enumerate(segments.new)}
    max_restyled_cost = thresholds.MAX_RESTYLED_COST_TEXT_HEIGHTS * text_height
    candidates = []
    for old_index, old in enumerate(segments.old):
        style, shifts = _get_style_key(old), np.array([*displacement.find_nearest_shifts(old.box), (0, 0)])
        if not shifts.any() and (old.box, style) in index_by_box_and_style:
            candidates.append(Candidate(-1.0, old_index, index_by_box_and_style[old.box, style]))
            continue
        predicted_starts = np.add(old.box.origin, shifts)[:, None]
        offsets = np.abs(starts - predicted_starts) + np.abs(ends - predicted_starts - old.box.size)
        rank_costs = np.arange(len(shifts))[:, None] * thresholds.NEIGHBOR_RANK_COST_PIXELS
        costs = (offsets @ _COST_WEIGHTS[old.shape] + rank_costs).min(axis=0)
        resize_costs = np.abs(border_sizes - old.outer_box.size).sum(axis=1)
        costs += np.minimum(resize_costs, thresholds.MAX_RESIZE_COST_TEXT_HEIGHTS * text_height)
        for new_index in np.argsort(costs, kind="stable")[: thresholds.MAX_SEGMENT_CANDIDATE_COUNT].tolist():
            if styles[new_index] == style:
                candidates.append(Candidate(costs[new_index], old_index, new_index))
            elif costs[new_index] < max_restyled_cost and (
                old.is_line or _is_similar_corner(old.box, segments.new[new_index].box)
            ):
                candidates.append(Candidate(costs[new_index] + text_height, old_index, new_index))
    return assign_greedily(segments, candidates, Match)


def _get_style_key(segment: Element) -> bytes:
    """Return a key that is equal for segments that differ only in position or, for lines, in length."""
    return segment.profile.tobytes() if segment.is_line else segment.pixel_key


def _is_similar_corner(old: Box, new: Box) -> bool:
    tolerance = thresholds.CORNER_SIZE_PIXELS.get_limit(old.long_side)
    search_box = old.expand(thresholds.MAX_CORNER_DISTANCE_RATIO * round(tolerance))
    return old.get_size_difference(new) <= tolerance and search_box.intersects(new)
