"""Comparison of a text that is mostly prose. Headings, code and other non-prose lines divide it into sections."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from snaptui.analysis.text.classification import classify_edits
from snaptui.analysis.text.diff.alignment import compute_hunks, match_unchanged_indexes
from snaptui.analysis.text.diff.differences import Difference
from snaptui.analysis.text.diff.text_diff import Diff
from snaptui.analysis.text.prose.identifiers import verify_id_changes
from snaptui.analysis.text.prose.segmentation import LineType, can_contain_prose, classify_lines, split_sentences
from snaptui.analysis.text.types import ContentComparison, ProseOrigin, Sentence
from snaptui.core.categories import Category
from snaptui.core.edits import Edit
from snaptui.core.findings import Finding, Verdict


def compare_prose(diff: Diff, edits: Sequence[Edit]) -> ContentComparison | None:
    """Return None unless both texts of `diff` are prose. `edits` correspond to its differences."""
    if not (can_contain_prose(diff.old.source) and can_contain_prose(diff.new.source)):
        return None
    old_lines, new_lines = (text.source.split("\n")[:-1] for text in (diff.old, diff.new))
    old_types = classify_lines(old_lines)
    new_types = old_types and classify_lines(new_lines)
    if not old_types or not new_types:
        return None
    from snaptui.analysis.text.prose.sentence_diff import compare_sentences  # Compiles many large patterns.

    old_sentences = list(split_sentences(old_lines, old_types))
    new_sentences = list(split_sentences(new_lines, new_types))
    boundaries = _match_section_boundaries(old_lines, new_lines, old_types, new_types)
    old_sections = _group_by_section(old_sentences, list(boundaries))
    new_sections = _group_by_section(new_sentences, list(boundaries.values()))
    is_prose = [_is_in_prose(diff, difference, old_types, new_types) for difference in diff.differences]
    origin = ProseOrigin(tuple(itertools.compress(range(len(edits)), is_prose)))
    sections = [
        replace(compare_sentences(old_sections[index], new_sections[index]), origin=origin)
        for index in sorted(old_sections.keys() | new_sections.keys())
        if _list_contents(old_sections[index]) != _list_contents(new_sections[index])
    ]
    findings = classify_edits(diff, edits, (index for index in range(len(edits)) if not is_prose[index]))
    is_explained = any(
        section.findings or section.unmatched_new or section.provisional_findings for section in sections
    )
    if origin.edit_indexes and not is_explained:
        first_finding = classify_edits(diff, edits, origin.edit_indexes)[0]
        findings.append(
            _describe_layout(replace(first_finding, edits=origin.edit_indexes), old_sentences, new_sentences)
        )
    return ContentComparison(findings, verify_id_changes(sections, diff.old.plain, diff.new.plain))


def _is_in_prose(
    diff: Diff, difference: Difference, old_types: Sequence[LineType], new_types: Sequence[LineType]
) -> bool:
    edited_types: set[LineType] = set()
    for text, line_types, start, end in (
        (diff.old, old_types, difference.old_start, difference.old_end),
        (diff.new, new_types, difference.new_start, difference.new_end),
    ):
        if start < end or text.text[start - 1 : start] not in ("", "\n"):
            edited_types.update(line_types[text.get_line_index(start) : text.get_line_index(max(start, end - 1)) + 1])
    return edited_types <= {"prose", "blank"}


def _match_section_boundaries(
    old_lines: Sequence[str], new_lines: Sequence[str], old_types: Sequence[LineType], new_types: Sequence[LineType]
) -> dict[int, int]:
    """Map the old line index of each unchanged non-prose line to its new line index.

    Sentences are compared only within a section, so that moving one under another heading is a change.
    """
    old_indexes, new_indexes = (
        [index for index, line_type in enumerate(line_types) if line_type in ("markup", "other")]
        for line_types in (old_types, new_types)
    )
    hunks = compute_hunks([old_lines[i] for i in old_indexes], [new_lines[i] for i in new_indexes])
    return {old_indexes[i]: new_indexes[j] for i, j in match_unchanged_indexes(hunks, len(old_indexes)).items()}


def _group_by_section(sentences: Iterable[Sentence], boundaries: Sequence[int]) -> defaultdict[int, list[Sentence]]:
    sections = defaultdict(list)
    for sentence in sentences:
        sections[bisect.bisect(boundaries, sentence.line_index)].append(sentence)
    return sections


def _list_contents(sentences: Iterable[Sentence]) -> list[tuple[str, str]]:
    return [(sentence.list_marker, sentence.text) for sentence in sentences]


def _describe_layout(finding: Finding, old: Sequence[Sentence], new: Sequence[Sentence]) -> Finding:
    """Reclassify the `finding` of edits that the sentence comparison does not report, such as rewrapped lines."""
    old_words, new_words = (
        [word for sentence in sentences for word in f"{sentence.list_marker} {sentence.text}".split()]
        for sentences in (old, new)
    )
    if old_words != new_words:
        return replace(finding, category=Category.OTHER, verdict=Verdict.UNSURE)
    summary = finding.summary if finding.category == Category.WHITESPACE else "same words, different layout"
    return replace(finding, category=Category.WHITESPACE, verdict=Verdict.REWORDED, summary=summary)
