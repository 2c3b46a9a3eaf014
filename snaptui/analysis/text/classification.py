"""Findings for edits in code, data and terminal output. Every such edit has the verdict CHANGED."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from snaptui.analysis.text.diff.differences import Difference, DifferenceKind
from snaptui.analysis.text.diff.structure import is_key_path
from snaptui.analysis.text.diff.summaries import add_label, format_edit, get_label
from snaptui.analysis.text.diff.text_diff import Diff
from snaptui.analysis.text.diff.tokens import TIMESTAMP_REGEX, UNSIGNED_NUMBER_REGEX, URL_REGEX, UUID_REGEX
from snaptui.core.categories import Category
from snaptui.core.edits import Edit
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import FactChange, Finding

_NUMBER = re.compile(rf"(?<![\w#])(?:(?<![\w.-])[-−])?{UNSIGNED_NUMBER_REGEX}(?=[a-zA-Z]{{0,3}}\b|\W|$)")
_UUID = re.compile(UUID_REGEX)
# An edit has one of these categories only if the rest of its text is equal, so ignoring one hides no other difference.
_FACT_PATTERNS = {
    Category.LINK_CHANGE: re.compile(URL_REGEX),
    Category.DATE_CHANGE: re.compile(TIMESTAMP_REGEX),
    Category.NUMBER_CHANGE: _NUMBER,
}
_CLASSES = {
    DifferenceKind.TYPE: (Category.STRUCTURE_CHANGE, FindingKind.TYPE_CHANGED),
    DifferenceKind.KEY: (Category.STRUCTURE_CHANGE, FindingKind.KEY_RENAMED),
    DifferenceKind.MOVE: (Category.STRUCTURE_CHANGE, FindingKind.BLOCKS_REORDERED),
    DifferenceKind.NESTING: (Category.STRUCTURE_CHANGE, FindingKind.LINES_REPARENTED),
    DifferenceKind.WHITESPACE: (Category.WHITESPACE, FindingKind.TOKENS_CHANGED),
    DifferenceKind.SEPARATOR: (Category.OTHER, FindingKind.TOKENS_CHANGED),
    DifferenceKind.GENERATED_VALUE: (Category.ID_CHANGE, FindingKind.VALUE_CHANGED),
    DifferenceKind.BROKEN_REFERENCE: (Category.VALUE_CHANGE, FindingKind.REFERENCE_BROKEN),
    DifferenceKind.COLOR: (Category.COLOR_CHANGE, FindingKind.STYLE_CHANGED),
    DifferenceKind.ESCAPES: (Category.COLOR_CHANGE, FindingKind.STYLE_CHANGED),
    DifferenceKind.STYLE: (Category.VALUE_CHANGE, FindingKind.STYLE_CHANGED),
    DifferenceKind.ILLEGIBLE: (Category.VALUE_CHANGE, FindingKind.STYLE_CHANGED),
}


def classify_edits(diff: Diff, edits: Sequence[Edit], indexes: Iterable[int] | None = None) -> list[Finding]:
    """Return the findings for `edits`, or for those at `indexes`. Equal edits at one location share a finding.

    `edits` correspond to `diff.differences`. A separator or an equivalent escape belongs to an adjacent finding.
    """
    groups: dict[tuple[object, ...], list[int]] = {}
    group: list[int] = []
    leading_separators: list[int] = []
    for index in range(len(edits)) if indexes is None else indexes:
        difference, edit = diff.differences[index], edits[index]
        if difference.kind in (DifferenceKind.SEPARATOR, DifferenceKind.ESCAPES):
            (group or leading_separators).append(index)
            continue
        location = "" if _is_layout(difference) else edit.location
        group = groups.setdefault((difference.kind, edit.summary, location, edit.rules[0].key), [])
        group += index, *leading_separators
        leading_separators = []
    if leading_separators:
        groups[()] = leading_separators
    return [
        finding
        for group in groups.values()
        for finding in _create_findings(diff, diff.differences[group[0]], edits[group[0]], tuple(sorted(group)))
    ]


def _is_layout(difference: Difference) -> bool:
    """Whitespace outside of strings has one finding for all its locations."""
    return difference.kind is DifferenceKind.WHITESPACE and bool(difference.detail)


def _create_findings(diff: Diff, difference: Difference, edit: Edit, indexes: tuple[int, ...]) -> list[Finding]:
    old, new = diff.get_texts(difference)
    summary, location = edit.summary, difference.location
    is_tokens = difference.kind is DifferenceKind.TOKENS
    if is_tokens and difference.values and old and new and f"{old}.0" != new:
        summary = format_edit(*difference.values)
    label = "" if _is_layout(difference) else edit.location if is_key_path(location) else get_label(location)
    summary = add_label(summary, label)
    category, kind = _classify_difference(diff, difference, old, new)
    if edit.is_move or difference.kind is DifferenceKind.ESCAPES:
        old = new = ""
    finding = Finding(category, summary, old=old or None, new=new or None, line=edit.line, edits=indexes, kind=kind)
    if is_tokens and (styles := _describe_style_change(diff, difference)):
        finding = replace(finding, category=Category.VALUE_CHANGE, summary=f"{summary} (style {styles})")
    if is_tokens and finding.category not in _FACT_PATTERNS and (amounts := _find_changed_amount(old, new)):
        old, new = amounts
        summary = add_label(format_edit(old, new), label)
        return [replace(finding, category=Category.NUMBER_CHANGE, summary=summary, old=old, new=new), finding]
    return [finding]


def _classify_difference(diff: Diff, difference: Difference, old: str, new: str) -> tuple[Category, FindingKind]:
    if difference.kind is DifferenceKind.BLOCK:
        return Category.STRUCTURE_CHANGE, FindingKind.LINES_REMOVED if old else FindingKind.LINES_ADDED
    if difference.kind is not DifferenceKind.TOKENS:
        return _CLASSES[difference.kind]
    # After a bracket or a comma, `1,100` is two numbers.
    prefix = "," if diff.old.text[difference.old_start - 1] in "[," else ""
    category = _find_fact_category(prefix + old, prefix + new)
    fallback = Category.VALUE_CHANGE if get_label(difference.location) else Category.OTHER
    return category or fallback, FindingKind.TOKENS_CHANGED


@lru_cache(maxsize=1024)  # The same edit often occurs in thousands of goldens.
def _find_fact_category(old: str, new: str) -> Category | None:
    if old.split() == new.split() or _UUID.search(f"{old} {new}"):
        return None
    for category, pattern in _FACT_PATTERNS.items():
        if pattern.sub("\0", old).split() == pattern.sub("\0", new).split():
            return category
    return None


def _describe_style_change(diff: Diff, difference: Difference) -> str | None:
    if not (diff.old.has_styles or diff.new.has_styles):
        return None
    old = diff.old.describe_styles(difference.old_start, difference.old_end)
    new = diff.new.describe_styles(difference.new_start, difference.new_end)
    return f"{old} → {new}" if old and new and old != new else None


@lru_cache(maxsize=1024)
def _find_changed_amount(old: str, new: str) -> tuple[str, str] | None:
    """Return the old and the new number if its notation changed with it, as in `$0.00` → `4.99 USD`."""
    if "\n" in old + new or ": " in old + new:  # A number in a nested member is another value.
        return None
    old, new = _UUID.sub("id", old), _UUID.sub("id", new)
    old_numbers, new_numbers = _NUMBER.findall(old), _NUMBER.findall(new)
    has_word = [any(map(str.isalpha, _NUMBER.sub("", text))) for text in (old, new)]
    if len(old_numbers) == len(new_numbers) == 1 and old_numbers != new_numbers and not all(has_word):
        return old_numbers[0], new_numbers[0]
    return None


def list_changed_facts(findings: Iterable[Finding]) -> list[FactChange]:
    return [
        FactChange("changed", finding.old, finding.new) for finding in findings if finding.category in _FACT_PATTERNS
    ]
