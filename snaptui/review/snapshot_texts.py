"""Reading the display texts of many snapshots: to search them, and to find the nearest sibling of a new one."""

import itertools
import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from snaptui.config.schema import Config
from snaptui.core.changes import ENVELOPE, Change
from snaptui.decisions.approvals import compute_restoration_key, read_history
from snaptui.formats.presentation import extract_display_texts, has_image_suffix
from snaptui.git.repo import Repo
from snaptui.review.content_cache import ContentCache
from snaptui.scan.listing import Scope
from snaptui.scan.siblings import list_unchanged_snapshots

_BATCH_SIZE = 500
_MAX_SIBLING_COUNT = 2000
_MAX_COMPARED_CHARACTERS = 5000
_MIN_SIBLING_SIMILARITY_PERCENT = 70


@dataclass(frozen=True, slots=True)
class SnapshotTexts:
    repo: Repo
    contents: ContentCache
    config: Config
    scope: Scope
    changes: Collection[Change]
    """All changes of the review."""

    def read_with_neighbors(self, changes: Sequence[Change]) -> Iterator[tuple[Change, str]]:
        """Yield the new texts of `changes`, then the unchanged snapshots beside them that no reject has restored."""
        yield from self._read_texts(changes)
        if changes and (unchanged := self._list_unchanged(changes)):
            history, head_commit = read_history(self.repo), self.repo.get_head()
            yield from self._read_texts(
                change for change in unchanged if compute_restoration_key(change, head_commit) not in history
            )

    def find_nearest_sibling(self, change: Change) -> Change | None:
        """Return the snapshot in the directory of the added `change` that is most similar to it, if one is similar."""
        from rapidfuzz import fuzz, process

        # Of two new snapshots, only the later one may be shown as a diff, so that all new text is displayed once.
        earlier = itertools.takewhile(lambda other: other.id != change.id, self.changes)
        others = (*(other for other in self.changes if other.old), *(other for other in earlier if not other.old))
        directory = posixpath.dirname(change.path)
        candidates = [
            other
            for other in (*self._list_unchanged([change]), *others)
            if posixpath.dirname(other.path) == directory and other.format == change.format
        ]
        texts = {
            other: text[:_MAX_COMPARED_CHARACTERS]
            for other, text in self._read_texts([change, *candidates[:_MAX_SIBLING_COUNT]])
        }
        own_text = texts.pop(change, "")
        match = process.extractOne(own_text, texts, scorer=fuzz.ratio, score_cutoff=_MIN_SIBLING_SIMILARITY_PERCENT)
        return match[2] if match and own_text else None

    def _list_unchanged(self, neighbors: Collection[Change]) -> list[Change]:
        return list(list_unchanged_snapshots(self.repo, self.config, self.scope, neighbors, self.changes))

    def _read_texts(self, changes: Iterable[Change]) -> Iterator[tuple[Change, str]]:
        readable = (item for item in changes if item.new and item.part != ENVELOPE and not has_image_suffix(item.path))
        for batch in itertools.batched(readable, _BATCH_SIZE, strict=False):
            for change, pair in zip(batch, self.contents.load_new_versions(batch), strict=True):
                if pair:
                    with suppress(UnicodeDecodeError):
                        yield change, extract_display_texts(pair).new
