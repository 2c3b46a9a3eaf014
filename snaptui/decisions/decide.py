"""Applying a decision: verify that the changes are still current, write the journal record, then make the edits."""

import posixpath
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from snaptui.config.schema import Config
from snaptui.core.changes import Change, Version
from snaptui.core.errors import SnaptuiError, StaleError
from snaptui.decisions import approvals, journal
from snaptui.decisions.files import compute_file_fingerprint, replace_with_backup
from snaptui.decisions.journal import Action, Decision, DecisionSource, JournalRecord
from snaptui.decisions.plan import Outcome, Plan, plan_accept, plan_leave_out, plan_reject
from snaptui.decisions.prepare import find_versions_to_restage, prepare_file_edits, prepare_index_edits
from snaptui.decisions.selection import Selection
from snaptui.decisions.undo import roll_back_action
from snaptui.formats import insta
from snaptui.formats.conflicts import adds_conflict_markers, count_conflict_markers
from snaptui.formats.presentation import has_image_suffix
from snaptui.git.index import stage_versions
from snaptui.git.objects import find_paths_missing_lfs_filter
from snaptui.git.repo import Repo
from snaptui.scan.contents import read_versions
from snaptui.scan.golden import Golden
from snaptui.scan.hashing import read_goldens
from snaptui.scan.limits import find_oversized_paths
from snaptui.scan.listing import Scope, list_goldens

_UNSTAGING_DECISIONS = ("reject", "leave out")


@dataclass(frozen=True, slots=True)
class DecisionResult:
    record: JournalRecord
    decision: Decision
    selection: Selection
    """The part of the request that was applied."""
    skip_reasons: list[str]
    """An error message for each requested change that was skipped."""


def apply_decision(
    repo: Repo,
    config: Config,
    scope: Scope,
    decision: Decision,
    selection: Selection,
    source: DecisionSource,
    *,
    is_bulk: bool,
) -> DecisionResult:
    """Apply `decision` to `selection` atomically, except that changes which cannot be staged are skipped.

    With `is_bulk`, an accept also skips changes that add conflict markers. With `scope.base`, it marks them as seen.
    """
    if decision in _UNSTAGING_DECISIONS:
        _require_unstaging_allowed(repo, scope, decision)
    if scope.base is not None:
        decision = "mark as seen"
    with journal.lock_journal(repo):
        rewriting_changes = [change for change in selection.changes if decision == "reject" or change.pending_path]
        paths = {path for change in rewriting_changes for path in (change.path, change.pending_path) if path}
        fingerprints = {path: compute_file_fingerprint(repo.root / path) for path in paths}
        requested = [*selection.changes, *selection.partial_changes]
        goldens = rescan_goldens(repo, config, scope, requested)
        changes = _get_current_changes(goldens, scope, requested)[: len(selection.changes)]
        errors = _find_blocking_errors(repo, goldens, decision, changes)
        if is_bulk and decision not in _UNSTAGING_DECISIONS:
            errors = _find_conflict_marker_errors(repo, selection.changes) | errors
        changes = [change for change in changes if change.id not in errors]
        selection = replace(selection, changes=changes)
        if selection.is_empty:
            raise SnaptuiError("\n".join(errors.values()) or "There is nothing to decide.")
        stored_keys, head_commit = approvals.read_approvals(repo) | approvals.read_history(repo), repo.get_head()
        added_keys, removed_keys = _compute_key_updates(decision, selection, stored_keys, head_commit)
        plan = _create_plan(goldens, decision, changes, stored_keys)
        record = journal.create_record(repo)
        try:
            action = Action(
                decision,
                source,
                time.time(),
                head_commit,
                repo.get_temporary_index_name(),
                [(change.id, change.title) for change in selection.list_snapshots()],
                prepare_index_edits(repo, record, plan),
                prepare_file_edits(repo, record, plan, fingerprints),
                approved_keys=sorted(added_keys - stored_keys),
                revoked_keys=sorted(removed_keys & stored_keys),
                partial_ids=[change.id for change in selection.partial_changes],
                dismissed_ids=[change.id for change in selection.unchanged_snapshots],
            )
            restaged = find_versions_to_restage(repo, record, plan)
            record.write_action(action)
        except BaseException:
            shutil.rmtree(record.directory, ignore_errors=True)
            raise
        _apply_action(repo, record, action, restaged)
    return DecisionResult(record, decision, selection, list(errors.values()))


def _compute_key_updates(
    decision: Decision, selection: Selection, stored_keys: set[str], head_commit: str | None
) -> tuple[set[str], set[str]]:
    """Return the keys that `decision` adds, and those that it removes."""
    changes = selection.changes
    edit_keys = {key for change in selection.list_snapshots() for key in selection.edit_keys.get(change.id, ())}
    change_keys = {change.approval_key for change in changes}
    rejection_keys = set(map(approvals.format_rejection_key, changes))
    match decision:
        case "accept":
            return change_keys | edit_keys, rejection_keys
        case "mark as seen":
            return set(map(approvals.format_base_approval_key, change_keys)) | edit_keys, set()
        case "reject":
            restoration_keys = {approvals.compute_restoration_key(change, head_commit) for change in changes}
            # Rejecting an accepted change as a whole, instead of one of its rows, withdraws all its edit approvals.
            withdrawn = (
                change
                for change in changes
                if change.approval_key in stored_keys and not selection.edit_keys.get(change.id)
            )
            edit_keys |= approvals.select_edit_keys(stored_keys, withdrawn)
            return rejection_keys | restoration_keys, change_keys | edit_keys
        case "leave out":
            return set(), set()


def _require_unstaging_allowed(repo: Repo, scope: Scope, decision: Decision) -> None:
    if scope.base is not None:
        raise SnaptuiError(
            f"Cannot {decision} changes with --base: they may already be committed. Run snaptui without --base."
        )
    if repo.is_merging():
        raise SnaptuiError(
            f"Cannot {decision} changes during a merge: that would discard the other branch's changes. "
            "Commit the merge first."
        )
    if decision == "reject" and repo.is_committing_paths():
        raise SnaptuiError(
            "Cannot reject changes during `git commit PATH`: the rejected version would stay staged. "
            "Press e to leave the change out of this commit, and reject it afterwards."
        )


def list_related_paths(changes: Collection[Change]) -> set[str]:
    """Return the paths of the goldens that a decision on `changes` can modify, including insta headers."""
    return {path for change in changes for path in (change.path, insta.get_header_path(change.path)) if path}


def rescan_goldens(repo: Repo, config: Config, scope: Scope, changes: Collection[Change]) -> dict[str, Golden]:
    """Return the current state of the goldens that are related to `changes`, by path."""
    if not changes:
        return {}
    paths = (path for change in changes for path in (change.path, change.pending_path) if path)
    listing = list_goldens(repo, config, replace(scope, paths=()), {posixpath.dirname(path) or "." for path in paths})
    return read_goldens(repo, listing.select_goldens(list_related_paths(changes)), scope)


def _get_current_changes(goldens: Mapping[str, Golden], scope: Scope, requested: Sequence[Change]) -> list[Change]:
    """Return the rescanned equivalent of each change in `requested`. Raise StaleError if one has none."""
    current = {
        change.id: change for golden in goldens.values() for change in golden.list_changes(staged_only=scope.staged)
    }
    for change in requested:
        if change.id not in current or current[change.id].origin != change.origin:
            raise StaleError(f"{change.title} has changed since it was shown, so nothing was decided. Review it again.")
    return [current[change.id] for change in requested]


def _find_blocking_errors(
    repo: Repo, goldens: Mapping[str, Golden], decision: Decision, changes: Sequence[Change]
) -> dict[str, str]:
    """Return an error message, by change id, for each of `changes` that `decision` must skip."""
    errors = {
        change.id: change.blocking_error
        for change in changes
        if change.blocking_error and (decision == "accept" or goldens[change.path].is_conflicted)
    }
    if decision == "accept":
        unstaged_paths = {change.path for change in changes if change.new and not change.is_staged}
        lfs_paths = set(find_paths_missing_lfs_filter(repo, unstaged_paths))
        errors |= {
            change.id: f"Cannot stage {change.path}: it uses Git LFS, which is not configured. Run `git lfs install`."
            for change in changes
            if change.path in lfs_paths
        }
    return errors


def _find_conflict_marker_errors(repo: Repo, changes: Sequence[Change]) -> dict[str, str]:
    """Return an error message, by id, for each change that adds conflict markers. Oversized files are not checked."""
    texts = [
        (change, change.new)
        for change in changes
        if change.new and not change.renamed_from and not has_image_suffix(change.path)
    ]
    oversized_paths = find_oversized_paths(repo, ((change.path, new) for change, new in texts))
    new_blobs = read_versions(repo, ((change.path, new) for change, new in texts if change.path not in oversized_paths))
    marked = [(change, data) for change, new in texts if count_conflict_markers(data := new_blobs.get(new.digest, b""))]
    old_blobs = read_versions(repo, ((change.path, change.old) for change, _ in marked))
    return {
        change.id: f"{change.title} has merge conflict markers, so a bulk accept skips it. "
        f"Update the snapshot, or accept {change.id} by itself if the markers are expected output."
        for change, data in marked
        if adds_conflict_markers(old_blobs.get(change.old.digest) if change.old else None, data)
    }


def _create_plan(
    goldens: Mapping[str, Golden], decision: Decision, changes: Sequence[Change], approved_keys: set[str]
) -> Plan:
    if decision == "mark as seen":
        return []
    changes_by_path: defaultdict[str, list[Change]] = defaultdict(list)
    for change in changes:
        changes_by_path[change.path].append(change)
    # This includes the header of a binary insta snapshot, whose pending file is deleted even if it has no change.
    related_goldens = [goldens[path] for path in sorted(list_related_paths(changes) & goldens.keys())]
    planners: dict[Decision, Callable[[Golden, list[Change]], Outcome]] = {
        "accept": plan_accept,
        "leave out": plan_leave_out,
        "reject": partial(plan_reject, approvals=approved_keys),
    }
    plan = [(golden, planners[decision](golden, changes_by_path[golden.path])) for golden in related_goldens]
    # A deleted pending file must also be unstaged, or it would still be committed.
    return plan + [
        (Golden(path, base=None, staged=version, working=None), Outcome(staged=None, working=None, pending={}))
        for golden, outcome in plan
        for path, version in golden.staged_pending.items()
        if path in outcome.pending and outcome.pending[path] is None
    ]


def _apply_action(repo: Repo, record: JournalRecord, action: Action, restaged: Mapping[str, Version]) -> None:
    try:
        stage_versions(repo, {**restaged, **{edit.path: edit.new for edit in action.index_edits}})
        for edit in action.file_edits:
            replacement = record.directory / "new" / edit.path if edit.new_fingerprint else None
            replace_with_backup(
                repo, edit.path, edit.old_fingerprint, record.directory / "saved" / edit.path, replacement
            )
        approvals.update_approvals(repo, add=action.approved_keys, remove=action.revoked_keys)
    except SnaptuiError, OSError:
        roll_back_action(repo, record, action)
        raise
    record.set_state("done")
    shutil.rmtree(record.directory / "new", ignore_errors=True)
