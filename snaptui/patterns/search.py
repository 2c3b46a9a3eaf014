"""Searching the new versions of snapshots, changed or not, for baseline text."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from snaptui.core.edits import TEXT_BOUNDARY
from snaptui.patterns.contexts import mask_digits, normalize_text

_BATCH_CHARACTERS = 1_000_000


class Query(NamedTuple):
    text: str
    """In the form that `normalize_text` returns."""
    masks_digits: bool
    max_match_count: int


type Matches = Mapping[Query, Mapping[str, int]]
"""For each query, the line number of its first match by snapshot id. TEXT_BOUNDARY is on line 0."""
type Search = Callable[[frozenset[Query]], Matches]


def search_texts(queries: Set[Query], texts: Iterable[tuple[str, str]]) -> Matches:
    """`texts` has snapshot ids and texts. It is read in batches, and only while a query can have more matches."""
    matches: dict[Query, dict[str, int]] = {query: {} for query in queries}
    pending = list(queries)
    for batch in _batch_texts(texts) if pending else ():
        for masks_digits in {query.masks_digits for query in pending}:
            corpus = _Corpus({key: mask_digits(text) for key, text in batch.items()} if masks_digits else batch)
            for query in pending:
                if query.masks_digits == masks_digits:
                    remaining_count = query.max_match_count - len(matches[query])
                    matches[query].update(itertools.islice(corpus.find_text(query.text), remaining_count))
        if not (pending := [query for query in pending if len(matches[query]) < query.max_match_count]):
            break
    return matches


def _batch_texts(texts: Iterable[tuple[str, str]]) -> Iterator[dict[str, str]]:
    batch: dict[str, str] = {}
    character_count = 0
    for snapshot_id, text in texts:
        batch[snapshot_id] = f"{TEXT_BOUNDARY}\n{normalize_text(text)}\n{TEXT_BOUNDARY}"
        character_count += len(text)
        if character_count > _BATCH_CHARACTERS:
            yield batch
            batch, character_count = {}, 0
    yield batch


class _Corpus:
    """Several texts as one string, because one search of it is much faster than a search of each."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._ids, self._text = list(texts), "".join(texts.values())
        self._offsets = list(itertools.accumulate(map(len, texts.values()), initial=0))

    def find_text(self, text: str) -> Iterator[tuple[str, int]]:
        """Yield the id of each text that contains the words of `text`, and the line number of their start."""
        corpus, position = self._text, 0
        while (start := corpus.find(text, position)) >= 0:
            end, index = start + len(text), bisect.bisect(self._offsets, start) - 1
            if any(_is_inside_word(corpus, offset) for offset in (start, end)):
                position = start + 1
                continue
            yield self._ids[index], corpus.count("\n", self._offsets[index], start)
            position = self._offsets[index + 1]


def _is_inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].replace("_", "a").isalnum()
