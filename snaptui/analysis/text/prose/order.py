"""Changes of sentence order and list structure. Order matters for the steps of a procedure, but not for statements."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from snaptui.analysis.text import wording
from snaptui.analysis.text.diff.summaries import format_transition
from snaptui.analysis.text.types import Sentence
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Finding, Verdict
from snaptui.core.text import count_common_prefix

# "Do B after A" and "Before B, do A" mention two steps in the reverse of their execution order.
_REVERSING_CONJUNCTION = re.compile(r"(?i)^before\b|[^,;] (?:after|(?<!at )once)\b(?! that| which)|\bbut first\b")


@dataclass(frozen=True, slots=True, order=True)
class _WordPosition:
    sentence_index: int
    word_index: int


def find_order_changes(
    old: Sequence[Sentence], new: Sequence[Sentence], matches: Mapping[int, int], nearest: Mapping[int, int]
) -> list[Finding]:
    """`matches` maps old to new indexes of equal sentences. `nearest` maps the others to the most similar sentence."""
    nearest_counts = Counter(nearest.values())
    unique_nearest = {
        old_index: new_index for old_index, new_index in nearest.items() if nearest_counts[new_index] == 1
    }
    findings = (
        _compare_step_order(old, new, matches),
        _compare_list_markers(old, new),
        _compare_statement_order(new, dict(sorted({**matches, **unique_nearest}.items()))),
    )
    return [finding for finding in findings if finding]


def _create_order_finding(category: Category, summary: str, verdict: Verdict, sentence: Sentence) -> Finding:
    return Finding(category, summary, verdict, line=sentence.line_number, kind=FindingKind.SENTENCES_REORDERED)


def _locate_steps(
    steps: Sequence[int], old: Sequence[Sentence], new: Sequence[Sentence], matches: Mapping[int, int]
) -> dict[int, _WordPosition]:
    """Map each index in `steps` to the position in `new` of that old sentence, if it is found.

    A reworded step may have been merged or split, so it is located by the stems that no other reworded sentence has.
    """
    old_stems = {index: wording.list_stems(sentence.text) for index, sentence in enumerate(old) if index not in matches}
    sentence_counts = Counter(stem for stems in old_stems.values() for stem in set(stems))
    first_positions: dict[str, _WordPosition] = {}
    for sentence_index in sorted(set(range(len(new))) - set(matches.values())):
        for word_index, stem in enumerate(wording.list_stems(new[sentence_index].text)):
            if sentence_counts[stem] == 1:
                first_positions.setdefault(stem, _WordPosition(sentence_index, word_index))
    step_positions = {}
    for index in steps:
        if index in matches:
            step_positions[index] = _WordPosition(matches[index], 0)
        elif positions := [first_positions[stem] for stem in old_stems[index] if stem in first_positions]:
            step_positions[index] = statistics.median_low(positions)
    return step_positions


def _compare_step_order(old: Sequence[Sentence], new: Sequence[Sentence], matches: Mapping[int, int]) -> Finding | None:
    steps = [
        index for index, sentence in enumerate(old) if wording.is_procedure_step(sentence.text, sentence.list_marker)
    ]
    if len(steps) < 2:
        return None
    positions = _locate_steps(steps, old, new, matches)
    for previous_index, index in itertools.pairwise(positions):
        if positions[index] < positions[previous_index]:
            summary = f"steps reordered: {wording.quote_sentence(old[index].text)} comes earlier"
            moved_step = new[positions[index].sentence_index]
            return _create_order_finding(Category.STRUCTURE_CHANGE, summary, Verdict.CHANGED, moved_step)
    new_steps = [new[index] for index in sorted({position.sentence_index for position in positions.values()})]
    old_reversing, new_reversing = (
        [sentence for sentence in sentences if _REVERSING_CONJUNCTION.search(sentence.text)]
        for sentences in (old, new_steps)
    )
    if len(new_reversing) > len(old_reversing):
        summary = f"{wording.quote_sentence(new_reversing[0].text)} may reorder the steps"
        return _create_order_finding(Category.OTHER, summary, Verdict.UNSURE, new_reversing[0])
    return None


def _compare_list_markers(old: Sequence[Sentence], new: Sequence[Sentence]) -> Finding | None:
    old_markers, new_markers = ([item.list_marker for item in side if item.list_marker] for side in (old, new))
    if old_markers == new_markers:
        return None
    category, verdict = Category.STRUCTURE_CHANGE, Verdict.CHANGED
    is_simple_list = all(re.fullmatch(r"-|\d+[.)]", marker) for marker in old_markers + new_markers)
    if is_simple_list and not (old_markers and new_markers):
        category, verdict = Category.REWORDING, Verdict.REWORDED
        summary = "list converted to a paragraph" if old_markers else "paragraph converted to a list"
    elif len(old_markers) != len(new_markers):
        summary = f"list items {len(old_markers)} → {len(new_markers)}"
    else:
        index = count_common_prefix(old_markers, new_markers)
        summary = f"list marker {format_transition(old_markers[index], new_markers[index])}"
    line = next((sentence.line_number for sentence in new if sentence.list_marker), None)
    return Finding(category, summary, verdict, line=line, kind=FindingKind.OUTLINE_CHANGED)


def _compare_statement_order(new: Sequence[Sentence], new_indexes: Mapping[int, int]) -> Finding | None:
    """`new_indexes` maps old to new sentence indexes, and is sorted by the old index."""
    moved = [new[index] for previous, index in itertools.pairwise(new_indexes.values()) if index < previous]
    if not moved:
        return None
    for old_index, new_index in new_indexes.items():
        # "It" or "then" may refer to something else if the preceding sentence has moved.
        sentence, predecessor_index = new[new_index], new_indexes.get(old_index - 1, new_index - 1)
        if wording.has_leading_back_reference(sentence.text) and new_index - predecessor_index not in (1, 2):
            summary = f"{wording.quote_sentence(sentence.text)} now follows a different sentence"
            return _create_order_finding(Category.OTHER, summary, Verdict.UNSURE, sentence)
    return _create_order_finding(Category.REWORDING, "sentences reordered", Verdict.REWORDED, moved[0])
