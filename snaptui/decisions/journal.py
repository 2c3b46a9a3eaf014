"""The journal: a numbered directory for each action, with its edits and a backup of everything that it replaced.

action.json        the action, written before any of the user's files is modified
new/PATH           the replacement files, until the action is done
saved/PATH         the replaced working and pending files, moved here
staged/PATH        the replaced index versions that no commit contains (staged-lfs/PATH: their Git LFS content)
written/PATH       what the action wrote, for files with entries
staged-after/PATH  what the action staged, for files with entries
merged/PATH        a replacement file that undo built by reverting single entries
undone/*/PATH      the files that an undo replaced
unstaged/*/PATH    the index versions that an undo replaced
is-done, is-undone  empty marker files. If neither exists, the action was interrupted

These names, the layout of action.json, and the values of `Decision` and `DecisionSource` are a released format.
"""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from snaptui.core.changes import Version, get_identity
from snaptui.core.errors import SnaptuiError
from snaptui.git.repo import Repo
from snaptui.storage.state import (
    CorruptStateError,
    get_state_directory,
    get_worktree_state_directory,
    read_versioned_json,
    write_versioned_json,
)

type Decision = Literal["accept", "reject", "leave out", "mark as seen"]
type DecisionSource = Literal["reviewer", "terminal", "unattended"]
type RecordState = Literal["done", "undone", "interrupted"]

RETENTION_DAYS = 180

_SECONDS_PER_DAY = 24 * 60 * 60
_LOCK_TIMEOUT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class IndexEdit:
    path: str
    old: Version | None
    new: Version | None
    was_intent_to_add: bool
    format_name: str | None


@dataclass(frozen=True, slots=True)
class FileEdit:
    """The fingerprints come from `compute_file_fingerprint`, and are None where the file does not exist."""

    path: str
    old_fingerprint: str | None
    new_fingerprint: str | None
    format_name: str | None


@dataclass(frozen=True, slots=True)
class Action:
    """One decision on one or more changes, with every edit that it makes."""

    decision: Decision
    source: DecisionSource
    time: float
    head_commit: str | None
    temporary_index_name: str | None
    """Set if the decision was made in a hook for which git created a temporary index."""
    changes: list[tuple[str, str]]
    """The id and title of each change."""
    index_edits: list[IndexEdit]
    file_edits: list[FileEdit]
    approved_keys: list[str]
    revoked_keys: list[str]
    partial_ids: list[str]
    """Those of `changes` of which only some edits were approved."""
    dismissed_ids: list[str]
    """Those of `changes` that are notices in unchanged snapshots."""

    @property
    def whole_changes(self) -> list[tuple[str, str]]:
        other_ids = {*self.partial_ids, *self.dismissed_ids}
        return [(change_id, title) for change_id, title in self.changes if change_id not in other_ids]


def _encode_action(action: Action) -> dict[str, Any]:
    return {
        "decision": action.decision,
        "route": action.source,
        "time": action.time,
        "head": action.head_commit,
        "temporary_index": action.temporary_index_name,
        "changes": action.changes,
        "staged": [
            [edit.path, get_identity(edit.old), get_identity(edit.new), edit.was_intent_to_add, edit.format_name]
            for edit in action.index_edits
        ],
        "files": [
            [edit.path, edit.old_fingerprint, edit.new_fingerprint, edit.format_name] for edit in action.file_edits
        ],
        "approved": action.approved_keys,
        "revoked": action.revoked_keys,
        # These two are optional, so that every other action has exactly the released layout.
        **({"partial": action.partial_ids} if action.partial_ids else {}),
        **({"dismissed": action.dismissed_ids} if action.dismissed_ids else {}),
    }


def _decode_action(data: Any) -> Action:
    return Action(
        decision=data["decision"],
        source=data["route"],
        time=data["time"],
        head_commit=data["head"],
        temporary_index_name=data["temporary_index"],
        changes=[(change_id, title) for change_id, title in data["changes"]],
        index_edits=[
            IndexEdit(path, old and Version(*old), new and Version(*new), was_intent_to_add, format_name)
            for path, old, new, was_intent_to_add, format_name in data["staged"]
        ],
        file_edits=[FileEdit(path, old, new, format_name) for path, old, new, format_name in data["files"]],
        approved_keys=data["approved"],
        revoked_keys=data["revoked"],
        partial_ids=data.get("partial", []),
        dismissed_ids=data.get("dismissed", []),
    )


@dataclass(frozen=True, slots=True)
class JournalRecord:
    directory: Path

    @property
    def number(self) -> int:
        return int(self.directory.name)

    @property
    def state(self) -> RecordState:
        if (self.directory / "is-undone").exists():
            return "undone"
        return "done" if (self.directory / "is-done").exists() else "interrupted"

    def set_state(self, state: Literal["done", "undone"]) -> None:
        (self.directory / f"is-{state}").touch()

    def write_action(self, action: Action) -> None:
        write_versioned_json(self.directory / "action.json", _encode_action(action))

    def read_action(self) -> Action:
        try:
            return _decode_action(read_versioned_json(self.directory / "action.json"))
        except CorruptStateError, KeyError, TypeError, ValueError:
            raise CorruptStateError(
                f"The journal record of action {self.number} is corrupt. "
                f"The files that it replaced are in {self.directory}: copy back the ones that you need."
            ) from None


def _list_all_records(repo: Repo) -> list[JournalRecord]:
    directories = (get_worktree_state_directory(repo) / "journal").glob("*")
    records = (JournalRecord(directory) for directory in directories if directory.name.isdigit())
    return sorted(records, key=lambda record: -record.number)


def list_records(repo: Repo) -> Iterator[JournalRecord]:
    """Yield the records, newest first. One with neither action.json nor backups never started, and is skipped."""
    for record in _list_all_records(repo):
        if (record.directory / "action.json").exists() or (record.directory / "saved").exists():
            yield record


def _delete_expired_records(newest_first: Sequence[JournalRecord]) -> None:
    """Delete the records older than RETENTION_DAYS. An interrupted action has no marker, and never expires."""
    cutoff_time = time.time() - RETENTION_DAYS * _SECONDS_PER_DAY
    for record in reversed(newest_first):
        if markers := list(record.directory.glob("is-*")):
            if max(marker.stat().st_mtime for marker in markers) > cutoff_time:
                return
            shutil.rmtree(record.directory, ignore_errors=True)


def create_record(repo: Repo) -> JournalRecord:
    records = _list_all_records(repo)
    number = records[0].number + 1 if records else 1
    _delete_expired_records(records)
    directory = get_worktree_state_directory(repo) / "journal" / f"{number:06}"
    directory.mkdir(parents=True)
    return JournalRecord(directory)


@contextmanager
def lock_journal(repo: Repo) -> Iterator[None]:
    """Allow one action at a time, and convert an OSError to a SnaptuiError. The OS releases a dead process's lock."""
    from filelock import FileLock, Timeout

    try:
        get_state_directory(repo).mkdir(exist_ok=True)
        with FileLock(get_state_directory(repo) / "lock", timeout=_LOCK_TIMEOUT_SECONDS):
            yield
    except Timeout:
        raise SnaptuiError("Another snaptui process is applying a decision. Try again when it has finished.") from None
    except OSError as error:
        raise SnaptuiError(f"{error.filename or repo.root}: {error.strerror}. Fix that and try again.") from error
