"""File size limits for analysis. A golden over its limit is not read, but is still listed and can be decided."""

import os
from collections.abc import Iterable
from contextlib import suppress

from snaptui.core.changes import Version
from snaptui.formats.document import MAX_TEXT_BYTES
from snaptui.formats.presentation import has_image_suffix
from snaptui.git.objects import read_blob_sizes
from snaptui.git.repo import Repo

MAX_IMAGE_BYTES = 400 * 10**6


def _get_size_limit(path: str) -> int:
    return MAX_IMAGE_BYTES if has_image_suffix(path) else MAX_TEXT_BYTES


def find_oversized_paths(repo: Repo, versions: Iterable[tuple[str, Version | None]]) -> dict[str, str]:
    """Return an error message for each path that has a version over the size limit. No version is read."""
    unloaded = [(path, version) for path, version in versions if version and version.data is None]
    sizes = read_blob_sizes(repo, {version.digest for _, version in unloaded if version.file is None})
    for _, version in unloaded:
        if version.file is not None:
            with suppress(OSError):
                sizes[version.digest] = os.lstat(os.path.join(repo.root, version.file)).st_size
    return {
        path: f"too large to analyze: {version.file or 'the version in git'} has {size / 10**6:,.0f} MB, "
        f"and the limit is {_get_size_limit(path) // 10**6} MB"
        for path, version in unloaded
        if (size := sizes.get(version.digest, 0)) > _get_size_limit(path)
    }
