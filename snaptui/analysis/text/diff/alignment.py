"""Sequence alignment with RapidFuzz, in bounded memory."""

import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

# Limits on len(old) * len(new), the size of the dynamic programming table.
# Indel stores one bit per cell. Levenshtein needs only linear memory, but is slower.
_MAX_INDEL_CELLS = 10**8
_MAX_LEVENSHTEIN_CELLS = 4 * 10**10
_MAX_PAIRING_CELLS = 2500


class DiffHunk(NamedTuple):
    """`old[old_start:old_end]` was replaced by `new[new_start:new_end]`. Either range may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    @property
    def old_indexes(self) -> range:
        return range(self.old_start, self.old_end)

    @property
    def new_indexes(self) -> range:
        return range(self.new_start, self.new_end)

    def slice_old[T](self, old: Sequence[T]) -> Sequence[T]:
        return old[self.old_start : self.old_end]

    def slice_new[T](self, new: Sequence[T]) -> Sequence[T]:
        return new[self.new_start : self.new_end]


def compute_hunks(old: Sequence[str], new: Sequence[str]) -> list[DiffHunk]:
    """Return the ranges in which `old` and `new` differ, in order. Long sequences are first split at anchors."""
    if len(old) * len(new) <= _MAX_INDEL_CELLS:
        return _compute_window_hunks(old, new, 0, len(old), 0, len(new))
    hunks: list[DiffHunk] = []
    old_start = new_start = 0
    for old_end, new_end in (*_find_anchors(old, new), (len(old), len(new))):
        if old_start < old_end or new_start < new_end:
            hunks += _compute_window_hunks(old, new, old_start, old_end, new_start, new_end)
        old_start, new_start = old_end + 1, new_end + 1
    return hunks


def _compute_window_hunks(
    old: Sequence[str], new: Sequence[str], old_start: int, old_end: int, new_start: int, new_end: int
) -> list[DiffHunk]:
    if (old_end - old_start) * (new_end - new_start) > _MAX_INDEL_CELLS:
        while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
            old_start, new_start = old_start + 1, new_start + 1
        while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
            old_end, new_end = old_end - 1, new_end - 1
    cell_count = (old_end - old_start) * (new_end - new_start)
    if cell_count > _MAX_LEVENSHTEIN_CELLS:
        return [DiffHunk(old_start, old_end, new_start, new_end)]
    metric = Indel if cell_count <= _MAX_INDEL_CELLS else Levenshtein
    hunks = []
    old_index, new_index = old_start, new_start
    for block in metric.editops(old[old_start:old_end], new[new_start:new_end]).as_matching_blocks():
        old_block_start, new_block_start = old_start + block.a, new_start + block.b
        if old_index < old_block_start or new_index < new_block_start:
            hunks.append(DiffHunk(old_index, old_block_start, new_index, new_block_start))
        old_index, new_index = old_block_start + block.size, new_block_start + block.size
    return hunks


def _find_anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return the (old, new) indexes of the longest common subsequence of unique items, as in patience diff."""
    old_counts, new_counts = Counter(old), Counter(new)
    new_indexes = {item: index for index, item in enumerate(new) if new_counts[item] == old_counts[item] == 1}
    return select_ordered_pairs({index: new_indexes[item] for index, item in enumerate(old) if item in new_indexes})


def select_ordered_pairs(matches: Mapping[int, int]) -> list[tuple[int, int]]:
    """Return the largest subset of `matches` in which both the old and the new indexes increase."""
    candidates = sorted(matches.items())
    tails: list[int] = []  # tails[n] is the smallest new index that ends an increasing subsequence of length n + 1.
    predecessor_counts = []
    for _, new_index in candidates:
        count = bisect.bisect(tails, new_index)
        tails[count : count + 1] = [new_index]
        predecessor_counts.append(count)
    selected: list[tuple[int, int]] = []
    for candidate, count in zip(reversed(candidates), reversed(predecessor_counts), strict=True):
        if count == len(tails) - 1 - len(selected):
            selected.append(candidate)
    return selected[::-1]


def slide_hunks(
    hunks: Sequence[DiffHunk],
    old: Sequence[str],
    new: Sequence[str],
    get_cost: Callable[[bool, int], tuple[int, ...]],
) -> list[DiffHunk]:
    """Move each ambiguous insertion or deletion to a canonical position, so that one edit always has one form.

    It joins an adjacent hunk if it can reach one. Otherwise it starts where `get_cost(is_old, index)` is lowest.
    """
    result: list[DiffHunk] = []
    pending = list(reversed(hunks))
    while pending:
        hunk = pending.pop()
        is_old = hunk.new_start == hunk.new_end
        items, start, end = (old, hunk.old_start, hunk.old_end) if is_old else (new, hunk.new_start, hunk.new_end)
        if not is_old and hunk.old_start < hunk.old_end:
            result.append(hunk)
            continue
        space_before = hunk.old_start - (result[-1].old_end if result else 0)
        space_after = (pending[-1].old_start if pending else len(old)) - hunk.old_end
        backward = forward = 0
        while backward < space_before and items[start - backward - 1] == items[end - backward - 1]:
            backward += 1
        while forward < space_after and items[start + forward] == items[end + forward]:
            forward += 1
        if result and backward == space_before:
            pending.append(result.pop()._replace(old_end=hunk.old_end - backward, new_end=hunk.new_end - backward))
        elif pending and forward == space_after:
            pending.append(
                pending.pop()._replace(old_start=hunk.old_start + forward, new_start=hunk.new_start + forward)
            )
        else:
            _, shift = min((get_cost(is_old, start + shift), shift) for shift in range(-backward, forward + 1))
            result.append(DiffHunk(*(index + shift for index in hunk)))
    return result


def list_gaps(
    matches: Mapping[int, int], old_indexes: Iterable[int], new_indexes: Iterable[int]
) -> list[tuple[list[int], list[int]]]:
    """Group the unmatched `old_indexes` and `new_indexes` that lie between the same two ordered `matches`."""
    anchors = select_ordered_pairs(matches)
    gaps: defaultdict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, indexes in enumerate((old_indexes, new_indexes)):
        boundaries = [anchor[side] for anchor in anchors]
        for index in indexes:
            gaps[bisect.bisect(boundaries, index)][side].append(index)
    return [gaps[position] for position in sorted(gaps)]


def uncross_duplicates(matches: Mapping[int, int], old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Return `matches` with equal items matched in order. Exchanging them would be reported as a move."""
    for items in old, new:
        sources: defaultdict[str, list[int]] = defaultdict(list)
        for index in sorted(matches):
            sources[items[index]].append(index)
        # Each pass also inverts the mapping, so the second one handles the duplicates in `new`.
        matches = {
            target: source
            for indexes in sources.values()
            for source, target in zip(indexes, sorted(matches[index] for index in indexes), strict=True)
        }
    return dict(matches)


def match_unchanged_indexes(hunks: Sequence[DiffHunk], old_length: int) -> dict[int, int]:
    """Map each old index outside `hunks` to the index of the same item in the new sequence."""
    matches: dict[int, int] = {}
    old_index = offset = 0
    for hunk in hunks:
        matches |= {index: index + offset for index in range(old_index, hunk.old_start)}
        old_index, offset = hunk.old_end, hunk.new_end - hunk.old_end
    return matches | {index: index + offset for index in range(old_index, old_length)}


def match_equal_values[K](old: Mapping[K, str], new: Mapping[K, str]) -> dict[K, K]:
    """Map keys of `old` to keys of `new` with an equal value, wherever they are. Duplicates are matched in order."""
    new_keys: defaultdict[str, deque[K]] = defaultdict(deque)
    for key, value in new.items():
        new_keys[value].append(key)
    return {key: new_keys[value].popleft() for key, value in old.items() if new_keys.get(value)}


def pair_items(old_count: int, new_count: int, get_score: Callable[[int, int], float]) -> list[tuple[int, int]]:
    """Return the ordered (old, new) index pairs with the highest total score. A score of 0 forbids a pair."""
    if old_count * new_count > _MAX_PAIRING_CELLS:
        return _pair_items_greedily(old_count, new_count, get_score)
    # scores[i][j] is the highest total score of a pairing of the first i old items with the first j new items.
    scores = [[0.0] * (new_count + 1) for _ in range(old_count + 1)]
    for i in range(old_count):
        for j in range(new_count):
            scores[i + 1][j + 1] = max(scores[i][j + 1], scores[i + 1][j], scores[i][j] + get_score(i, j))
    pairs, i, j = [], old_count, new_count
    while i and j:
        if scores[i][j] == scores[i][j - 1]:
            j -= 1
        elif scores[i][j] == scores[i - 1][j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def _pair_items_greedily(
    old_count: int, new_count: int, get_score: Callable[[int, int], float]
) -> list[tuple[int, int]]:
    """Pair in linear time: the longer side skips an item whenever its next item scores higher."""
    pairs, i, j = [], 0, 0
    while i < old_count and j < new_count:
        extra_old_count = (old_count - i) - (new_count - j)
        next_i, next_j = (i + 1, j) if extra_old_count > 0 else (i, j + 1)
        score = get_score(i, j)
        if extra_old_count and (not score or get_score(next_i, next_j) > score):
            i, j = next_i, next_j
            continue
        if score:
            pairs.append((i, j))
        i, j = i + 1, j + 1
    return pairs
