"""Edits, and the rules that describe them. Both are tuples, because a review can have hundreds of thousands."""

from typing import NamedTuple

TEXT_BOUNDARY = "\0"
"""Stands for the start or the end of the text in `Edit.before` and `Edit.after`."""


class Rule(NamedTuple):
    """A description that was verified for one edit. Edits whose rules have equal keys can be reviewed together."""

    key: str
    summary: str = ""
    """If it is empty, the findings describe the edit."""
    has_free_value: bool = False
    """True if nothing determines a placeholder's value. The rule then joins only edits that recur by themselves."""


class Edit(NamedTuple):
    """One difference within a change. For text, it replaces `old` by `new`."""

    old: str
    new: str
    rules: tuple[Rule, ...]
    """The most specific rule, then its generalizations. A separator that only follows from another edit has none."""
    summary: str = ""
    location: str = ""
    """The key path or the enclosing elements. For an image, a key of the elements that changed color."""
    old_offset: int | None = None
    new_offset: int | None = None
    """Character offsets in the display texts. They are None for an edit of metadata or of the whole snapshot."""
    line: int | None = None
    """The line number in the new display text, from 1."""
    is_move: bool = False
    """True if `old` was moved to `new_offset`. Any differences within it are separate edits."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    """The adjacent text in the baseline, in increasing lengths. Empty if the position is irrelevant."""

    @property
    def has_context(self) -> bool:
        return any(self.before)


def create_snapshot_edit(content_fingerprint: str, rule_key: str | None = None, summary: str = "") -> Edit:
    """Return an edit that has no position. By default, it recurs only where `content_fingerprint` is equal."""
    return Edit("", content_fingerprint, (Rule(rule_key or content_fingerprint, summary),), summary)
