"""Rectangles in pixel coordinates."""

from collections.abc import Iterable
from typing import NamedTuple

X_AXIS, Y_AXIS = 0, 1


class Vector(NamedTuple):
    """A position or a displacement. Index it with X_AXIS or Y_AXIS where the axis is a variable."""

    x: float
    y: float

    def __neg__(self) -> Vector:
        return Vector(-self.x, -self.y)


class Box(NamedTuple):
    """A tuple, so that NumPy and JSON take it as `[x, y, width, height]`."""

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def edges(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, as Pillow takes them."""
        return self.x, self.y, self.right, self.bottom

    @property
    def origin(self) -> Vector:
        return Vector(self.x, self.y)

    @property
    def center(self) -> Vector:
        return Vector(self.x + self.width / 2, self.y + self.height / 2)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def short_side(self) -> int:
        return min(self.width, self.height)

    @property
    def long_side(self) -> int:
        return max(self.width, self.height)

    def get_start(self, axis: int) -> int:
        return self.x if axis == X_AXIS else self.y

    def get_end(self, axis: int) -> int:
        return self.right if axis == X_AXIS else self.bottom

    def get_length(self, axis: int) -> int:
        return self.width if axis == X_AXIS else self.height

    def get_offset_to(self, target: Box) -> Vector:
        """Return the displacement from this box's origin to the origin of `target`."""
        return Vector(target.x - self.x, target.y - self.y)

    def get_size_difference(self, box: Box) -> int:
        """Return the larger of the absolute differences in width and in height."""
        return max(abs(self.width - box.width), abs(self.height - box.height))

    def get_x_overlap(self, box: Box) -> int:
        """Return the number of columns shared with `box`. A gap gives a negative number."""
        return min(self.x + self.width, box.x + box.width) - max(self.x, box.x)

    def get_y_overlap(self, box: Box) -> int:
        """Return the number of rows shared with `box`. A gap gives a negative number."""
        return min(self.y + self.height, box.y + box.height) - max(self.y, box.y)

    def get_overlap(self, box: Box, axis: int) -> int:
        return self.get_x_overlap(box) if axis == X_AXIS else self.get_y_overlap(box)

    def intersects(self, box: Box) -> bool:
        return self.get_y_overlap(box) > 0 and self.get_x_overlap(box) > 0

    def contains(self, box: Box) -> bool:
        return self.get_y_overlap(box) == box.height and self.get_x_overlap(box) == box.width

    def expand(self, margin: float) -> Box:
        """Return the box with `margin`, rounded to whole pixels, added on every side."""
        margin = round(margin)
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def translate(self, offset: Vector) -> Box:
        """Return the box moved by `offset`, rounded to whole pixels."""
        return Box(self.x + round(offset.x), self.y + round(offset.y), self.width, self.height)

    @classmethod
    def union(cls, boxes: Iterable[Box]) -> Box:
        """Return the smallest box that contains all of `boxes`."""
        lefts, tops, rights, bottoms = zip(
            *((x, y, x + width, y + height) for x, y, width, height in boxes), strict=True
        )
        left, top = min(lefts), min(tops)
        return cls(left, top, max(rights) - left, max(bottoms) - top)
