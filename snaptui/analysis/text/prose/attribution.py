"""Linking the findings about sentences to the edits that caused them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from snaptui.analysis.text.diff.tokens import WORD
from snaptui.analysis.text.types import ProseComparison, ProseOrigin
from snaptui.core.edits import Edit
from snaptui.core.findings import Finding

_MAX_COMPARISONS = 100_000


def attribute_findings(
    sections: Sequence[ProseComparison], entailment_findings: Sequence[Sequence[Finding]], edits: Sequence[Edit]
) -> Iterator[Finding]:
    """Yield the findings of `sections` and their `entailment_findings`, with `edits` set.

    In doubt, a finding is linked to more edits, which can only raise the verdict of their rows.
    """
    findings_by_origin: defaultdict[ProseOrigin, list[Finding]] = defaultdict(list)
    for section, section_findings in zip(sections, entailment_findings, strict=True):
        findings_by_origin[section.origin] += *section.findings, *section_findings
    for origin, findings in findings_by_origin.items():
        indexes = origin.edit_indexes
        is_small = len(indexes) * len(findings) <= _MAX_COMPARISONS
        words = {index: _list_words(edits[index].old, edits[index].new) for index in indexes if is_small}
        links = [_find_overlapping(finding, words) or set(indexes) for finding in findings]
        unlinked = set(indexes).difference(*links)
        for finding, linked in zip(findings, links, strict=True):
            yield origin.add_location(replace(finding, edits=tuple(sorted(linked | unlinked)) if is_small else ()))


def _list_words(*texts: str | None) -> list[str]:
    """Return each of `texts` as its words between spaces, so that a substring test matches whole words."""
    return [f" {' '.join(words)} " if (words := WORD.findall(text or "")) else "" for text in texts]


def _find_overlapping(finding: Finding, edit_words: dict[int, list[str]]) -> set[int]:
    finding_words = _list_words(finding.old, finding.new)

    def is_overlapping(words: Sequence[str]) -> bool:
        sides = [(left, right) for left, right in zip(finding_words, words, strict=True) if left and right]
        return bool(sides) and all(left in right or right in left for left, right in sides)

    return {index for index, words in edit_words.items() if is_overlapping(words)}
