"""Writing index entries."""

import tempfile
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from snaptui.core.changes import Version
from snaptui.core.errors import SnaptuiError
from snaptui.git.repo import GitError, Repo, join_with_nul, run_git

_MAX_LOCK_ATTEMPTS = 10
_LOCK_RETRY_SECONDS = 0.1


def format_index_info(repo: Repo, versions: Mapping[str, Version | None]) -> bytes:
    """Return the input for `git update-index -z --index-info`. A version of None removes its path."""
    removal = "0 " + "0" * (40 if repo.object_format == "sha1" else 64)
    return join_with_nul(
        f"{removal}\t{path}" if version is None else f"{version.mode} {version.digest}\t{path}"
        for path, version in versions.items()
    )


def stage_versions(repo: Repo, versions: Mapping[str, Version | None]) -> None:
    """Stage `versions` by object id, so that a later write to a file stays unstaged. Their blobs must exist."""
    if versions:
        _write_index(repo, "update-index", "-z", "--index-info", stdin=format_index_info(repo, versions))


def mark_intent_to_add(repo: Repo, paths: Collection[str]) -> None:
    if paths:
        arguments = "add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"
        _write_index(repo, *arguments, stdin=join_with_nul(paths))


def wait_for_index_lock(repo: Repo) -> None:
    """Wait briefly for the index lock to be released. A git process that outlived a killed snaptui may hold it."""
    for _ in range(_MAX_LOCK_ATTEMPTS):
        if not Path(f"{repo.get_index_file()}.lock").exists():
            return
        time.sleep(_LOCK_RETRY_SECONDS)


def _write_index(repo: Repo, *args: str, stdin: bytes) -> None:
    # git reads its input from a file and runs in a new session, so it finishes even if snaptui is killed.
    # Otherwise it would leave a stale lock file, or stage a truncated path.
    with tempfile.TemporaryFile() as input_file:
        input_file.write(stdin)
        for _ in range(_MAX_LOCK_ATTEMPTS):
            input_file.seek(0)
            try:
                run_git(repo.root, *args, stdin=input_file, start_new_session=True)
                return
            except GitError as error:
                if ".lock': File exists" not in str(error):
                    raise
            time.sleep(_LOCK_RETRY_SECONDS)
    raise SnaptuiError(
        f"Another git command holds {repo.get_index_file()}.lock. Try again; if none is running, remove that file."
    )
