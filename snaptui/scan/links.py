"""Linking changes that are displayed and decided together: a rename, or an insta header and its sidecar file."""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from snaptui.core.changes import REGULAR_MODE, Change
from snaptui.formats import insta
from snaptui.formats.registry import FORMATS

_MIN_DISTINCTIVE_CHARACTERS = 24
_EMPTY_FILE_KEYS = {f"{REGULAR_MODE} {hashlib.new(name, b'blob 0\0').hexdigest()}" for name in ("sha1", "sha256")}


def link_changes(changes: Iterable[Change]) -> list[Change]:
    """Return `changes` with `renamed_from` and `primary_change_id` set."""
    changes_by_id = {change.id: change for change in changes}
    if any(change.new is None for change in changes_by_id.values()):
        # Several snapshots can have equal content, so prefer an equal name, then the same file or directory.
        _link_renames(changes_by_id, _get_name, require_distinctive=False)
        _link_renames(changes_by_id, _get_parent, require_distinctive=True)
        _link_renames(changes_by_id, lambda _: None, require_distinctive=True)
    _link_sidecars(changes_by_id)
    return list(changes_by_id.values())


def _has_distinctive_content(change: Change) -> bool:
    """Return whether equal content is evidence of a rename. Many unrelated snapshots are empty, or just `true`."""
    content_key = _get_content_key(change)
    return len(content_key) >= _MIN_DISTINCTIVE_CHARACTERS if change.format else content_key not in _EMPTY_FILE_KEYS


def _get_name(change: Change) -> str:
    return change.part.entry or posixpath.basename(change.path)


def _get_parent(change: Change) -> str:
    """Return the file that contains an entry, or the directory that contains a whole file."""
    return change.path if change.format else posixpath.dirname(change.path)


def _get_content_key(change: Change) -> str:
    """Return the value of an added or removed entry, without its name. For a whole file, return mode and digest."""
    version = change.old or change.new
    assert version is not None
    if change.format is None or version.data is None:
        return f"{version.mode} {version.digest}"
    return FORMATS[change.format].extract_value(version.data.decode(errors="surrogateescape").replace("\r\n", "\n"))


def _link_renames(
    changes_by_id: dict[str, Change], get_group: Callable[[Change], Hashable], *, require_distinctive: bool
) -> None:
    """Link each addition to a removal with equal content and an equal `get_group` result, in `changes_by_id`."""

    def get_match_key(change: Change) -> Hashable:
        return get_group(change), change.origin == "staged", _get_content_key(change)

    candidates = [
        change
        for change in changes_by_id.values()
        if (change.old is None) != (change.new is None) and not (change.primary_change_id or change.renamed_from)
        if not require_distinctive or _has_distinctive_content(change)
    ]
    removals: defaultdict[Hashable, list[Change]] = defaultdict(list)
    for change in reversed(candidates):
        if change.new is None:
            removals[get_match_key(change)].append(change)
    for change in candidates if removals else ():
        if change.old is None and (matches := removals[get_match_key(change)]):
            removal = matches.pop()
            changes_by_id[removal.id] = replace(removal, primary_change_id=change.id)
            changes_by_id[change.id] = replace(change, renamed_from=removal)


def _link_sidecars(changes_by_id: dict[str, Change]) -> None:
    headers = [change for change in changes_by_id.values() if change.is_header_only]
    if not headers:
        return
    sidecars = {
        (header_path, change.origin): change
        for change in changes_by_id.values()
        if not change.primary_change_id and (header_path := insta.get_header_path(change.path))
    }
    for header in headers:
        sidecar = sidecars.get((header.path, header.origin))
        if sidecar and not (header.primary_change_id or header.renamed_from):
            changes_by_id[header.id] = replace(header, primary_change_id=sidecar.id)
