"""Rewriting single entries of a file with a git filter. A plain checkout would lose what the clean filter removes."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from snaptui.core.changes import Version
from snaptui.core.errors import SnaptuiError
from snaptui.formats.document import Document, FormatError, parse_document, serialize_document
from snaptui.git import objects
from snaptui.git.repo import GitError, Repo
from snaptui.scan.contents import read_file_or_symlink, read_versions
from snaptui.scan.golden import Golden


def keep_unfiltered_entries(
    repo: Repo, golden: Golden, path: str, old: Version, new: Version, replacement: Path
) -> None:
    """Give each entry of `replacement`, a checkout of `new`, the bytes that it has on disk if it is unchanged.

    `path` is the golden or one of its pending files, and `old` is its current version after the clean filter.
    """
    checkout = replacement.read_bytes()
    expected_digest = objects.compute_blob_id(repo, serialize_document(golden.get_document(new)))
    for merge in _merge_entries_with_disk, _merge_lines_with_disk:
        with suppress(FormatError, GitError):
            data = merge(repo, golden, path, old, new, checkout)
            cleaned = objects.hash_contents(repo, {golden.path: data}, {golden.path: golden.staged})[golden.path]
            if cleaned.digest == expected_digest:
                replacement.write_bytes(data)
                return
    raise SnaptuiError(
        f"Cannot rewrite single entries of {path}: its git filter would alter the rest of the file. "
        "Edit the file yourself, or discard all of its changes with `git restore`."
    )


def _merge_entries_with_disk(
    repo: Repo, golden: Golden, path: str, old: Version, new: Version, checkout: bytes
) -> bytes:
    """Return `checkout`, the unfiltered form of `new`, with the bytes on disk for each part that has them."""
    clean_old, clean_new = golden.get_document(old), golden.get_document(new)
    disk_data = read_file_or_symlink(repo.root / path)
    # With core.autocrlf=input a checkout has LF, although the file on disk may have CRLF throughout.
    if disk_data.count(b"\r\n") == disk_data.count(b"\n") and b"\r\n" not in serialize_document(clean_old) + checkout:
        checkout = checkout.replace(b"\n", b"\r\n")
    on_disk, checked_out = parse_document(clean_old.format, disk_data), parse_document(clean_old.format, checkout)
    # Later sources take precedence: the checkout, the golden's other files, then the file itself.
    unfiltered = _map_entries(clean_new, checked_out)
    for other_path, version in {golden.path: golden.working, **golden.pending}.items():
        if version and other_path != path:
            other_document = parse_document(clean_old.format, read_file_or_symlink(repo.root / other_path))
            unfiltered |= _map_entries(golden.get_document(version), other_document)
    unfiltered |= _map_entries(clean_old, on_disk)
    return serialize_document(
        replace(
            clean_new,
            head=(on_disk if clean_old.head == clean_new.head else checked_out).head,
            entries={key: unfiltered[entry] for key, entry in clean_new.entries.items()},
            tail=(on_disk if clean_old.tail == clean_new.tail else checked_out).tail,
        )
    )


def _map_entries(clean: Document, unfiltered: Document) -> dict[bytes, bytes]:
    """Map each entry's clean bytes to its unfiltered bytes. They pair by position, because a filter can alter keys."""
    if len(clean.entries) != len(unfiltered.entries):
        raise FormatError("the filter adds or removes entries")
    return dict(zip(clean.entries.values(), unfiltered.entries.values(), strict=True))


def _merge_lines_with_disk(repo: Repo, golden: Golden, path: str, old: Version, new: Version, checkout: bytes) -> bytes:
    """Apply the line edits from `old` to `new` to the file on disk. Raise GitError on a conflict."""
    objects.write_blobs(repo, read_versions(repo, [(golden.path, old)]).values())
    with tempfile.TemporaryDirectory() as directory:
        old_file, new_file = Path(directory, "old", path), Path(directory, "new")
        objects.check_out_versions(repo, {path: old}, Path(directory, "old"))
        if old_file.read_bytes() == read_file_or_symlink(repo.root / path):
            return checkout  # The filter loses nothing. merge-file would refuse a UTF-16 working-tree-encoding.
        new_file.write_bytes(checkout)
        return repo.run("merge-file", "--stdout", "--", str(repo.root / path), str(old_file), str(new_file))
