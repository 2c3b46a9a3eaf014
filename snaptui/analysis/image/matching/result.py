"""The types that matching produces, and operations on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from snaptui.analysis.image.arrays import get_origins_and_sizes
from snaptui.analysis.image.matching import thresholds
from snaptui.analysis.image.segmentation.elements import Element
from snaptui.core.box import Box, Vector


@dataclass(frozen=True, slots=True)
class Match:
    old: Element
    new: Element
    residual: float = 0.0
    is_recolored_graphic: bool = False
    """Whether a multicolor graphic kept its position and outlines, while its colors changed independently."""

    @property
    def is_exact(self) -> bool:
        return self.old.pixel_key == self.new.pixel_key

    @property
    def is_foreground(self) -> bool:
        return self.old.is_foreground

    @property
    def shift(self) -> Vector:
        if self.is_exact or self.is_recolored_graphic:
            return self.old.box.get_offset_to(self.new.box)
        return Vector(self.new.centroid.x - self.old.centroid.x, self.new.centroid.y - self.old.centroid.y)


@dataclass(frozen=True, slots=True)
class ElementSets:
    """Elements of the old image and of the new image that are not matched with each other."""

    old: Sequence[Element]
    new: Sequence[Element]

    @property
    def has_both_sides(self) -> bool:
        return bool(self.old and self.new)

    def select(self, predicate: Callable[[Element], bool]) -> ElementSets:
        return ElementSets(list(filter(predicate, self.old)), list(filter(predicate, self.new)))

    def exclude(self, elements: ElementSets) -> ElementSets:
        excluded = {*elements.old, *elements.new}
        return self.select(lambda element: element not in excluded)

    def exclude_matched(self, matches: Iterable[Match]) -> ElementSets:
        matched = {element for match in matches for element in (match.old, match.new)}
        return self.select(lambda element: element not in matched)

    @classmethod
    def concatenate(cls, sets: Sequence[ElementSets]) -> ElementSets:
        return cls(
            [element for part in sets for element in part.old], [element for part in sets for element in part.new]
        )


@dataclass(frozen=True, slots=True)
class RowBlock:
    """Consecutive rows that were removed or inserted, and that displaced the rows below them."""

    elements: ElementSets
    """Has either only old or only new elements."""
    shift: Vector
    """The shift of the row above."""


class DisplacementField:
    """Predicts the shift of a region of the old image from the nearest matched foreground elements."""

    def __init__(self, matches: Iterable[Match]) -> None:
        foreground = select_foreground(matches)
        self._starts, self._sizes = get_origins_and_sizes([match.old.box for match in foreground])
        self._shifts = [match.shift for match in foreground]

    def find_nearest_shifts(self, box: Box, count: int = thresholds.NEIGHBOR_COUNT) -> list[Vector]:
        gaps = np.maximum(self._starts - (box.right, box.bottom), (box.x, box.y) - self._starts - self._sizes)
        x_gaps, y_gaps = np.maximum(gaps, 0).T
        nearest = np.argsort(x_gaps + thresholds.VERTICAL_DISTANCE_RATIO * y_gaps, kind="stable")[:count]
        return [self._shifts[index] for index in nearest] or [Vector(0, 0)]

    def predict_box(self, old_box: Box) -> Box:
        return old_box.translate(self.find_nearest_shifts(old_box)[0])

    @property
    def has_varying_x_shifts(self) -> bool:
        x_shifts = [shift.x for shift in self._shifts]
        return bool(x_shifts) and max(x_shifts) - min(x_shifts) >= thresholds.MIN_REDISTRIBUTION_PIXELS


@dataclass(frozen=True, slots=True)
class MatchResult:
    matches: list[Match]
    unmatched: ElementSets
    row_blocks: list[RowBlock]
    """Their elements are also in `unmatched`."""
    displacement: DisplacementField
    is_rerasterized: bool
    """Whether the residuals show that a different rasterizer drew the new image."""
    has_new_theme: bool
    """Whether most foreground elements have a different background color."""
    is_resampled: bool = False
    """Whether one of the images was scaled to the pixel density of the other."""


class Candidate(NamedTuple):
    """A possible match. A tuple, so that candidates sort by cost and then by index."""

    cost: float
    old_index: int
    new_index: int


def assign_greedily(
    elements: ElementSets, candidates: Iterable[Candidate], create_match: Callable[[Element, Element], Match | None]
) -> list[Match]:
    """Match each element at most once, from the lowest cost. `create_match` returns None to reject a candidate."""
    matches = []
    assigned: set[Element] = set()
    for candidate in sorted(candidates):
        old, new = elements.old[candidate.old_index], elements.new[candidate.new_index]
        if old not in assigned and new not in assigned and (match := create_match(old, new)):
            matches.append(match)
            assigned |= {old, new}
    return matches


def find_clusters(
    elements: ElementSets, displacement: DisplacementField, margin: int = 0, extra_x_margin: int = 0
) -> Iterator[ElementSets]:
    """Group elements whose boxes intersect after adding the margins. Old elements use their predicted position."""
    boxes = [displacement.predict_box(old.box) for old in elements.old] + [new.box for new in elements.new]
    starts, sizes = get_origins_and_sizes(boxes)
    margins = margin + extra_x_margin, margin
    (lefts, tops), (rights, bottoms) = (starts - margins).T, (starts + sizes + margins).T
    old_count, is_unvisited = len(elements.old), np.ones(len(boxes), bool)
    for seed in range(len(boxes)):
        if not is_unvisited[seed]:
            continue
        members, is_unvisited[seed] = [seed], False
        for index in members:  # Breadth-first search: the list grows during the loop.
            overlaps_x = (lefts < rights[index]) & (rights > lefts[index])
            neighbors = np.flatnonzero(is_unvisited & overlaps_x & (tops < bottoms[index]) & (bottoms > tops[index]))
            is_unvisited[neighbors] = False
            members += neighbors.tolist()
        members.sort()
        yield ElementSets(
            [elements.old[index] for index in members if index < old_count],
            [elements.new[index - old_count] for index in members if index >= old_count],
        )


def select_foreground(matches: Iterable[Match]) -> list[Match]:
    return [match for match in matches if match.is_foreground]
