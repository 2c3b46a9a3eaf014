"""Choosing one rule for each edit: a generalization if it joins several different edits, else the literal edit."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence

from snaptui.core.edits import Rule
from snaptui.patterns.types import EditsBySnapshot, Occurrences, Sweep

_MIN_DISTINCT_EDITS = 3
_MIN_FAMILY_SWEEPS = 4
# If one literal edit is this common, the others are more likely mistakes than other values of a placeholder.
_MAX_DOMINANT_FRACTION = 0.85


def find_sweeps(edits_by_snapshot: EditsBySnapshot) -> list[Sweep]:
    """Return sweeps that contain every edit with a rule exactly once. A sweep may have only one snapshot."""
    occurrences_by_rules: defaultdict[tuple[Rule, ...], Occurrences] = defaultdict(dict)
    for snapshot_id, edits in edits_by_snapshot.items():
        for index, edit in enumerate(edits):
            if edit.rules:
                occurrences_by_rules[edit.rules].setdefault(snapshot_id, []).append(index)
    generalizations = _choose_generalizations(occurrences_by_rules)
    sweeps: dict[str, Sweep] = {}
    for rules, occurrences in occurrences_by_rules.items():
        rule = generalizations.get(rules, rules[0])
        if (sweep := sweeps.get(rule.key)) is None:
            family = next((rule for rule in rules if rule.has_free_value), None)
            sweep = sweeps[rule.key] = Sweep(rule, {}, rules in generalizations, family)
        for snapshot_id, indexes in occurrences.items():
            sweep.occurrences.setdefault(snapshot_id, []).extend(indexes)
    return list(sweeps.values())


def merge_families(sweeps: Sequence[Sweep]) -> list[Sweep]:
    """Join the recurring sweeps that many other sweeps differ from only in a free value. A rare value stays apart."""
    family_sizes = Counter(sweep.family for sweep in sweeps if sweep.family and len(sweep.occurrences) > 1)
    families = {family: Sweep(family, {}) for family, size in family_sizes.items() if size >= _MIN_FAMILY_SWEEPS}
    remaining = []
    for sweep in sweeps:
        if sweep.family in families and len(sweep.occurrences) > 1:
            for snapshot_id, indexes in sweep.occurrences.items():
                families[sweep.family].occurrences.setdefault(snapshot_id, []).extend(indexes)
        else:
            remaining.append(sweep)
    return [*remaining, *families.values()]


def _choose_generalizations(occurrences_by_rules: dict[tuple[Rule, ...], Occurrences]) -> dict[tuple[Rule, ...], Rule]:
    """Greedily apply the generalization that joins the most literal edits among those that are still unassigned."""
    candidates: defaultdict[str, list[tuple[Rule, ...]]] = defaultdict(list)
    for rules in occurrences_by_rules:
        for rule in rules[1:]:
            if not rule.has_free_value:
                candidates[rule.key].append(rules)
    chosen: dict[tuple[Rule, ...], Rule] = {}

    def compute_priority(members: Sequence[tuple[Rule, ...]]) -> tuple[int, int]:
        """Lower is better, and (0, 0) means that the generalization does not apply."""
        counts: Counter[str] = Counter()
        for rules in members:
            counts[rules[0].key] += len(occurrences_by_rules[rules])
        snapshot_count = len({snapshot_id for rules in members for snapshot_id in occurrences_by_rules[rules]})
        if len(counts) < _MIN_DISTINCT_EDITS or snapshot_count < 2:
            return 0, 0
        is_dominated = max(counts.values()) >= _MAX_DOMINANT_FRACTION * counts.total()
        return (0, 0) if is_dominated else (-len(counts), -snapshot_count)

    heap = [
        (compute_priority(members), key) for key, members in candidates.items() if len(members) >= _MIN_DISTINCT_EDITS
    ]
    heapq.heapify(heap)
    while heap and heap[0][0] != (0, 0):
        expected_priority, key = heapq.heappop(heap)
        members = [rules for rules in candidates[key] if rules not in chosen]
        if (priority := compute_priority(members)) > expected_priority:
            heapq.heappush(heap, (priority, key))
        else:
            chosen |= {rules: next(rule for rule in rules if rule.key == key) for rules in members}
    return chosen
