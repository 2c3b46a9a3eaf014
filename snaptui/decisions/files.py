"""Replacing a user's file so that no version of it is ever lost, even in a race with a test run."""

import errno
import hashlib
import io
import os
import shutil
import stat
import sys
from collections.abc import Mapping
from pathlib import Path

from snaptui.core.changes import Version
from snaptui.core.errors import SnaptuiError, StaleError
from snaptui.git import objects
from snaptui.git.repo import Repo
from snaptui.scan.contents import read_file_or_symlink
from snaptui.scan.hashing import get_stat_signature, has_symlink_ancestor
from snaptui.storage.state import retry_while_locked

_RENAME_NEVER_OVERWRITES = sys.platform == "win32"


def compute_file_fingerprint(file: Path) -> str | None:
    """Return a fingerprint of the type, executable bit and bytes of `file`, or None if it is missing or a directory."""
    try:
        mode = file.lstat().st_mode
        if stat.S_ISDIR(mode):
            return None
        if stat.S_ISLNK(mode) or stat.S_ISREG(mode):
            kind = "link" if stat.S_ISLNK(mode) else "executable" if mode & stat.S_IXUSR else "file"
            with io.BytesIO(read_file_or_symlink(file)) if stat.S_ISLNK(mode) else file.open("rb") as content:
                return f"{kind}-{hashlib.file_digest(content, 'sha256').hexdigest()}"
    except FileNotFoundError, NotADirectoryError:
        return None
    except PermissionError:
        pass
    return get_stat_signature(file)


def write_file(file: Path, data: bytes) -> None:
    """Write `file` and create its parents. This makes no backup, so use it only in snaptui's own directories."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def save_blobs(repo: Repo, versions: Mapping[str, Version], directory: Path) -> dict[str, bytes]:
    """Copy each version's blob to `directory`, and its Git LFS content to `directory` + "-lfs". Return the contents."""
    blobs, contents = objects.read_blobs(repo, {version.digest for version in versions.values()}), {}
    for path, version in versions.items():
        if (data := blobs.get(version.digest)) is not None:
            write_file(directory / path, data)
            if objects.is_lfs_pointer(data):
                data = objects.read_lfs_content(repo, path, version.digest)
                write_file(directory.with_name(f"{directory.name}-lfs") / path, data)
            contents[path] = data
    return contents


def replace_with_backup(
    repo: Repo, path: str, expected_fingerprint: str | None, backup: Path, replacement: Path | None
) -> None:
    """Move the working file `path` to `backup`, then move `replacement`, if any, to `path`.

    `expected_fingerprint` is None if no file should exist. Copying and then overwriting would lose a version that
    is written in between, so this moves first, verifies the moved file, and never overwrites.
    """
    file = repo.root / path
    if has_symlink_ancestor(repo, path):
        raise SnaptuiError(f"Cannot write {path}: a parent directory is a symlink. Remove the symlink first.")
    if file.is_dir() and not file.is_symlink():
        raise SnaptuiError(f"Cannot write {path}: a directory exists at that path. Move the directory first.")
    if expected_fingerprint is not None:
        if os.path.lexists(backup):  # The git directory can be case-insensitive although core.ignoreCase is false.
            raise SnaptuiError(f"Cannot back up {path}: that would overwrite another backup. Decide it by itself.")
        backup.parent.mkdir(parents=True, exist_ok=True)
        try:
            if not _try_rename(file, backup):
                shutil.move(file, backup)
        except FileNotFoundError:
            raise StaleError(f"Cannot replace {path}: it was deleted after the scan. Run snaptui again.") from None
        if compute_file_fingerprint(backup) != expected_fingerprint:
            _move_without_overwriting(backup, file)
            raise StaleError(f"Cannot replace {path}: it was modified after the scan. Run snaptui again.")
    if replacement is not None:
        _move_without_overwriting(replacement, file)


def _try_rename(source: Path, target: Path) -> bool:
    """Return False if the paths are on different mounts, as with a worktree on another disk or a container volume."""
    try:
        retry_while_locked(os.rename, source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return False
    return True


def _move_without_overwriting(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        # Windows cannot unlink a read-only file, and needs a privilege to create a symlink.
        if _RENAME_NEVER_OVERWRITES and _try_rename(source, target):
            return
        if source.is_symlink():
            target.symlink_to(os.readlink(source))
        else:
            _link_or_copy(source, target)
    except FileExistsError:
        raise StaleError(
            f"Cannot write {target}: another process created it after the scan, and that file was kept. "
            f"The other version is {source}."
        ) from None
    source.unlink()


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except FileExistsError:
        raise
    except OSError:  # The target is on another file system, or on one without hard links.
        with target.open("xb") as handle:
            try:
                handle.write(source.read_bytes())
                handle.flush()
            except OSError:
                target.unlink()
                raise
        shutil.copymode(source, target)
