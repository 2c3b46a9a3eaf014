"""Converting command line paths to the repository-relative paths that git reports."""

import os
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from snaptui.core.errors import SnaptuiError
from snaptui.git.repo import Repo
from snaptui.git.status import list_files, read_head
from snaptui.scan.listing import is_within


def casefold_path(path: str) -> str:
    """Return a key that is equal for all spellings of one path on the default file systems of macOS and Windows."""
    return unicodedata.normalize("NFC", path).casefold()


def resolve_paths(repo: Repo, arguments: Sequence[str]) -> tuple[str, ...]:
    """Return `arguments` relative to the repository root, in git's letter case and Unicode form.

    Any other spelling would match no change, so a check would wrongly pass.
    """
    paths = tuple(_make_relative_to_root(repo, argument) for argument in arguments)
    if not paths or not repo.is_case_insensitive():
        return paths
    git_paths = {*list_files(repo), *read_head(repo, paths)}
    return tuple(path if path in git_paths else _find_git_spelling(path, git_paths) for path in paths)


def _make_relative_to_root(repo: Repo, argument: str) -> str:
    path = Path(os.path.abspath(argument))
    # The last component of a file's path is not resolved, because a golden may itself be a symlink.
    resolved = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    if not resolved.is_relative_to(repo.root.resolve()):
        raise SnaptuiError(f"{argument} is outside the repository at {repo.root}. Run snaptui in its own repository.")
    return resolved.relative_to(repo.root.resolve()).as_posix()


def _find_git_spelling(path: str, git_paths: Collection[str]) -> str:
    if any(is_within(git_path, path) for git_path in git_paths):
        return path
    folded_path = casefold_path(path)
    match = min((git_path for git_path in git_paths if is_within(casefold_path(git_path), folded_path)), default=path)
    return "/".join(match.split("/")[: path.count("/") + 1])
