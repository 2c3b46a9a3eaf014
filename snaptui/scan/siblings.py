"""The unchanged text snapshots beside changed ones. Each is represented as a change whose two versions are equal."""

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import replace

from snaptui.config.schema import Config
from snaptui.core.changes import ENVELOPE, SYMLINK_MODE, Change, Version, compute_approval_key
from snaptui.formats.discovery import is_golden
from snaptui.formats.presentation import has_image_suffix
from snaptui.git.objects import read_blob_sizes, read_blobs
from snaptui.git.repo import Repo
from snaptui.git.status import read_index
from snaptui.scan.golden import CHANGE_ID_CHARACTERS, Golden
from snaptui.scan.listing import Scope

_MAX_FILE_COUNT = 5000
_MAX_TOTAL_BYTES = 32 * 2**20


def list_unchanged_snapshots(
    repo: Repo, config: Config, scope: Scope, neighbors: Collection[Change], changes: Collection[Change]
) -> Iterator[Change]:
    """Yield the staged snapshots in the files and directories of `neighbors`, except those that `changes` affect."""
    directories = {posixpath.dirname(change.path) for change in neighbors}
    whole_paths = {change.path for change in changes if change.format is None}
    index = {
        path: version
        for path, version in read_index(repo, {directory or "." for directory in directories}).items()
        if path not in whole_paths and posixpath.dirname(path) in directories and version.mode != SYMLINK_MODE
        if not has_image_suffix(path) and scope.covers(path) and is_golden(repo.root, path, config)
    }
    neighbor_paths, changed_locations = {change.path for change in neighbors}, {change.location for change in changes}
    paths = sorted(index, key=lambda path: path not in neighbor_paths)[:_MAX_FILE_COUNT]
    for path, version in _read_within_limit(repo, {path: index[path] for path in paths}):
        golden = Golden(path, version, version, version)
        golden.split_entries({version.digest: version.data or b""})
        for part, content in golden.get_parts(version).items():
            if part != ENVELOPE and (path, part) not in changed_locations and not golden.note:
                key = compute_approval_key(path, part, content, content)
                yield Change(
                    key[:CHANGE_ID_CHARACTERS], key, path, part, content, content, "working", True, golden.format_name
                )


def _read_within_limit(repo: Repo, versions: dict[str, Version]) -> Iterator[tuple[str, Version]]:
    if not versions:
        return
    sizes = read_blob_sizes(repo, {version.digest for version in versions.values()})
    selected, remaining_bytes = {}, _MAX_TOTAL_BYTES
    for path, version in versions.items():
        if sizes.get(version.digest, remaining_bytes + 1) <= remaining_bytes:
            selected[path], remaining_bytes = version, remaining_bytes - sizes[version.digest]
    blobs = read_blobs(repo, {version.digest for version in selected.values()})
    yield from ((path, replace(version, data=blobs[version.digest])) for path, version in selected.items())
