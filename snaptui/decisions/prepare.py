"""Converting a plan to edits. Every blob and replacement file is built before any of the user's files is modified."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from snaptui.core.changes import EXECUTABLE_MODE, SYMLINK_MODE, Version, is_same_version
from snaptui.core.errors import SnaptuiError, StaleError
from snaptui.decisions.files import compute_file_fingerprint, save_blobs, write_file
from snaptui.decisions.filters import keep_unfiltered_entries
from snaptui.decisions.journal import FileEdit, IndexEdit, JournalRecord
from snaptui.decisions.plan import Plan
from snaptui.formats.pending import promote_content
from snaptui.git import objects
from snaptui.git.repo import Repo
from snaptui.git.status import read_index
from snaptui.scan.contents import read_file_or_symlink, read_versions
from snaptui.scan.golden import Golden
from snaptui.scan.paths import casefold_path


@dataclass(frozen=True, slots=True)
class _FileUpdate:
    golden: Golden
    path: str
    """The path of `golden` or of one of its pending files."""
    old: Version | None
    new: Version | None


def _store_versions(repo: Repo, versions: Mapping[str, Version]) -> dict[str, Version]:
    """Write the blobs that git may lack, and return `versions` as blobs. git would allow staging a missing object."""
    unstored = {path: version for path, version in versions.items() if version.file or version.data is not None}
    blobs = read_versions(repo, unstored.items())
    for path, version in unstored.items():
        if version.digest not in blobs:
            raise StaleError(f"Cannot read {path}: it was modified after the scan. Run snaptui again.")
    objects.write_blobs(repo, blobs.values())
    return dict(versions) | {
        path: Version(version.mode, objects.compute_blob_id(repo, blobs[version.digest]))
        for path, version in unstored.items()
    }


def prepare_index_edits(repo: Repo, record: JournalRecord, plan: Plan) -> list[IndexEdit]:
    """Return the index edits of `plan`, after storing the new blobs in git and backing up the old ones in `record`."""
    updates = [
        (golden, outcome.staged)
        for golden, outcome in plan
        if not is_same_version(golden.staged, outcome.staged) or (golden.is_intent_to_add and outcome.working is None)
    ]
    added_paths = {golden.path for golden, new in updates if new and not golden.staged}
    _refuse_file_directory_conflict(repo, added_paths, {golden.path for golden, _ in updates})
    stored = _store_versions(repo, {golden.path: new for golden, new in updates if new})
    # `git gc` prunes a blob that was staged but never committed, so the journal keeps a copy.
    uncommitted = {
        golden.path: golden.staged
        for golden, _ in updates
        if golden.staged and not is_same_version(golden.staged, golden.base)
    }
    save_blobs(repo, uncommitted, record.directory / "staged")
    # Undoing single entries also needs the new version, which a later decision may replace.
    entry_files = {golden.path: stored[golden.path] for golden, new in updates if new and golden.format}
    save_blobs(repo, entry_files, record.directory / "staged-after")
    return [
        IndexEdit(golden.path, golden.staged, stored.get(golden.path), golden.is_intent_to_add, golden.format_name)
        for golden, _ in updates
    ]


def _refuse_file_directory_conflict(repo: Repo, added_paths: set[str], updated_paths: set[str]) -> None:
    """git silently unstages a file `a` when `a/b` is staged, and everything under `a/` when `a` is staged."""
    if not added_paths:
        return
    other_paths = read_index(repo).keys() - updated_paths
    for path in (other_paths & _list_ancestors(added_paths)) | (added_paths & _list_ancestors(other_paths)):
        raise SnaptuiError(
            f"Cannot stage {path} as both a file and a directory. Stage the removal of the old one first."
        )


def _list_ancestors(paths: Iterable[str]) -> set[str]:
    directories = map(PurePosixPath, {path.rpartition("/")[0] for path in paths})
    return {str(ancestor) for directory in directories for ancestor in (directory, *directory.parents)}


def prepare_file_edits(
    repo: Repo, record: JournalRecord, plan: Plan, fingerprints: Mapping[str, str | None]
) -> list[FileEdit]:
    """Return the file edits of `plan`, after building each replacement file under `new/` in `record`.

    `fingerprints` were computed before the rescan that validated the changes, so any later write is detected.
    """
    output_directory = record.directory / "new"
    updates = [
        _FileUpdate(golden, path, old, new)
        for golden, outcome in plan
        for path, old, new in (
            (golden.path, golden.working, outcome.working),
            *((path, version, outcome.pending[path]) for path, version in golden.pending.items()),
        )
        if not is_same_version(old, new)
    ]
    _refuse_case_collision(repo, (update.path for update in updates))
    checkouts: dict[str, Version] = {}
    for update in updates:
        if update.new is None:
            continue
        data = _read_without_checkout(repo, update.golden, update.old, update.new)
        if data is None:
            checkouts[update.path] = update.new
        else:
            _write_replacement(output_directory / update.path, data, update.new.mode, original=repo.root / update.path)
    objects.check_out_versions(repo, _store_versions(repo, checkouts), output_directory)
    for update in updates:
        if update.new and update.golden.format:
            replacement = output_directory / update.path
            if update.old and update.path in checkouts:
                keep_unfiltered_entries(repo, update.golden, update.path, update.old, update.new, replacement)
            write_file(record.directory / "written" / update.path, read_file_or_symlink(replacement))
    return [
        FileEdit(
            update.path,
            fingerprints[update.path]
            if update.path in fingerprints
            else compute_file_fingerprint(repo.root / update.path),
            compute_file_fingerprint(output_directory / update.path),
            update.golden.format_name,
        )
        for update in updates
    ]


def find_versions_to_restage(repo: Repo, record: JournalRecord, plan: Plan) -> dict[str, Version]:
    """Return the unchanged index entries whose working file is restored through a filter, such as `core.autocrlf`.

    git reports a file as modified, without reading it, if its size differs from the size cached in the index.
    Staging by object id clears the cached size.
    """
    return {
        golden.path: golden.staged
        for golden, outcome in plan
        if golden.staged
        and is_same_version(golden.staged, outcome.staged)
        and is_same_version(golden.staged, outcome.working)
        if not is_same_version(golden.working, outcome.working)
        if not _matches_blob(repo, record.directory / "new" / golden.path, golden.staged)
    }


def _matches_blob(repo: Repo, file: Path, version: Version) -> bool:
    """Return whether `file` has exactly the bytes of `version`, with no filter applied."""
    return objects.compute_blob_id(repo, read_file_or_symlink(file)) == version.digest


def _refuse_case_collision(repo: Repo, paths: Iterable[str]) -> None:
    """After `git mv A a`, git lists both paths. The backup of the second would overwrite the backup of the first."""
    first_spellings: dict[str, str] = {}
    for path in paths:
        if (first := first_spellings.setdefault(casefold_path(path), path)) != path and repo.is_case_insensitive():
            raise SnaptuiError(f"{first} and {path} are the same file on this file system. Decide them one at a time.")


def _read_without_checkout(repo: Repo, golden: Golden, old: Version | None, new: Version) -> bytes | None:
    """Return the bytes of the file that replaces `old` by `new`, or None if git must check `new` out."""
    if new.file in golden.pending and (golden.format is None or old is None):
        return promote_content(new.file, read_file_or_symlink(repo.root / new.file))
    # If no clean filter altered the files, a smudge filter must not either: the other entries keep their line endings.
    on_disk = {golden.path: golden.working, **golden.pending}.items()
    if (
        golden.format
        and old
        and all(_matches_blob(repo, repo.root / path, version) for path, version in on_disk if version)
    ):
        return read_versions(repo, [(golden.path, new)]).get(new.digest)
    return None


def _write_replacement(file: Path, data: bytes, mode: str, original: Path) -> None:
    """Write `file` with the permissions of `original`, except for the executable bits, which git's `mode` sets."""
    assert mode != SYMLINK_MODE
    write_file(file, data)
    if original.is_file() and not original.is_symlink():
        shutil.copymode(original, file)
    permissions = file.stat().st_mode
    executable_bits = (permissions & 0o444) >> 2  # Whoever may read the file may execute it.
    file.chmod(permissions | executable_bits if mode == EXECUTABLE_MODE else permissions & ~0o111)
