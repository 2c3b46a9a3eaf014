"""The input of every rule, and the constructor of its result."""

import re
import textwrap
from collections.abc import Callable, Iterable
from typing import NamedTuple

from snaptui.analysis.text.diff.differences import Difference, DifferenceKind
from snaptui.analysis.text.diff.generated_values import describe_masks
from snaptui.analysis.text.diff.structure import Location
from snaptui.analysis.text.diff.summaries import format_edit, get_label
from snaptui.analysis.text.diff.text_diff import Diff
from snaptui.analysis.text.diff.tokens import GENERIC_LITERAL
from snaptui.core.changes import compute_fingerprint
from snaptui.core.edits import Rule

_MAX_KEY_CHARACTERS = 100
_MAX_LABEL_SEARCH_CHARACTERS = 200
_MIN_DISTINCTIVE_DIGITS = 5
_WORD = re.compile(r"[^\W\d]\w*")
_PADDING = re.compile(r"(?<=\S)   +")
_UNIT = re.compile(r" ?([^\W\d]+)\b(?![\"']?\s*[:=])")

type RuleFunction = Callable[[Candidate], Iterable[Rule]]
"""Yields the rules that hold for a candidate."""


class Candidate(NamedTuple):
    """A difference, in a form that does not depend on its position, its indentation or its generated values."""

    kind: DifferenceKind
    old: str
    new: str
    detail: str
    location: Location
    """Without list indexes."""
    is_whole_value: bool
    previous_word: str
    unit: str
    """For a bare number or flag, the adjacent words: `3 days` is not `3 GB`."""
    styles: str
    """The ANSI styles of the new text, unless they are those of the text that it replaces or follows."""

    @property
    def is_generic(self) -> bool:
        return _is_generic(self.old, self.new)

    @property
    def label(self) -> str:
        return get_label(self.location)

    def create_rule(self, old: str, new: str, *qualifiers: str, label: str = "") -> Rule:
        """Return the rule that `old` becomes `new`. Both may contain placeholders."""
        key = "\x1f".join((old, new, self.detail, self.styles, *qualifiers))
        return Rule(compute_fingerprint(key) if len(key) > _MAX_KEY_CHARACTERS else key, format_edit(old, new, label))


def create_candidate(diff: Diff, difference: Difference) -> Candidate:
    old = diff.old.text[difference.old_start : difference.old_end]
    new = diff.new.text[difference.new_start : difference.new_end]
    if difference.kind is DifferenceKind.BLOCK:
        old, new = (_PADDING.sub("  ", textwrap.dedent(text)).strip().removesuffix(",") for text in (old, new))
    elif difference.kind is not DifferenceKind.WHITESPACE:
        old, new = " ".join(old.split()), " ".join(new.split())
    old_value, new_value = difference.values or ("", "")
    is_whole_value = (old_value.strip("\"'"), new_value.strip("\"'")) == (old.strip("\"'"), new.strip("\"'"))
    previous_word, unit = _find_adjacent_words(diff.old.text, difference) if _is_generic(old, new) else ("", "")
    return Candidate(
        difference.kind,
        describe_masks(old),
        describe_masks(new),
        "key" if difference.kind is DifferenceKind.KEY else difference.detail,
        tuple([part for part in difference.location if not part.startswith("[")]),
        is_whole_value and difference.values is not None,
        previous_word,
        unit,
        _describe_new_styles(diff, difference) if new and (diff.old.has_styles or diff.new.has_styles) else "",
    )


def _is_generic(old: str, new: str) -> bool:
    if not ((not old or GENERIC_LITERAL.fullmatch(old)) and (not new or GENERIC_LITERAL.fullmatch(new))):
        return False
    # Two long numbers are the same quantity wherever one replaces the other.
    return any(sum(map(str.isdigit, text.strip("-0.,"))) < _MIN_DISTINCTIVE_DIGITS for text in (old, new))


def _find_adjacent_words(text: str, difference: Difference) -> tuple[str, str]:
    prefix = text[max(0, difference.old_start - _MAX_LABEL_SEARCH_CHARACTERS) : difference.old_start]
    words, unit = _WORD.findall(prefix.rpartition("\n")[2]), _UNIT.match(text, difference.old_end)
    return words[-1] if words else "", unit[1] if unit else ""


def _describe_new_styles(diff: Diff, difference: Difference) -> str:
    old_start = min(difference.old_start, max(0, difference.old_end - 1))
    styles = diff.new.describe_styles(difference.new_start, difference.new_end)
    return "" if styles == (diff.old.describe_styles(old_start, difference.old_end) or "plain") else styles
