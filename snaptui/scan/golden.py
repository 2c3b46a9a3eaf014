"""A golden with all its versions, split into parts that can be decided independently."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from snaptui.core.changes import (
    ENVELOPE,
    SYMLINK_MODE,
    UNREADABLE_MODE,
    WHOLE_FILE,
    Change,
    Origin,
    Part,
    Version,
    compute_approval_key,
    compute_fingerprint,
    get_identity,
    is_same_version,
)
from snaptui.core.errors import SnaptuiError
from snaptui.formats import insta
from snaptui.formats.conflicts import count_conflict_markers
from snaptui.formats.document import (
    Document,
    Format,
    FormatError,
    list_entries_with_line_offsets,
    parse_document,
    replace_envelope,
    serialize_document,
    serialize_envelope,
    splice_entries,
)
from snaptui.formats.registry import detect_format

CHANGE_ID_CHARACTERS = 12


def _create_in_memory_version(mode: str, data: bytes, line_offset: int = 0) -> Version:
    return Version(mode, hashlib.sha256(data).hexdigest(), data, line_offset=line_offset)


@dataclass(slots=True)
class Golden:
    """The versions of one path. A version is None where the file does not exist."""

    path: str
    base: Version | None
    staged: Version | None
    working: Version | None
    pending: dict[str, Version] = field(default_factory=dict)
    """The golden's pending files on disk, by path."""
    staged_pending: dict[str, Version] = field(default_factory=dict)
    """The index entries of its pending files, by path."""
    index_view: Golden | None = None
    """If only a file on disk fails to parse: `base` and `staged` alone, which can still be split into entries."""
    is_index_view: bool = False
    """True for the `index_view` of another golden. Its `working` is the staged version, not the file on disk."""
    is_intent_to_add: bool = False
    is_conflicted: bool = False
    note: str | None = None
    is_placeholder: bool = False
    """True for the empty golden that ApprovalTests creates beside a test's first pending file."""
    is_header_only: bool = False
    format: Format | None = None
    _auto_merged_parts: set[tuple[Part, tuple[str, str] | None]] = field(default_factory=set)
    _documents_by_digest: dict[str, Document] = field(default_factory=dict)
    _parts_by_identity: dict[tuple[str, str], dict[Part, Version]] = field(default_factory=dict)

    @property
    def format_name(self) -> str | None:
        return self.format.name if self.format else None

    def list_versions(self) -> list[Version]:
        return [version for version in (self.base, self.staged, self.working, *self.pending.values()) if version]

    def split_entries(self, blobs: Mapping[str, bytes]) -> None:
        """Parse the versions from `blobs`. Set `format` only if all parse, so that entries can move between any two."""
        versions = self.list_versions()
        if any(version.digest not in blobs or version.mode == SYMLINK_MODE for version in versions):
            return
        contents = {version.digest: blobs[version.digest] for version in versions}
        format = detect_format(self.path, contents.values())
        if format is None:
            self.is_header_only = all(map(insta.is_binary_header, contents.values()))
            return
        try:
            documents = {digest: parse_document(format, data) for digest, data in contents.items()}
        except FormatError as error:
            self.note = f"Not split into entries, because it does not parse as a {format.name} file: {error}."
            if not self.is_index_view and (self.base or self.staged):
                index_view = Golden(self.path, self.base, self.staged, self.staged, is_index_view=True)
                index_view.split_entries(blobs)
                self.index_view = index_view if index_view.format else None
            return
        # An added or removed file is decided through its entries, so one without entries must stay a whole file.
        if all(document.entries for document in documents.values()) or (self.base and self.staged and self.working):
            self.format, self._documents_by_digest = format, documents

    def record_auto_merge(self, merged: Version | None, blobs: Mapping[str, bytes]) -> None:
        """Exempt the parts of `merged`, git's own merge result, from review: the other branch reviewed them.

        Parts with conflict markers are not exempt.
        """
        content = blobs.get(merged.digest, b"") if merged else b""
        if merged and self.format:
            try:
                self._documents_by_digest[merged.digest] = parse_document(self.format, content)
            except FormatError:
                return
        base_parts, merged_parts = self.get_parts(self.base), self.get_parts(merged)
        for part in base_parts.keys() | merged_parts.keys():
            version = merged_parts.get(part)
            if version is None or not count_conflict_markers(content if version.data is None else version.data):
                self._auto_merged_parts.add((part, get_identity(version)))

    def get_parts(self, version: Version | None) -> Mapping[Part, Version]:
        """Return the envelope and entries of `version`, or the whole file if the golden is not split."""
        if version is None:
            return {}
        if self.format is None:
            return {WHOLE_FILE: version}
        identity = version.mode, version.digest
        if identity not in self._parts_by_identity:
            document, reference = self.get_document(version), self.get_document(self.list_versions()[0])
            self._parts_by_identity[identity] = {
                ENVELOPE: _create_in_memory_version(version.mode, serialize_envelope(document, reference)),
                **{
                    Part("entry", key): _create_in_memory_version("entry", data, line_offset)
                    for key, data, line_offset in list_entries_with_line_offsets(document)
                },
            }
        return self._parts_by_identity[identity]

    def get_document(self, version: Version) -> Document:
        return self._documents_by_digest[version.digest]

    def has_same_parts(self, first: Version | None, second: Version | None) -> bool:
        first_parts, second_parts = self.get_parts(first), self.get_parts(second)
        return first_parts.keys() == second_parts.keys() and all(
            is_same_version(first_parts[part], second_parts[part]) for part in first_parts
        )

    def copy_parts(self, target: Version | None, source: Version | None, parts: Collection[Part]) -> Version | None:
        """Return `target` with `parts` taken from `source`. A part that `source` lacks is removed."""
        if not parts:
            return target
        if self.format is None:
            return source
        envelope_version = source if source and (target is None or self.base is None or ENVELOPE in parts) else target
        if envelope_version is None:
            return None
        empty_document = replace(self.get_document(envelope_version), entries={})
        target_document = self.get_document(target) if target else empty_document
        source_document = self.get_document(source) if source else empty_document
        if envelope_version is source:
            target_document = replace_envelope(target_document, source_document)
        entry_keys = [part.entry for part in parts if part.entry is not None]
        document = splice_entries(target_document, source_document, entry_keys)
        if source is None and not document.entries:
            return None
        for version in self.list_versions():
            existing = self.get_document(version)
            if existing == document and list(existing.entries) == list(document.entries):
                return replace(version, mode=envelope_version.mode)
        return self._add_document(document, envelope_version.mode)

    def _add_document(self, document: Document, mode: str) -> Version:
        data = serialize_document(document)
        try:
            survives_round_trip = parse_document(document.format, data).entries.keys() == document.entries.keys()
        except FormatError:
            survives_round_trip = False
        if not survives_round_trip:
            raise SnaptuiError(
                f"Cannot change only those entries of {self.path}: the result would not parse. "
                "Decide all of its entries together."
            )
        version = _create_in_memory_version(mode, data)
        self._documents_by_digest[version.digest] = document
        return version

    def list_changes(self, *, staged_only: bool) -> Iterator[Change]:
        """Yield a change for each distinct new version of each part. `staged_only` omits the working file's."""
        base_parts, staged_parts, working_parts = map(self.get_parts, (self.base, self.staged, self.working))
        pending_parts = {path: self.get_parts(version) for path, version in self.pending.items()}
        for part in dict.fromkeys(chain(working_parts, *pending_parts.values(), staged_parts, base_parts)):
            base, staged, working = base_parts.get(part), staged_parts.get(part), working_parts.get(part)
            if self.is_conflicted:
                yield from self._yield_change(part, base, working, "working")
            elif not is_same_version(base, staged) and (staged_only or not is_same_version(staged, working)):
                yield from self._yield_change(part, base, staged, "staged")
            if not (staged_only or self.is_conflicted or self.is_placeholder) and not is_same_version(base, working):
                yield from self._yield_change(part, base, working, "working")
            for pending_path, parts in pending_parts.items():
                if not is_same_version(pending := parts.get(part), working):
                    # Compare with the working file if the baseline would show no difference, or only an addition.
                    is_uncommitted = base is None and not self.is_placeholder
                    old = working if is_same_version(base, pending) or is_uncommitted else base
                    yield from self._yield_change(part, old, pending, "pending", pending_path)

    def _yield_change(
        self, part: Part, old: Version | None, new: Version | None, origin: Origin, pending_path: str | None = None
    ) -> Iterator[Change]:
        """Yield the change from `old` to `new`, unless it needs no decision of its own."""
        if part == ENVELOPE and not (old and new):
            return  # The envelope of an added or removed file is decided with its entries.
        if not self.is_conflicted and (part, get_identity(new)) in self._auto_merged_parts:
            return
        approval_key = compute_approval_key(self.path, part, self.get_parts(self.base).get(part), new)
        full_id = (
            approval_key if pending_path is None else compute_fingerprint(approval_key, pending_path, get_identity(old))
        )
        matches_index = is_same_version(new, self.get_parts(self.staged).get(part))
        yield Change(
            id=full_id[:CHANGE_ID_CHARACTERS],
            approval_key=approval_key,
            path=self.path,
            part=part,
            old=old,
            new=new,
            origin=origin,
            is_staged=matches_index and origin != "pending" and not self.is_conflicted,
            format=self.format_name,
            pending_path=pending_path,
            note=self.note,
            is_header_only=self.is_header_only,
            blocking_error=self._get_blocking_error(old, new),
        )

    def _get_blocking_error(self, *versions: Version | None) -> str | None:
        if self.is_conflicted:
            return f"{self.path} has a merge conflict. Resolve it and `git add` it, then review it."
        for version in versions:
            if version and version.mode == UNREADABLE_MODE:
                return f"{version.file} cannot be read. Make it a readable file (`chmod u+r`), or reject it."
        return None
