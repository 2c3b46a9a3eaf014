"""The categories of findings. Their values appear in the config, in reports and in stored state."""

from enum import StrEnum

from snaptui.core.errors import SnaptuiError


class Category(StrEnum):
    NUMBER_CHANGE = "NUMBER_CHANGE"
    DATE_CHANGE = "DATE_CHANGE"
    NAME_CHANGE = "NAME_CHANGE"
    ID_CHANGE = "ID_CHANGE"
    LINK_CHANGE = "LINK_CHANGE"

    REWORDING = "REWORDING"
    NEGATION = "NEGATION"
    CONTRADICTION = "CONTRADICTION"
    OMISSION = "OMISSION"
    ADDITION = "ADDITION"
    REFUSAL = "REFUSAL"
    UNRELATED = "UNRELATED"

    STRUCTURE_CHANGE = "STRUCTURE_CHANGE"
    VALUE_CHANGE = "VALUE_CHANGE"
    WHITESPACE = "WHITESPACE"
    METADATA = "METADATA"
    OTHER = "OTHER"

    COLOR_CHANGE = "COLOR_CHANGE"
    PADDING_CHANGE = "PADDING_CHANGE"
    LAYOUT_CHANGE = "LAYOUT_CHANGE"
    TEXT_CHANGE = "TEXT_CHANGE"
    CONTENT_CHANGE = "CONTENT_CHANGE"
    SEMANTIC_CHANGE = "SEMANTIC_CHANGE"
    ANIMATION_PHASE = "ANIMATION_PHASE"
    ANIMATION_CHANGE = "ANIMATION_CHANGE"
    FONT_CHANGE = "FONT_CHANGE"
    NOISE = "NOISE"
    UNKNOWN = "UNKNOWN"

    # Fingerprints hash the `ascii()` of their values, which must not depend on this class.
    __repr__ = str.__repr__


FACT_CATEGORIES = (
    Category.NUMBER_CHANGE,
    Category.DATE_CHANGE,
    Category.NAME_CHANGE,
    Category.ID_CHANGE,
    Category.LINK_CHANGE,
)
MEANING_CATEGORIES = (
    Category.REWORDING,
    Category.NEGATION,
    Category.CONTRADICTION,
    Category.OMISSION,
    Category.ADDITION,
    Category.REFUSAL,
    Category.UNRELATED,
)
IMAGE_CATEGORIES = (
    Category.COLOR_CHANGE,
    Category.PADDING_CHANGE,
    Category.LAYOUT_CHANGE,
    Category.TEXT_CHANGE,
    Category.CONTENT_CHANGE,
    Category.SEMANTIC_CHANGE,
    Category.ANIMATION_PHASE,
    Category.ANIMATION_CHANGE,
    Category.FONT_CHANGE,
    Category.NOISE,
    Category.UNKNOWN,
)


def is_ignorable(category: Category) -> bool:
    return category not in (Category.OTHER, Category.UNKNOWN)


def parse_category(name: str) -> Category:
    """Parse `name` in any letter case, with or without `_CHANGE`. A vision model's `UNKNOWN_<reason>` is UNKNOWN."""
    normalized = name.strip().upper().replace("-", "_").replace(" ", "_").replace("COLOUR", "COLOR")
    if normalized.startswith("UNKNOWN_"):
        return Category.UNKNOWN
    for candidate in normalized, f"{normalized}_CHANGE":
        if candidate in Category:
            return Category(candidate)
    choices = ", ".join(category.lower() for category in Category if is_ignorable(category))
    raise SnaptuiError(f"{name!r} is not a category. Choose from: {choices}.")


def parse_ignorable_category(name: str) -> Category:
    category = parse_category(name)
    if not is_ignorable(category):
        raise SnaptuiError(f"{category} cannot be ignored: it marks unexplained differences. Review those changes.")
    return category
