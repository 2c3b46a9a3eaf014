"""Spacing as signed changes of the gaps between neighbors, which do not depend on the position in the screenshot."""

from collections.abc import Iterator, Sequence

import numpy as np

from snaptui.analysis.image.arrays import get_origins_and_sizes
from snaptui.analysis.image.matching.result import Match
from snaptui.core.box import X_AXIS, Y_AXIS

# The names of a horizontal and of a vertical difference, for the first element of a row and for the others.
_ROW_START_NAMES = "left margin", "vertical gap"
_ROW_NEIGHBOR_NAMES = "horizontal gap", "vertical alignment"


def list_gap_changes(moved: Sequence[Match], all_matches: Sequence[Match]) -> tuple[str, ...]:
    """Return each distinct change, such as "vertical gap +8 px", between an element and its left or upper neighbor."""
    moved_elements = {match.old for match in moved}
    matches = [match for match in all_matches if match.is_foreground or match.old in moved_elements]
    return tuple(sorted(set(_list_changes(matches, [match.old in moved_elements for match in matches]))))


def _list_changes(matches: Sequence[Match], has_moved: Sequence[bool]) -> Iterator[str]:
    starts, sizes = get_origins_and_sizes([match.old.box for match in matches])
    ends = starts + sizes
    shifts = np.round([match.shift for match in matches]).astype(int) * np.array(has_moved)[:, None]
    for index in range(len(matches)):
        overlaps = (starts < ends[index]) & (ends > starts[index])
        precedes = ends <= starts[index] + 2  # Each box includes one pixel of background.
        # In reading order, an element follows one in its row, or else the rows above it.
        row_neighbors = np.flatnonzero(precedes[:, X_AXIS] & overlaps[:, Y_AXIS] & ~precedes[:, Y_AXIS])
        upper_neighbors = np.flatnonzero(precedes[:, Y_AXIS])
        if row_neighbors.size:
            difference = shifts[index] - shifts[row_neighbors[ends[row_neighbors, X_AXIS].argmax()]]
            names = _ROW_NEIGHBOR_NAMES
        else:
            difference, names = shifts[index].copy(), _ROW_START_NAMES
            if upper_neighbors.size:
                difference[Y_AXIS] -= shifts[upper_neighbors[ends[upper_neighbors, Y_AXIS].argmax()], Y_AXIS]
        yield from (f"{name} {pixels:+} px" for name, pixels in zip(names, difference, strict=True) if pixels)
