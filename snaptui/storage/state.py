"""Atomic file writes, and the versioned JSON files in `snaptui/` under the common git directory."""

import json
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snaptui.core.errors import SnaptuiError
from snaptui.git.repo import Repo

FORMAT_VERSION = 1

_FILE_LOCKED_ERROR_CODES = (5, 32)  # Windows: access denied, and sharing violation
_RETRY_DELAYS_SECONDS = (0.01, 0.05, 0.2, 0.5)


class CorruptStateError(SnaptuiError):
    pass


def get_state_directory(repo: Repo) -> Path:
    return repo.common_dir / "snaptui"


def get_worktree_state_directory(repo: Repo) -> Path:
    """Return this worktree's state directory. It is outside `git_dir`, which `git worktree remove` deletes."""
    return get_state_directory(repo) / (
        "main" if repo.git_dir.resolve() == repo.common_dir else f"linked-{repo.git_dir.name}"
    )


def read_versioned_json(file: Path) -> dict[str, Any] | None:
    """Return the JSON object in `file`, or None if the file does not exist."""
    try:
        record: dict[str, Any] = json.loads(file.read_bytes())
        is_newer = record["version"] > FORMAT_VERSION
    except FileNotFoundError:
        return None
    except ValueError, KeyError, TypeError:
        raise CorruptStateError(f"{file} is corrupt: it is not a JSON object with a version.") from None
    if is_newer:
        raise SnaptuiError(f"{file} was written by a newer snaptui. Upgrade snaptui.")
    return record


def write_versioned_json(file: Path, record: dict[str, Any]) -> None:
    write_atomically(file, json.dumps({"version": FORMAT_VERSION, **record}).encode())


def refuse_symlink(file: Path) -> None:
    if file.is_symlink():
        raise SnaptuiError(f"Cannot write {file}: it is a symlink. Edit its target manually.")


def write_atomically(file: Path, data: bytes) -> None:
    """Replace `file` with `data`. After a crash, it has either its complete old or its complete new content."""
    file.parent.mkdir(parents=True, exist_ok=True)
    temp_path = file.with_name(f"{file.name}.{os.getpid()}.tmp")
    try:
        with temp_path.open("wb") as handle:
            handle.write(data)
            handle.flush()
            os.fsync(handle.fileno())
        if file.exists():
            shutil.copymode(file, temp_path)
        retry_while_locked(os.replace, temp_path, file)
    finally:
        temp_path.unlink(missing_ok=True)  # In a snapshot directory, it would be listed as a golden.


def retry_while_locked(move: Callable[[Path, Path], None], source: Path, target: Path) -> None:
    """Call `move`, with retries: Windows cannot move a file while a virus scanner or snaptui's poller has it open."""
    for delay in _RETRY_DELAYS_SECONDS:
        try:
            return move(source, target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _FILE_LOCKED_ERROR_CODES:
                raise
        time.sleep(delay)
    return move(source, target)
