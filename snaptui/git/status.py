"""Listing paths, and their versions in a commit, the index and the working tree."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from snaptui.core.changes import Version
from snaptui.git.repo import GitError, Repo, join_with_nul

_SUBMODULE_MODE = "160000"
_ABSENT_MODE = "000000"
# With more pathspecs than this, matching them is slower than listing every path.
_MAX_PATHSPEC_COUNT = 50
# A command line on Windows holds 32,767 characters.
_MAX_PATHSPEC_CHARACTERS = 24_000
# `git status` prints these for a directory that it cannot list or search, omits the contents, and exits with 0.
_UNREADABLE_DIRECTORY = re.compile(
    rb"(?m)^warning: could not open directory '(.+/)': (?!No such file|Not a dir)"
    rb"|^(?!warning: )(.+/)[^/\n]+: Permission denied$"
)


@dataclass(slots=True)
class PathStatus:
    base: Version | None = None
    staged: Version | None = None
    is_dirty: bool = False
    """The working file may differ from the index. git also reports this if only line ending conversion differs."""
    is_intent_to_add: bool = False
    is_conflicted: bool = False
    is_ignored: bool = False
    is_unreadable_directory: bool = False
    is_auto_merged: bool = False
    """The merge in progress changed this path, and `auto_merged` is git's own result (None for a deletion)."""
    auto_merged: Version | None = None

    @property
    def is_tracked(self) -> bool:
        return bool(self.base or self.staged or self.is_intent_to_add or self.is_conflicted)


def _parse_version(mode: str, digest: str) -> Version | None:
    return None if mode in (_ABSENT_MODE, _SUBMODULE_MODE) else Version(mode, digest)


def _format_pathspecs(paths: Collection[str]) -> list[str]:
    """Return the arguments that limit a command to `paths`, or none if there are too many paths."""
    is_within_limits = len(paths) <= _MAX_PATHSPEC_COUNT and sum(map(len, paths)) <= _MAX_PATHSPEC_CHARACTERS
    return ["--", *paths] if is_within_limits else []


def read_status(repo: Repo, directories: Collection[str] = (), base: str | None = None) -> dict[str, PathStatus]:
    """Return the changed, untracked and ignored paths in at least `directories`, compared with `base` or HEAD.

    An ignored or unreadable directory is one path, ending in a slash.
    """
    statuses: dict[str, PathStatus] = {}

    def add_unreadable_directories(stderr: bytes) -> None:
        for unlisted, unsearchable in _UNREADABLE_DIRECTORY.findall(stderr):
            statuses[os.fsdecode(unlisted or unsearchable)] = PathStatus(is_unreadable_directory=True)

    flags = ("--porcelain=v2", "-z", "-uall", "--no-renames", "--ignored=matching", "--ignore-submodules=all")
    pathspecs = _format_pathspecs(directories)
    for record in repo.read_records("status", *flags, *pathspecs, on_stderr=add_unreadable_directories):
        if record[0] == "1":  # A tracked path. The record formats are in git-status(1), "Porcelain Format Version 2".
            _, codes, _, head_mode, index_mode, _, head_id, index_id, path = record.split(" ", 8)
            index_code, working_code = codes[0], codes[1]  # "." is unmodified. A working code "A" is intent to add.
            head = _parse_version(head_mode, head_id)
            statuses[path] = PathStatus(
                head,
                head if index_code == "." and working_code != "A" else _parse_version(index_mode, index_id),
                # After `git rm --cached` the file is still there, and may be listed as ignored or not at all.
                is_dirty=working_code != "." or index_code == "D",
                is_intent_to_add=working_code == "A",
            )
        elif record[0] == "u":  # Unmerged
            _, _, _, _, our_mode, _, _, _, our_id, _, path = record.split(" ", 10)
            our_version = _parse_version(our_mode, our_id)
            statuses[path] = PathStatus(our_version, our_version, is_dirty=True, is_conflicted=True)
        elif record[0] in "?!":  # Untracked or ignored
            statuses.setdefault(record[2:], PathStatus(is_dirty=True, is_ignored=record[0] == "!"))
    if base is not None:
        for path, base_version, head in _diff_trees(repo, base, "HEAD", directories):
            status = statuses.setdefault(path, PathStatus(staged=head))
            status.base, status.is_ignored = base_version, False
    elif merge := repo.find_merge_in_progress():
        incoming_paths = {path for path, _, _ in _diff_trees(repo, "HEAD", merge.incoming_commit, directories)}
        for path, _, merged in _diff_trees(repo, "HEAD", merge.auto_merge_tree, directories):
            if path in statuses and path in incoming_paths:
                statuses[path].is_auto_merged, statuses[path].auto_merged = True, merged
    return statuses


def _diff_trees(
    repo: Repo, old: str, new: str, directories: Collection[str]
) -> Iterator[tuple[str, Version | None, Version | None]]:
    """Yield the path, old version and new version of each file that differs between two trees."""
    records = repo.read_records("diff-tree", "-r", "-z", "--no-renames", old, new, *_format_pathspecs(directories))
    for description, path in batched(records, 2, strict=True):
        old_mode, new_mode, old_id, new_id, _ = description[1:].split(" ")
        yield path, _parse_version(old_mode, old_id), _parse_version(new_mode, new_id)


def parse_index(records: Sequence[str]) -> dict[str, Version]:
    """Parse the records of `git ls-files -s -z`."""
    entries = {}
    for record in records:
        mode, digest, stage_and_path = record.split(" ", 2)
        entries[stage_and_path[2:]] = Version(mode, digest)
    return entries


def read_index(repo: Repo, paths: Collection[str] = ()) -> dict[str, Version]:
    """Return the index entries of at least `paths`, or every entry if `paths` is empty."""
    return parse_index(repo.read_records("ls-files", "-s", "-z", *_format_pathspecs(paths)))


def read_head(repo: Repo, paths: Collection[str]) -> dict[str, Version]:
    """Return the versions that HEAD has of at least `paths`."""
    records = repo.read_records("ls-tree", "-r", "-z", "HEAD", *_format_pathspecs(paths)) if repo.get_head() else []
    rows = (re.split("[ \t]", record, maxsplit=3) for record in records)
    return {path: Version(mode, digest) for mode, _, digest, path in rows}


def list_files(repo: Repo) -> list[str]:
    """Return every file that is tracked, or untracked and not ignored."""
    return repo.read_records("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def read_ignore_patterns(repo: Repo, paths: Collection[str]) -> dict[str, str]:
    """Return the `.gitignore` pattern that matches each of `paths`, for those that have one."""
    # check-ignore refuses --literal-pathspecs. The "./" prefix keeps a leading colon from being pathspec magic.
    arguments = "--no-literal-pathspecs", "check-ignore", "--verbose", "--no-index", "-z", "--stdin"
    try:
        fields = repo.read_records(*arguments, stdin=join_with_nul(f"./{path}" for path in paths))
    except GitError:  # The exit code is 1 if no path matches.
        return {}
    return {path.removeprefix("./"): pattern for _, _, pattern, path in batched(fields, 4, strict=True)}
