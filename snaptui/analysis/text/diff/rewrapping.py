"""Finding runs of lines that are better compared as one sequence of tokens than line by line."""

import itertools
import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from snaptui.analysis.text.diff.alignment import DiffHunk
from snaptui.analysis.text.diff.blocks import Pairing
from snaptui.analysis.text.diff.structure import Segments, is_member_key, split_key
from snaptui.analysis.text.diff.tokens import WORD, has_sentence

# Lines count as rewrapped if, across line breaks, at most these fractions of their words differ.
_MAX_DISTANCE_FRACTION = 0.35
_MAX_KEYED_DISTANCE_FRACTION = 0.1
_MAX_COMPARED_WORDS = 50_000
_MAX_PARAGRAPH_CHARACTERS = 5000
_WRAPPED_SENTENCE = re.compile(r"[a-z] [a-z]+,?\n[a-z]+[ .,]")


def list_rewrapped_hunks(
    old: Segments, new: Segments, pairing: Pairing, ordered_pairs: Sequence[tuple[int, int]]
) -> Iterator[DiffHunk]:
    """`ordered_pairs` are the pairs of `pairing` that are outside its moves."""
    old_moved, new_moved = {move.old.start for move in pairing.moves}, {move.new.start for move in pairing.moves}
    anchors = [(left, right) for left, right in ordered_pairs if old.contents[left] == new.contents[right]]
    for (old_previous, new_previous), (old_end, new_end) in itertools.pairwise(
        [(-1, -1), *anchors, (len(old.texts), len(new.texts))]
    ):
        old_count, new_count = old_end - old_previous - 1, new_end - new_previous - 1
        if old_count and new_count and old_count + new_count > 2:
            hunk = DiffHunk(old_previous + 1, old_end, new_previous + 1, new_end)
            has_no_move = old_moved.isdisjoint(hunk.old_indexes) and new_moved.isdisjoint(hunk.new_indexes)
            if has_no_move and (_is_paragraph(old, new, hunk) or _is_rewrapped(old, new, hunk, pairing)):
                yield hunk


def list_collapsed_hunks(old: Segments, new: Segments, pairing: Pairing) -> Iterator[DiffHunk]:
    """Yield the paired blocks that are one segment on only one side, as in `[]` → `[⏎ 1⏎]`."""
    paired_new = set(pairing.pairs.values())
    for left, right in pairing.pairs.items():
        if old.contents[left] == new.contents[right]:
            continue
        old_block, new_block = old.get_block(left), new.get_block(right)
        if (
            (len(old_block) == 1) != (len(new_block) == 1)
            and _is_same_opening(old.contents[left], new.contents[right])
            and pairing.pairs.keys().isdisjoint(old_block[1:])
            and paired_new.isdisjoint(new_block[1:])
            and left not in pairing.marker_changes
        ):
            yield DiffHunk(left, old_block.stop, right, new_block.stop)


def _is_same_opening(old: str, new: str) -> bool:
    if old.startswith("- ") or new.startswith("- "):  # The block of a list item includes its other members.
        return False
    old_key, new_key = split_key(old)[0], split_key(new)[0]
    return old_key == new_key and (is_member_key(old_key) or old.startswith(new) or new.startswith(old))


def _is_paragraph(old: Segments, new: Segments, hunk: DiffHunk) -> bool:
    """Return whether both sides of `hunk` are sentences, of which one continues on the next line."""
    texts = "\n".join(hunk.slice_old(old.contents)), "\n".join(hunk.slice_new(new.contents))
    return all(len(text) < _MAX_PARAGRAPH_CHARACTERS and has_sentence(text) for text in texts) and any(
        map(_WRAPPED_SENTENCE.search, texts)
    )


def _is_rewrapped(old: Segments, new: Segments, hunk: DiffHunk, pairing: Pairing) -> bool:
    old_words = {index: WORD.findall(old.texts[index]) for index in hunk.old_indexes}
    new_words = {index: WORD.findall(new.texts[index]) for index in hunk.new_indexes}
    all_old, all_new = ([*itertools.chain.from_iterable(words.values())] for words in (old_words, new_words))
    if (word_count := len(all_old) + len(all_new)) > _MAX_COMPARED_WORDS:
        return all_old == all_new and len(old_words) != len(new_words)
    pairs = ((index, pairing.pairs[index]) for index in hunk.old_indexes if index in pairing.pairs)
    line_distance = word_count - sum(Indel.similarity(old_words[left], new_words[right]) for left, right in pairs)
    key_count = sum(bool(split_key(content)[0]) for content in hunk.slice_old(old.contents))
    max_fraction = _MAX_KEYED_DISTANCE_FRACTION if 2 * key_count > len(old_words) else _MAX_DISTANCE_FRACTION
    distance = Indel.distance(all_old, all_new)
    return distance < line_distance and distance <= max_fraction * word_count
