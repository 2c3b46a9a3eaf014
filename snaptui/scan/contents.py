"""Reading the content of versions in batches. Returned content always matches the requested digest."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from snaptui.core.changes import UNREADABLE_MODE, Change, Version
from snaptui.core.errors import SnaptuiError, StaleError
from snaptui.formats.document import MAX_TEXT_BYTES
from snaptui.formats.pending import promote_content
from snaptui.formats.presentation import SnapshotPair
from snaptui.git.objects import compute_blob_id, hash_contents, is_lfs_pointer, read_blobs, read_lfs_content
from snaptui.git.repo import Repo
from snaptui.git.status import read_index
from snaptui.scan.limits import find_oversized_paths


def read_file_or_symlink(file: str | Path) -> bytes:
    """Return the bytes of `file`, before any filter. As in git, a symlink's content is its target path."""
    if os.path.islink(file):
        return os.fsencode(os.readlink(file))
    with open(file, "rb", buffering=0) as handle:
        return handle.read()


def hash_in_batches(
    repo: Repo, contents: Mapping[str, tuple[str, bytes]], staged: Mapping[str, Version | None], *, write: bool = False
) -> dict[str, Version]:
    """Like `hash_contents`, but `contents` maps any key to a (path, data) pair, and the result has the same keys.

    A golden and its pending files are all filtered under the golden's path, and a batch can hold a path only once.
    """
    remaining, versions = dict(contents), {}
    while remaining:
        key_by_path = {path: key for key, (path, _) in remaining.items()}
        batch = dict(remaining.pop(key) for key in key_by_path.values())
        for path, version in hash_contents(repo, batch, staged, write=write).items():
            versions[key_by_path[path]] = version
    return versions


def read_versions(repo: Repo, requested: Iterable[tuple[str, Version | None]]) -> dict[str, bytes]:
    """Return the blob content of each (path, version) pair in `requested`, by digest.

    A version is omitted if its file was modified or deleted after the scan.
    """
    contents: dict[str, bytes] = {}
    blob_digests: set[str] = set()
    needs_filter: dict[str, tuple[str, bytes]] = {}
    for path, version in requested:
        if version is None or version.digest in contents or version.mode == UNREADABLE_MODE:
            continue
        if version.data is not None:
            contents[version.digest] = version.data
            continue
        if version.file is not None:
            with suppress(OSError):
                data = promote_content(version.file, read_file_or_symlink(os.path.join(repo.root, version.file)))
                if compute_blob_id(repo, data) == version.digest:
                    contents[version.digest] = data
                    continue
                needs_filter[version.digest] = path, data
        blob_digests.add(version.digest)
    if needs_filter:  # Have git apply the clean filter and store the blobs, so that they can be read by digest.
        staged = read_index(repo, {path for path, _ in needs_filter.values()})
        hash_in_batches(repo, needs_filter, staged, write=True)
    return read_blobs(repo, blob_digests) | contents


def load_pairs(repo: Repo, changes: Sequence[Change]) -> list[SnapshotPair | SnaptuiError]:
    """Return the old and new content of each of `changes`, or the error that prevented reading it."""
    # A baseline is rarely much larger than the new version, so its size is checked afterwards, which saves a git call.
    size_errors = find_oversized_paths(repo, ((change.path, change.new or change.old) for change in changes))
    readable = [change for change in changes if change.is_readable and change.path not in size_errors]
    blobs = read_versions(repo, ((change.path, version) for change in readable for version in (change.old, change.new)))
    large_digests = {digest for digest, data in blobs.items() if len(data) > MAX_TEXT_BYTES}
    size_errors |= find_oversized_paths(
        repo, ((change.path, change.old) for change in readable if change.old and change.old.digest in large_digests)
    )

    def get_content(change: Change, version: Version | None) -> bytes | None:
        if not change.is_readable:
            raise SnaptuiError(change.blocking_error)
        if change.path in size_errors:
            raise SnaptuiError(size_errors[change.path])
        if version is None:
            return None
        if version.digest not in blobs:
            if version.file is None:
                raise SnaptuiError(f"The git object {version.digest[:10]} is missing. Run `git fsck`.")
            raise StaleError(f"Cannot read {change.path}: it was modified after the scan. Run snaptui again.")
        data = blobs[version.digest]
        return read_lfs_content(repo, change.path, version.digest) if is_lfs_pointer(data) else data

    def load_pair(change: Change) -> SnapshotPair | SnaptuiError:
        try:
            return SnapshotPair.from_change(change, get_content(change, change.old), get_content(change, change.new))
        except SnaptuiError as error:
            return error

    return [load_pair(change) for change in changes]
