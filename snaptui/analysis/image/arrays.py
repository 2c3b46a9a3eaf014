"""Array operations that the stages share. Images and colors are 8-bit RGBA with premultiplied alpha."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from snaptui.core.box import X_AXIS, Box

type Array = NDArray[Any]
type Mask = NDArray[np.bool_]
type Color = tuple[int, ...]


def get_image_box(image: Array) -> Box:
    return Box(0, 0, image.shape[1], image.shape[0])


def get_bounding_box(mask: Mask) -> Box:
    return Box(*cv2.boundingRect(mask.view(np.uint8)))


def crop_image(image: Array, box: Box) -> Array:
    """Return a view of the part of `box` that is inside `image`."""
    x, y, width, height = box
    return image[max(0, y) : max(0, y + height), max(0, x) : max(0, x + width)]


def get_perimeter_pixels(image: Array) -> Array:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def pack_colors(image: Array) -> Array:
    """Return a view of `image` with one 32-bit integer for each pixel."""
    return image.view(np.uint32)[..., 0]


def unpack_color(packed_color: int) -> Color:
    return tuple(packed_color.to_bytes(4, "little"))


def find_dominant_color(colors: Array) -> Color:
    packed = np.ascontiguousarray(colors).view(np.uint32).ravel()
    dominant = packed[0]
    # Sorting is slow, and the first color usually has a majority.
    if 2 * np.count_nonzero(packed == dominant) <= len(packed):
        values, counts = np.unique(packed, return_counts=True)
        dominant = values[counts.argmax()]
    return unpack_color(int(dominant))


def compute_color_fraction(colors: Array, color: Color) -> float:
    """Return the fraction of the rows of `colors` that equal `color`."""
    return float((colors == color).all(axis=1).mean())


def compute_color_range(colors: Array) -> int:
    """Return the largest range of any channel over the rows of `colors`."""
    return int(np.ptp(colors, axis=0).max())


def compute_max_difference(first: Iterable[float], second: Iterable[float]) -> int:
    """Return the largest absolute difference between corresponding values, after truncating them to integers."""
    return max([abs(int(left) - int(right)) for left, right in zip(first, second, strict=True)])


def compute_correlation(first: Array, second: Array) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).sum() / max(np.sqrt((first * first).sum() * (second * second).sum()), 1e-6))


def apply_threshold(image: Array, level: int) -> Mask:
    """Return the mask of pixels in which any channel exceeds `level`."""
    exceeding = cv2.threshold(image, level, 1, cv2.THRESH_BINARY)[1] if level else image
    return pack_colors(exceeding) != 0


def compute_difference_mask(first: Array, second: Array, tolerance: int = 0) -> Mask:
    """Return the mask of pixels in which any channel differs by more than `tolerance`."""
    return apply_threshold(cv2.absdiff(first, second), tolerance)


def compute_neighbor_differences(image: Array, axis: int) -> Array:
    """Return each pixel's absolute difference from the next pixel along X_AXIS or Y_AXIS, and 0 for the last."""
    height, width = image.shape[:2]
    # Flatten to one row, because OpenCV would copy a slice of columns.
    row, stride = image.reshape(1, -1, 4), 1 if axis == X_AXIS else width
    differences = np.zeros_like(row)
    if row.shape[1] > stride:
        cv2.absdiff(row[:, stride:], row[:, :-stride], dst=differences[:, :-stride])
    differences = differences.reshape(height, width, 4)
    if axis == X_AXIS:
        differences[:, -1] = 0
    return differences


def compute_step_sizes(image: Array, array_axis: int) -> Array:
    """Return the largest channel difference between consecutive pixels along the NumPy axis `array_axis`."""
    return np.abs(np.diff(image.astype(np.int16), axis=array_axis)).max(axis=-1, initial=0)


def compute_gradient(image: Array, kernel_size: int = 3) -> Array:
    """Return the morphological gradient: the range of each channel in a square around each pixel."""
    return cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((kernel_size, kernel_size), np.uint8))


def compute_gradient_magnitude(image: Array) -> Array:
    return compute_gradient(image).max(axis=2).astype(np.float32)


def apply_blur(image: Array, kernel_size: int = 0) -> Array:
    """Apply a Gaussian blur with a sigma of 1 pixel. With a `kernel_size` of 0, OpenCV chooses the size."""
    return cv2.GaussianBlur(image, (kernel_size, kernel_size), 1.0)


def erode_mask(mask: Mask, kernel_size: int) -> Mask:
    """Return the centers of the squares of side `kernel_size` that fit in `mask`."""
    return cv2.erode(mask.view(np.uint8), np.ones((kernel_size, kernel_size), np.uint8), borderValue=(0,)).view(bool)


def dilate_mask(mask: Mask, kernel_shape: tuple[int, int]) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones(kernel_shape, np.uint8)).view(bool)


def find_outer_contours(mask: Mask) -> list[Array]:
    return list(cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def get_origins_and_sizes(boxes: Iterable[Box]) -> tuple[Array, Array]:
    """Return the origins and the sizes of `boxes`, as float arrays with a row for each box."""
    coordinates = np.array([tuple(box) for box in boxes], float).reshape(-1, 4)
    return coordinates[:, :2], coordinates[:, 2:]
