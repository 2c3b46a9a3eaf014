"""Recognizes text among unmatched elements, and distinguishes text changes from font changes without OCR."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.region_change import DisplacementScope, RegionChange
from snaptui.analysis.image.matching.result import DisplacementField, ElementSets, MatchResult, find_clusters
from snaptui.analysis.image.matching.similarity import (
    compute_residual,
    compute_scaled_correlation,
    is_different_throughout,
)
from snaptui.analysis.image.segmentation.elements import Element, compute_bounds, merge_elements
from snaptui.core.box import Box
from snaptui.core.finding_kind import FindingKind

_SUMMARIES = {
    FindingKind.TEXT_CHANGED: "text changed",
    FindingKind.TEXT_CHANGED_THROUGHOUT: "text changed throughout",
    FindingKind.TEXT_CHANGED_SLIGHTLY: "text differs slightly throughout",
    FindingKind.FONT_CHANGED: "text in another size or face",
}


def find_text_elements(elements: ElementSets, displacement: DisplacementField, text_height: float) -> set[Element]:
    text = {element for element in (*elements.old, *elements.new) if _is_text_in_context(element, text_height)}
    # Touching letters look like a graphic, but are text if the other image has text of a similar height there.
    for cluster in find_clusters(elements, displacement):
        for side, opposite_side in (cluster.old, cluster.new), (cluster.new, cluster.old):
            heights = [element.box.height for element in opposite_side if element.is_text]
            text.update(
                element
                for element in side
                if element.is_two_tone
                and any(element.box.height / height in thresholds.SIMILAR_TEXT_HEIGHT_RATIO for height in heights)
            )
    return text


def is_mostly_text(elements: Sequence[Element], text_height: float) -> bool:
    text_width = sum(element.box.width for element in elements if _is_text_in_context(element, text_height))
    return 2 * text_width > sum(element.box.width for element in elements)


def _is_text_in_context(element: Element, text_height: float) -> bool:
    """Extend `Element.is_text` to single letters and to the short words of a phrase."""
    if element.is_text:
        return element.box.height < thresholds.MAX_TEXT_LINE_TEXT_HEIGHTS * text_height
    (width, height), phrase = element.extent.size, element.phrase
    if phrase is None or not phrase.is_text:
        letter_heights = thresholds.SINGLE_LETTER_TEXT_HEIGHTS
        return (
            width < thresholds.MAX_SINGLE_LETTER_ASPECT_RATIO * height
            and letter_heights.low * text_height < height < letter_heights.high * text_height
            and element.is_two_tone
        )
    if element not in (phrase.parts[0], phrase.parts[-1]):
        return True
    # The first or last part of a phrase can be an icon.
    words = [word for word in phrase.parts if word is not element]
    if _measure_stroke_radius(element) > thresholds.MAX_STROKE_WIDTH_RATIO * max(map(_measure_stroke_radius, words)):
        return False
    return width < thresholds.MAX_END_LETTER_ASPECT_RATIO * height or any(
        -element.box.get_x_overlap(word.box) < thresholds.MAX_LETTER_GAP_RATIO * word.box.height
        and element.box.height <= word.box.height + thresholds.LETTER_HEIGHT_TOLERANCE_PIXELS
        for word in words
    )


def _measure_stroke_radius(element: Element) -> float:
    """Return half of the width of the thickest stroke."""
    strokes = element.coverage > thresholds.STROKE_COVERAGE
    return float(cv2.distanceTransform(strokes.view(np.uint8), cv2.DIST_L2, 3).max())


def classify_text_change(
    group: ElementSets, counterparts: Mapping[Element, Element], text_height: float, *, is_rerasterized: bool
) -> RegionChange | None:
    """Return a change that covers the whole line, or None if `group` is not part of a line in both images.

    `counterparts` maps each matched element, of either image, to its match.
    """
    is_old_text, is_new_text = is_mostly_text(group.old, text_height), is_mostly_text(group.new, text_height)
    old_line = _find_line_box(group.old, group.new, counterparts)
    new_line = _find_line_box(group.new, group.old, counterparts)
    if not ((is_old_text or is_new_text) and old_line and new_line):
        return None
    height_difference = abs(old_line.height - new_line.height)
    kind = FindingKind.TEXT_CHANGED
    if group.has_both_sides:
        old, new = merge_elements(group.old), merge_elements(group.new)
        if is_old_text != is_new_text and height_difference > thresholds.LINE_HEIGHT_TOLERANCE_PIXELS:
            # A dash, or one or two letters, is recognized as text only because a word takes its position.
            word, symbol = (old, new) if is_old_text else (new, old)
            if symbol.box.height >= word.box.height or not symbol.is_two_tone or symbol.is_solid:
                return None
        if _has_different_font(old, new):
            return _create_font_change(new_line, old_line)
        if is_rerasterized or is_different_throughout(_merge_phrases(group.old), _merge_phrases(group.new)):
            may_be_rerasterized = compute_residual(old, new) < thresholds.MAX_RERASTERIZED_TEXT_RESIDUAL
            kind = FindingKind.TEXT_CHANGED_SLIGHTLY if may_be_rerasterized else FindingKind.TEXT_CHANGED_THROUGHOUT
    displacement_scope: DisplacementScope | None = None
    if height_difference > thresholds.MIN_REWRAP_TEXT_HEIGHTS * text_height:
        displacement_scope = "row_and_below"
    elif abs(old_line.width - new_line.width) > thresholds.MAX_SAME_SIZE_PIXELS:
        displacement_scope = "row"
    return RegionChange(
        kind, _SUMMARIES[kind], new_line, old_line, displacement_scope=displacement_scope, text_sides="both"
    )


def _merge_phrases(words: Sequence[Element]) -> Element:
    return merge_elements([word.phrase or word for word in words])


def _find_line_box(
    words: Sequence[Element], opposite_words: Sequence[Element], counterparts: Mapping[Element, Element]
) -> Box | None:
    """Return the bounds of the phrases of `words` or, without any, of the matches of the opposite phrases."""
    words = words or [
        counterparts[sibling]
        for word in opposite_words
        if word.phrase
        for sibling in word.phrase.parts
        if sibling in counterparts
    ]
    return compute_bounds(word.phrase or word for word in words) if words else None


def _has_different_font(old: Element, new: Element) -> bool:
    """Return whether `new` is the text of `old` in a different size or weight."""
    widening = new.extent.width / max(old.extent.width, 1) - 1
    if (
        abs(new.extent.width - old.extent.width) >= thresholds.MIN_FONT_WIDENING_PIXELS
        and abs(widening) > thresholds.MIN_FONT_WIDENING_FRACTION
        and (new.extent.height - old.extent.height) * widening > 0
    ):
        return compute_scaled_correlation(old, new) > thresholds.MIN_RESIZED_TEXT_CORRELATION
    weight_change = float(new.coverage.sum() / max(old.coverage.sum(), 1)) - 1
    return (
        abs(weight_change) > thresholds.MIN_FONT_WEIGHT_FRACTION
        and weight_change * widening > thresholds.MIN_WEIGHT_WIDTH_PRODUCT_RATIO
        and compute_scaled_correlation(old, new) > thresholds.MIN_SAME_SHAPE_CORRELATION
    )


def _create_font_change(box: Box, old_box: Box | None, identity: str | None = None) -> RegionChange:
    kind = FindingKind.FONT_CHANGED
    return RegionChange(
        kind, _SUMMARIES[kind], box, old_box, identity=identity, displacement_scope="row_and_below", text_sides="both"
    )


def merge_line_changes(changes: Sequence[RegionChange], text_height: float) -> list[RegionChange]:
    """Merge the changed words of each line, and the words that were added to or removed from its ends."""
    lines: list[RegionChange] = []
    remainder: list[RegionChange] = []
    for change in sorted(changes, key=lambda change: change.text_sides != "both"):
        for index, line in enumerate(lines if change.text_sides else ()):
            if merged := _extend_line(line, change, text_height):
                lines[index] = merged
                break
        else:
            (lines if change.text_sides == "both" else remainder).append(change)
    return lines + remainder


def _extend_line(line: RegionChange, change: RegionChange, text_height: float) -> RegionChange | None:
    """Return `line` merged with `change`, or None if the text of `change` is not in that line."""
    old_box, new_box = line.old_box, line.box
    if old_box and change.old_box and change.text_sides != "new":
        if not _is_in_same_line(old_box, change.old_box, text_height):
            return None
        old_box = Box.union([old_box, change.old_box])
    if change.text_sides != "old":
        if not _is_in_same_line(new_box, change.box, text_height):
            return None
        new_box = Box.union([new_box, change.box])
    kind = line.kind if line.kind == change.kind else FindingKind.TEXT_CHANGED
    return replace(
        line,
        kind=kind,
        summary=_SUMMARIES[kind],
        box=new_box,
        old_box=old_box,
        identity=f"{line.identity} {change.identity}",
        displacement_scope=line.displacement_scope or (None if change.text_sides == "both" else "row"),
    )


def _is_in_same_line(first: Box, second: Box, text_height: float) -> bool:
    min_overlap = thresholds.MIN_SAME_LINE_FRACTION * min(first.height, second.height)
    return first.get_y_overlap(second) > min_overlap and first.get_x_overlap(second) > -text_height


def detect_global_font_change(changes: Sequence[RegionChange], result: MatchResult) -> list[RegionChange]:
    """Reclassify all changed lines as font changes if nearly every line changed, and in a consistent way."""
    lines = [(change.old_box, change.box) for change in changes if change.text_sides == "both" and change.old_box]
    unchanged_count = sum(match.is_foreground and match.old.is_text for match in result.matches)
    net_growth_count = abs(np.sign([new.height - old.height for old, new in lines]).sum())
    is_resized = len(
        lines
    ) >= thresholds.MIN_RESIZED_LINE_COUNT and net_growth_count >= thresholds.MIN_RESIZED_LINE_FRACTION * len(lines)
    is_restyled = len(lines) >= thresholds.MIN_RESTYLED_LINE_COUNT and all(
        new.width / old.width in thresholds.RESTYLED_WIDTH_RATIO for old, new in lines
    )
    has_unchanged_text = unchanged_count > thresholds.MAX_UNCHANGED_LINE_RATIO * len(lines)
    if has_unchanged_text or not (is_resized or is_restyled) or _is_rehinted(changes, lines, result):
        return list(changes)
    return [
        _create_font_change(change.box, change.old_box, change.identity) if change.text_sides == "both" else change
        for change in changes
    ]


def _is_rehinted(changes: Sequence[RegionChange], lines: Sequence[tuple[Box, Box]], result: MatchResult) -> bool:
    """Return whether most `lines` kept their shape and width. Hinting alone can make every line one pixel taller."""
    slight_count = sum(change.kind == FindingKind.TEXT_CHANGED_SLIGHTLY for change in changes)
    widening = float(np.median([new.width / old.width for old, new in lines])) - 1
    is_shape_explained = result.is_resampled or slight_count >= thresholds.MIN_REHINTED_LINE_FRACTION * len(lines)
    return is_shape_explained and abs(widening) <= thresholds.MAX_REHINTED_WIDENING_FRACTION
