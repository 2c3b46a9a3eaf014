"""Undoing an action.

The steps are computed from the current state of the index and the files, so the same code also undoes an
interrupted action and resumes an interrupted undo.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from snaptui.core.changes import Version, is_same_version
from snaptui.core.errors import SnaptuiError
from snaptui.core.text import format_count
from snaptui.decisions import journal
from snaptui.decisions.approvals import update_approvals
from snaptui.decisions.files import compute_file_fingerprint, replace_with_backup, save_blobs, write_file
from snaptui.decisions.journal import Action, FileEdit, IndexEdit, JournalRecord
from snaptui.formats.document import FormatError, parse_document, revert_entries
from snaptui.formats.registry import FORMATS
from snaptui.git import objects
from snaptui.git.index import mark_intent_to_add, stage_versions, wait_for_index_lock
from snaptui.git.repo import Repo
from snaptui.git.status import read_head, read_index
from snaptui.scan.contents import read_file_or_symlink
from snaptui.storage.state import CorruptStateError


@dataclass(frozen=True, slots=True)
class UndoResult:
    action: Action
    note: str | None


@dataclass(frozen=True, slots=True)
class _FileRestore:
    path: str
    current_fingerprint: str | None
    replacement: Path | None
    """None deletes the file."""


@dataclass(frozen=True, slots=True)
class _UndoPlan:
    staged: dict[str, Version | None] = field(default_factory=dict)
    files: list[_FileRestore] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """An error message for each edit that cannot be reverted."""


def undo_action(repo: Repo, number: int | None = None) -> UndoResult:
    """Undo action `number`, or by default the latest one that is not undone. A conflict stops the whole undo."""
    with journal.lock_journal(repo):
        record = _find_record_to_undo(repo, number)
        action = record.read_action()
        if repo.get_temporary_index_name() not in (None, action.temporary_index_name):
            raise SnaptuiError("Cannot undo a decision that was made before this commit. Undo it after the commit.")
        wait_for_index_lock(repo)
        index_edits = _list_uncommitted_edits(repo, action)
        # After a commit, an accepted pending file is the baseline, so neither it nor the old golden is restored.
        is_committed = action.decision == "accept" and bool(action.index_edits) and not index_edits
        file_edits = [] if is_committed else action.file_edits
        plan = _plan_undo(repo, record, replace(action, index_edits=index_edits, file_edits=file_edits))
        if plan.conflicts:
            hint = " To undo an earlier action, run `snaptui undo NUMBER` with a number from `snaptui log`."
            raise SnaptuiError(
                f"Cannot undo action {record.number}: {plan.conflicts[0]}{hint if number is None else ''}"
            )
        notes = _back_up_index_versions(repo, record, action, plan)
        _apply_undo(repo, record, action, plan)
        notes += _describe_dependent_actions(repo, record, action)
    if len(index_edits) < len(action.index_edits) or (
        action.decision == "accept" and repo.get_head() != action.head_commit and not index_edits
    ):
        notes.append(
            "A commit was made or attempted after this action. Undo does not change that commit or the index. "
            f"The saved copies are in {record.directory}."
        )
    return UndoResult(action, " ".join(notes) or None)


def _find_record_to_undo(repo: Repo, number: int | None) -> JournalRecord:
    for record in journal.list_records(repo):
        if record.state != "undone" and number in (None, record.number):
            return record
    if number is None:
        raise SnaptuiError("There is nothing to undo.")
    raise SnaptuiError(f"Action {number} does not exist or is already undone. See `snaptui log`.")


def _describe_dependent_actions(repo: Repo, record: JournalRecord, action: Action) -> Iterator[str]:
    """Yield a note for each later action that accepted a change of which `action` had approved some edits."""
    partial_ids = set(action.partial_ids)
    for later_record in journal.list_records(repo) if partial_ids else ():
        if later_record.number > record.number and later_record.state == "done":
            with suppress(CorruptStateError):
                later_action = later_record.read_action()
                count = sum(change_id in partial_ids for change_id, _ in later_action.whole_changes)
                if count and later_action.decision == action.decision:
                    yield (
                        f"Action {later_record.number} accepted {format_count(count, 'change')} with these edits. "
                        f"Run `snaptui undo {later_record.number}` to revert that too."
                    )


def roll_back_action(repo: Repo, record: JournalRecord, action: Action) -> None:
    """Revert an `action` that failed partway. A file that another process has written in the meantime is kept."""
    with suppress(SnaptuiError, OSError):  # The record then stays "interrupted", and `snaptui undo` can finish.
        _apply_undo(repo, record, action, _plan_undo(repo, record, action))


def _back_up_index_versions(repo: Repo, record: JournalRecord, action: Action, plan: _UndoPlan) -> list[str]:
    """Save the index versions that `plan` replaces. Return a note if an accepted one is in no working file."""
    if not plan.staged:
        return []
    index, head = read_index(repo, plan.staged), read_head(repo, plan.staged)
    replaced = {
        path: index[path] for path in plan.staged if path in index and not is_same_version(index[path], head.get(path))
    }
    if not replaced:
        return []
    backup_directory = _create_unique_directory(record.directory / "unstaged")
    contents = save_blobs(repo, replaced, backup_directory)
    overwritten = [
        edit.path
        for edit in action.index_edits
        if action.decision == "accept" and edit.path in contents
        if not _is_in_working_file(repo, edit, contents[edit.path])
    ]
    if not overwritten:
        return []
    others = f" and {format_count(len(overwritten) - 1, 'other golden')}" if len(overwritten) > 1 else ""
    return [
        f"The accepted version of {overwritten[0]}{others} is no longer in the working tree. "
        f"A copy is in {backup_directory.parent}."
    ]


def _create_unique_directory(parent: Path) -> Path:
    """Each undo attempt has its own backup directory, so that a retry cannot overwrite earlier backups."""
    parent.mkdir(exist_ok=True)
    return Path(tempfile.mkdtemp(dir=parent))


def _is_in_working_file(repo: Repo, edit: IndexEdit, accepted: bytes) -> bool:
    """Return whether the working file still has the content that `edit` staged, ignoring line endings."""
    try:
        working = read_file_or_symlink(repo.root / edit.path).replace(b"\r\n", b"\n")
        accepted = accepted.replace(b"\r\n", b"\n")
        if working == accepted or edit.format_name is None:
            return working == accepted
        old = objects.read_blobs(repo, [edit.old.digest]).get(edit.old.digest, b"") if edit.old else b""
        old = old.replace(b"\r\n", b"\n")
        format = FORMATS[edit.format_name]
        retained = {entry for data in (working, old) if data for entry in parse_document(format, data).entries.items()}
        return retained.issuperset(parse_document(format, accepted).entries.items())
    except OSError, FormatError:
        return False


def _list_uncommitted_edits(repo: Repo, action: Action) -> list[IndexEdit]:
    """Return the index edits of `action` that were made to the current index, and that no commit has included."""
    if action.temporary_index_name != repo.get_temporary_index_name():
        return []
    if not action.index_edits or repo.get_head() == action.head_commit:
        return action.index_edits
    paths = [edit.path for edit in action.index_edits]
    head, index = read_head(repo, paths), read_index(repo, paths)
    return [
        edit
        for edit in action.index_edits
        if is_same_version(index.get(edit.path), edit.new) and not is_same_version(head.get(edit.path), edit.new)
    ]


def _plan_undo(repo: Repo, record: JournalRecord, action: Action) -> _UndoPlan:
    plan, edits = _UndoPlan(), action.index_edits
    index = read_index(repo, [edit.path for edit in edits]) if edits else {}
    # The journal has no copy of a committed version, and gc prunes it once its commit is rewritten and expired.
    committed = {
        edit.old.digest for edit in edits if edit.old and not (record.directory / "staged" / edit.path).exists()
    }
    pruned = (
        committed - objects.read_blob_sizes(repo, committed).keys() if repo.get_head() != action.head_commit else set()
    )
    for edit in edits:
        current = index.get(edit.path)
        if edit.old and edit.old.digest in pruned:
            plan.conflicts.append(f"git has pruned the earlier version of {edit.path}.")
        elif is_same_version(current, edit.new):
            plan.staged[edit.path] = edit.old
        elif not is_same_version(current, edit.old) and not (edit.was_intent_to_add and _is_empty_blob(repo, current)):
            try:
                plan.staged[edit.path] = _revert_staged_entries(repo, record, edit, current)
            except FormatError:
                backup = record.directory / "staged" / edit.path
                plan.conflicts.append(_format_conflict(f"the staged version of {edit.path}", backup))
    for file_edit in reversed(action.file_edits):
        try:
            if restore := _plan_file_restore(repo, record, file_edit):
                plan.files.append(restore)
        except FormatError:
            plan.conflicts.append(_format_conflict(file_edit.path, record.directory / "saved" / file_edit.path))
    return plan


def _is_empty_blob(repo: Repo, version: Version | None) -> bool:
    return version is not None and version.digest == objects.compute_blob_id(repo, b"")


def _format_conflict(description: str, backup: Path) -> str:
    message = f"{description} was modified after that action."
    return f"{message} The saved copy is {backup}." if os.path.lexists(backup) else message


def _revert_staged_entries(
    repo: Repo, record: JournalRecord, edit: IndexEdit, current: Version | None
) -> Version | None:
    """Return `current` with the entries that `edit` changed reverted. Raise FormatError if that is impossible."""
    if edit.format_name is None or current is None:
        raise FormatError
    digests = {version.digest for version in (edit.old, edit.new, current) if version}
    blobs = objects.read_blobs(repo, digests)
    for version, directory in (edit.old, "staged"), (edit.new, "staged-after"):
        if version and (backup := record.directory / directory / edit.path).exists():
            blobs[version.digest] = backup.read_bytes()
    if digests - blobs.keys():
        raise FormatError
    old, new = (blobs[version.digest] if version else None for version in (edit.old, edit.new))
    data = revert_entries(FORMATS[edit.format_name], old, new, blobs[current.digest])
    return None if data is None else Version(current.mode, objects.compute_blob_id(repo, data), data)


def _plan_file_restore(repo: Repo, record: JournalRecord, edit: FileEdit) -> _FileRestore | None:
    """Return how to revert `edit`, or None if there is nothing to revert. Raise FormatError on a conflict."""
    file, backup = repo.root / edit.path, record.directory / "saved" / edit.path
    fingerprint = compute_file_fingerprint(file)
    if fingerprint == edit.old_fingerprint:
        return None
    if edit.old_fingerprint and not os.path.lexists(backup):
        if record.state == "done" and not (record.directory / "undone").exists():
            raise SnaptuiError(f"Cannot undo action {record.number}: the saved copy {backup} is missing.")
        return None  # The file was never replaced, or an earlier attempt restored it.
    if fingerprint in (edit.new_fingerprint, None):
        return _FileRestore(edit.path, fingerprint, backup if edit.old_fingerprint else None)
    if edit.format_name is None or file.is_symlink():
        raise FormatError
    old = backup.read_bytes() if edit.old_fingerprint else None
    new = (record.directory / "written" / edit.path).read_bytes() if edit.new_fingerprint else None
    data = revert_entries(FORMATS[edit.format_name], old, new, file.read_bytes())
    if data is None:
        return _FileRestore(edit.path, fingerprint, None)
    merged_file = record.directory / "merged" / edit.path
    merged_file.unlink(missing_ok=True)  # After a crash, it may still be a hard link to the working file.
    write_file(merged_file, data)
    shutil.copymode(file, merged_file)
    return _FileRestore(edit.path, fingerprint, merged_file)


def _apply_undo(repo: Repo, record: JournalRecord, action: Action, plan: _UndoPlan) -> None:
    # Store the blobs and Git LFS objects again, because they may have been pruned.
    backups = [record.directory / "staged" / path for path in plan.staged]
    merged_blobs = [version.data for version in plan.staged.values() if version and version.data is not None]
    objects.write_blobs(repo, [backup.read_bytes() for backup in backups if backup.is_file()] + merged_blobs)
    lfs_backups = {path: record.directory / "staged-lfs" / path for path in plan.staged}
    lfs_contents = {path: backup.read_bytes() for path, backup in lfs_backups.items() if backup.is_file()}
    objects.hash_contents(repo, lfs_contents, {}, write=True)
    stage_versions(repo, plan.staged)
    backup_directory = _create_unique_directory(record.directory / "undone")
    for file in plan.files:
        replace_with_backup(repo, file.path, file.current_fingerprint, backup_directory / file.path, file.replacement)
    if repo.get_head() == action.head_commit:
        intent_to_add_paths = [edit.path for edit in action.index_edits if edit.was_intent_to_add]
        mark_intent_to_add(repo, [path for path in intent_to_add_paths if os.path.lexists(repo.root / path)])
    update_approvals(repo, add=action.revoked_keys, remove=action.approved_keys)
    record.set_state("undone")
