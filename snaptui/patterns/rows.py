"""Combining sweeps and deviations into as few patterns as keeps each one readable."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from snaptui.patterns.outliers import MIN_AGREEING_SNAPSHOTS
from snaptui.patterns.selection import select_shared_rows
from snaptui.patterns.types import Deviation, Occurrences, Pattern, Sweep

type _Members = frozenset[str]

_MAX_EXCEPTION_RULES = 4


class RowBuilder:
    """Each edit is in exactly one recurring row, or in the own row of its snapshot."""

    def __init__(self, sweeps: Iterable[Sweep], deviations: Sequence[Deviation]) -> None:
        self._own_indexes: defaultdict[str, list[int]] = defaultdict(list)
        self._deviations: defaultdict[str, list[Deviation]] = defaultdict(list)
        self._own_rule_counts: Counter[str] = Counter()
        self._rows: defaultdict[_Members, list[Sweep]] = defaultdict(list)
        deviating_indexes: defaultdict[str, set[int]] = defaultdict(set)
        for deviation in deviations:
            self._add_deviation(deviation)
            deviating_indexes[deviation.snapshot_id].update(deviation.edit_indexes)
        for snapshot_id, indexes in deviating_indexes.items():
            self._own_indexes[snapshot_id] += indexes
        for sweep in sweeps:
            occurrences = dict(sweep.occurrences)
            for snapshot_id in occurrences.keys() & deviating_indexes.keys():
                occurrences[snapshot_id] = [
                    index for index in occurrences[snapshot_id] if index not in deviating_indexes[snapshot_id]
                ]
            self._add_sweep(Sweep(sweep.rule, {key: indexes for key, indexes in occurrences.items() if indexes}))

    def _add_deviation(self, deviation: Deviation) -> None:
        self._deviations[deviation.snapshot_id].append(deviation)

    def _add_sweep(self, sweep: Sweep) -> None:
        if len(sweep.occurrences) > 1:
            self._rows[frozenset(sweep.occurrences)].append(sweep)
        else:
            self._add_own_edits(sweep.occurrences)

    def _add_own_edits(self, occurrences: Occurrences) -> None:
        for snapshot_id, indexes in occurrences.items():
            self._own_indexes[snapshot_id] += indexes
            self._own_rule_counts[snapshot_id] += 1

    def _split_sweeps(self, sweeps: Iterable[Sweep], parts: Sequence[_Members]) -> None:
        """Add the edits of `sweeps` to the rows `parts`, and those of the other snapshots to their own rows."""
        for sweep in sweeps:
            remaining = dict(sweep.occurrences)
            for part in parts:
                self._add_sweep(Sweep(sweep.rule, {key: remaining.pop(key) for key in sorted(part)}))
            self._add_own_edits(remaining)

    def _split_unselected_rows(self) -> None:
        """Regroup the edits of the rows that save no decision, by the set of such rows that each snapshot is in."""
        rows = list(self._rows)
        shared = select_shared_rows(rows, self._own_indexes.keys() | self._deviations.keys())
        remainders: defaultdict[str, list[int]] = defaultdict(list)
        for index, members in enumerate(rows):
            for snapshot_id in () if index in shared else members:
                remainders[snapshot_id].append(index)
        groups: defaultdict[tuple[int, ...], set[str]] = defaultdict(set)
        for snapshot_id, indexes in remainders.items():
            if snapshot_id not in self._own_indexes and snapshot_id not in self._deviations:
                groups[tuple(indexes)].add(snapshot_id)
        parts: defaultdict[int, list[_Members]] = defaultdict(list)
        for row_indexes, group in groups.items():
            for index in row_indexes:
                parts[index].append(frozenset(group))
        removed = {index: self._rows.pop(members) for index, members in enumerate(rows) if index not in shared}
        for index, sweeps in removed.items():
            self._split_sweeps(sweeps, parts[index])

    def _separate_snapshots_without_companion(self) -> None:
        """If all but one member of a row have another row's edits too, merge the rows and separate that member."""
        rows_by_size: defaultdict[int, list[_Members]] = defaultdict(list)
        for members in self._rows:
            rows_by_size[len(members)].append(members)
        for members in sorted(self._rows, key=lambda members: (len(members), sorted(members))):
            subsets = [subset for subset in rows_by_size[len(members) - 1] if subset in self._rows and subset < members]
            if not subsets:
                continue
            subset = min(subsets, key=sorted)
            if len(subset) >= MIN_AGREEING_SNAPSHOTS:
                [snapshot_id] = members - subset
                self._add_deviation(Deviation(snapshot_id, self._rows[subset][0].rule, "companion", len(subset)))
            self._split_sweeps(self._rows.pop(members), [subset])

    def _is_exception(self, snapshot_id: str) -> bool:
        """A snapshot with many edits of its own does not follow the pattern that it deviates from."""
        return snapshot_id in self._deviations and self._own_rule_counts[snapshot_id] <= _MAX_EXCEPTION_RULES

    def build_patterns(self) -> list[Pattern]:
        self._separate_snapshots_without_companion()
        self._split_unselected_rows()
        patterns = [
            Pattern(
                "exception" if self._is_exception(snapshot_id) else "unique",
                {snapshot_id: sorted(self._own_indexes.get(snapshot_id, ()))},
                deviations=tuple(sorted(self._deviations.get(snapshot_id, ()), key=lambda item: -item.agreeing_count)),
            )
            for snapshot_id in {**self._own_indexes, **self._deviations}
        ]
        for sweeps in self._rows.values():
            occurrences: Occurrences = defaultdict(list)
            for sweep in sweeps:
                for snapshot_id, indexes in sweep.occurrences.items():
                    occurrences[snapshot_id] += indexes
            patterns.append(Pattern("recurring", dict(occurrences), tuple(sweep.rule for sweep in sweeps)))
        return patterns
