"""The state of a review as an immutable value, which any thread can read without a lock."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace

from snaptui.core.categories import Category
from snaptui.core.changes import Change
from snaptui.core.findings import Analysis
from snaptui.decisions import journal
from snaptui.decisions.approvals import format_base_approval_key, format_rejection_key, read_approvals, read_history
from snaptui.git.repo import Repo
from snaptui.review.ignores import Ignores, read_ignored_categories
from snaptui.review.items import DecisionState, ReviewItem, create_item
from snaptui.review.quorum import apply_quorum
from snaptui.scan.golden import Golden
from snaptui.scan.hashing import read_goldens
from snaptui.scan.links import link_changes
from snaptui.scan.listing import Listing, Scope, UnreviewedFile


@dataclass(frozen=True, slots=True)
class Scan:
    """Everything that a review reads from the repository."""

    changes: tuple[Change, ...] = ()
    approvals: Set[str] = frozenset()
    ignored_categories: frozenset[Category] = frozenset()
    """The categories that are ignored until the next commit."""
    notes: tuple[str, ...] = ()
    unreviewed: tuple[UnreviewedFile, ...] = ()
    staged_pending: tuple[str, ...] = ()
    """With --staged, the pending files that the commit would contain."""
    deferred_listing: Listing | None = None
    """The full listing, if only its first goldens were read."""
    history: Set[str] = frozenset()
    """The keys of recent edit approvals and rejections."""


def list_changes(goldens: Iterable[Golden], scope: Scope) -> tuple[Change, ...]:
    return tuple(change for golden in goldens for change in golden.list_changes(staged_only=scope.staged))


def read_scan(repo: Repo, scope: Scope, listing: Listing) -> Scan:
    changes = list_changes(read_goldens(repo, listing, scope).values(), scope)
    last_record = next(journal.list_records(repo), None)
    notes = listing.notes
    if last_record and last_record.state == "interrupted":
        notes += (f"Action {last_record.number} was interrupted. Undo it to restore the previous state.",)
    needs_approvals = scope.base or any(change.is_staged for change in changes)
    approvals = read_approvals(repo) if needs_approvals else set()
    staged_pending = tuple(listing.staged_pending) if scope.staged and not scope.base else ()
    notes += tuple(
        f"{path} is a staged pending file, which does not belong in a commit. "
        "Run `snaptui` to accept or reject it, or unstage it."
        for path in staged_pending
    )
    history = read_history(repo) if changes else set()
    ignored_categories = read_ignored_categories(repo)
    return Scan(changes, approvals, ignored_categories, notes, listing.unreviewed, staged_pending, history=history)


@dataclass(frozen=True, slots=True, eq=False)
class ReviewState:
    """Every mapping is keyed by change id, and none is modified after construction."""

    scope: Scope
    scan: Scan = field(default_factory=Scan)
    ignores: Ignores = field(default_factory=Ignores)
    changes: Mapping[str, Change] = field(default_factory=dict)
    """The changes of `scan` that are displayed, with renames linked."""
    rejected: Mapping[str, Change] = field(default_factory=dict)
    """The changes that were rejected in this run. They are no longer in the repository, but are still displayed."""
    analyses: Mapping[str, Analysis] = field(default_factory=dict)
    _unaccepted_ids: Set[str] = frozenset()
    """Linked changes are decided together, so this has the id of a primary change if any of them is not accepted."""
    _items: Mapping[str, ReviewItem] = field(default_factory=dict)

    def with_scan(self, scan: Scan, ignores: Ignores, rejected: Mapping[str, Change]) -> ReviewState:
        working_locations = {change.location for change in scan.changes if change.origin == "working"}

        def is_displayed(change: Change) -> bool:
            if change.origin != "staged" or self.scope.staged:
                return True
            is_superseded = change.approval_key in scan.approvals and change.location in working_locations
            return not self.scope.base and not is_superseded

        changes = {change.id: change for change in link_changes(filter(is_displayed, scan.changes))}
        rejected = {change_id: change for change_id, change in rejected.items() if change_id not in changes}
        unaccepted_ids = {
            change.primary_change_id or change.id
            for change in changes.values()
            if not _is_accepted(change, self.scope, scan.approvals)
        }
        state = ReviewState(self.scope, scan, ignores, changes, rejected, self.analyses, unaccepted_ids)
        return state._with_items((*changes.values(), *rejected.values()))

    def with_analyses(self, analyses: Mapping[str, Analysis]) -> ReviewState:
        state = replace(self, analyses={**self.analyses, **analyses})
        return state._with_items(self._items[change_id].change for change_id in analyses if change_id in self._items)

    def list_items(self) -> list[ReviewItem]:
        """Return an item for every change, rejected ones last."""
        return apply_quorum(list(self._items.values()))

    def _with_items(self, changes: Iterable[Change]) -> ReviewState:
        """Return a copy in which the items of `changes` are rebuilt."""
        items = dict(self._items)
        for change in changes:
            analysis, decision_state = self.analyses.get(change.id), self._get_decision_state(change)
            was_rejected = not decision_state and format_rejection_key(change) in self.scan.history
            ignored_categories = self.ignores.get_categories(change.path)
            items[change.id] = create_item(change, analysis, decision_state, ignored_categories, was_rejected)
        return replace(self, _items=items)

    def _get_decision_state(self, change: Change) -> DecisionState | None:
        if change.id in self.rejected:
            return "rejected"
        return None if (change.primary_change_id or change.id) in self._unaccepted_ids else "accepted"


def _is_accepted(change: Change, scope: Scope, approvals: Set[str]) -> bool:
    if scope.base:
        return format_base_approval_key(change.approval_key) in approvals
    # An approved version that is no longer staged would be left out of the commit.
    return change.is_staged and change.approval_key in approvals
