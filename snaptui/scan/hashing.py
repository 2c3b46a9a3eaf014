"""Building a Golden for each listed path. Only pending files and files that may contain entries are read here."""

import math
import os
import stat
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import batched
from typing import Literal

from snaptui.core.changes import EXECUTABLE_MODE, REGULAR_MODE, UNREADABLE_MODE, Version, compute_fingerprint
from snaptui.formats.document import MAX_TEXT_BYTES
from snaptui.formats.pending import promote_content
from snaptui.formats.registry import may_contain_entries
from snaptui.git.objects import compute_blob_id, hash_files, hash_large_file
from snaptui.git.repo import GitError, Repo
from snaptui.scan.contents import hash_in_batches, read_versions
from snaptui.scan.golden import Golden
from snaptui.scan.limits import find_oversized_paths
from snaptui.scan.listing import Listing, Scope

_ALL_READ_BITS = 0o444
_MAX_HASH_ATTEMPTS = 3
_FILES_PER_GIT_PROCESS = 1000


def compute_scan_fingerprint(repo: Repo, listing: Listing) -> str:
    """Return a value that changes whenever the result of a scan could change. No file content is read."""
    paths = (*listing.goldens, *listing.pending)
    return compute_fingerprint(listing, [get_stat_signature(os.path.join(repo.root, path)) for path in paths])


def get_stat_signature(file: str | os.PathLike[str]) -> str | None:
    try:
        file_stat = os.lstat(file)
    except OSError:
        return None
    return f"{file_stat.st_mode:o}-{file_stat.st_size}-{file_stat.st_mtime_ns}"


def read_goldens(repo: Repo, listing: Listing, scope: Scope) -> dict[str, Golden]:
    """Return the goldens of `listing` by path, with every version hashed, and split into entries where possible."""
    goldens = {
        path: Golden(
            path,
            status.base,
            status.staged,
            working=status.staged,  # Replaced below if the file is dirty.
            is_intent_to_add=status.is_intent_to_add,
            is_conflicted=status.is_conflicted,
        )
        for path, status in sorted(listing.goldens.items())
    }
    _hash_working_files(repo, [golden for path, golden in goldens.items() if listing.goldens[path].is_dirty])
    _hash_pending_files(repo, goldens, listing.pending)
    candidates = [golden for path, golden in goldens.items() if may_contain_entries(path) and not golden.is_conflicted]
    oversized_paths = find_oversized_paths(repo, _list_versions(candidates))
    splittable = [golden for golden in candidates if golden.path not in oversized_paths]
    auto_merged = {path: status.auto_merged for path, status in listing.goldens.items() if status.is_auto_merged}
    blobs = read_versions(repo, [*auto_merged.items(), *_list_versions(splittable)])
    for golden in splittable:
        golden.split_entries(blobs)
        if scope.staged and golden.index_view:
            goldens[golden.path] = golden.index_view
    for path in listing.staged_pending.keys() & listing.pending.keys():
        goldens[listing.pending[path]].staged_pending[path] = listing.staged_pending[path]
    for path, version in auto_merged.items():
        goldens[path].record_auto_merge(version, blobs)
    return goldens


def _list_versions(goldens: Sequence[Golden]) -> list[tuple[str, Version]]:
    return [(golden.path, version) for golden in goldens for version in golden.list_versions()]


def _hash_working_files(repo: Repo, goldens: Sequence[Golden]) -> None:
    """Set `working` on each of `goldens`. git hashes on one core, so thousands of files use several processes."""
    process_count = min(1 + len(goldens) // _FILES_PER_GIT_PROCESS, os.cpu_count() or 1)
    if process_count == 1:
        _hash_working_batch(repo, goldens)
        return
    from concurrent.futures import ThreadPoolExecutor

    batches = batched(goldens, math.ceil(len(goldens) / process_count), strict=False)
    with ThreadPoolExecutor(process_count) as pool:
        list(pool.map(partial(_hash_working_batch, repo), batches))


def _hash_working_batch(repo: Repo, goldens: Sequence[Golden]) -> None:
    is_symlinked_directory = cache(lambda directory: has_symlink_ancestor(repo, f"{directory}/"))
    for remaining_attempts in reversed(range(_MAX_HASH_ATTEMPTS)):
        hashable = []
        for golden in goldens:
            golden.working = None
            state = _probe_file(f"{repo.root}/{golden.path}")
            if state == "absent" or is_symlinked_directory(golden.path.rpartition("/")[0]):
                continue
            if state == "readable":
                hashable.append(golden)
            else:
                golden.working = _create_unreadable_version(repo, golden.path)
        try:
            versions = hash_files(repo, {golden.path: golden.staged for golden in hashable})
        except GitError:
            # git fails the whole batch if a test run rewrites one file while it is being hashed.
            if not remaining_attempts:
                raise
        else:
            for golden in hashable:
                version = versions.get(golden.path)
                golden.working = version and Version(version.mode, version.digest, file=golden.path)
            return


def _probe_file(file: str) -> Literal["absent", "readable", "unreadable"]:
    """Return whether git can hash `file`. A directory counts as absent, and a device or a pipe as unreadable."""
    try:
        mode = os.lstat(file).st_mode
    except FileNotFoundError, NotADirectoryError:
        return "absent"
    except PermissionError:
        return "unreadable"
    if stat.S_ISDIR(mode):
        return "absent"
    is_readable = stat.S_ISREG(mode) and (mode & _ALL_READ_BITS == _ALL_READ_BITS or os.access(file, os.R_OK))
    return "readable" if is_readable or stat.S_ISLNK(mode) else "unreadable"


def _create_unreadable_version(repo: Repo, path: str) -> Version:
    return Version(UNREADABLE_MODE, compute_fingerprint(get_stat_signature(repo.root / path)), file=path)


def has_symlink_ancestor(repo: Repo, path: str) -> bool:
    while path := path.rpartition("/")[0]:
        if os.path.islink(f"{repo.root}/{path}"):
            return True
    return False


def _hash_pending_files(repo: Repo, goldens: Mapping[str, Golden], golden_by_pending_path: Mapping[str, str]) -> None:
    """Add each pending file to its golden, hashed as if it had been promoted to the golden's path."""

    def add_pending_version(path: str, digest: str) -> None:
        golden = goldens[golden_by_pending_path[path]]
        mode = EXECUTABLE_MODE if golden.working and golden.working.mode == EXECUTABLE_MODE else REGULAR_MODE
        golden.pending[path] = Version(mode, digest, file=path)
        is_empty = golden.working is not None and golden.working.digest == compute_blob_id(repo, b"")
        golden.is_placeholder = is_empty and golden.base is None and golden.staged is None

    contents = {}
    for path, golden_path in golden_by_pending_path.items():
        try:
            with (repo.root / path).open("rb") as file:
                if os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES:
                    add_pending_version(path, hash_large_file(repo, path, golden_path))
                else:
                    contents[path] = golden_path, promote_content(path, file.read())
        except FileNotFoundError:
            pass
        except OSError:
            goldens[golden_path].pending[path] = _create_unreadable_version(repo, path)
    # One golden can have several pending files, such as one for each .NET runtime.
    staged = {golden_path: goldens[golden_path].staged for golden_path, _ in contents.values()}
    for path, version in hash_in_batches(repo, contents, staged).items():
        add_pending_version(path, version.digest)
