"""Detects a selection indicator (a pill, underline, side bar or check mark) that moved to a different label.

A change in spacing never separates an indicator from its label.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from snaptui.analysis.image.arrays import compute_max_difference
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.region_change import RegionChange, create_selection_change
from snaptui.analysis.image.matching.result import Match, select_foreground
from snaptui.analysis.image.segmentation.elements import Shape, compute_bounds
from snaptui.core.box import X_AXIS, Y_AXIS, Box, Vector


def detect_moved_indicator(matches: Sequence[Match], text_height: float) -> RegionChange | None:
    box_pairs = dict.fromkeys(_find_line_indicators(matches, text_height))
    # Indicators of equal size are easily mismatched with each other.
    size_counts = Counter(old.size for old, _ in box_pairs)
    moved = [(old, new) for old, new in box_pairs if old != new and size_counts[old.size] == 1]
    return detect_label_switch(moved, matches, text_height) or _detect_moved_check_mark(matches, text_height)


def detect_label_switch(
    box_pairs: Sequence[tuple[Box, Box]], matches: Sequence[Match], text_height: float
) -> RegionChange | None:
    """`box_pairs` has the old and new box of each possible indicator."""
    labels = _select_labels(matches) if box_pairs else []
    for old, new in box_pairs:
        is_resized = abs(old.height - new.height) > thresholds.INDICATOR_HEIGHT_TOLERANCE_PIXELS
        if is_resized or old.height > thresholds.MAX_INDICATOR_TEXT_HEIGHTS * text_height:
            continue
        old_labels = {label for label in labels if _is_indicator_of(old, label.old.box, text_height)}
        new_labels = {label for label in labels if _is_indicator_of(new, label.new.box, text_height)}
        if old_labels and new_labels and old_labels.isdisjoint(new_labels):
            box = Box.union([new, *(label.new.box for label in old_labels | new_labels)])
            return create_selection_change(box.expand(text_height))
    return None


def _detect_moved_check_mark(matches: Sequence[Match], text_height: float) -> RegionChange | None:
    """Detect an icon that moved alone from the row or column of one label to that of another."""
    foreground = select_foreground(matches)
    icons = [
        match
        for match in foreground
        if compute_max_difference(match.old.box.origin, match.new.box.origin) > text_height
        and match.old.box.long_side < thresholds.MIN_PICTURE_TEXT_HEIGHTS * text_height
    ]

    def is_aligned(first: Vector, second: Vector, axis: int) -> bool:
        return abs(first[axis] - second[axis]) < thresholds.ALIGNMENT_TEXT_HEIGHTS * text_height

    for icon in icons[: thresholds.MAX_CHECK_MARK_COUNT]:
        axis = Y_AXIS if abs(icon.shift.y) > abs(icon.shift.x) else X_AXIS
        labels = [match for match in foreground if match is not icon]
        if any(is_aligned(label.shift, icon.shift, axis) for label in labels):
            continue
        old_labels = {label for label in labels if is_aligned(label.old.box.center, icon.old.box.center, axis)}
        new_labels = {label for label in labels if is_aligned(label.new.box.center, icon.new.box.center, axis)}
        if old_labels - new_labels and new_labels - old_labels:
            return create_selection_change(compute_bounds([icon.old, icon.new]).expand(thresholds.MATCH_MARGIN_PIXELS))
    return None


def is_underline_of_same_label(line: Match, matches: Sequence[Match], text_height: float) -> bool:
    """Return whether `line` has an underline that is centered on the same label in both images."""

    def is_centered(underline: Box, label: Box) -> bool:
        offset = abs(underline.center.x - label.center.x)
        return offset < thresholds.MAX_UNDERLINE_OFFSET_PIXELS and _is_indicator_of(underline, label, text_height)

    old, new = line.old.underline, line.new.underline
    if old is None or new is None:
        return False
    return any(
        is_centered(old.box, label.old.box) and is_centered(new.box, label.new.box) for label in _select_labels(matches)
    )


def _find_line_indicators(matches: Sequence[Match], text_height: float) -> Iterator[tuple[Box, Box]]:
    """Yield the old and new box of each underline or side bar."""
    max_thickness = thresholds.MAX_INDICATOR_THICKNESS_TEXT_HEIGHTS * text_height
    for match in matches:
        old, new = match.old, match.new
        boxes = old.outer_box, new.outer_box
        if not match.is_exact and old.underline and new.underline:
            yield old.underline.box, new.underline.box
        elif old.shape is not Shape.CORNER and all(
            box.short_side < max_thickness and box.long_side > text_height for box in boxes
        ):
            yield boxes


def _select_labels(matches: Sequence[Match]) -> list[Match]:
    return [
        match
        for match in select_foreground(matches)
        if match.old.box.short_side >= thresholds.MIN_LABEL_SIDE_PIXELS and not match.old.is_solid
    ]


def _is_indicator_of(indicator: Box, label: Box, text_height: float) -> bool:
    if indicator.height > thresholds.MIN_SIDE_BAR_ASPECT_RATIO * indicator.width:
        axis, cross_axis, max_gap = Y_AXIS, X_AXIS, thresholds.MAX_SIDE_BAR_GAP_TEXT_HEIGHTS * text_height
    else:
        axis, cross_axis, max_gap = X_AXIS, Y_AXIS, thresholds.MAX_UNDERLINE_GAP_TEXT_HEIGHTS * text_height
    if indicator.get_length(cross_axis) >= text_height:  # A pill must overlap its label.
        max_gap = 0
    min_overlap = thresholds.MIN_LABEL_OVERLAP_FRACTION * label.get_length(axis)
    return indicator.get_overlap(label, axis) > min_overlap and indicator.get_overlap(label, cross_axis) > -max_gap
