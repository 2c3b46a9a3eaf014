"""Estimating how likely the row of a single snapshot is a regression. The weights are heuristics."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from snaptui.core.edits import Edit
from snaptui.patterns.contexts import list_old_forms
from snaptui.patterns.search import Query
from snaptui.patterns.types import Deviation, EditsBySnapshot, Pattern, Sweep

# The evidence that one edit is a regression.
_UNRELATED_WORDS_WEIGHT = 0.75
_UNRELATED_CONTEXT_WEIGHT = 2.0
_UNCHANGED_COPIES_WEIGHT = 1.75
_INSERTION_WEIGHT = -0.75
_DEVIATION_WEIGHTS = {"missing": 1.0, "location": 0.75, "count": 0.0, "value": 1.0, "companion": 2.0}
_AGREEMENT_WEIGHT = 0.4
# The evidence from the whole snapshot: it otherwise follows the patterns, and has few edits of its own.
_CONFORMITY_WEIGHT = 1.5
_EDIT_COUNT_WEIGHT = -1.0

_WORD = re.compile(r"[^\W\d_]{2,}|\d+")
_MAX_INDEXED_EDITS = 300
_MAX_SCORED_CHARACTERS = 300
_MAX_UNCHANGED_COPIES = 4
_MAX_QUERIED_EDITS_PER_SNAPSHOT = 5
_MAX_QUERIED_SNAPSHOTS = 60


def list_copy_queries(sweeps: Iterable[Sweep], edits_by_snapshot: EditsBySnapshot) -> dict[Edit, Query]:
    """Return a query for each edit that occurs in one snapshot, which finds its old text in the others."""
    edits: defaultdict[str, list[Edit]] = defaultdict(list)
    for sweep in sweeps:
        if len(sweep.occurrences) == 1:
            [(snapshot_id, (index, *_))] = sweep.occurrences.items()
            edits[snapshot_id].append(edits_by_snapshot[snapshot_id][index])
    return {
        edit: Query(text, False, _MAX_UNCHANGED_COPIES)
        for own_edits in (edits.values() if len(edits) <= _MAX_QUERIED_SNAPSHOTS else ())
        for edit in own_edits[:_MAX_QUERIED_EDITS_PER_SNAPSHOT]
        if edit.has_context
        for text in list_old_forms(edit._replace(before=edit.before[2:3], after=edit.after[2:3]))
    }


def _list_words(old: str, new: str) -> set[str]:
    """Return the words that only one of `old` and `new` has."""
    return set(_WORD.findall(old[:_MAX_SCORED_CHARACTERS])) ^ set(_WORD.findall(new[:_MAX_SCORED_CHARACTERS]))


class Ranking:
    def __init__(self, edits_by_snapshot: EditsBySnapshot, copy_counts: Mapping[Edit, int]) -> None:
        """`copy_counts` has, for an edit, the number of other snapshots in which its old text is unchanged."""
        self._edits_by_snapshot, self._copy_counts = edits_by_snapshot, copy_counts
        # These count snapshots.
        self._rule_counts: Counter[str] = Counter()
        self._word_counts: Counter[str] = Counter()
        self._context_counts: Counter[str] = Counter()
        distinct_edits: Counter[frozenset[tuple[str, str, str]]] = Counter()
        for edits in edits_by_snapshot.values():
            self._rule_counts.update({edit.rules[0].key for edit in edits if edit.rules})
            indexed = (edit for edit in edits[:_MAX_INDEXED_EDITS] if edit.has_context)
            distinct_edits[frozenset((edit.old, edit.new, edit.before[1]) for edit in indexed)] += 1
        for sample, count in distinct_edits.items():
            self._word_counts.update(
                dict.fromkeys((word for old, new, _ in sample for word in _list_words(old, new)), count)
            )
            self._context_counts.update(dict.fromkeys(("".join(context.split()) for *_, context in sample), count))

    def rank_pattern(self, pattern: Pattern, *, follows_patterns: bool) -> Pattern:
        """Return the own row `pattern` with its `suspicion`, and with its most suspicious edits first."""
        [(snapshot_id, indexes)] = pattern.occurrences.items()
        edits = self._edits_by_snapshot.get(snapshot_id, ())
        unique = [index for index in indexes if self._rule_counts[edits[index].rules[0].key] == 1]
        scores = {index: self._score_edit(edits[index]) for index in unique[:_MAX_INDEXED_EDITS]}
        deviation_scores = [_score_deviation(deviation) for deviation in pattern.deviations]
        for deviation, score in zip(pattern.deviations, deviation_scores, strict=True):
            scores |= {index: max(score, scores.get(index, score)) for index in deviation.edit_indexes}
        suspicion = (
            max((*scores.values(), *deviation_scores), default=0.0)
            + _CONFORMITY_WEIGHT * (follows_patterns or bool(pattern.deviations))
            + _EDIT_COUNT_WEIGHT * math.log(len({edits[index].rules[0].key for index in unique}) or 1)
        )
        ranked = sorted(indexes, key=lambda index: -scores.get(index, -math.inf))
        return replace(pattern, occurrences={snapshot_id: ranked}, suspicion=suspicion)

    def _score_edit(self, edit: Edit) -> float:
        if not edit.has_context:
            return 0.0
        words = _list_words(edit.old, edit.new)
        return (
            _UNRELATED_WORDS_WEIGHT * sum(self._word_counts[word] <= 1 for word in words) / max(1, len(words))
            + _UNRELATED_CONTEXT_WEIGHT * (self._context_counts["".join(edit.before[1].split())] <= 1)
            + _UNCHANGED_COPIES_WEIGHT * self._copy_counts.get(edit, 0) / _MAX_UNCHANGED_COPIES
            + _INSERTION_WEIGHT * (not edit.old.strip())
        )


def _score_deviation(deviation: Deviation) -> float:
    return _DEVIATION_WEIGHTS[deviation.kind] + _AGREEMENT_WEIGHT * math.log(deviation.agreeing_count)
