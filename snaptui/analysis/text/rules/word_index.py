"""The unchanged words of a snapshot, for finding where a value was copied from."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from snaptui.analysis.text.diff.differences import CONTENT_KINDS
from snaptui.analysis.text.diff.generated_values import describe_masks
from snaptui.analysis.text.diff.text_diff import Diff
from snaptui.core.text import count_common_prefix

WORD = re.compile(r"[^\W_]+")

_MAX_INDEXED_CHARACTERS = 100_000
_OCCURRENCES_PER_ANCHOR = 2


@dataclass(frozen=True, slots=True)
class Source:
    word_count: int
    label: str
    """The word that precedes the value, with the punctuation before it, such as `<h3`."""
    anchor: str
    """Which occurrence of `label` it is: the first in the snapshot, or the next or previous from the edit."""


class WordIndex:
    def __init__(self, diff: Diff) -> None:
        self._diff = diff

    @cached_property
    def _text(self) -> str:
        """The baseline in lower case, with the edited ranges blanked."""
        text = self._diff.old.text[:_MAX_INDEXED_CHARACTERS]
        edited = sorted(
            (difference.old_start, difference.old_end)
            for difference in self._diff.differences
            if difference.kind in CONTENT_KINDS
        )
        pieces: list[str] = []
        position = 0
        for start, end in edited:
            pieces += text[position:start], " " * (end - start)
            position = end
        return "".join((*pieces, text[position:])).lower()

    @cached_property
    def _words(self) -> list[re.Match[str]]:
        return list(WORD.finditer(self._text))

    @cached_property
    def _indexes_by_word(self) -> dict[str, list[int]]:
        indexes = defaultdict(list)
        for index, word in enumerate(self._words):
            indexes[word[0]].append(index)
        return indexes

    def has_word(self, word: str) -> bool:
        return word in self._text and word in self._indexes_by_word  # The substring test avoids building the index.

    def find_sources(self, words: Sequence[str], offset: int, *, is_fixed: bool) -> Iterator[Source]:
        """Yield the locations that start with a prefix of `words`. `has_word(words[0])` must be true.

        With `is_fixed`, a location must follow the first occurrence of its label, or the nearest one to `offset`.
        """
        indexes = self._indexes_by_word[words[0]]
        edit_index = bisect.bisect_left(self._words, offset, key=re.Match.start)
        position = bisect.bisect_left(indexes, edit_index)
        nearby = indexes[max(0, position - _OCCURRENCES_PER_ANCHOR) : position + _OCCURRENCES_PER_ANCHOR]
        for anchor_index, candidates in (0, indexes[:_OCCURRENCES_PER_ANCHOR]), (edit_index, nearby):
            for index in candidates:
                if not is_fixed or self._is_nearest(index, anchor_index):
                    following = [match[0] for match in self._words[index : index + len(words)]]
                    anchor = "first" if not anchor_index else "next" if index >= edit_index else "previous"
                    yield Source(count_common_prefix(words, following), self._labels[index], anchor if is_fixed else "")

    @cached_property
    def _labels(self) -> list[str]:
        """For each word, the previous word with the punctuation before it, or `<tag` if the word names an element."""
        previous_words = [
            "start",
            *(describe_masks(self._text[max(0, word.start() - 1) : word.end()].lstrip()) for word in self._words),
        ]
        return [
            "<tag" if self._text[word.start() - 1] == "<" else previous
            for word, previous in zip(self._words, previous_words, strict=False)
        ]

    def _is_nearest(self, index: int, anchor_index: int) -> bool:
        between = self._labels[anchor_index:index] if anchor_index <= index else self._labels[index + 1 : anchor_index]
        return self._labels[index] not in between
