"""Parsing a golden that has many entries, and copying entries between two versions of it."""

import heapq
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

BOM = b"\xef\xbb\xbf"
MAX_TEXT_BYTES = 64 * 10**6
"""A larger text golden can be accepted or rejected, but is not parsed or analyzed."""


class FormatError(Exception):
    """A file does not parse in its format, or an edit to its entries no longer applies."""


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    """Journal records store this value."""
    is_match: Callable[[str, bytes], bool]
    """Whether a file is in this format, given its path and its content without a BOM."""
    header_regex: re.Pattern[bytes]
    """Matches everything before the first entry except the line ending. It must also match an empty header."""
    entry_regex: re.Pattern[bytes]
    """Matches one entry, from the preceding line endings to its last character. The group `key` is its name."""
    extract_value: Callable[[str], str]
    """Extracts the snapshot from an entry's text."""
    unescape_key: Callable[[str], str] = str
    sort_key: Callable[[str], Any] | None = None
    """The framework's order of keys, or None if it appends new entries."""
    omitted_newline_count: int = 0
    """The number of line endings before an entry that the framework omits if the entry starts the file."""
    unquote_value: Callable[[str], str | None] = lambda _: None
    """Returns the content of a snapshot that is one quoted string, and None for any other snapshot."""
    syntax: str | None = None
    """The name of the Pygments lexer for snapshots that are not strings."""


@dataclass(frozen=True, slots=True)
class Document:
    """A parsed golden. Each entry includes its preceding line endings, so any subset serializes to a valid file."""

    format: Format
    head: bytes
    """The BOM and the header."""
    entries: dict[str, bytes]
    tail: bytes
    """The whitespace after the last entry."""


def parse_document(format: Format, data: bytes) -> Document:
    header = format.header_regex.match(data, len(BOM) if data.startswith(BOM) else 0)
    assert header is not None
    head, body = data[: header.end()], data[header.end() :]
    line_ending = b"\r\n" if b"\r\n" in body[: body.find(b"\n") + 1] else b"\n"
    body = line_ending * _count_omitted_newlines(format, head) + body
    entries: dict[str, bytes] = {}
    position = 0
    while match := format.entry_regex.match(body, position):
        key = format.unescape_key(match["key"].decode(errors="surrogateescape").replace("\r\n", "\n"))
        if key in entries:
            raise FormatError(f"duplicate entry key: {key}")
        entries[key], position = match[0], match.end()
    tail = body[position:]
    if tail.strip():
        line_number = data.count(b"\n") - tail.lstrip().count(b"\n") + 1
        raise FormatError(f"line {line_number} does not start a complete entry")
    return Document(format, head, entries, tail)


def _count_omitted_newlines(format: Format, head: bytes) -> int:
    return format.omitted_newline_count if head in (b"", BOM) else 0


def serialize_document(document: Document) -> bytes:
    body = b"".join(document.entries.values()) + document.tail
    if omitted_count := _count_omitted_newlines(document.format, document.head):
        body = re.sub(rb"\A(?:\r?\n){0,%d}" % omitted_count, b"", body)
    return document.head + body


def list_entries_with_line_offsets(document: Document) -> Iterator[tuple[str, bytes, int]]:
    """Yield each entry's key, its bytes, and the number of line endings that precede it in the file."""
    line_offset = document.head.count(b"\n") - _count_omitted_newlines(document.format, document.head)
    for key, entry in document.entries.items():
        yield key, entry, line_offset
        line_offset += entry.count(b"\n")


def splice_entries(target: Document, source: Document, keys: Collection[str]) -> Document:
    """Return `target` with the entries named in `keys` replaced, inserted or removed to match `source`."""
    spliced_keys = set(keys)
    retained_keys = [key for key in target.entries if key not in spliced_keys or key in source.entries]
    order = _insert_keys(retained_keys, source, spliced_keys.difference(retained_keys))
    return replace(target, entries={key: (source if key in spliced_keys else target).entries[key] for key in order})


def _insert_keys(target_keys: list[str], source: Document, inserted_keys: set[str]) -> list[str]:
    """Return `target_keys` with each of `inserted_keys` after the shared key that precedes it in `source`."""
    # Because of this rule, splicing every entry reproduces the bytes of `source`, even if the version of the framework
    # that wrote it does not sort by `sort_key`.
    shared_keys = source.entries.keys() & target_keys
    source_keys = [key for key in source.entries if key in shared_keys or key in inserted_keys]
    source_groups = _group_by_preceding_anchor(source_keys, shared_keys)
    sort_key = source.format.sort_key
    merged_keys: list[str] = []
    for anchor, existing in _group_by_preceding_anchor(target_keys, shared_keys).items():
        inserted = source_groups[anchor]
        merged_keys += [] if anchor is None else [anchor]
        merged_keys += heapq.merge(existing, inserted, key=sort_key) if sort_key and existing else existing + inserted
    return merged_keys


def _group_by_preceding_anchor(keys: list[str], anchors: set[str]) -> dict[str | None, list[str]]:
    """Map each anchor to the `keys` between it and the next anchor, and None to those before the first."""
    groups: dict[str | None, list[str]] = {None: []}
    group = groups[None]
    for key in keys:
        if key in anchors:
            group = groups[key] = []
        else:
            group.append(key)
    return groups


def replace_envelope(target: Document, source: Document) -> Document:
    """Return the entries of `target` in the envelope of `source`: its head, its tail and its order of entries."""
    shared_keys = (key for key in source.entries if key in target.entries)
    order = [next(shared_keys) if key in source.entries else key for key in target.entries]
    return replace(source, entries={key: target.entries[key] for key in order})


def serialize_envelope(document: Document, reference: Document) -> bytes:
    """Return the head and tail of `document`, and its order of entries if that differs from `reference`."""
    # Stored approval keys hash the result, so changing either placeholder invalidates them.
    order = [key for key in document.entries if key in reference.entries]
    envelope = document.head + b"\n(entries)" + document.tail
    if order != [key for key in reference.entries if key in document.entries]:
        envelope += "\n".join(["(in another order)", *order, ""]).encode(errors="backslashreplace")
    return envelope


def revert_entries(format: Format, before: bytes | None, after: bytes | None, current: bytes) -> bytes | None:
    """Return `current` without the edit from `before` to `after`, keeping later changes to other entries.

    None means an absent file. Raise FormatError if a part that the edit changed was modified again.
    """
    document = parse_document(format, current)
    old, new = (
        replace(document, entries={}) if data is None else parse_document(format, data) for data in (before, after)
    )
    keys = [key for key in old.entries.keys() | new.entries.keys() if old.entries.get(key) != new.entries.get(key)]
    if any(document.entries.get(key) not in (old.entries.get(key), new.entries.get(key)) for key in keys):
        raise FormatError("an entry was modified after the edit")
    old_envelope, new_envelope = serialize_envelope(old, old), serialize_envelope(new, old)
    if before is not None and after is not None and old_envelope != new_envelope:
        if serialize_envelope(document, old) not in (old_envelope, new_envelope):
            raise FormatError("the header, trailing whitespace or entry order was modified after the edit")
        document = replace_envelope(document, old)
    reverted = splice_entries(document, old, keys)
    return serialize_document(reverted) if reverted.entries or before is not None else None
