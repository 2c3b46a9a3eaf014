"""Pending files: new versions that a framework writes beside their goldens."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

PLUGIN_PENDING_SUFFIX = ".snaptui-new"
"""The pytest plugin appends this after the golden's suffix, so that globs for that suffix do not match the file."""

PENDING_GLOBS = ("*.snap.new", "*.received.*", "_snaps/*.new.*", f"*{PLUGIN_PENDING_SUFFIX}")
"""The names that `may_be_pending` matches, for display."""

_PENDING_SUFFIX = re.compile(r"(?is)\.snaptui-new$|\.snap\.new(\.[^/]+)?$|(^|/)_snaps/.*\.new\.[^/.]+$")
_RECEIVED_INFIX = re.compile(r"(?i)\.received(?=/|\.(?!snap$|ambr$|golden$)[^./]+$)")
# .NET suffixes are absent, because Verify snapshots the output of source generators.
_SOURCE_SUFFIX = re.compile(r"(?i)\.(py|java|kts?|scala|groovy|go|rs|rb|php|swift|cpp|cc|[cm]?[jt]sx?)$")
# Multi-target .NET projects add the runtime to the received name, but not to the verified name.
_DOTNET_RUNTIME_INFIX = re.compile(r"\.(DotNet|Net|Core|Mono)(\d+_\d+)?(?=\.received[./])")
_DOTNET_SUFFIXES = {".cs", ".fs", ".vb"}
# The word "test" or "spec" in a snake_case or CamelCase name: `test_order` and `OrderTests`, but not `inspection`.
_TEST_WORD = re.compile(r"(?:(?<![a-zA-Z])(?:test|spec)|Test|Spec)s?(?![a-z])")


def has_pending_suffix(path: str) -> bool:
    # The substring test avoids the slow regex for most paths.
    return "new" in path.lower() and _PENDING_SUFFIX.search(path) is not None


def may_be_pending(path: str) -> bool:
    """Return whether `path` is named like a pending file. It can still be source code: `order.received.ts`."""
    has_received_infix = ".received" in path.lower() and _RECEIVED_INFIX.search(path) is not None
    return has_received_infix or has_pending_suffix(path) or path.endswith(".pending-snap")


def is_received_output(path: str) -> bool:
    """Return whether `path` has a `.received.` name and is not likely to be source code."""
    return _RECEIVED_INFIX.search(path) is not None and not _SOURCE_SUFFIX.search(path)


def promote_content(pending_path: str, data: bytes) -> bytes:
    """Return the bytes that the framework's own accept command would write to the golden."""
    # The hook imports this module on every commit, and needs no parser unless a golden is staged.
    from snaptui.formats import insta
    from snaptui.formats.document import MAX_TEXT_BYTES

    is_insta_text = pending_path.lower().endswith(".snap.new") and len(data) <= MAX_TEXT_BYTES
    return insta.promote_content(data) if is_insta_text else data


class GoldenFinder:
    """Finds the golden of each pending file. It caches what it reads, so create one for each scan."""

    def __init__(self, root: Path, changed_paths: Collection[str], list_files: Callable[[], Iterable[str]]) -> None:
        """`changed_paths` are the tracked paths that differ from the baseline, so they include deleted goldens."""
        self._root, self._changed_paths, self._list_files = root, changed_paths, list_files
        self._list_names = cache(self._list_names_uncached)
        self._read_verify_map = cache(_read_verify_map)

    def find_golden(self, path: str, ignore_pattern: str) -> str | None:
        """Return the golden of `path`, or None if only its name suggests a pending file.

        `ignore_pattern` is the `.gitignore` pattern that matches `path`, or empty.
        """
        if path.endswith(PLUGIN_PENDING_SUFFIX):
            return path.removesuffix(PLUGIN_PENDING_SUFFIX)
        if has_pending_suffix(path):
            return re.sub(r"(?is)(.*)\.new(?=\.|$)", r"\1", path)
        if not _RECEIVED_INFIX.search(path):  # The golden of a `.pending-snap` file is inline, in source code.
            return None
        if mapped_golden := self._find_in_verify_map(path):
            return mapped_golden
        verified_path, approved_path = (_RECEIVED_INFIX.sub(infix, path) for infix in (".verified", ".approved"))
        verified_path_without_runtime = _RECEIVED_INFIX.sub(".verified", _DOTNET_RUNTIME_INFIX.sub("", path))
        for golden in verified_path, approved_path, verified_path_without_runtime:
            if golden in self._changed_paths or os.path.lexists(self._root / golden):
                return golden
        infix = self._find_infix_of_first_golden(path, ignore_pattern)
        return {".verified": verified_path_without_runtime, ".approved": approved_path}.get(infix or "")

    def _find_infix_of_first_golden(self, path: str, ignore_pattern: str) -> str | None:
        """Return ".verified" or ".approved" for a `path` with no golden, or None if no framework seems to own it."""
        stem = PurePosixPath(_RECEIVED_INFIX.split(path)[0])
        class_name, _, method_name = stem.name.partition(".")
        sibling_names = self._list_names(stem.parent)
        test_suffixes = self._test_suffixes.get(class_name, set()) if method_name else set()
        has_test_name = bool(test_suffixes or (_TEST_WORD.search(class_name) and _TEST_WORD.match(method_name)))
        is_ignored_as_pending = "received" in ignore_pattern.lower() and not ignore_pattern.startswith("!")
        # `loan.approved.json` and `payment.received.json` can both be fixtures. Both frameworks default to `.txt`.
        sibling_prefix = "" if path.lower().endswith(".txt") else rf"(?:^|/){re.escape(class_name)}(?=\.)[^/]*"
        has_related_golden = re.search(rf"(?i){sibling_prefix}\.(verified|approved)[./]", sibling_names)
        if not (has_test_name or is_ignored_as_pending or has_related_golden):
            return None
        if ".received/" in path or re.search(r"(?i)\.verified[./]", sibling_names):
            return ".verified"
        if re.search(r"(?i)\.approved[./]", sibling_names):
            return ".approved"
        is_dotnet = test_suffixes & _DOTNET_SUFFIXES or re.search(r"\.(cs|fs|vb)/", sibling_names)
        return ".verified" if is_dotnet or self._has_bom(path) else ".approved"

    def _list_names_uncached(self, directory: PurePosixPath) -> str:
        """Return the names in `directory`, deleted files included, each followed by a slash."""
        names = os.listdir(self._root / directory) if (self._root / directory).is_dir() else []
        names += (path.name for path in map(PurePosixPath, self._changed_paths) if path.parent == directory)
        return "".join(f"{name}/" for name in names)

    @cached_property
    def _test_suffixes(self) -> dict[str, set[str]]:
        """The suffixes of the repository's test source files, by the first component of their names."""
        suffixes: dict[str, set[str]] = {}
        for name in map(os.path.basename, self._list_files()):
            stem, suffix = name.partition(".")[0], os.path.splitext(name)[1].lower()
            if _TEST_WORD.search(stem) and (suffix in _DOTNET_SUFFIXES or _SOURCE_SUFFIX.match(suffix)):
                suffixes.setdefault(stem, set()).add(suffix)
        return suffixes

    def _has_bom(self, path: str) -> bool:
        """Verify writes a BOM and ApprovalTests does not."""
        with suppress(OSError), (self._root / path).open("rb") as file:
            return file.read(len(BOM_UTF8)) == BOM_UTF8
        return False

    def _find_in_verify_map(self, path: str) -> str | None:
        """Return the golden that Verify recorded for `path` under `obj`.

        The names can differ, because only the received name includes ignored test parameters.
        """
        root = self._root.resolve()
        for directory in Path(path).parents:
            golden = self._read_verify_map(root / directory / "obj").get(root / path)
            if golden and golden.is_relative_to(root) and ".verified" in golden.relative_to(root).as_posix():
                return golden.relative_to(root).as_posix()
        return None


def _read_verify_map(directory: Path) -> dict[Path, Path]:
    """Map each received path to its verified path.

    The lines of a map file are the received path, the verified path and, for a converted document, its path.
    """
    files = directory.glob("**/VerifyReceived/*.txt")
    records = (file.read_text("utf-8-sig", "replace").splitlines() for file in files)
    return {Path(lines[0]).resolve(): Path(lines[1]).resolve() for lines in records if len(lines) >= 2}
