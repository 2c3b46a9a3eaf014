"""Detects selection changes that alter only colors, so that they are reported when COLOR_CHANGE is ignored.

A color change affects all similar items equally. A selection makes one item differ from its siblings, or match them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from snaptui.analysis.image.arrays import (
    Array,
    Color,
    compute_max_difference,
)
from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.classification.colors import ColorChange
from snaptui.analysis.image.classification.region_change import RegionChange, create_selection_change
from snaptui.analysis.image.matching.result import Match
from snaptui.analysis.image.matching.similarity import compute_residual
from snaptui.analysis.image.matching.thresholds import MAX_STATIC_RESIDUAL
from snaptui.analysis.image.segmentation.elements import Element, Shape
from snaptui.core.box import Box
from snaptui.core.finding_kind import FindingKind


@dataclass(frozen=True, slots=True)
class _Item:
    item_type: Literal["label", "tile", "border"]
    box: Box
    match: Match
    """For a border, the match of its top line."""

    def get_colors(self, element: Element) -> tuple[Color, Color]:
        """Return the background and foreground color of `element`, which is `match.old` or `match.new`."""
        if self.item_type == "label":
            return element.background, element.mean_color
        if self.item_type == "tile":
            return element.fill_color, element.fill_color
        profile = element.profile.tolist()
        # The last pixel of the top line's cross-section is the interior. The stroke differs most from the first pixel.
        return tuple(profile[-1]), tuple(max(profile, key=lambda color: compute_max_difference(color, profile[0])))


def detect_selection_change(matches: Sequence[Match], text_height: float) -> RegionChange | None:
    items = sorted(_find_items(matches), key=lambda item: item.match.is_exact)[: thresholds.MAX_ITEM_COUNT]
    if all(item.match.is_exact for item in items):
        return None
    old_styles = _compute_styles([item.get_colors(item.match.old) for item in items])
    new_styles = _compute_styles([item.get_colors(item.match.new) for item in items])
    if swapped := _find_swapped_items(items, old_styles, new_styles):
        return create_selection_change(_compute_selection_box(*swapped, text_height))
    if diverged := _find_diverged_items(items, old_styles, new_styles, text_height):
        box = _compute_selection_box(*diverged, text_height)
        return RegionChange(FindingKind.CONTROL_STATE_CHANGED, "an item's state changed", box)
    return None


def _compute_selection_box(first: _Item, second: _Item, text_height: float) -> Box:
    box = Box.union([first.box, second.box])
    if first.item_type == "border":
        return box.expand(thresholds.BORDER_SELECTION_MARGIN_TEXT_HEIGHTS * text_height)
    return box.expand(thresholds.LABEL_SELECTION_MARGIN_RATIO * first.box.height)


def exclude_moved_highlight(color_changes: Sequence[ColorChange], changes: Sequence[RegionChange]) -> list[ColorChange]:
    """Drop the fills that swapped colors in the rows of a moved selection. They can extend far beyond its labels."""
    rows = [change.box for change in changes if change.kind == FindingKind.SELECTION_MOVED]
    in_rows = [
        change for change in color_changes if any(row.get_y_overlap(change.box) == change.box.height for row in rows)
    ]
    reversed_pairs = {(change.new, change.old) for change in in_rows}
    return [
        change for change in color_changes if (change.old, change.new) not in reversed_pairs or change not in in_rows
    ]


def _find_items(matches: Sequence[Match]) -> Iterator[_Item]:
    top_lines: dict[Box, Match] = {}
    for match in sorted(matches, key=lambda match: (match.new.box.y, -match.new.box.width)):
        old, new = match.old, match.new
        if match.is_foreground:
            yield _Item("tile" if _is_tile(old) or _is_tile(new) else "label", new.box, match)
        elif (
            old.shape is Shape.HORIZONTAL
            and old.box.y - old.outer_box.y <= thresholds.MAX_TOP_EDGE_OFFSET_PIXELS
            and old.outer_box.height >= thresholds.MIN_ITEM_BORDER_HEIGHT_PIXELS
        ):
            top_lines.setdefault(new.outer_box, match)
    yield from (_Item("border", box, match) for box, match in top_lines.items())


def _is_tile(element: Element) -> bool:
    return (
        element.is_solid
        and not element.is_text
        and compute_max_difference(element.fill_color, element.background) > thresholds.MAX_SAME_COLOR_LEVELS
    )


def _find_swapped_items(items: Sequence[_Item], old_styles: Array, new_styles: Array) -> tuple[_Item, _Item] | None:
    """Find two items in one row or column that exchanged their styles."""
    max_same, min_different = thresholds.MAX_SAME_STYLE_LEVELS, thresholds.MIN_DIFFERENT_STYLE_LEVELS
    old_distances, new_distances = (
        _compute_distances(old_styles, old_styles),
        _compute_distances(new_styles, new_styles),
    )
    cross_distances = _compute_distances(old_styles, new_styles)
    # The more exactly two styles are exchanged, the less they need to differ.
    style_changes = np.minimum.outer(cross_distances.diagonal(), cross_distances.diagonal())
    max_errors = np.minimum(max_same, style_changes / thresholds.MIN_SWAP_PRECISION_RATIO)
    is_swapped = (style_changes > max_same) & (np.maximum(cross_distances, cross_distances.T) < max_errors)
    # A new theme changes all colors, so a swap is inferred from a third item, which resembles the first item in the
    # old image and the second item in the new image.
    is_border = np.array([item.item_type == "border" for item in items])
    has_diverged = (is_border[:, None] == is_border) & (old_distances < max_same) & (new_distances > min_different)
    has_converged = (old_distances > min_different) & (new_distances < max_same)
    is_changed = np.array([not item.match.is_exact for item in items])
    is_inferred = has_diverged.astype(np.float32) @ has_converged.astype(np.float32) > 0
    is_inferred &= (np.minimum(old_distances, new_distances) > min_different) & np.outer(is_changed, is_changed)
    for row, column in [*np.argwhere(is_swapped), *np.argwhere(is_inferred)]:
        first, second = items[row], items[column]
        is_aligned = first.box.get_x_overlap(second.box) > 0 or first.box.get_y_overlap(second.box) > 0
        if is_aligned and _is_sibling(first, second):
            return first, second
    return None


def _find_diverged_items(
    items: Sequence[_Item], old_styles: Array, new_styles: Array, text_height: float
) -> tuple[_Item, _Item] | None:
    """Find adjacent items in a row, such as chips or rating stars, that have the same style in only one image."""
    old_distances, new_distances = (
        _compute_distances(old_styles, old_styles),
        _compute_distances(new_styles, new_styles),
    )
    # A new theme can separate two colors slightly, so a small distance counts only beside an unchanged item.
    is_unchanged = np.abs(old_styles - new_styles).max(axis=1) < thresholds.MAX_SAME_STYLE_LEVELS
    min_distances = np.where(
        is_unchanged[:, None] | is_unchanged,
        thresholds.MIN_DIFFERENT_STYLE_LEVELS,
        thresholds.MIN_THEMED_DIFFERENT_STYLE_LEVELS,
    )
    has_diverged = np.minimum(old_distances, new_distances) < thresholds.MAX_SAME_STYLE_LEVELS
    has_diverged &= np.maximum(old_distances, new_distances) > min_distances
    max_gap = thresholds.MAX_NEIGHBOR_GAP_TEXT_HEIGHTS * text_height
    for row, column in np.argwhere(np.triu(has_diverged)).tolist():
        first, second = items[row], items[column]
        is_adjacent = first.box.get_y_overlap(second.box) > 0 and first.box.get_x_overlap(second.box) > -max_gap
        if not (is_adjacent and _is_sibling(first, second)):
            continue
        first_with_shared_style, first_with_distinct_style = first.match.old, first.match.new
        second_with_shared_style, second_with_distinct_style = second.match.old, second.match.new
        if old_distances[row, column] >= new_distances[row, column]:
            first_with_shared_style, first_with_distinct_style = first_with_distinct_style, first_with_shared_style
            second_with_shared_style, second_with_distinct_style = second_with_distinct_style, second_with_shared_style
        first_background, _ = first.get_colors(first_with_distinct_style)
        second_background, _ = second.get_colors(second_with_distinct_style)
        background_distance = thresholds.STYLE_BACKGROUND_RATIO * compute_max_difference(
            first_background, second_background
        )
        # If only the foreground color of a word changed, a color change is more likely than a selection.
        if (
            background_distance > min_distances[row, column]
            or first.item_type == "border"
            or (
                not first_with_shared_style.is_text
                and compute_residual(first_with_shared_style, second_with_shared_style) <= MAX_STATIC_RESIDUAL
            )
        ):
            return first, second
    return None


def _is_sibling(first: _Item, second: _Item) -> bool:
    if first.item_type != second.item_type or first.box.contains(second.box) or second.box.contains(first.box):
        return False
    min_height, max_height = sorted((first.box.height, second.box.height))
    if first.item_type == "border":
        return max_height - min_height <= thresholds.SIBLING_BORDER_TOLERANCE_PIXELS
    return (
        min_height >= thresholds.MIN_SIBLING_HEIGHT_PIXELS
        and max_height < thresholds.MAX_SIBLING_HEIGHT_RATIO * min_height
    )


def _compute_styles(color_pairs: Sequence[tuple[Color, Color]]) -> Array:
    """Return a style vector for each background and foreground color in `color_pairs`."""
    backgrounds, foregrounds = np.array(color_pairs, np.float32).swapaxes(0, 1)
    red, green, blue, _ = foregrounds.T
    return np.column_stack(
        [
            backgrounds * thresholds.STYLE_BACKGROUND_RATIO,
            foregrounds / thresholds.STYLE_FOREGROUND_DIVISOR,
            (red - green) / thresholds.STYLE_HUE_DIVISOR,
            (blue - green) / thresholds.STYLE_HUE_DIVISOR,
        ]
    )


def _compute_distances(first: Array, second: Array) -> Array:
    """Return the Chebyshev distance from each row of `first` to each row of `second`."""
    return np.max([np.abs(left[:, None] - right) for left, right in zip(first.T, second.T, strict=True)], axis=0)
