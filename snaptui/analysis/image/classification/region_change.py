"""A classified difference in one region. `compare.py` converts it to a `Finding`."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from snaptui.analysis.image.classification import thresholds
from snaptui.analysis.image.matching.result import Match
from snaptui.core.box import Box
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind

_KINDS_BY_CATEGORY = {
    Category.COLOR_CHANGE: [FindingKind.COLOR_CHANGED, FindingKind.CONTRAST_LOST],
    Category.PADDING_CHANGE: [FindingKind.SPACING_CHANGED, FindingKind.CANVAS_MARGIN_CHANGED],
    Category.LAYOUT_CHANGE: [
        FindingKind.CANVAS_RESIZED,
        FindingKind.DENSITY_CHANGED,
        FindingKind.ELEMENT_RESIZED,
        FindingKind.ELEMENTS_MOVED,
        FindingKind.ELEMENTS_REORDERED,
        FindingKind.BORDER_MOVED,
        FindingKind.BORDER_RESIZED,
        FindingKind.BORDER_RESHAPED,
    ],
    Category.TEXT_CHANGE: [
        FindingKind.TEXT_CHANGED,
        FindingKind.TEXT_CHANGED_THROUGHOUT,
        FindingKind.TEXT_CHANGED_SLIGHTLY,
    ],
    Category.FONT_CHANGE: [FindingKind.FONT_CHANGED],
    Category.CONTENT_CHANGE: [
        FindingKind.ELEMENT_ADDED,
        FindingKind.ELEMENT_REMOVED,
        FindingKind.ELEMENT_REPLACED,
        FindingKind.BORDER_ADDED,
        FindingKind.BORDER_REMOVED,
    ],
    Category.SEMANTIC_CHANGE: [
        FindingKind.SELECTION_MOVED,
        FindingKind.CONTROL_STATE_CHANGED,
        FindingKind.SLIDER_MOVED,
        FindingKind.PROGRESS_CHANGED,
    ],
    Category.ANIMATION_PHASE: [FindingKind.SPINNER_ROTATED, FindingKind.OPACITY_CHANGED, FindingKind.SLIDE_TRANSITION],
    Category.UNKNOWN: [FindingKind.UNEXPLAINED_PIXELS, FindingKind.UNEXPLAINED_EDGE, FindingKind.NOT_ANALYZED],
}
_CATEGORY_BY_KIND = {kind: category for category, kinds in _KINDS_BY_CATEGORY.items() for kind in kinds}

type DisplacementScope = Literal["row", "row_and_below"]


@dataclass(frozen=True, slots=True)
class RegionChange:
    kind: FindingKind
    summary: str
    """Display text. No logic depends on it."""
    box: Box
    old_box: Box | None = None
    _: KW_ONLY
    identity: str | None = None
    """Equal for the same change in another screenshot. If it is None, the image pair forms its own group."""
    displacement_scope: DisplacementScope | None = None
    """The elements that can have moved as a result of this change."""
    old_value: str | None = None
    new_value: str | None = None
    values: tuple[str, ...] = ()
    """See `Finding.values`."""
    elements_key: str = ""
    """See `Finding.elements_key`."""
    text_sides: Literal["old", "new", "both"] | None = None
    """Which of `old_box` ("old") and `box` ("new") contain text and need OCR."""

    @property
    def category(self) -> Category:
        return _CATEGORY_BY_KIND[self.kind]


def create_selection_change(box: Box) -> RegionChange:
    return RegionChange(FindingKind.SELECTION_MOVED, "another item is selected", box)


def list_boxes(changes: Iterable[RegionChange]) -> list[Box]:
    return [box for change in changes for box in (change.box, change.old_box) if box]


def has_category(changes: Iterable[RegionChange], category: Category) -> bool:
    return any(change.category == category for change in changes)


def exclude_categories(changes: Iterable[RegionChange], *categories: Category) -> list[RegionChange]:
    return [change for change in changes if change.category not in categories]


def exclude_covered_matches(matches: Iterable[Match], changes: Sequence[RegionChange]) -> list[Match]:
    """Drop the matches inside `changes`, and the border segments that intersect a change of state."""
    boxes = [change.box.expand(thresholds.MATCH_CONTAINMENT_MARGIN_PIXELS) for change in changes]
    state_boxes = [change.box for change in changes if change.category == Category.SEMANTIC_CHANGE]
    return [
        match
        for match in matches
        if not any(box.contains(match.new.box) for box in boxes)
        and (match.is_foreground or not any(box.intersects(match.new.box) for box in state_boxes))
    ]
