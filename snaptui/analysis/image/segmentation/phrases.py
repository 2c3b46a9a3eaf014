"""Groups glyphs into words, and words into phrases: runs of text on one line without a wide gap."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from snaptui.analysis.image.segmentation import thresholds
from snaptui.analysis.image.segmentation.elements import Element, Shape, compute_bounds, merge_elements
from snaptui.core.box import X_AXIS, Y_AXIS, Box


def group_phrases(glyphs: Sequence[Element], text_height: float) -> Iterator[Element]:
    """Split `glyphs` into rows and columns recursively (XY-cut), and yield a phrase for each remaining group."""
    stack = [glyphs] if glyphs else []
    while stack:
        group = stack.pop()
        subgroups = _split_rows(group, text_height)
        if len(subgroups) == 1:
            subgroups = _split_at_gaps(group, X_AXIS, thresholds.MAX_PHRASE_GAP_TEXT_HEIGHTS * text_height)
        if len(subgroups) == 1:
            subgroups = _split_overlapping_rows(group, text_height)
        if len(subgroups) == 1:
            yield _build_phrase(group, text_height)
        else:
            stack += reversed(subgroups)


def _split_rows(glyphs: Sequence[Element], text_height: float) -> list[list[Element]]:
    rows = _split_at_gaps(glyphs, Y_AXIS, 0)
    for index in reversed(range(len(rows) - 1)):
        upper, lower = compute_bounds(rows[index]), compute_bounds(rows[index + 1])
        # The dot of an "i" belongs to the row below it.
        if (
            upper.height < thresholds.MAX_DIACRITIC_TEXT_HEIGHTS * text_height
            and lower.y - upper.bottom < thresholds.MAX_DIACRITIC_GAP_TEXT_HEIGHTS * text_height
        ):
            rows[index : index + 2] = [rows[index] + rows[index + 1]]
    return rows


def _split_overlapping_rows(glyphs: Sequence[Element], text_height: float) -> list[list[Element]]:
    """Split by vertical center, for lines whose descenders extend into the next line."""
    max_glyph_height = max(glyph.box.height for glyph in glyphs)
    if compute_bounds(glyphs).height <= thresholds.MAX_SINGLE_LINE_HEIGHT_RATIO * max_glyph_height:
        return [list(glyphs)]
    ordered = sorted(glyphs, key=lambda glyph: glyph.box.center.y)
    rows = [[ordered[0]]]
    for previous, glyph in itertools.pairwise(ordered):
        if glyph.box.center.y - previous.box.center.y > thresholds.MIN_LINE_DISTANCE_TEXT_HEIGHTS * text_height:
            rows.append([])
        rows[-1].append(glyph)
    return rows


def _split_at_gaps(glyphs: Sequence[Element], axis: int, max_gap: float) -> list[list[Element]]:
    groups: list[list[Element]] = []
    group_end = -np.inf
    for glyph in sorted(glyphs, key=lambda glyph: glyph.box.get_start(axis)):
        # Each box includes one pixel of background on each side.
        if glyph.box.get_start(axis) + 1 - group_end > max_gap:
            groups.append([])
        groups[-1].append(glyph)
        group_end = max(group_end, glyph.box.get_end(axis) - 1)
    return groups


def _build_phrase(glyphs: Sequence[Element], text_height: float) -> Element:
    line_height = min(compute_bounds(glyphs).height, thresholds.MAX_LINE_TEXT_HEIGHTS * text_height)
    max_gap = max(thresholds.MIN_WORD_GAP_PIXELS, thresholds.MAX_WORD_GAP_RATIO * line_height)
    words = [merge_elements(group) for group in _split_at_gaps(glyphs, X_AXIS, max_gap)]
    if len(words) == 1:
        phrase = words[0]
    else:
        phrase = merge_elements(words)
        phrase.parts = words
        for word in words:
            word.phrase = phrase
    phrase.parts = _split_repeated_shape(phrase) or phrase.parts
    return phrase


def _split_repeated_shape(row: Element) -> list[Element]:
    """Return the items of `row` if it repeats one shape, as the stars of a rating do. Otherwise return no items."""
    x, y, width, height = row.box
    if height < thresholds.MIN_REPEAT_HEIGHT_PIXELS or width / height not in thresholds.REPEAT_ASPECT_RATIO:
        return []
    mask, column_sums = row.mask, row.mask.sum(axis=0)
    if np.abs(column_sums - column_sums[::-1]).mean() > thresholds.MAX_REPEAT_ASYMMETRY_FRACTION * height:
        return []
    periods = range(height // 2, int(thresholds.MAX_REPEAT_PERIOD_RATIO * height))
    mismatches = {period: np.mean(mask[:, period:] != mask[:, :-period]) for period in periods}
    period = min(mismatches, key=mismatches.__getitem__)
    item_count = round((width - height) / period) + 1
    item_width = width - (item_count - 1) * period
    if (
        period < thresholds.MIN_REPEAT_PERIOD_RATIO * height
        or mismatches[period] > thresholds.MAX_IN_PHASE_MISMATCH_FRACTION
        or max(mismatches.values()) < thresholds.MIN_OUT_OF_PHASE_MISMATCH_FRACTION
        or item_width <= 0
    ):
        return []
    return [
        Element(
            Shape.FOREGROUND, Box(x + left, y, item_width, height), row.image, mask[:, left : left + item_width].copy()
        )
        for left in range(0, item_count * period, period)
    ]
