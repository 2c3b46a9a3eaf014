"""Finding the patterns of a review, with the repository access and the caching that `snaptui.patterns` lacks."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from snaptui.core.changes import Change
from snaptui.core.edits import Edit
from snaptui.core.errors import SnaptuiError
from snaptui.decisions.approvals import compute_edit_key, compute_edit_key_prefix
from snaptui.formats.presentation import has_image_suffix
from snaptui.patterns.types import Deviation, Pattern
from snaptui.review.items import ReviewItem

logger = logging.getLogger(__name__)

type TextReader = Callable[[Sequence[Change]], Iterable[tuple[Change, str]]]
"""Given the changed text snapshots, yields their new texts, and then the unchanged snapshots beside them."""


@dataclass(frozen=True, slots=True)
class FoundPatterns:
    patterns: Sequence[Pattern] = ()
    unchanged_snapshots: Mapping[str, Change] = field(default_factory=dict)
    """Those that `patterns` refer to, by id."""
    is_complete: bool = True
    """False while a text change is not read or analyzed, so that a recurring pattern may contain an exception."""


class PatternFinder:
    """Thread-safe. A decision changes no edit, so the last result is reused until the changes differ."""

    def __init__(self, read_texts: TextReader = lambda _: (), *, is_seen_only: bool = False) -> None:
        """With `is_seen_only`, the keys are distinct from those that approve edits for a commit."""
        self._read_texts, self._is_seen_only = read_texts, is_seen_only
        self._lock = threading.Lock()
        self._last_input: tuple[dict[str, tuple[Edit, ...]], bool] = {}, True
        self._last_result = FoundPatterns()
        self._edit_keys: dict[str, tuple[tuple[Edit, ...], list[str]]] = {}

    def find_patterns(self, items: Sequence[ReviewItem], *, is_partial_scan: bool = False) -> FoundPatterns:
        """`is_partial_scan` means that other changes exist which are not read yet."""
        edits_by_snapshot = {item.change.id: item.edits for item in items if item.analysis}
        is_complete = not is_partial_scan and all(item.analysis or has_image_suffix(item.change.path) for item in items)
        if not edits_by_snapshot:
            return FoundPatterns()
        with self._lock:
            if self._last_input != (edits_by_snapshot, is_complete):
                self._last_result = self._compute_patterns(items, edits_by_snapshot, is_complete)
                self._last_input = edits_by_snapshot, is_complete
            return self._last_result

    def _compute_patterns(
        self, items: Sequence[ReviewItem], edits_by_snapshot: Mapping[str, Sequence[Edit]], is_complete: bool
    ) -> FoundPatterns:
        from snaptui.patterns.discovery import find_patterns
        from snaptui.patterns.search import search_texts

        changes = [item.change for item in items if item.analysis and item.analysis.content_type == "text"]
        unchanged: dict[str, Change] = {}

        def read_texts() -> Iterator[tuple[str, str]]:
            try:
                for change, text in self._read_texts(changes) if is_complete else ():
                    if change.is_unchanged:
                        unchanged[change.id] = change
                    yield change.id, text
            except SnaptuiError, OSError:
                logger.info("Cannot search the snapshots for missing edits", exc_info=True)

        patterns = find_patterns(edits_by_snapshot, lambda queries: search_texts(queries, read_texts()))
        ids = {key for pattern in patterns if pattern.deviations for key in pattern.occurrences}
        return FoundPatterns(patterns, {key: unchanged[key] for key in ids & unchanged.keys()}, is_complete)

    def get_edit_keys(self, item: ReviewItem) -> list[str]:
        """Return the approval key of each edit. It has the path, the entry, the baseline and the edit itself."""
        cached_edits, keys = self._edit_keys.get(item.change.id, ((), []))
        if cached_edits is not item.edits:
            prefix, keys = self._compute_key_prefix(item.change), []
            counts: dict[tuple[object, ...], int] = {}
            for edit in item.edits:
                position = edit.location if edit.old_offset is None else edit.old_offset
                identity = position, edit.old, edit.new, edit.new_offset if edit.is_move else None
                counts[identity] = counts.get(identity, 0) + 1  # The same line can be inserted twice at one position.
                keys.append(compute_edit_key(prefix, identity, counts[identity]))
            self._edit_keys[item.change.id] = item.edits, keys
        return keys

    def compute_deviation_key(self, change: Change, deviation: Deviation) -> str:
        """The key includes the new version, so accepting a deviation applies only to the content that was shown."""
        prefix = self._compute_key_prefix(change)
        return compute_edit_key(prefix, change.approval_key, deviation.kind, deviation.rule.key)

    def _compute_key_prefix(self, change: Change) -> str:
        return compute_edit_key_prefix(change, is_seen_only=self._is_seen_only)
