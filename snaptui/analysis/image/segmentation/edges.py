"""Edge detection and connected components."""

from dataclasses import dataclass

import cv2
import numpy as np

from snaptui.analysis.image.arrays import Array, Mask, apply_threshold, compute_neighbor_differences
from snaptui.core.box import X_AXIS, Y_AXIS


@dataclass(frozen=True, slots=True)
class EdgeMap:
    image: Array
    vertical_edges: Mask
    """The pixels that differ from their left or right neighbor."""
    horizontal_edges: Mask
    """The pixels that differ from their upper or lower neighbor."""
    labels: Array
    """Each pixel's component index plus 1, or 0 if the pixel is not on an edge."""
    boxes: Array
    """A row of x, y, width and height for each component."""
    pixel_counts: Array


def detect_edges(image: Array, tolerance: int) -> EdgeMap:
    """Find and label the pixels that differ from a neighbor by more than `tolerance` levels."""
    horizontal = apply_threshold(compute_neighbor_differences(image, Y_AXIS), tolerance)
    vertical = apply_threshold(compute_neighbor_differences(image, X_AXIS), tolerance)
    horizontal[1:] |= horizontal[:-1].copy()
    vertical[:, 1:] |= vertical[:, :-1].copy()
    mask = vertical | horizontal

    # `connectedComponentsWithStats` is slower, because it also visits every background pixel.
    label_count, labels = cv2.connectedComponents(mask.view(np.uint8))
    component_count = label_count - 1
    pixel_indexes = np.flatnonzero(mask)
    component_indexes = labels.ravel()[pixel_indexes].astype(np.intp) - 1
    rows, columns = np.divmod(pixel_indexes, mask.shape[1])
    starts, ends = np.full((2, component_count), mask.size), np.zeros((2, component_count), int)
    for axis, coordinates in (X_AXIS, columns), (Y_AXIS, rows):
        np.minimum.at(starts[axis], component_indexes, coordinates)
        np.maximum.at(ends[axis], component_indexes, coordinates)
    boxes = np.column_stack([*starts, *(ends - starts + 1)])
    return EdgeMap(
        image, vertical, horizontal, labels, boxes, np.bincount(component_indexes, minlength=component_count)
    )
