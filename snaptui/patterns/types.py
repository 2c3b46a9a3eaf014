"""The values that the steps of pattern discovery exchange. A snapshot is identified by its change id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from snaptui.core.edits import Edit, Rule

type EditsBySnapshot = Mapping[str, Sequence[Edit]]
type Occurrences = dict[str, list[int]]
"""Edit indexes by snapshot."""
type PatternKind = Literal["exception", "unique", "recurring"]
type DeviationKind = Literal["missing", "location", "count", "value", "companion"]


@dataclass(frozen=True, slots=True)
class Sweep:
    """The edits that one rule describes."""

    rule: Rule
    occurrences: Occurrences
    is_generalized: bool = False
    """Whether the rule covers different literal edits."""
    family: Rule | None = None
    """A rule with a free value that also describes these edits."""


@dataclass(frozen=True, slots=True)
class Deviation:
    """How one snapshot differs from those that agree on `rule`."""

    snapshot_id: str
    rule: Rule
    kind: DeviationKind
    """It still has the old text; its edit is elsewhere, repeated or different; or it has only the rule's companions."""
    agreeing_count: int
    """The number of snapshots that agree."""
    edit_indexes: tuple[int, ...] = ()
    """The edits that deviate. They are reviewed in the snapshot's own row."""
    line: int | None = None
    """For a missing edit, the line of the new display text that still has the old form."""


@dataclass(frozen=True, slots=True)
class Pattern:
    """A set of edits that is reviewed as one row."""

    kind: PatternKind
    occurrences: Occurrences
    rules: tuple[Rule, ...] = ()
    """For a recurring pattern, the rules that its edits follow."""
    deviations: tuple[Deviation, ...] = ()
    suspicion: float = 0.0
    """For the row of a single snapshot, a higher value means that a regression is more likely."""
