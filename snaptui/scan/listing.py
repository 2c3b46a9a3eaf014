"""Classifying the paths that git reports as goldens, pending files and unreviewed files. No golden is read here."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from snaptui.config.schema import Config, compile_globs
from snaptui.core.changes import Version, is_same_version
from snaptui.core.errors import UnreadableDirectoryError
from snaptui.formats import discovery, insta, pending
from snaptui.formats.discovery import PathClass
from snaptui.git.repo import Repo
from snaptui.git.status import PathStatus, list_files, read_ignore_patterns, read_index, read_status

_INLINE_PENDING_NOTE = "insta has pending inline snapshots, which are stored in source files. Run `cargo insta review`."


@dataclass(frozen=True, slots=True)
class Scope:
    paths: tuple[str, ...] = ()
    """Files and directories, relative to the repository root. An empty tuple selects every path."""
    staged: bool = False
    base: str | None = None
    """The merge base to compare with, in place of HEAD."""

    def covers(self, path: str) -> bool:
        return not self.paths or any(is_within(path, ancestor) for ancestor in self.paths)


def is_within(path: str, ancestor: str) -> bool:
    return ancestor in (".", path) or path.startswith(f"{ancestor}/")


@dataclass(frozen=True, slots=True)
class UnreviewedFile:
    """A changed file that may contain snapshots, but that snaptui does not analyze, stage or modify."""

    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Listing:
    """The changed paths that git reports, before any file is hashed."""

    goldens: dict[str, PathStatus]
    pending: dict[str, str]
    """Maps the path of each pending file on disk to the path of its golden."""
    staged_pending: dict[str, Version]
    """The index entries of pending files that the next commit would add or modify."""
    unreviewed: tuple[UnreviewedFile, ...]
    notes: tuple[str, ...]

    def select_first_goldens(self, count: int) -> Listing:
        """Return a listing with only the first `count` goldens, in path order."""
        return self.select_goldens(set(sorted(self.goldens)[:count]))

    def select_goldens(self, paths: Collection[str]) -> Listing:
        """Return a listing with only the goldens in `paths`, and their pending files."""
        return replace(
            self,
            goldens={path: status for path, status in self.goldens.items() if path in paths},
            pending={path: golden_path for path, golden_path in self.pending.items() if golden_path in paths},
        )


def list_goldens(repo: Repo, config: Config, scope: Scope, directories: Collection[str] = ()) -> Listing:
    """List the changes in `scope`. For a faster rescan, `directories` limits where git has to search."""
    statuses = read_status(repo, directories, scope.base)
    if not scope.staged and not directories:
        _require_readable_directories(config, scope, statuses)
    all_pending = dict(_find_pending_files(repo, config, statuses))
    pending_in_scope = {
        path: golden for path, golden in all_pending.items() if scope.covers(path) or scope.covers(golden)
    }
    inline_pending = [path for path in statuses if insta.is_inline_pending(path) and scope.covers(path)]
    staged_pending = {
        path: status.staged
        for path in (*pending_in_scope, *inline_pending)
        if (status := statuses.get(path)) and status.staged
        if not any(is_same_version(status.staged, version) for version in (status.base, status.auto_merged))
    }
    pending_on_disk = {
        path: golden
        for path, golden in pending_in_scope.items()
        if not scope.staged and (repo.root / path).is_file() and not (repo.root / path).is_symlink()
    }
    path_classes = {
        path: _classify_changed_path(repo, config, path, status)
        for path, status in statuses.items()
        if not status.is_ignored and path not in all_pending and not path.endswith("/") and scope.covers(path)
    }
    goldens = {path: statuses[path] for path, path_class in path_classes.items() if path_class is PathClass.GOLDEN}
    for path in find_documentation_images(repo, config, goldens):
        del goldens[path]
        path_classes[path] = PathClass.DOCUMENTATION
    unreviewed = tuple(
        UnreviewedFile(path, path_class.value)
        for path, path_class in path_classes.items()
        if path_class not in (PathClass.GOLDEN, PathClass.UNRELATED)
        if not scope.staged or not is_same_version(statuses[path].base, statuses[path].staged)
    )
    if unlisted_goldens := set(pending_on_disk.values()) - goldens.keys():
        index = read_index(repo, unlisted_goldens)
        for path in unlisted_goldens:
            goldens[path] = statuses.get(path) or PathStatus(index.get(path), index.get(path), is_dirty=True)
    notes = (_INLINE_PENDING_NOTE,) if inline_pending else ()
    return Listing(goldens, pending_on_disk, staged_pending, unreviewed, notes)


def _require_readable_directories(config: Config, scope: Scope, statuses: Mapping[str, PathStatus]) -> None:
    for directory, status in statuses.items():
        if status.is_unreadable_directory and not compile_globs(config.exclude)(directory):
            contains_scope = any(path.startswith(directory) for path in scope.paths)
            if contains_scope or scope.covers(directory.removesuffix("/")):
                raise UnreadableDirectoryError(
                    f"Cannot read the directory {directory}, so changed goldens in it would be missed. "
                    "Make it readable (`chmod u+rx`), or add it to exclude in the config."
                )


def _classify_changed_path(repo: Repo, config: Config, path: str, status: PathStatus) -> PathClass:
    path_class = discovery.classify_path(repo.root, path, config, is_tracked=status.is_tracked)
    if path_class is not PathClass.UNRELATED or not pending.is_received_output(path):
        return path_class
    is_deleted = status.base and not (status.staged and (repo.root / path).exists())
    if is_deleted or compile_globs(config.exclude)(path):
        return PathClass.UNRELATED
    return PathClass.COMMITTED_PENDING if status.base else PathClass.POSSIBLE_PENDING


def _find_pending_files(repo: Repo, config: Config, statuses: Mapping[str, PathStatus]) -> Iterator[tuple[str, str]]:
    """Yield each pending file, on disk or only in the index, with its golden."""
    # A committed `.received.` file may be a fixture, which a decision must not rename or delete.
    candidates = [
        path
        for path in filter(pending.may_be_pending, statuses)
        if pending.has_pending_suffix(path) or not statuses[path].base
    ]
    if not candidates:
        return
    ignore_patterns = read_ignore_patterns(repo, candidates)
    changed_paths = {path for path, status in statuses.items() if status.is_tracked}
    finder = pending.GoldenFinder(repo.root, changed_paths, partial(list_files, repo))
    for candidate in candidates:
        is_directory = candidate.endswith("/")
        for file in (repo.root / candidate).rglob("*") if is_directory else [repo.root / candidate]:
            path = file.relative_to(repo.root).as_posix()
            if (is_directory and not file.is_file()) or compile_globs(config.exclude)(path):
                continue
            with suppress(FileNotFoundError):  # A test run may remove a directory at any time.
                golden = finder.find_golden(path, ignore_patterns.get(candidate, ""))
                if golden and discovery.is_golden(repo.root, golden, config):
                    yield path, golden


def find_documentation_images(repo: Repo, config: Config, paths: Collection[str]) -> set[str]:
    """Return those `paths` that may be documentation images, and that a Markdown file links to."""
    candidates = {path for path in paths if discovery.may_be_documentation(path, config)}
    linked_images: set[str] = set()
    for markdown_path in filter(discovery.is_markdown, list_files(repo) if candidates else ()):
        with suppress(OSError):
            linked_images.update(
                discovery.list_linked_images(markdown_path, (repo.root / markdown_path).read_text("utf-8", "replace"))
            )
    return candidates & linked_images
