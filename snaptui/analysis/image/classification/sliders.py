"""Detects changes to progress bars and sliders. Their positions are values, and must not be classified as spacing."""

from collections.abc import Iterator, Sequence

import numpy as np

from snaptui.analysis.image.arrays import Array, Mask, compute_difference_mask, compute_step_sizes, crop_image
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.indicators import is_underline_of_same_label
from snaptui.analysis.image.classification.region_change import RegionChange
from snaptui.analysis.image.matching.result import Match, MatchResult, select_foreground
from snaptui.analysis.image.segmentation.elements import Element, Shape
from snaptui.core.box import Box
from snaptui.core.changes import compute_fingerprint
from snaptui.core.finding_kind import FindingKind


def detect_progress_changes(matches: Sequence[Match], text_height: float) -> Iterator[RegionChange]:
    longest_lines = {
        (match.old.outer_box, match.new.outer_box): match
        for match in sorted(matches, key=lambda match: match.old.box.width)
        if match.old.shape is Shape.HORIZONTAL and match.old.is_border_empty and match.new.is_border_empty
    }
    for (old, new), line in longest_lines.items():
        is_resized = abs(old.height - new.height) > thresholds.BAR_HEIGHT_TOLERANCE_PIXELS
        if is_resized or old.width < thresholds.MIN_TRACK_ASPECT_RATIO * old.height:
            continue
        old_boundaries, new_boundaries = (
            _find_color_boundaries(line.old.image, old),
            _find_color_boundaries(line.new.image, new),
        )
        if not all(0 < len(values) <= thresholds.MAX_BOUNDARY_COUNT for values in (old_boundaries, new_boundaries)):
            continue
        if len(old_boundaries) == len(new_boundaries):
            boundary_shift = np.abs(np.subtract(old_boundaries, new_boundaries)).max()
        else:  # One side of a knob can be invisible in one theme.
            boundary_shift = np.abs(np.subtract.outer(old_boundaries, new_boundaries)).min()
        tolerance = thresholds.BAR_SHIFT_TOLERANCE_PIXELS.get_limit(abs(old.width - new.width))
        if boundary_shift * new.width > tolerance and not is_underline_of_same_label(line, matches, text_height):
            yield _describe_value_change(
                FindingKind.PROGRESS_CHANGED, np.mean(old_boundaries), np.mean(new_boundaries), new, old
            )


def _find_color_boundaries(image: Array, bar: Box) -> list[float]:
    """Return the positions, from 0 to 1, at which the color changes along the middle row of `bar`."""
    is_step = compute_step_sizes(crop_image(image, bar)[bar.height // 2], 0) > thresholds.MIN_BOUNDARY_LEVELS
    left_margin, right_margin = thresholds.BOUNDARY_MARGINS_PIXELS
    starts = np.flatnonzero(is_step[1:] & ~is_step[:-1]).tolist()
    return [(start + 1) / bar.expand(-1).width for start in starts if left_margin < start < bar.width - right_margin]


def detect_moved_sliders(result: MatchResult) -> Iterator[RegionChange]:
    """Detect knobs that are separate elements from their tracks."""
    for match in select_foreground(result.matches):
        old, new = match.old, match.new
        if old.box == new.box or not (_is_knob(old) and _is_knob(new)):
            continue
        if result.displacement.predict_box(old.box).get_y_overlap(new.box) <= 0:
            continue
        (old_left_length, old_right_length), (new_left_length, new_right_length) = (
            _measure_track(old),
            _measure_track(new),
        )
        old_length, new_length = old_left_length + old_right_length, new_left_length + new_right_length
        if min(old_length, new_length) < thresholds.MIN_TRACK_ASPECT_RATIO * old.box.width:
            continue
        old_value, new_value = old_left_length / old_length, new_left_length / new_length
        if abs(old_value - new_value) * new_length > thresholds.KNOB_SHIFT_TOLERANCE_PIXELS.get_limit(
            abs(old_length - new_length)
        ):
            track = Box(new.box.x - new_left_length, new.box.y, new.box.width + new_length, new.box.height)
            box = track.expand(thresholds.MATCH_MARGIN_PIXELS)
            yield _describe_value_change(FindingKind.SLIDER_MOVED, old_value, new_value, box, old.box)


def _describe_value_change(
    kind: FindingKind, old_value: float, new_value: float, box: Box, old_box: Box
) -> RegionChange:
    old, new = f"{old_value:.0%}", f"{new_value:.0%}"
    noun = "slider" if kind == FindingKind.SLIDER_MOVED else "bar"
    return RegionChange(kind, f"{noun} {old} → {new}", box, old_box, identity=compute_fingerprint(kind.value, old, new))


def _is_knob(element: Element) -> bool:
    is_square = abs(element.box.width - element.box.height) <= thresholds.KNOB_SQUARE_TOLERANCE_PIXELS
    return is_square and element.is_solid and element.is_two_tone


def _measure_track(knob: Element) -> tuple[int, int]:
    """Return the lengths of the line to the left and to the right of `knob`."""
    box = knob.box
    middle_row, top_row = knob.image[box.y + box.height // 2], knob.image[box.y]
    is_track = compute_difference_mask(middle_row[None], top_row[None], thresholds.MAX_SAME_COLOR_LEVELS)[0]

    def measure_run(outward_pixels: Mask) -> int:
        nearby = outward_pixels[: box.width // 2]  # A gap can separate the track from the knob.
        if not nearby.any():
            return 0
        start = int(nearby.argmax())
        return start + int(np.append(outward_pixels[start:], False).argmin())

    return measure_run(is_track[: box.x][::-1]), measure_run(is_track[box.right :])
