"""Pairing the segments of two texts: blocks by content and key first, and only then lines by similarity."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from rapidfuzz.distance import Indel

from snaptui.analysis.text.diff import alignment
from snaptui.analysis.text.diff.structure import MAX_LOCATION_DEPTH, Segments, is_member_key, split_key
from snaptui.analysis.text.diff.tokens import GENERIC_LITERAL

REORDERED = "reordered"
"""The `Move.order` of blocks that are not the members of a mapping."""

_MIN_SIMILARITY = 0.5
_MIN_MOVED_SIMILARITY = 0.8
_MIN_RENAMED_BLOCK_SIMILARITY = 0.8
_SAME_INDEX_SCORE = 0.1
_MIN_DISTINCTIVE_VALUE_CHARACTERS = 4
_MAX_COMPARED_CHARACTERS = 2000
_MAX_MOVE_SEARCH_PAIRS = 10_000
_MAX_FLAT_COMPARISON_CELLS = 10**9
# Nesting is disregarded if it leaves this many times more segments unequal, as when an element gains a wrapper.
_FLAT_ADVANTAGE_FACTOR = 1.5


@dataclass(frozen=True, slots=True)
class Move:
    old: range
    new: range
    order: str
    """What happened to the siblings, such as `keys sorted`."""


@dataclass(slots=True)
class Pairing:
    pairs: dict[int, int] = field(default_factory=dict)
    """Maps old to new segment indexes. Outside of `moves`, and within each, they are in the same order."""
    moves: list[Move] = field(default_factory=list)
    marker_changes: set[int] = field(default_factory=set)
    """The old indexes of the members that became, or ceased to be, the first of their YAML list item."""

    def extend(self, other: Pairing) -> None:
        self.pairs |= other.pairs
        self.moves += other.moves
        self.marker_changes |= other.marker_changes


@dataclass(frozen=True, slots=True)
class _Siblings:
    segments: Segments
    blocks: Sequence[range]
    texts: Sequence[str]
    keys: Sequence[str]

    @classmethod
    def create(cls, segments: Segments, blocks: Sequence[range]) -> _Siblings:
        contents = segments.contents
        texts = ["\n".join(filter(None, contents[block.start : block.stop])) for block in blocks]
        return cls(segments, blocks, texts, [split_key(contents[block.start])[0] for block in blocks])

    def list_item_members(self, index: int) -> _Siblings:
        members = _Siblings.create(self.segments, self.segments.list_item_members(self.blocks[index]))
        return replace(members, texts=[members.texts[0].removeprefix("- "), *members.texts[1:]])

    def is_list_item(self, index: int) -> bool:
        """Return whether block `index` is a mapping in a YAML list. Its key is then only its first member's."""
        text = self.texts[index]
        return text.startswith("- ") and not text.startswith("- - ") and is_member_key(self.keys[index])

    def sort_lines(self, index: int) -> str:
        """Return the text of block `index` in a form that does not depend on the order of its members."""
        return "\n".join(sorted(line.removeprefix("- ") for line in self.texts[index].split("\n")))

    def get_value(self, index: int) -> str:
        text = self.texts[index]
        return text[split_key(text.partition("\n")[0])[1] :][:_MAX_COMPARED_CHARACTERS]


def pair_segments(old: Segments, new: Segments) -> Pairing:
    pairing = _pair_nested(old, new, range(len(old.texts)), range(len(new.texts)), 0)
    _pair_blank_segments(old, new, pairing)
    return pairing


def _pair_nested(old: Segments, new: Segments, old_range: range, new_range: range, depth: int) -> Pairing:
    if depth > MAX_LOCATION_DEPTH:
        return _pair_flat(old, new, old_range, new_range)
    old_siblings = _Siblings.create(old, old.list_blocks(old_range))
    new_siblings = _Siblings.create(new, new.list_blocks(new_range))
    matches = _match_siblings(old_siblings, new_siblings)
    pairing = _pair_matched_blocks(old_siblings, new_siblings, matches, depth)
    # Unlike a key, a tag does not identify its block, because a new wrapper can have the same one.
    is_identified = len(matches) == len(old_siblings.blocks) == len(new_siblings.blocks) and all(
        old_siblings.keys[left] == new_siblings.keys[right] and not old_siblings.keys[left].startswith("<")
        for left, right in matches.items()
    )
    if is_identified or not _is_flat_better(old, new, old_range, new_range, pairing):
        return pairing
    return _pair_flat(old, new, old_range, new_range)


def _pair_matched_blocks(old: _Siblings, new: _Siblings, matches: Mapping[int, int], depth: int) -> Pairing:
    pairing = Pairing()
    for left, right in matches.items():
        old_block, new_block = old.blocks[left], new.blocks[right]
        if old.texts[left] == new.texts[right]:
            indexes = _list_nonblank(old.segments, old_block), _list_nonblank(new.segments, new_block)
            pairing.pairs.update(zip(*indexes, strict=True))
        elif _is_first_member_replaced(old, new, left, right):
            pairing.extend(_pair_item_members(old.list_item_members(left), new.list_item_members(right), depth + 1))
        else:
            pairing.pairs[old_block.start] = new_block.start
            if len(old_block) > 1 and len(new_block) > 1:
                pairing.extend(_pair_nested(old.segments, new.segments, old_block[1:], new_block[1:], depth + 1))
    if moved := matches.keys() - dict(alignment.select_ordered_pairs(matches)).keys():
        order = _describe_order(new, [matches[index] for index in moved])
        pairing.moves += (Move(old.blocks[index], new.blocks[matches[index]], order) for index in moved)
    return pairing


def _is_first_member_replaced(old: _Siblings, new: _Siblings, left: int, right: int) -> bool:
    is_multiline = len(old.blocks[left]) > 1 or len(new.blocks[right]) > 1
    return is_multiline and old.keys[left] != new.keys[right] and old.is_list_item(left) and new.is_list_item(right)


def _pair_item_members(old: _Siblings, new: _Siblings, depth: int) -> Pairing:
    matches = _match_siblings(old, new)
    pairing = _pair_matched_blocks(old, new, matches, depth)
    pairing.marker_changes |= {old.blocks[left].start for left, right in matches.items() if (left > 0) != (right > 0)}
    return pairing


def _list_nonblank(segments: Segments, indexes: range) -> list[int]:
    contents = segments.contents
    return [index for index in indexes if contents[index]]


def _describe_order(siblings: _Siblings, moved_indexes: Sequence[int]) -> str:
    keys = list(filter(is_member_key, siblings.keys))
    are_members = all(
        is_member_key(siblings.keys[index]) and not siblings.texts[index].startswith("- ") for index in moved_indexes
    )
    if not are_members or len(set(keys)) < len(keys):  # Where a key repeats, as in a log, the order is content.
        return REORDERED
    return "keys sorted" if keys in (sorted(keys), sorted(keys, key=str.casefold)) else "keys reordered"


def _is_flat_better(old: Segments, new: Segments, old_range: range, new_range: range, pairing: Pairing) -> bool:
    if len(old_range) * len(new_range) > _MAX_FLAT_COMPARISON_CELLS:
        return False
    old_contents, new_contents = old.contents, new.contents
    old_texts = list(filter(None, old_contents[old_range.start : old_range.stop]))
    new_texts = list(filter(None, new_contents[new_range.start : new_range.stop]))
    equal_count = sum(old_contents[left] == new_contents[right] for left, right in pairing.pairs.items())
    unequal_count = len(old_texts) + len(new_texts) - 2 * equal_count
    max_distance = int((unequal_count - 2) / _FLAT_ADVANTAGE_FACTOR)
    return unequal_count > 2 and Indel.distance(old_texts, new_texts, score_cutoff=max_distance) <= max_distance


def _pair_flat(old: Segments, new: Segments, old_range: range, new_range: range) -> Pairing:
    old_indexes, new_indexes = _list_nonblank(old, old_range), _list_nonblank(new, new_range)
    old_lines = _Siblings.create(old, [range(index, index + 1) for index in old_indexes])
    new_lines = _Siblings.create(new, [range(index, index + 1) for index in new_indexes])
    hunks = alignment.slide_hunks(
        alignment.compute_hunks(old_lines.texts, new_lines.texts),
        old_lines.texts,
        new_lines.texts,
        # An insertion should start where a block starts.
        lambda is_old, index: (
            not (old_lines if is_old else new_lines).texts[index].lstrip("<")[:1].isalnum(),
            old.depths[old_indexes[index]] if is_old else new.depths[new_indexes[index]],
        ),
    )
    matches = alignment.match_unchanged_indexes(hunks, len(old_indexes))
    for hunk in hunks:
        matches |= _match_in_order(old_lines, new_lines, hunk.old_indexes, hunk.new_indexes)
    return Pairing({old_indexes[left]: new_indexes[right] for left, right in matches.items()})


def _match_siblings(old: _Siblings, new: _Siblings) -> dict[int, int]:
    """Map the indexes of `old` to those of `new`. Each step matches only the blocks that the earlier ones left."""
    hunks = alignment.compute_hunks(old.texts, new.texts)
    matches = alignment.match_unchanged_indexes(hunks, len(old.texts))
    old_rest = [index for hunk in hunks for index in hunk.old_indexes]
    new_rest = [index for hunk in hunks for index in hunk.new_indexes]
    for match_blocks in (
        _match_equal_blocks,
        _match_unique_keys,
        _match_permuted_blocks,
        _match_records,
        partial(_match_gaps, matches),
        _match_moved_blocks,
    ):
        if not (old_rest and new_rest):
            break
        found = match_blocks(old, new, old_rest, new_rest)
        matches |= found
        matched_new = set(found.values())
        old_rest = [index for index in old_rest if index not in found]
        new_rest = [index for index in new_rest if index not in matched_new]
    return alignment.uncross_duplicates(matches, old.texts, new.texts) if hunks else matches


def _match_equal_blocks(
    old: _Siblings, new: _Siblings, old_rest: Sequence[int], new_rest: Sequence[int]
) -> dict[int, int]:
    # A bare number or a line of punctuation that appears elsewhere is a coincidence, not a move.
    movable = {
        index: old.texts[index]
        for index in old_rest
        if len(old.blocks[index]) > 1 or any(map(str.isalpha, old.texts[index]))
    }
    return alignment.match_equal_values(movable, {index: new.texts[index] for index in new_rest})


def _match_unique_keys(
    old: _Siblings, new: _Siblings, old_rest: Sequence[int], new_rest: Sequence[int]
) -> dict[int, int]:
    old_counts, new_counts = Counter(old.keys), Counter(new.keys)
    unique = {
        index: key
        for index in old_rest
        if is_member_key(key := old.keys[index])
        and old_counts[key] == new_counts[key] == 1
        and not (len(old.blocks[index]) > 1 and old.is_list_item(index))
    }
    return alignment.match_equal_values(unique, {index: new.keys[index] for index in new_rest})


def _match_permuted_blocks(
    old: _Siblings, new: _Siblings, old_rest: Sequence[int], new_rest: Sequence[int]
) -> dict[int, int]:
    """Match records that have the same lines in another order."""
    old_texts, new_texts = (
        {
            index: siblings.sort_lines(index)
            for index in indexes
            if len(siblings.blocks[index]) > 1
            and (siblings.is_list_item(index) or not is_member_key(siblings.keys[index]))
        }
        for siblings, indexes in ((old, old_rest), (new, new_rest))
    )
    return alignment.match_equal_values(old_texts, new_texts)


def _match_records(old: _Siblings, new: _Siblings, old_rest: Sequence[int], new_rest: Sequence[int]) -> dict[int, int]:
    """Match blocks by the lines that no sibling has, such as a name or an id."""
    old_owners, new_owners = _find_line_owners(old, old_rest), _find_line_owners(new, new_rest)
    votes = Counter((index, new_owners[line]) for line, index in old_owners.items() if line in new_owners)
    matches: dict[int, int] = {}
    matched_new: set[int] = set()
    for left, right in sorted(votes, key=lambda pair: (-votes[pair], abs(pair[0] - pair[1]))):
        if left not in matches and right not in matched_new and _score_pair(old, new, left, right):
            matches[left] = right
            matched_new.add(right)
    return matches


def _find_line_owners(siblings: _Siblings, indexes: Sequence[int]) -> dict[str, int]:
    """Map each line that occurs in exactly one multi-line block of `indexes` to that block."""
    lines = [
        (line, index)
        for index in indexes
        if len(siblings.blocks[index]) > 1
        for line in dict.fromkeys(siblings.texts[index].split("\n"))
    ]
    counts = Counter(line for line, _ in lines)
    return {line: index for line, index in lines if counts[line] == 1 and any(map(str.isalnum, line))}


def _match_gaps(
    matches: Mapping[int, int], old: _Siblings, new: _Siblings, old_rest: Sequence[int], new_rest: Sequence[int]
) -> dict[int, int]:
    """Match the blocks that lie between the same two `matches`."""
    gaps = alignment.list_gaps(matches, old_rest, new_rest)
    return {left: right for gap in gaps for left, right in _match_in_order(old, new, *gap).items()}


def _match_in_order(old: _Siblings, new: _Siblings, old_gap: Sequence[int], new_gap: Sequence[int]) -> dict[int, int]:
    def score_pair(old_position: int, new_position: int) -> float:
        left, right = old_gap[old_position], new_gap[new_position]
        # Without keys, a block is replaced by the one at its position, however dissimilar that is.
        is_replacement = len(old_gap) == len(new_gap) and old_position == new_position
        fallback_score = _SAME_INDEX_SCORE if is_replacement and _is_comparable(old, new, left, right) else 0.0
        return _score_pair(old, new, left, right) or fallback_score

    return {
        old_gap[left]: new_gap[right] for left, right in alignment.pair_items(len(old_gap), len(new_gap), score_pair)
    }


def _is_comparable(old: _Siblings, new: _Siblings, left: int, right: int) -> bool:
    has_same_bracket = old.texts[left][0] == new.texts[right][0] and old.texts[left][0] in "[{"
    has_same_nesting = (len(old.blocks[left]) > 1) == (len(new.blocks[right]) > 1)
    return old.keys[left] == new.keys[right] and (has_same_nesting or has_same_bracket)


def _match_moved_blocks(
    old: _Siblings, new: _Siblings, old_rest: Sequence[int], new_rest: Sequence[int]
) -> dict[int, int]:
    """Match renamed keys, and blocks that were both moved and modified."""
    old_rest = [index for index in old_rest if old.keys[index] or len(old.blocks[index]) > 1]
    if len(old_rest) * len(new_rest) > _MAX_MOVE_SEARCH_PAIRS:
        return {}
    scores = {(left, right): _score_pair(old, new, left, right) for left in old_rest for right in new_rest}
    matches: dict[int, int] = {}
    for left, right in sorted(scores, key=lambda pair: -scores[pair]):
        min_score = _MIN_MOVED_SIMILARITY if old.keys[left] == new.keys[right] else _MIN_SIMILARITY
        if scores[left, right] >= min_score and left not in matches and right not in matches.values():
            matches[left] = right
    return matches


def _score_pair(old: _Siblings, new: _Siblings, left: int, right: int) -> float:
    """Return how likely block `left` became block `right`, or 0 if pairing them would report a false edit."""
    old_key, new_key = old.keys[left], new.keys[right]
    if _is_first_member_replaced(old, new, left, right):
        return _compute_similarity(old.sort_lines(left), new.sort_lines(right))
    if old_key == new_key or not (old_key and new_key):
        similarity = _compute_similarity(old.texts[left], new.texts[right])
        return 1 + similarity if old_key == new_key and is_member_key(old_key) else similarity
    return _score_renaming(old, new, left, right)


def _score_renaming(old: _Siblings, new: _Siblings, left: int, right: int) -> float:
    """A key was renamed only if its value was kept. A common value, such as `0`, also needs a similar key."""
    old_key, new_key, old_value, new_value = old.keys[left], new.keys[right], old.get_value(left), new.get_value(right)
    if len(old.blocks[left]) > 1 or old_key.startswith("<"):
        similarity = _compute_similarity(old_value.replace(old_key[1:], ""), new_value.replace(new_key[1:], ""))
        return similarity if similarity >= _MIN_RENAMED_BLOCK_SIMILARITY else 0.0
    if old_value.removesuffix(".0") != new_value.removesuffix(".0"):
        return 0.0
    is_likely = _is_distinctive(old_value.strip("\"';")) or _has_prefix_only(old_key, new_key)
    return max(_compute_similarity(old_key, new_key), _MIN_SIMILARITY if is_likely else 0.0)


def _is_distinctive(value: str) -> bool:
    if value.startswith(("[", "{")):
        return any(map(str.isalnum, value))
    return len(value) >= _MIN_DISTINCTIVE_VALUE_CHARACTERS and not GENERIC_LITERAL.fullmatch(value)


def _has_prefix_only(old_key: str, new_key: str) -> bool:
    """Return whether the keys differ only in a prefix that one of them has, as `active_hz` and `hz` do."""
    shorter, longer = sorted((old_key, new_key), key=len)
    return longer.endswith(tuple(separator + shorter for separator in "_-."))


def _compute_similarity(old: str, new: str) -> float:
    limit = _MAX_COMPARED_CHARACTERS
    return Indel.normalized_similarity(old[:limit], new[:limit], score_cutoff=_MIN_SIMILARITY)


def _pair_blank_segments(old: Segments, new: Segments, pairing: Pairing) -> None:
    """Add to `pairing` the blank segments that adjoin a pair on both sides, without crossing the edge of a move."""
    old_blanks = {index for index, content in enumerate(old.contents) if not content}
    new_blanks = {index for index, content in enumerate(new.contents) if not content}
    anchors = [(-1, -1), *pairing.pairs.items(), (len(old.texts), len(new.texts))]
    for step, edge in (1, -1), (-1, 0):
        old_edges, new_edges = {move.old[edge] for move in pairing.moves}, {move.new[edge] for move in pairing.moves}
        for left, right in anchors if old_blanks and new_blanks else ():
            while left + step in old_blanks and right + step in new_blanks:
                if left in old_edges or right in new_edges:
                    break
                left, right = left + step, right + step
                old_blanks.remove(left)
                new_blanks.remove(right)
                pairing.pairs[left] = right
