"""Matches foreground elements in passes of decreasing certainty, and then border segments."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from snaptui.analysis.image.arrays import compute_max_difference, crop_image, get_origins_and_sizes
from snaptui.analysis.image.matching import thresholds
from snaptui.analysis.image.matching.borders import match_border_segments
from snaptui.analysis.image.matching.result import (
    Candidate,
    DisplacementField,
    ElementSets,
    Match,
    MatchResult,
    assign_greedily,
    find_clusters,
)
from snaptui.analysis.image.matching.rows import align_rows
from snaptui.analysis.image.matching.similarity import (
    compute_residual,
    has_different_background,
    has_same_outlines,
    is_color_mapped,
)
from snaptui.analysis.image.matching.template_matching import match_templates
from snaptui.analysis.image.matching.toggles import is_recolored_toggle
from snaptui.analysis.image.segmentation.elements import Element, Shape, merge_elements, select_shape
from snaptui.analysis.image.segmentation.segment import Segmentation
from snaptui.core.box import Y_AXIS, Box


def match_elements(old: Segmentation, new: Segmentation, equal_lines: Sequence[tuple[Box, Box]]) -> MatchResult:
    """`equal_lines` has the old and new box of each line in which OCR found the same text."""
    text_height, elements = old.text_height, ElementSets(old.elements, new.elements)
    unmatched = elements.select(lambda element: element.is_foreground)
    line_matches, unmatched = _match_equal_lines(unmatched, equal_lines)
    matches = line_matches + _match_identical(unmatched)
    anchors, row_blocks = align_rows(unmatched.exclude_matched(matches), matches)
    row_elements = ElementSets.concatenate([block.elements for block in row_blocks])
    unmatched = unmatched.exclude(row_elements)

    def create_field() -> DisplacementField:
        matched = {element for match in matches for element in (match.old, match.old.phrase)}
        return DisplacementField([*matches, *(anchor for anchor in anchors if anchor.old not in matched)])

    for is_distinctive_only in True, False:  # The first pass improves the displacement field for the second.
        unmatched = unmatched.exclude_matched(matches)
        matches += _match_similar(unmatched, create_field(), is_distinctive_only=is_distinctive_only)
    unmatched = unmatched.exclude_matched(matches)
    words = ElementSets(_split_phrases(unmatched.old), _split_phrases(unmatched.new))
    matches += _match_similar(words, create_field(), thresholds.MAX_WORD_OFFSET_TEXT_HEIGHTS * text_height)
    unmatched = words.exclude_matched(matches)

    median_residual = _compute_median_residual(matches)
    rejected = [match for match in matches[len(line_matches) :] if not _is_plausible(match, median_residual)]
    unmatched = ElementSets(
        [*unmatched.old, *(match.old for match in rejected)], [*unmatched.new, *(match.new for match in rejected)]
    )
    matches = [match for match in matches if match not in rejected]
    cluster_matches, unmatched = _match_clusters(unmatched, create_field(), text_height, median_residual)
    matches += cluster_matches

    displacement = create_field()
    template_matches, unmatched = match_templates(unmatched, old.image, new.image, matches, displacement)
    matches += template_matches
    unmatched = ElementSets.concatenate([unmatched, row_elements])
    new_background_count = sum(
        not match.is_exact and has_different_background(match.old, match.new) for match in matches
    )
    has_new_theme = 2 * new_background_count > len(matches)
    for shape in Shape.HORIZONTAL, Shape.VERTICAL, Shape.CORNER:
        segments = ElementSets(select_shape(old.elements, shape), select_shape(new.elements, shape))
        segment_matches = match_border_segments(segments, displacement, text_height)
        matches += segment_matches
        unmatched = ElementSets.concatenate([unmatched, segments.exclude_matched(segment_matches)])
    is_rerasterized = median_residual > thresholds.MAX_SAME_RASTERIZER_RESIDUAL
    return MatchResult(matches, unmatched, row_blocks, displacement, is_rerasterized, has_new_theme)


def _split_phrases(phrases: Sequence[Element]) -> list[Element]:
    return [word for phrase in phrases for word in phrase.parts or [phrase]]


def _match_equal_lines(elements: ElementSets, lines: Sequence[tuple[Box, Box]]) -> tuple[list[Match], ElementSets]:
    """Return a match for each of `lines`, and the elements outside those lines."""
    matches = []
    covered: set[Element] = set()
    for old_box, new_box in lines:
        old = [element for element in elements.old if old_box.contains(element.box)]
        new = [element for element in elements.new if new_box.contains(element.box)]
        covered.update(old, new)
        if old and new:
            matches.append(Match(merge_elements(old), merge_elements(new), thresholds.OCR_MATCH_RESIDUAL))
    return matches, elements.select(lambda element: element not in covered)


def _match_identical(elements: ElementSets) -> list[Match]:
    """Match wide elements that occur once in each image, and repeated elements if none of the copies moved."""
    old_copies, new_copies = _group_by_pixels(elements.old), _group_by_pixels(elements.new)
    matches: list[Match] = []
    for pixel_key, old in old_copies.items():
        new, (width, height) = new_copies[pixel_key], old[0].box.size
        is_wide = height >= thresholds.MIN_UNIQUE_HEIGHT_PIXELS and width > thresholds.MIN_UNIQUE_ASPECT_RATIO * height
        if (is_wide and len(old) == len(new) == 1) or [copy.box for copy in old] == [copy.box for copy in new]:
            matches += map(Match, old, new, strict=True)
    return matches


def _group_by_pixels(elements: Sequence[Element]) -> defaultdict[bytes, list[Element]]:
    groups = defaultdict(list)
    for element in sorted(elements, key=lambda element: element.box):
        groups[element.pixel_key].append(element)
    return groups


def _match_similar(
    elements: ElementSets,
    displacement: DisplacementField,
    max_y_offset: float | None = None,
    *,
    is_distinctive_only: bool = False,
) -> list[Match]:
    """Match elements of similar shape, nearest first. `max_y_offset` limits the distance from the predicted row."""
    if not elements.has_both_sides:
        return []
    starts, sizes = get_origins_and_sizes(new.box for new in elements.new)
    centers, (widths, heights) = starts + sizes / 2, sizes.T
    key_ids: dict[bytes, int] = {}
    new_key_ids = np.array([key_ids.setdefault(new.pixel_key, len(key_ids)) for new in elements.new])
    candidates = []
    for old_index, old in enumerate(elements.old):
        width, height = old.box.size
        if is_distinctive_only and width < thresholds.MIN_DISTINCTIVE_ASPECT_RATIO * height:
            continue
        shifts = np.array(displacement.find_nearest_shifts(old.box, thresholds.CANDIDATE_NEIGHBOR_COUNT))
        offsets = np.abs(centers - old.box.center - shifts[:, None])
        distances = offsets.sum(axis=2).min(axis=0)
        is_eligible = np.abs(widths - width) <= thresholds.CANDIDATE_WIDTH_PIXELS.get_limit(width)
        is_eligible &= np.abs(heights - height) <= thresholds.CANDIDATE_HEIGHT_PIXELS.get_limit(height)
        if max_y_offset is not None:
            is_eligible &= offsets[..., Y_AXIS].min(axis=0) <= (max_y_offset if width > height else height / 2)
        if old.box.long_side <= thresholds.MAX_DOT_SIDE_PIXELS:
            is_eligible &= distances < thresholds.MAX_DOT_DISTANCE_PIXELS
        nearest = np.flatnonzero(is_eligible)
        nearest = nearest[np.argsort(distances[nearest], kind="stable")]
        identical = nearest[new_key_ids[nearest] == key_ids.get(old.pixel_key, -1)]
        new_indexes = {
            *nearest[: thresholds.MAX_NEAREST_CANDIDATE_COUNT].tolist(),
            *identical[: thresholds.MAX_IDENTICAL_CANDIDATE_COUNT].tolist(),
        }
        candidates += [Candidate(distances[new_index], old_index, new_index) for new_index in new_indexes]
    return assign_greedily(elements, candidates, _match_by_residual)


def _match_by_residual(old: Element, new: Element) -> Match | None:
    residual = compute_residual(old, new)
    return Match(old, new, residual) if residual <= thresholds.MAX_RERASTERIZED_RESIDUAL else None


def _compute_median_residual(matches: Sequence[Match]) -> float:
    residuals = [
        match.residual
        for match in matches
        if not match.old.is_solid and match.old.box.short_side >= thresholds.MIN_MEDIAN_SAMPLE_SIDE_PIXELS
    ]
    return float(np.median(residuals)) if len(residuals) >= thresholds.MIN_MEDIAN_SAMPLE_COUNT else 0.0


def _is_plausible(match: Match, median_residual: float) -> bool:
    """Return whether rasterization explains the residual of `match`, given the median over the whole image."""
    old, new = match.old, match.new
    if (
        median_residual <= thresholds.MAX_SAME_RASTERIZER_RESIDUAL
        and not match.is_exact
        and not old.is_solid
        and old.background == new.background
        and abs(old.extent.width - new.extent.width) > thresholds.MAX_SAME_WIDTH_PIXELS
    ):
        return False
    if match.residual <= thresholds.MAX_STATIC_RESIDUAL:
        return True
    is_moved_or_recolored = (
        abs(match.shift.x) > thresholds.MIN_MOVED_SHIFT_PIXELS
        or compute_max_difference(old.color, new.color) > thresholds.MIN_REWEIGHTING_COLOR_LEVELS
    )
    lower_limit = thresholds.MAX_MOVED_RESIDUAL if is_moved_or_recolored else thresholds.MAX_STATIC_RESIDUAL
    # In text, a larger residual can be a comma that became a period, so the line must go to OCR.
    upper_limit = thresholds.MAX_MOVED_RESIDUAL if old.is_text else thresholds.MAX_RERASTERIZED_RESIDUAL
    limit = min(upper_limit, max(lower_limit, thresholds.MAX_RESIDUAL_TO_MEDIAN_RATIO * median_residual))
    return match.residual <= limit


def _match_clusters(
    elements: ElementSets, displacement: DisplacementField, text_height: float, median_residual: float
) -> tuple[list[Match], ElementSets]:
    """Compare adjacent elements as one, because the same glyphs can be grouped into different words."""
    matches, unmatched = [], []
    for cluster in find_clusters(elements, displacement, margin=1):
        if not cluster.has_both_sides:
            unmatched.append(cluster)
            continue
        old, new = (merge_elements(side, side[0].phrase) for side in (cluster.old, cluster.new))
        if (
            (len(cluster.old) > 1 or len(cluster.new) > 1)
            and old.box.height < thresholds.MAX_MERGED_TEXT_HEIGHTS * text_height
            and _is_plausible(merged_match := Match(old, new, compute_residual(old, new)), median_residual)
        ):
            matches.append(merged_match)
        elif graphic_match := _match_recolored_graphic(old, new):
            matches.append(graphic_match)
        else:
            unmatched.append(cluster)
    return matches, ElementSets.concatenate(unmatched)


def _match_recolored_graphic(old: Element, new: Element) -> Match | None:
    """Match an icon or control with several colors, which can have changed independently."""
    box = Box.union([old.box, new.box])
    old_region, new_region = crop_image(old.image, box), crop_image(new.image, box)
    offset = compute_max_difference(old.box.center, new.box.center)
    if old_region.shape != new_region.shape or offset > thresholds.MAX_RECOLORED_OFFSET_RATIO * box.height:
        return None
    if not (
        is_recolored_toggle(old, new)
        or (not (old.is_text or new.is_text) and has_same_outlines(old_region, new_region))
        or is_color_mapped(old_region, new_region)
    ):
        return None
    mask = np.ones((box.height, box.width), bool)
    old, new = (Element(Shape.FOREGROUND, box, element.image, mask) for element in (old, new))
    return Match(old, new, is_recolored_graphic=True)
