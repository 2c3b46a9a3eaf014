"""Computing the versions that a golden has after a decision. Nothing is written here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from snaptui.core.changes import Change, Version, compute_approval_key, is_same_version
from snaptui.scan.golden import Golden


@dataclass(frozen=True, slots=True)
class Outcome:
    """The versions of a golden and of its pending files, by path, after a decision. None means deleted."""

    staged: Version | None
    working: Version | None
    pending: dict[str, Version | None]


type Plan = Sequence[tuple[Golden, Outcome]]


def plan_accept(golden: Golden, changes: Sequence[Change]) -> Outcome:
    """Stage the parts in `changes`. A part of a pending file is also copied to the working file."""
    working_parts = [change.part for change in changes if change.origin == "working"]
    staged, working = golden.copy_parts(golden.staged, golden.working, working_parts), golden.working
    for path, pending in golden.pending.items():
        parts = [change.part for change in changes if change.pending_path == path]
        staged, working = golden.copy_parts(staged, pending, parts), golden.copy_parts(working, pending, parts)
    return _delete_redundant_pending_files(golden, Outcome(staged, working, dict(golden.pending)))


def plan_reject(golden: Golden, changes: Sequence[Change], approvals: Collection[str]) -> Outcome:
    """Revert each part in `changes` to a different staged version that is in `approvals`, or else to the baseline."""
    base_parts, staged_parts, working_parts = map(golden.get_parts, (golden.base, golden.staged, golden.working))

    def has_approved_staged_version(change: Change) -> bool:
        key = compute_approval_key(golden.path, change.part, base_parts.get(change.part), staged_parts.get(change.part))
        entry_changes = list(golden.index_view.list_changes(staged_only=True)) if golden.index_view else []
        is_approved_by_entry = bool(entry_changes) and all(entry.approval_key in approvals for entry in entry_changes)
        return not change.is_staged and (key in approvals or is_approved_by_entry)

    golden_changes = [change for change in changes if change.origin != "pending"]
    reset_to_base = {change.part for change in golden_changes if not has_approved_staged_version(change)}
    rejected_on_disk = {
        change.part for change in golden_changes if is_same_version(change.new, working_parts.get(change.part))
    }
    staged = golden.copy_parts(golden.staged, golden.base, reset_to_base)
    if golden.is_index_view:
        return Outcome(staged, golden.working, {})
    working = golden.copy_parts(golden.working, golden.staged, rejected_on_disk - reset_to_base)
    working = golden.copy_parts(working, golden.base, rejected_on_disk & reset_to_base)

    pending: dict[str, Version | None] = {}
    for path, version in golden.pending.items():
        # A pending file also contains the golden's other entries. Revert a rejected one there too, or it would return.
        pending_parts = golden.get_parts(version)
        copies = {
            part for part in rejected_on_disk if is_same_version(pending_parts.get(part), working_parts.get(part))
        }
        rejected = {change.part for change in changes if change.pending_path == path}
        pending[path] = golden.copy_parts(version, working, rejected | copies)
    return _delete_redundant_pending_files(golden, Outcome(staged, working, pending))


def plan_leave_out(golden: Golden, changes: Sequence[Change]) -> Outcome:
    """Unstage the parts in `changes`. No file changes."""
    staged = golden.copy_parts(golden.staged, golden.base, [change.part for change in changes])
    return Outcome(staged, golden.working, dict(golden.pending))


def _delete_redundant_pending_files(golden: Golden, outcome: Outcome) -> Outcome:
    """Return `outcome` with None for each pending file that no longer differs from the working file."""
    pending = {
        path: None if golden.has_same_parts(version, outcome.working) else version
        for path, version in outcome.pending.items()
    }
    return replace(outcome, pending=pending)
