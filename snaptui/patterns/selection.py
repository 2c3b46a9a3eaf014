"""Choosing which sweeps have a row. The edits of the others stay with the remaining edits of their snapshots.

Snapshots with the same remaining sweeps share a row, so the number of rows is the number of selected sweeps plus the
number of distinct remainders. A local search minimizes it.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from snaptui.core.changes import compute_fingerprint

# A sweep of this size has a row unless that costs a decision. One that also covers this fraction always has one.
_MIN_LARGE_SWEEP_SNAPSHOTS = 5
_MIN_DOMINANT_SWEEP_FRACTION = 0.5
_MAX_PASSES = 5


def select_shared_rows(rows: Sequence[frozenset[str]], own_row_ids: Collection[str]) -> set[int]:
    """Return the indexes of the `rows` to keep. `own_row_ids` are the snapshots that have a row of their own anyway."""
    snapshot_count = len(frozenset(own_row_ids).union(*rows))
    min_required_size = max(_MIN_LARGE_SWEEP_SNAPSHOTS, _MIN_DOMINANT_SWEEP_FRACTION * snapshot_count)
    required = {index for index, members in enumerate(rows) if len(members) >= min_required_size}
    optional = sorted(set(range(len(rows))) - required, key=lambda index: (len(rows[index]), sorted(rows[index])))
    searches = [_Search(rows, own_row_ids, optional) for _ in range(2)]
    for index in optional:
        searches[1].toggle_row(index)
    searches[0].minimize_cost(optional)
    searches[1].minimize_cost(optional[::-1])
    return required | min(searches, key=_Search.get_cost).selected


class _Search:
    def __init__(self, rows: Sequence[frozenset[str]], own_row_ids: Collection[str], selected: Sequence[int]) -> None:
        self.selected = set(selected)
        self._members = {index: rows[index].difference(own_row_ids) for index in selected}
        self._is_large = {index: len(rows[index]) >= _MIN_LARGE_SWEEP_SNAPSHOTS for index in selected}
        # A remainder is represented by the XOR of the hashes of its rows, so that an update takes constant time.
        self._hashes = {index: int(compute_fingerprint(index), 16) for index in selected}
        self._remainders = dict.fromkeys(frozenset[str]().union(*self._members.values()), 0)
        self._remainder_counts = Counter({0: len(self._remainders) + 1})

    def get_cost(self) -> tuple[int, int]:
        """Return the number of rows, and then a preference for large sweeps and against small ones."""
        return self._count_rows(), sum(-1 if self._is_large[index] else 1 for index in self.selected)

    def _count_rows(self) -> int:
        return len(self.selected) + len(self._remainder_counts)

    def toggle_row(self, index: int) -> None:
        self.selected ^= {index}
        for snapshot_id in self._members[index]:
            old = self._remainders[snapshot_id]
            self._remainders[snapshot_id] = new = old ^ self._hashes[index]
            self._remainder_counts[new] += 1
            self._remainder_counts[old] -= 1
            if not self._remainder_counts[old]:
                del self._remainder_counts[old]

    def minimize_cost(self, order: Sequence[int]) -> None:
        for _ in range(_MAX_PASSES):
            previous_selection = set(self.selected)
            for index in order:
                row_count = self._count_rows()
                self.toggle_row(index)
                is_preferred = self._is_large[index] == (index in self.selected)
                if self._count_rows() - row_count >= is_preferred:
                    self.toggle_row(index)
            if self.selected == previous_selection:
                return
