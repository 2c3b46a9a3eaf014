"""The review of one repository: the object that the CLI and the TUI operate on."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from snaptui.config.schema import Config, IgnoreRule, load_config
from snaptui.core.categories import Category
from snaptui.core.changes import Change
from snaptui.core.errors import SnaptuiError
from snaptui.core.findings import Analysis, Stage
from snaptui.decisions import journal
from snaptui.decisions.approvals import read_approvals, read_history
from snaptui.decisions.selection import Selection
from snaptui.formats.presentation import SnapshotPair
from snaptui.git.repo import Repo, find_repo
from snaptui.review.content_cache import ContentCache
from snaptui.review.ignores import Ignores, write_ignored_categories
from snaptui.review.items import ReviewItem
from snaptui.review.pattern_finder import PatternFinder
from snaptui.review.queue import Queue, build_queue
from snaptui.review.state import ReviewState, Scan, list_changes, read_scan
from snaptui.scan.contents import load_pairs
from snaptui.scan.hashing import compute_scan_fingerprint
from snaptui.scan.listing import Scope, UnreviewedFile, is_within, list_goldens
from snaptui.scan.paths import resolve_paths
from snaptui.storage.state import get_state_directory

if TYPE_CHECKING:
    from snaptui.decisions import decide, undo
    from snaptui.engine.scheduler import Scheduler
    from snaptui.review.snapshot_texts import SnapshotTexts

_PARTIAL_SCAN_GOLDEN_COUNT = 100


@dataclass(frozen=True, slots=True)
class PollResult:
    previous_scan: Scan
    """The review's scan when the poll started."""
    scan: Scan
    fingerprint: str


class Review:
    """Every update replaces `state` with a new immutable value, so any thread may read it.

    The methods that update it must be called one at a time. Analysis results may arrive concurrently with them.
    """

    def __init__(
        self, repo: Repo, config: Config, scope: Scope, ignored_categories: Collection[str] = (), *, eager: bool = True
    ) -> None:
        """If `eager` is False and many goldens changed, read only the first ones until `read_deferred_goldens`."""
        self.repo, self.config, self.scope = repo, config, scope
        self.state = ReviewState(scope)
        self.contents = ContentCache(repo)
        self._state_lock = threading.Lock()
        self._ignored_for_run = frozenset(map(Category, ignored_categories))
        self._scan_fingerprint: str | None = None
        self._submitted_ids: set[str] = set()
        self._scheduler: Scheduler | None = None
        self._pattern_finder = PatternFinder(
            lambda changes: self._get_texts().read_with_neighbors(changes), is_seen_only=scope.base is not None
        )
        listing = list_goldens(repo, config, scope)
        if eager or len(listing.goldens) <= 2 * _PARTIAL_SCAN_GOLDEN_COUNT:
            self._apply_scan(read_scan(repo, scope, listing))
        else:
            partial_scan = read_scan(repo, scope, listing.select_first_goldens(_PARTIAL_SCAN_GOLDEN_COUNT))
            self._apply_scan(replace(partial_scan, deferred_listing=listing))

    @classmethod
    def open(
        cls,
        paths: Sequence[str] = (),
        staged: bool = False,
        base: str | None = None,
        ignored_categories: Collection[str] = (),
        *,
        eager: bool = True,
    ) -> Review:
        """Open a review of the repository that contains the current directory."""
        try:
            repo = find_repo(Path.cwd())
        except FileNotFoundError:
            raise SnaptuiError("The current directory no longer exists. Change to your project's directory.") from None
        scope = Scope(resolve_paths(repo, paths), staged, None if base is None else repo.find_merge_base(base))
        review = cls(
            repo, load_config(repo.root), scope, ignored_categories, eager=eager or not all(map(os.path.lexists, paths))
        )
        for argument, path in zip(paths, scope.paths, strict=True):
            is_unreviewed = any(is_within(file.path, path) for file in review.unreviewed)
            if not os.path.lexists(argument) and not review.list_changes_under(path) and not is_unreviewed:
                raise SnaptuiError(f"{argument} is neither a file, a directory nor a command. See `snaptui --help`.")
        return review

    @cached_property
    def branch_name(self) -> str:
        return self.repo.get_branch()

    @property
    def changes(self) -> Mapping[str, Change]:
        return self.state.changes

    @property
    def ignores(self) -> Ignores:
        return self.state.ignores

    @property
    def notes(self) -> tuple[str, ...]:
        return self.state.scan.notes

    @property
    def unreviewed(self) -> tuple[UnreviewedFile, ...]:
        return self.state.scan.unreviewed

    @property
    def staged_pending(self) -> tuple[str, ...]:
        return self.state.scan.staged_pending

    def list_items(self) -> list[ReviewItem]:
        return self.state.list_items()

    def build_queue(self, state: ReviewState | None = None) -> Queue:
        """Return the queue of `state`, by default the current one. It may read many snapshots. Thread-safe."""
        return build_queue(state or self.state, self._pattern_finder)

    def build_subset_queue(self, items: Sequence[ReviewItem]) -> Queue:
        """Return the queue that a review of only `items` has. It reads no snapshot, so it lacks the missing edits."""
        return build_queue(self.state, PatternFinder(is_seen_only=self.scope.base is not None), items)

    def _get_texts(self) -> SnapshotTexts:
        from snaptui.review.snapshot_texts import SnapshotTexts

        return SnapshotTexts(self.repo, self.contents, self.config, self.scope, self.state.scan.changes)

    def find_nearest_sibling(self, change: Change) -> Change | None:
        """Return the snapshot that the added `change` is best displayed as a diff from. Thread-safe."""
        return self._get_texts().find_nearest_sibling(change)

    def list_changes_under(self, path: str) -> list[Change]:
        return [
            change
            for change in self.changes.values()
            if is_within(change.path, path) or is_within(change.pending_path or change.path, path)
        ]

    def load_pair(self, change: Change) -> SnapshotPair:
        """Load the old and new content of `change`. Thread-safe."""
        pair = load_pairs(self.repo, [change])[0]
        if isinstance(pair, SnaptuiError):
            raise pair
        return pair

    def read_deferred_goldens(self) -> None:
        if listing := self.state.scan.deferred_listing:
            self._apply_scan(read_scan(self.repo, self.scope, listing))

    def poll_changes(self) -> PollResult | None:
        """Scan the repository if its fingerprint changed, else return None. It updates nothing, and is thread-safe."""
        previous_scan = self.state.scan
        listing = list_goldens(self.repo, self.config, self.scope)
        last_record = next(journal.list_records(self.repo), None)
        journal_position = last_record and (last_record.number, last_record.state)
        fingerprint = f"{compute_scan_fingerprint(self.repo, listing)} {self.repo.get_head()} {journal_position}"
        if fingerprint == self._scan_fingerprint:
            return None
        return PollResult(previous_scan, read_scan(self.repo, self.scope, listing), fingerprint)

    def apply_poll_result(self, result: PollResult) -> bool:
        """Return whether `state` changed. It does not if the files were rewritten with the same bytes."""
        if result.previous_scan is not self.state.scan:  # The poll may predate a decision.
            return False
        if has_changed := result.scan != self.state.scan:
            self._apply_scan(result.scan)
        self._scan_fingerprint = result.fingerprint
        return has_changed

    def _scan_repository(self) -> Scan:
        return read_scan(self.repo, self.scope, list_goldens(self.repo, self.config, self.scope))

    def _apply_scan(self, scan: Scan, rejected: Mapping[str, Change] | None = None) -> None:
        ignores = Ignores(scan.ignored_categories | self._ignored_for_run, self.config.ignore)
        with self._state_lock:
            self.state = self.state.with_scan(scan, ignores, self.state.rejected if rejected is None else rejected)
        self._scan_fingerprint = None
        self._submit_changes()

    def _apply_analyses(self, analyses: Mapping[str, Analysis]) -> None:
        with self._state_lock:
            self.state = self.state.with_analyses(analyses)

    def start_analysis(self, stages: Collection[Stage], on_progress: Callable[[str], None] = lambda _: None) -> None:
        """Analyze all current and future changes in the background. `on_progress` is called from other threads."""
        from snaptui.engine.scheduler import Listener, Scheduler

        listener = Listener(self._apply_analyses, on_progress)
        self._scheduler = Scheduler(
            self.repo.root,
            get_state_directory(self.repo),
            self.contents.load_pairs,
            self.config.models,
            stages,
            listener,
        )
        self._submitted_ids = set()
        self._submit_changes()

    def _submit_changes(self) -> None:
        """Submit the new changes to the scheduler, and cancel those that are no longer displayed."""
        if self._scheduler is None:
            return
        displayed_ids = self.changes.keys() | self.state.rejected.keys()
        self._scheduler.cancel(self._submitted_ids - displayed_ids)
        self._scheduler.submit([change for change in self.changes.values() if change.id not in self._submitted_ids])
        self._submitted_ids = (self._submitted_ids & displayed_ids) | self.changes.keys()

    def prioritize(self, changes: Iterable[Change]) -> None:
        if self._scheduler:
            self._scheduler.prioritize([change.id for change in changes])

    def wait_for_analysis(self) -> None:
        if self._scheduler:
            self._scheduler.wait()

    def close(self) -> None:
        if self._scheduler:
            self._scheduler.close()

    def decide(
        self,
        decision: journal.Decision,
        selection: Selection,
        source: journal.DecisionSource,
        *,
        is_bulk: bool = True,
    ) -> decide.DecisionResult:
        """Apply `decision` to `selection` and the changes linked to it.

        `is_bulk` is False only if the user chose one change by itself, which allows it to contain conflict markers.
        """
        from snaptui.decisions import decide

        if source == "unattended" and not self.config.allow_unattended:
            raise SnaptuiError(f"{self.config.source} forbids decisions with no terminal. A person must run `snaptui`.")
        self.read_deferred_goldens()  # They may contain the other half of a rename.
        primary_ids = {change.primary_change_id or change.id for change in selection.changes}
        linked = [change for change in self.changes.values() if (change.primary_change_id or change.id) in primary_ids]
        changes = list({change.id: change for change in (*selection.changes, *linked)}.values())
        try:
            result = decide.apply_decision(
                self.repo,
                self.config,
                self.scope,
                decision,
                replace(selection, changes=changes),
                source,
                is_bulk=is_bulk,
            )
        except SnaptuiError:
            self._apply_scan(self._scan_repository())
            raise
        if self._scheduler is not None:
            self._scheduler.deprioritize(change.id for change in result.selection.changes)
        rejected_ids = {change.id for change in result.selection.changes} if decision == "reject" else set()
        rejected = {change.id: _use_backup(change, result.record) for change in changes if change.id in rejected_ids}
        self._apply_scan(self._rescan_related(changes), {**self.state.rejected, **rejected})
        return result

    def _rescan_related(self, changes: Sequence[Change]) -> Scan:
        """Return the current scan, with the goldens that a decision on `changes` can modify read again."""
        from snaptui.decisions import decide

        related_paths = decide.list_related_paths(changes)
        goldens = decide.rescan_goldens(self.repo, self.config, self.scope, changes).values()
        merged = [change for change in self.state.scan.changes if change.path not in related_paths]
        merged += (
            change
            for change in list_changes(goldens, self.scope)
            if self.scope.covers(change.path) or change.pending_path
        )
        merged.sort(key=lambda change: change.path)
        approvals, history = read_approvals(self.repo), read_history(self.repo)
        return replace(self.state.scan, changes=tuple(merged), approvals=approvals, history=history)

    def undo(self) -> undo.UndoResult:
        from snaptui.decisions import undo

        result = undo.undo_action(self.repo)
        undone_ids = {change_id for change_id, _ in result.action.changes}
        self._submitted_ids -= undone_ids  # The decision may have canceled their vision model requests.
        rejected = {change.id: change for change in self.state.rejected.values() if change.id not in undone_ids}
        self._apply_scan(self._scan_repository(), rejected)
        return result

    def set_ignored_categories(self, categories: frozenset[Category]) -> None:
        """Ignore `categories` until the next commit. Those that were given for this run only are not stored."""
        self._ignored_for_run &= categories
        stored_categories = categories - self._ignored_for_run
        with journal.lock_journal(self.repo):
            write_ignored_categories(self.repo, stored_categories)
        self._apply_scan(replace(self.state.scan, ignored_categories=stored_categories))

    def save_ignore_rule(self, rule: IgnoreRule) -> None:
        from snaptui.config.editing import get_config_file, save_ignore_rule

        with journal.lock_journal(self.repo):
            save_ignore_rule(get_config_file(self.repo.root, self.config), rule)
        self.config = load_config(self.repo.root)
        self._apply_scan(self.state.scan)


def _use_backup(change: Change, record: journal.JournalRecord) -> Change:
    """Return `change` with its new version read from the backup in `record`, so that it is viewable after a reject."""
    if change.new is None or change.new.file is None:
        return change
    return replace(change, new=replace(change.new, file=str(record.directory / "saved" / change.new.file)))
