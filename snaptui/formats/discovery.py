"""Classifying paths as goldens.

A false positive lets a bulk reject revert source code, so a golden must match a known convention or `include`.
"""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

from snaptui.config.schema import Config, compile_globs
from snaptui.formats.pending import PENDING_GLOBS, has_pending_suffix


class _Scope(Enum):
    """The part of a path that a convention's regex is matched against."""

    FILE_NAME = auto()
    FRAMEWORK_DIRECTORY = auto()
    """A directory name that only a snapshot framework uses, so the directory contains no source code."""
    GENERIC_DIRECTORY = auto()
    """A directory name that source packages also use."""
    PATH = auto()
    PATH_BESIDE_MODULE = auto()
    """The whole path. Group 1, with `.py` appended, must be an existing file."""


@dataclass(frozen=True, slots=True)
class _Convention:
    scope: _Scope
    regex: str
    """Case-insensitive. Paths are matched with a leading slash."""
    glob: str | None = None
    """The text for SEARCHED_LOCATIONS, or None to omit the convention there."""
    tool: str | None = None
    tool_regex: str | None = None
    """A broader regex that attributes a path to `tool` if the path is already known to be a golden."""


_JAVASCRIPT_SUFFIX = r"\.[cm]?[jt]sx?"
_IMAGE_SUFFIX = r"\.(?:png|jpe?g|gif|webp|svg)"

# `describe_convention` reports the first row that matches and has a tool.
_CONVENTIONS = (
    _Convention(_Scope.FILE_NAME, rf"{_JAVASCRIPT_SUFFIX}\.snap$", tool="Jest, Vitest or Bun"),
    _Convention(_Scope.FILE_NAME, r"\.snap$(?<=_test\.snap)", tool="go-snaps"),
    _Convention(_Scope.FILE_NAME, r"\.snap$", "*.snap", "insta, or another .snap"),
    _Convention(_Scope.FILE_NAME, r"\.ambr$", "*.ambr", "syrupy"),
    _Convention(_Scope.FILE_NAME, r"\.verified\.", "*.verified.*", "Verify"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, r"[^/]*\.verified", tool="Verify"),
    _Convention(_Scope.FILE_NAME, r"\.approved\.", "*.approved.*", "ApprovalTests"),
    _Convention(_Scope.FILE_NAME, r"\.golden(?:\.\w+)?$", "*.golden", "Go goldens", tool_regex=r"\.golden"),
    _Convention(_Scope.GENERIC_DIRECTORY, "snapshots", "snapshots"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, "__snapshots__", "__snapshots__"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, r"\.snapshots", ".snapshots"),
    _Convention(_Scope.GENERIC_DIRECTORY, "[^/]*-snapshots", "*-snapshots"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, "_snaps", "_snaps", "testthat"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, f"[^/]*{_JAVASCRIPT_SUFFIX}-snapshots", tool="Playwright"),
    _Convention(_Scope.GENERIC_DIRECTORY, "screenshots", "screenshots"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, "__screenshots__", "__screenshots__"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, "__image_snapshots__", "__image_snapshots__"),
    _Convention(_Scope.GENERIC_DIRECTORY, "goldens?", "golden, goldens"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, "bitmaps_reference", "bitmaps_reference"),
    _Convention(_Scope.FRAMEWORK_DIRECTORY, "build/outputs/roborazzi"),
    _Convention(_Scope.PATH, r"/baseline/test[^/]*\.(?:png|svg|pdf|eps)$", tool="pytest-mpl", tool_regex="/baseline/"),
    # pytest-regressions writes `test_module/test_case.yml` beside `test_module.py`.
    _Convention(_Scope.PATH_BESIDE_MODULE, r"((?s:.*)/(?:test_[^/]*|[^/]*_test))/test[^/]*\.(?:ya?ml|csv|txt|png|npz)"),
)
_DIRECTORY_SCOPES = (_Scope.FRAMEWORK_DIRECTORY, _Scope.GENERIC_DIRECTORY)


def _add_directory_delimiters(scope: _Scope, regex: str) -> str:
    return f"/({regex})/" if scope in _DIRECTORY_SCOPES else regex


def _compile_conventions(scope: _Scope) -> re.Pattern[str]:
    alternatives = "|".join(convention.regex for convention in _CONVENTIONS if convention.scope is scope)
    return re.compile(_add_directory_delimiters(scope, alternatives), re.IGNORECASE)


def _format_globs(*scopes: _Scope) -> str:
    return ", ".join(convention.glob for convention in _CONVENTIONS if convention.glob and convention.scope in scopes)


SEARCHED_LOCATIONS = (
    f"Directories: {_format_globs(*_DIRECTORY_SCOPES)}",
    f"File names: {_format_globs(_Scope.FILE_NAME)}",
    f"Pending files: {', '.join(PENDING_GLOBS)}",
)
UPDATE_SNAPSHOTS_HINT = "If tests fail, first update their snapshots, often with -u. snaptui reviews the result."
INCLUDE_HINT = 'To add a glob, put include = ["tests/expected/**"] in .snaptui.toml.'

_GOLDEN_NAME = _compile_conventions(_Scope.FILE_NAME)
_FRAMEWORK_DIRECTORY = _compile_conventions(_Scope.FRAMEWORK_DIRECTORY)
_GENERIC_DIRECTORY = _compile_conventions(_Scope.GENERIC_DIRECTORY)
_GOLDEN_PATH = _compile_conventions(_Scope.PATH)
_PATH_BESIDE_MODULE = _compile_conventions(_Scope.PATH_BESIDE_MODULE)

# These are compiled on first use, because most commits and reviews need few of them.
_TOOL_DIRECTORY = r"(?i)/(node_modules|__pycache__|\.approval_tests_temp|VerifyReceived)/"
_NEVER_GOLDEN = r"(?i)^(\.DS_Store|Thumbs\.db|\.(git)?keep)$|\.pending-snap$"
_BACKUP_FILE = r"(?i)(\.(orig|rej|bak|sw[op])|~)$"
_ARTIFACT_PATH = r"""(?ix) /test-results/.*-(expected|previous|actual|diff)\.\w+$
    | /( __(diff|received)_output__ | \.vitest[/-]attachments | bitmaps_test | backstop_data/html_report
    | build/paparazzi/failures | build/reports/paparazzi | cypress/screenshots | cypress/snapshots/(actual|diff) )/
    | /failures/[^/]*_(masterImage|testImage|isolatedDiff|maskedDiff)\.png$"""
# Failure artifacts have these names, but a golden can too: `unified-diff.png`.
_ARTIFACT_NAME = rf"""(?ix) ( [-.]diff | [-._]actual | -received | _compare | \.annotated ){_IMAGE_SUFFIX}$
    | /failed_diff_[^/]*$ | \.obtained\.\w+$ | \.diff\.html$ | \.uitree\.json$ | /snapshot_report\.html$
    | /__screenshots__/[^/]*\.(test|spec)\.[cm]?[jt]sx?/[^/]*-\d+\.png$"""
_DIRECTORY_CONFIG_FILE = r"(?i)/(\.git(ignore|attributes|modules)|\.editorconfig)$"
_SOURCE_FILE = r"""(?ix) \.( py[ic]? | [cm]?[jt]sx? | vue | svelte | go | rs | java | kts? | scala | groovy
    | gradle | swift | mm? | [ch](pp|xx)? | cc | [cf]s | vb | [cf]sproj | rb | php | dart | exs? | erl | hs
    | clj | lua | pl | r | zig | sh | ps1 | bat )$
    | /( readme(\.md)? | Makefile | Dockerfile | BUILD(\.bazel)? | CMakeLists\.txt | package(-lock)?\.json
    | tsconfig\.json | (Cargo|pyproject)\.toml | go\.(mod|sum) )$"""
# go-snaps and insta put the content's suffix after `.snap`.
_SNAP_WITH_SUFFIX = r"(?i)\.snap\.\w+$"

_IMAGE_IN_SCREENSHOTS_DIRECTORY = rf"(?is)(^|/)screenshots/.*{_IMAGE_SUFFIX}$"
_IMAGE_LINK = rf"""(?i)<([^<>\n"]+{_IMAGE_SUFFIX})>|(?<![^\s("'=])([^\s("'=]+{_IMAGE_SUFFIX})"""


class PathClass(Enum):
    """The classification of a path. Except for the first two, each value is the reason shown for an unreviewed file."""

    GOLDEN = "golden"
    UNRELATED = "unrelated"
    POSSIBLE_SOURCE = "It is in a golden directory but may be source code. Add it to include or exclude."
    POSSIBLE_ARTIFACT = "It is untracked and named like a failure artifact. If it is a golden, stage it to review it."
    DOCUMENTATION = "A Markdown file links to it, so it may be documentation. Add it to include or exclude."
    POSSIBLE_PENDING = (
        "It is named like a pending file, but has no golden and no test of that name. If it is a first snapshot, "
        "create its empty .verified or .approved golden; otherwise add it to exclude."
    )
    COMMITTED_PENDING = (
        "It is named like a pending file, but is committed. If a failing test wrote it, run `git rm --cached` on it "
        "and commit; otherwise add it to exclude."
    )


def classify_path(root: Path, path: str, config: Config, *, is_tracked: bool) -> PathClass:
    """Classify `path` without reading it. If `is_tracked` (committed or staged), it is not a failure artifact."""
    if has_pending_suffix(path) or (config.exclude and compile_globs(config.exclude)(path)):
        return PathClass.UNRELATED
    if config.include and compile_globs(config.include)(path):
        return PathClass.GOLDEN
    path = f"/{path}"
    directory, _, name = path.rpartition("/")
    directory += "/"
    has_golden_name = _GOLDEN_NAME.search(name)
    is_in_framework_directory = not has_golden_name and _FRAMEWORK_DIRECTORY.search(directory)
    has_convention = (
        has_golden_name
        or is_in_framework_directory
        or _GENERIC_DIRECTORY.search(directory)
        or _GOLDEN_PATH.search(path)
        or _is_beside_test_module(root, path)
    )
    if not has_convention or _is_tool_directory(directory, is_tracked) or re.search(_NEVER_GOLDEN, name):
        return PathClass.UNRELATED
    if not is_tracked and re.search(_BACKUP_FILE, path):
        return PathClass.UNRELATED
    if has_golden_name:
        return PathClass.GOLDEN
    if not is_tracked and re.search(_ARTIFACT_PATH, path):
        return PathClass.UNRELATED
    if not is_tracked and re.search(_ARTIFACT_NAME, path):
        return PathClass.POSSIBLE_ARTIFACT
    if re.search(_DIRECTORY_CONFIG_FILE, path) and ".verified/" not in path:
        return PathClass.POSSIBLE_SOURCE
    if not is_in_framework_directory and re.search(_SOURCE_FILE, path) and not re.search(_SNAP_WITH_SUFFIX, path):
        return PathClass.POSSIBLE_SOURCE
    return PathClass.GOLDEN


@lru_cache(maxsize=1024)
def _is_tool_directory(directory: str, is_tracked: bool) -> bool:
    # A snapshot of a directory tree can contain `node_modules`, so only the path up to the snapshot directory counts.
    if is_tracked and (match := _FRAMEWORK_DIRECTORY.search(directory)):
        directory = directory[: match.end()]
    return re.search(_TOOL_DIRECTORY, directory) is not None


def is_golden(root: Path, path: str, config: Config) -> bool:
    """Return whether `path` would be a golden if it were tracked."""
    return classify_path(root, path, config, is_tracked=True) is PathClass.GOLDEN


def _is_beside_test_module(root: Path, path: str) -> bool:
    match = _PATH_BESIDE_MODULE.fullmatch(path)
    return match is not None and (root / f"{match[1].removeprefix('/')}.py").is_file()


def describe_convention(golden_path: str) -> str:
    """Return the tool that writes goldens at `golden_path`, or else the reason why the path is a golden."""
    path = f"/{golden_path}"
    for convention in _CONVENTIONS:
        if convention.tool:
            regex = convention.tool_regex or _add_directory_delimiters(convention.scope, convention.regex)
            if re.search(regex, path, re.IGNORECASE):
                return convention.tool
    directory = _FRAMEWORK_DIRECTORY.search(path) or _GENERIC_DIRECTORY.search(path)
    return f"in a {directory[1]}/ directory" if directory else "matched by include, or beside a pytest module"


def may_be_documentation(path: str, config: Config) -> bool:
    """Return whether `path` is an image that is a golden only because of `screenshots/`, a name that docs also use."""
    return (
        "screenshots/" in path.lower()  # This avoids the slow regex for most paths.
        and re.search(_IMAGE_IN_SCREENSHOTS_DIRECTORY, path) is not None
        and not _GOLDEN_NAME.search(posixpath.basename(path))
        and not _FRAMEWORK_DIRECTORY.search(f"/{path}")
        and not _GENERIC_DIRECTORY.search(re.sub(r"(?i)/screenshots(?=/)", "", f"/{path}"))
        and not compile_globs(config.include)(path)
    )


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".mdx", ".markdown"))


def list_linked_images(markdown_path: str, markdown: str) -> Iterable[str]:
    """Yield each repository path that an image link in `markdown` may refer to."""
    from urllib.parse import unquote  # The hook imports this module on every commit, and rarely needs urllib.

    for bracketed_target, bare_target in re.findall(_IMAGE_LINK, markdown):
        target = unquote(bracketed_target or bare_target)
        if "://" in target:
            # A link to the hosted repository ends with the path, after an owner and a branch of unknown depth.
            segments = target.split("/")
            yield from ("/".join(segments[start:]) for start in range(3, len(segments)))
        else:
            yield posixpath.normpath(posixpath.join("/", posixpath.dirname(markdown_path), target)).lstrip("/")
