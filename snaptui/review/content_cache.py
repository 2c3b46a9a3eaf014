"""A bounded cache of the new content of snapshots, which the analysis, the search and the reports all read."""

from collections.abc import Sequence
from dataclasses import replace

from snaptui.core.changes import Change
from snaptui.core.errors import SnaptuiError
from snaptui.formats.presentation import SnapshotPair, has_image_suffix
from snaptui.git.repo import Repo
from snaptui.scan.contents import load_pairs

_MAX_CACHE_BYTES = 16 * 2**20


class ContentCache:
    """Thread-safe. A change id identifies the content, so nothing expires."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._new_contents: dict[str, bytes] = {}
        self._remaining_bytes = _MAX_CACHE_BYTES

    def load_pairs(self, changes: Sequence[Change]) -> list[SnapshotPair | SnaptuiError]:
        pairs = load_pairs(self._repo, changes)
        for change, pair in zip(changes, pairs, strict=True):
            content = pair.new if isinstance(pair, SnapshotPair) and not has_image_suffix(change.path) else None
            if content and len(content) <= self._remaining_bytes and change.id not in self._new_contents:
                self._new_contents[change.id] = content
                self._remaining_bytes -= len(content)
        return pairs

    def load_new_versions(self, changes: Sequence[Change]) -> list[SnapshotPair | None]:
        """Return a pair without the old content for each of `changes`, or None if it cannot be read."""
        uncached = [replace(change, old=None) for change in changes if change.id not in self._new_contents]
        loaded = dict(
            zip((change.id for change in uncached), self.load_pairs(uncached) if uncached else (), strict=True)
        )
        pairs = (
            loaded.get(change.id) or SnapshotPair.from_change(change, None, self._new_contents[change.id])
            for change in changes
        )
        return [pair if isinstance(pair, SnapshotPair) else None for pair in pairs]
