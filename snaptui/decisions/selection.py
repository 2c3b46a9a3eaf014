"""The input of a decision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from snaptui.core.changes import Change


@dataclass(frozen=True, slots=True)
class Selection:
    """What a decision applies to."""

    changes: Sequence[Change]
    """They are decided whole."""
    partial_changes: Sequence[Change] = ()
    """An accept approves only some of their edits, and writes none of their files."""
    unchanged_snapshots: Sequence[Change] = ()
    """An accept dismisses their notices."""
    edit_keys: Mapping[str, Collection[str]] = field(default_factory=dict)
    """By change id, the edit approvals that an accept records and a reject revokes."""

    @property
    def is_empty(self) -> bool:
        return not self.list_snapshots()

    def list_snapshots(self) -> list[Change]:
        return [*self.changes, *self.partial_changes, *self.unchanged_snapshots]
