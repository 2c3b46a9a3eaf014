"""Limits the ignores of images to values that recur. One pair cannot tell a new theme from a disabled button."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from snaptui.core.categories import Category
from snaptui.core.findings import Finding
from snaptui.review.items import ReviewItem

MIN_TEST_COUNT = 3

_QUORUM_CATEGORIES = frozenset((Category.COLOR_CHANGE, Category.PADDING_CHANGE))
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_VARIANT = re.compile(
    r"""\b(?:
        chrom(?:e|ium) | firefox | webkit | safari | (?:ms)?edge | electron
        | linux | darwin | win(?:32|dows)? | mac(?:[ ]?os)? | i[ ]?os | android
        | light | dark | (?:not[ ]?)?night | high[ ]?contrast | theme | mode | ltr | rtl
        | mobile | phone | tablet | foldable | laptop | desktop | portrait | landscape
        | small | medium | large | narrow | wide | compact | expanded | x+[sl] | sm | md | lg | [lmhx]+dpi
        | (?:i[ ]?phone | i[ ]?pad | pixel | nexus | galaxy) (?:[ ]?(?:\d+\w? | pro | max | mini | plus | air | se))*
        | \d+x\d* | w?(?:3[2-9]\d | [4-9]\d\d | [1-3]\d{3})(?:px|dp|w)?
    )\b""",
    re.VERBOSE,
)


def get_test_name(path: str) -> str:
    """Return `path` without the words that name a browser, a platform, a theme or a screen size."""
    return " ".join(_VARIANT.sub("", _WORD_BOUNDARY.sub(" ", path).lower()).split())


def apply_quorum(items: Sequence[ReviewItem]) -> list[ReviewItem]:
    """Return `items`, where an image ignores a category only if `MIN_TEST_COUNT` tests have each of its values."""
    if all(item.ignored_categories.isdisjoint(_QUORUM_CATEGORIES) for item in items):
        return list(items)
    test_names: defaultdict[str, set[str]] = defaultdict(set)
    for item in items:
        if item.decision_state != "rejected" and (findings := _list_valued_findings(item)):
            test_name = get_test_name(item.change.path)
            for value in {value for finding in findings for value in finding.values}:
                test_names[value].add(test_name)

    def restrict_ignores(item: ReviewItem) -> ReviewItem:
        rare_values = {
            value: finding.category
            for finding in _list_valued_findings(item)
            if finding.category in item.ignored_categories
            for value in finding.values or [finding.summary]
            if len(test_names[value]) < MIN_TEST_COUNT
        }
        if not rare_values:
            return item
        ignored_categories = item.ignored_categories.difference(rare_values.values())
        return replace(item, ignored_categories=ignored_categories, rare_values=tuple(rare_values))

    return list(map(restrict_ignores, items))


def _list_valued_findings(item: ReviewItem) -> list[Finding]:
    if item.analysis is None or item.analysis.content_type != "image":
        return []
    return [
        finding for finding in item.findings if finding.category in _QUORUM_CATEGORIES and finding.source == "measured"
    ]
