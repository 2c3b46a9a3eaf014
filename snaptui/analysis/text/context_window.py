"""Swap detection. Two terms are swapped if the new context of each resembles the old context of the other."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

type ContextWindow = Counter[tuple[Literal["left", "right"], str]]
"""The words on each side of a term, weighted by proximity."""

_WINDOW_WORDS = 4
_WINDOW_CHARACTERS = 80
_MIN_SWAPPED_TO_UNSWAPPED_RATIO = 1.5


@dataclass(frozen=True, slots=True)
class TermContext:
    """The context windows of one term in the old and the new text."""

    old: ContextWindow
    new: ContextWindow


def compute_context_window(sentence: str, start: int, end: int) -> ContextWindow:
    """Return the window around `sentence[start:end]`. The sentence boundaries count as the words `^` and `$`."""
    left_words = ["^", *re.findall(r"\w+", sentence[max(0, start - _WINDOW_CHARACTERS) : start].lower())][::-1]
    right_words = [*re.findall(r"\w+", sentence[end : end + _WINDOW_CHARACTERS].lower()), "$"]
    window: ContextWindow = Counter()
    for weight, word in zip(range(_WINDOW_WORDS, 0, -1), left_words, strict=False):
        window.setdefault(("left", word), weight)
    for weight, word in zip(range(_WINDOW_WORDS, 0, -1), right_words, strict=False):
        window.setdefault(("right", word), weight)
    return window


def is_swap(first: TermContext, second: TermContext, min_overlap: int = 1) -> bool:
    """`min_overlap` is the weight that each term's old window must share with the other term's new window."""
    swapped_overlaps = (first.old & second.new).total(), (second.old & first.new).total()
    unswapped_overlap = (first.old & first.new).total() + (second.old & second.new).total()
    return (
        min(swapped_overlaps) >= min_overlap
        and sum(swapped_overlaps) > _MIN_SWAPPED_TO_UNSWAPPED_RATIO * unswapped_overlap
    )


def remove_common_context(first: TermContext, second: TermContext) -> tuple[TermContext, TermContext]:
    """Remove the words that all four windows share, as they do in two sentences from one template."""
    common = first.old & first.new & second.old & second.new
    return TermContext(first.old - common, first.new - common), TermContext(second.old - common, second.new - common)


def is_unordered_enumeration(separators: str, suffix: str) -> bool:
    """Return whether two terms are items of an enumeration such as "A, B and C", whose order has no meaning.

    `separators` is the text between the terms without any other items, and `suffix` follows the second term.
    """
    has_only_separators = re.fullmatch(r"(?:[\s,/&]|\b(?:and|or|nor|the)\b)*", separators)
    has_conjunction = re.search(r"\b(?:and|or|nor)\b|[&/]", separators + suffix[:60])
    return bool(has_only_separators and has_conjunction) and "respective" not in suffix
