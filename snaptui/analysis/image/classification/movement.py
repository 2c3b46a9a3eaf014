"""Classifies moved elements as spacing changes (same order), layout changes, or displacements by another change."""

from collections.abc import Sequence

import numpy as np

from snaptui.analysis.image.arrays import Array, compute_max_difference, get_origins_and_sizes
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.controls import is_choice_group
from snaptui.analysis.image.classification.gaps import list_gap_changes
from snaptui.analysis.image.classification.indicators import detect_label_switch
from snaptui.analysis.image.classification.local_differences import has_only_shifted_strokes
from snaptui.analysis.image.classification.region_change import RegionChange, exclude_categories
from snaptui.analysis.image.matching.result import Match, select_foreground
from snaptui.analysis.image.matching.similarity import has_different_background, is_resampled
from snaptui.analysis.image.segmentation.elements import compute_bounds
from snaptui.core.box import Vector
from snaptui.core.categories import Category
from snaptui.core.changes import compute_fingerprint
from snaptui.core.finding_kind import FindingKind
from snaptui.core.text import format_count


def has_moved(match: Match, text_height: float, *, is_rerasterized: bool) -> bool:
    old, new = match.old, match.new
    dx, dy = map(abs, match.shift)
    if not match.is_foreground:
        if min(old.box.short_side, new.box.short_side) < thresholds.MIN_MOVABLE_SEGMENT_PIXELS or _is_resampled(match):
            return False
        if old.is_line:
            return _has_line_moved(match, text_height)
        return (
            match.is_exact
            and max(dx, dy) > thresholds.SNAP_PIXELS
            and old.box.short_side >= thresholds.MIN_MOVABLE_CORNER_PIXELS
            and old.contrast >= thresholds.MAX_SHADOW_CONTRAST_LEVELS
        )
    if match.is_exact or match.is_recolored_graphic:
        return dy > 0 or dx > (thresholds.SNAP_PIXELS if is_rerasterized else 0)
    if not is_rerasterized and old.box.intersects(new.box) and has_only_shifted_strokes(old, new):
        return True
    if old.box == new.box and old.is_solid:
        return False
    if has_different_background(old, new) and not old.is_text:
        box_offset = compute_max_difference(old.box.origin, new.box.origin)
        return min(max(dx, dy), box_offset) > thresholds.MAX_RECOLORED_SHIFT_PIXELS
    max_dx = thresholds.MAX_SUBPIXEL_SHIFT_PIXELS
    if match.residual > thresholds.MAX_SAME_RASTERIZER_RESIDUAL and old.is_text:
        max_dx = thresholds.RERASTERIZED_TEXT_SHIFT_PIXELS.get_limit(old.box.width)
    return dx > max_dx or dy > thresholds.MAX_SUBPIXEL_SHIFT_PIXELS


def _is_resampled(match: Match, end_margin: int = 0) -> bool:
    old, new = match.old, match.new
    return is_resampled(old, new.image, end_margin=end_margin) and is_resampled(new, old.image, end_margin=end_margin)


def _has_line_moved(match: Match, text_height: float) -> bool:
    old, new = match.old, match.new
    axis, cross_axis = old.axis, old.cross_axis
    is_restyled = not np.array_equal(old.profile, new.profile)
    # A line ends where its corner becomes visible, which depends on the colors and the rasterizer.
    restyling_tolerance = thresholds.RESTYLED_BORDER_TEXT_HEIGHTS * text_height if is_restyled else 0
    is_border_static = (
        compute_max_difference(old.outer_box, new.outer_box) <= thresholds.SNAP_PIXELS + restyling_tolerance
    )
    end_offsets = old.box.get_start(axis) - new.box.get_start(axis), old.box.get_end(axis) - new.box.get_end(axis)
    if max(map(abs, end_offsets)) > (text_height if is_border_static else 0):
        return True
    if _is_resampled(match, end_margin=round(text_height)):
        return False
    is_start_different = old.box.get_start(cross_axis) != new.box.get_start(cross_axis)
    return is_start_different and abs(match.shift[cross_axis]) > thresholds.MAX_LINE_SHIFT_PIXELS


def detect_reordering(matches: Sequence[Match], text_height: float) -> RegionChange | None:
    """Find pairs of elements that swapped sides, or that changed between a row and a column."""
    min_side = thresholds.MIN_LAYOUT_ELEMENT_TEXT_HEIGHTS * text_height
    matches = [match for match in select_foreground(matches) if match.old.box.long_side > min_side]
    old_starts, old_sizes = get_origins_and_sizes(match.old.box for match in matches)
    new_starts, new_sizes = get_origins_and_sizes(match.new.box for match in matches)
    shifts = new_starts - old_starts
    if not matches or not np.ptp(shifts, axis=0).any():
        return None
    can_wrap = np.array([match.old.phrase is not None for match in matches])  # The words of a sentence.
    reordered = []
    for index, match in enumerate(matches):
        old_x_order, old_y_order = _compare_positions(old_starts, old_sizes, index)
        new_x_order, new_y_order = _compare_positions(new_starts, new_sizes, index)
        is_swapped = (old_x_order * new_x_order < 0) & (old_y_order == 0) & (new_y_order == 0)
        is_swapped |= (old_y_order * new_y_order < 0) & ((old_x_order == 0) | (new_x_order == 0))
        is_transposed = (old_y_order == 0) & (old_x_order != 0) & (new_x_order == 0) & (new_y_order != 0)
        is_transposed |= (new_y_order == 0) & (new_x_order != 0) & (old_x_order == 0) & (old_y_order != 0)
        is_transposed &= (np.abs(shifts - shifts[index]).min(axis=1) > text_height) & ~(can_wrap | can_wrap[index])
        if (is_swapped | is_transposed).any():
            reordered.append(match)
    if not reordered:
        return None
    old_elements = [match.old for match in reordered]
    old_box, box = compute_bounds(old_elements), compute_bounds(match.new for match in reordered)
    if is_choice_group(old_elements, text_height):
        return RegionChange(FindingKind.CONTROL_STATE_CHANGED, "another option is checked", box, old_box)
    summary = f"{format_count(len(reordered), 'element')} reordered"
    return RegionChange(FindingKind.ELEMENTS_REORDERED, summary, box, old_box, displacement_scope="row_and_below")


def _compare_positions(starts: Array, sizes: Array, index: int) -> Array:
    """Return, for each axis and box, -1 if the box precedes the box at `index`, 1 if it follows, and 0 otherwise."""
    starts, ends = starts + thresholds.ORDER_INSET_PIXELS, starts + sizes - thresholds.ORDER_INSET_PIXELS
    return ((starts >= ends[index]).astype(int) - (ends <= starts[index])).T


def exclude_displaced(moved: Sequence[Match], changes: Sequence[RegionChange], text_height: float) -> list[Match]:
    """Drop the matches whose movement is a result of one of `changes`."""
    causes = [change for change in changes if change.displacement_scope]
    total_width_change = sum(abs(cause.box.width - cause.old_box.width) for cause in causes if cause.old_box)

    def is_displaced(match: Match, cause: RegionChange) -> bool:
        if cause.displacement_scope == "row_and_below":
            top = min(cause.box.y, (cause.old_box or cause.box).y)
            return match.old.outer_box.bottom > top - thresholds.DISPLACEMENT_ABOVE_TEXT_HEIGHTS * text_height
        row = cause.box.expand(thresholds.DISPLACEMENT_ROW_TEXT_HEIGHTS * text_height)
        return (
            row.get_y_overlap(match.new.box) > 0
            and abs(match.shift.y) < thresholds.SNAP_PIXELS
            and abs(match.shift.x) <= total_width_change + thresholds.DISPLACEMENT_TOLERANCE_PIXELS
        )

    # An addition or removal shifts everything below it equally. A spacing change shifts each row by a different offset.
    foreground = select_foreground(moved)
    y_shifts = {round(match.shift.y / thresholds.DISPLACEMENT_TOLERANCE_PIXELS) for match in foreground} - {0}
    has_extra_shifts = len(y_shifts) > thresholds.MAX_SHIFT_COUNT_PER_CHANGE * len(causes) + 1
    if has_extra_shifts and not exclude_categories(causes, Category.CONTENT_CHANGE):
        return foreground
    return [match for match in moved if not any(is_displaced(match, cause) for cause in causes)]


def classify_movement(
    moved: Sequence[Match], all_matches: Sequence[Match], canvas_size_change: Vector, text_height: float, y_offset: int
) -> RegionChange:
    """Describe `moved` as one change.

    `canvas_size_change` is the absolute change in image size, and `y_offset` is the screenshot row at which the boxes
    have y=0.
    """
    foreground, segments = select_foreground(moved), [match for match in moved if not match.is_foreground]
    shift_ranges = np.ptp([(0, 0), *(match.shift for match in foreground)], axis=0) + canvas_size_change
    max_dx, max_dy = (
        thresholds.BORDER_SPACING_RATIO * shift_ranges + thresholds.BORDER_SPACING_TEXT_HEIGHTS * text_height
    )
    # A bar, a tab indicator or a panel can move or stretch further than the spacing around it explains.
    outliers = [
        match
        for match in segments
        if (np.abs(np.subtract(match.old.box, match.new.box)) > (max_dx, max_dy, max_dx, max_dy)).any()
    ]
    outliers += _find_resized_bars(segments, has_moved_content=bool(foreground))
    if outliers:
        box_pairs = [(match.old.outer_box, match.new.outer_box) for match in outliers]
        return detect_label_switch(box_pairs, all_matches, text_height) or _describe_border_move(outliers)
    if relocated := [
        match for match in foreground if _is_relocated(match, all_matches, canvas_size_change, text_height)
    ]:
        summary = f"content moved {_format_shift(relocated[0].shift)}"
        box = compute_bounds(match.new for match in relocated)
        return RegionChange(FindingKind.ELEMENTS_MOVED, summary, box, displacement_scope="row_and_below")
    return _describe_spacing(foreground or segments, all_matches, y_offset)


def _find_resized_bars(segments: Sequence[Match], *, has_moved_content: bool) -> list[Match]:
    """Return the segments of resized empty borders. Such a border can be a bar whose size represents a value."""
    resized = []
    for match in segments:
        old, new = match.old.outer_box, match.new.outer_box
        if match.old.is_border_empty and match.new.is_border_empty and old.short_side >= thresholds.MIN_BAR_SIDE_PIXELS:
            size_difference = abs(old.height - new.height) if has_moved_content else old.get_size_difference(new)
            if size_difference > thresholds.BAR_SIZE_TOLERANCE_PIXELS:
                resized.append(match)
    return resized


def _describe_border_move(segments: Sequence[Match]) -> RegionChange:
    farthest = max(segments, key=lambda match: compute_max_difference(match.old.box, match.new.box))
    old, new = farthest.old.outer_box.expand(-1), farthest.new.outer_box.expand(-1)  # Without the background margin.
    if old.size != new.size:
        kind, identity = FindingKind.BORDER_RESIZED, compute_fingerprint("border size", old.size, new.size)
        summary = f"box resized {old.width}×{old.height} → {new.width}×{new.height}"
    else:
        shift = farthest.old.box.get_offset_to(farthest.new.box)
        kind, identity = FindingKind.BORDER_MOVED, compute_fingerprint("border shift", shift.x, shift.y)
        summary = f"border moved {_format_shift(shift)}"
    box = compute_bounds(match.new for match in segments)
    return RegionChange(kind, summary, box, identity=identity, displacement_scope="row_and_below")


def _is_relocated(match: Match, all_matches: Sequence[Match], canvas_size_change: Vector, text_height: float) -> bool:
    """Return whether `match` moved further than a change in spacing explains."""
    if (
        match.old.phrase is not None
        or match.old.box.long_side < thresholds.MIN_LAYOUT_ELEMENT_TEXT_HEIGHTS * text_height
    ):
        return False
    max_spacing = thresholds.MAX_SPACING_TEXT_HEIGHTS * text_height
    if abs(match.shift.x) > max_spacing + canvas_size_change.x:
        return True
    # Vertical gaps accumulate, so a long move is spacing if another element moved a slightly shorter distance.
    distance = abs(match.shift.y)
    return distance > max_spacing and not any(
        thresholds.SNAP_PIXELS < distance - abs(reference.shift.y) <= max_spacing for reference in all_matches
    )


def _format_shift(shift: Vector) -> str:
    dx, dy = round(shift.x), round(shift.y)
    horizontal = f"{'right' if dx > 0 else 'left'} {abs(dx)} px" if dx else ""
    vertical = f"{'down' if dy > 0 else 'up'} {abs(dy)} px" if dy else ""
    return " and ".join(filter(None, (horizontal, vertical))) or "slightly"


def _describe_spacing(moved: Sequence[Match], all_matches: Sequence[Match], y_offset: int) -> RegionChange:
    """`moved` has either only foreground elements or only border segments."""
    is_foreground = moved[0].is_foreground
    shifts = list(dict.fromkeys(Vector(round(match.shift.x), round(match.shift.y)) for match in moved))
    longest = max(shifts, key=lambda shift: abs(shift.x) + abs(shift.y))
    if not is_foreground:
        summary = "border moved"
    elif len(shifts) > 1:
        summary = f"spacing: content moved {_format_shift(longest)} at most"
    else:
        first_row = min(match.old.box.y for match in moved)
        count_below = sum(match.old.box.y >= first_row for match in select_foreground(all_matches))
        noun = f"content below y={y_offset + first_row}" if longest.y and 1 < count_below <= len(moved) else "content"
        summary = f"{noun} moved {_format_shift(longest)}"
    identity = compute_fingerprint(is_foreground, sorted(map(tuple, shifts)))
    box, values = compute_bounds(match.new for match in moved), list_gap_changes(moved, all_matches)
    return RegionChange(FindingKind.SPACING_CHANGED, summary, box, identity=identity, values=values or (summary,))
