"""A change: one entry's baseline beside its new version."""

import hashlib
from dataclasses import dataclass
from typing import Literal

# git's file modes, and one for a file that git cannot hash.
REGULAR_MODE = "100644"
EXECUTABLE_MODE = "100755"
SYMLINK_MODE = "120000"
UNREADABLE_MODE = "unreadable"

type Origin = Literal["working", "staged", "pending"]
type ChangeStatus = Literal["modified", "added", "removed"]


def compute_fingerprint(*values: object) -> str:
    """Hash the `ascii()` of `values`. A fingerprint that is stored must use only strings, tuples and None."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class Version:
    """Content identified by its hash. If both `data` and `file` are None, it is a blob in git's object database."""

    mode: str
    digest: str
    data: bytes | None = None
    file: str | None = None
    line_offset: int = 0
    """For an entry, the number of lines that precede it in its file."""


def get_identity(version: Version | None) -> tuple[str, str] | None:
    return None if version is None else (version.mode, version.digest)


def is_same_version(first: Version | None, second: Version | None) -> bool:
    if first is None or second is None:
        return first is second
    return first.digest == second.digest and first.mode == second.mode


@dataclass(frozen=True, slots=True)
class Part:
    """The unit of a decision: a whole file, one entry, or the envelope (header, ending and order of the entries)."""

    kind: Literal["file", "entry", "frame"]
    """Approval keys hash these values. "frame" is the envelope."""
    entry: str | None = None


WHOLE_FILE = Part("file")
ENVELOPE = Part("frame")


def compute_approval_key(path: str, part: Part, old: Version | None, new: Version | None) -> str:
    """The key contains no commit id, so an approval survives a rebase."""
    return compute_fingerprint(path, part.kind, part.entry, get_identity(old), get_identity(new))


@dataclass(frozen=True, slots=True)
class Change:
    id: str
    approval_key: str
    path: str
    part: Part
    old: Version | None
    new: Version | None
    origin: Origin
    """Where `new` is stored."""
    is_staged: bool
    format: str | None = None
    """The name of the entry format, or None for a golden that is not split into entries."""
    pending_path: str | None = None
    note: str | None = None
    """Information for the user, such as why the file was not split into entries."""
    blocking_error: str | None = None
    """Why the change cannot be accepted: its path is unmerged, or a version is unreadable."""
    is_header_only: bool = False
    """True for an insta header whose binary snapshot is in a sidecar file."""
    renamed_from: Change | None = None
    primary_change_id: str | None = None
    """The id of the change that this one is displayed and decided with."""

    @property
    def status(self) -> ChangeStatus:
        return "added" if self.old is None else "removed" if self.new is None else "modified"

    @property
    def is_unchanged(self) -> bool:
        """True for a snapshot that is listed only because it lacks an edit."""
        return self.old is self.new

    @property
    def is_readable(self) -> bool:
        return all(version is None or version.mode != UNREADABLE_MODE for version in (self.old, self.new))

    @property
    def location(self) -> tuple[str, Part]:
        """Identifies the snapshot independently of its content."""
        return self.path, self.part

    @property
    def title(self) -> str:
        if self.part == ENVELOPE:
            return f"{self.path} (outside its entries)"
        return self.path if self.part.entry is None else f"{self.path} › {self.part.entry}"
