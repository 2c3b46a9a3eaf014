"""The record of what a row displayed, against which a later version of the queue is compared."""

from collections.abc import Sequence
from functools import cached_property

from snaptui.review.rows import Member


class ShownEdits:
    """Creating it takes constant time, because every move of the selection creates one."""

    def __init__(self, members: Sequence[Member], *, is_whole: bool = False) -> None:
        """`is_whole` is True if the changes of `members` were displayed with the edits of their other rows too."""
        self._members, self._is_whole = members, is_whole

    @cached_property
    def _keys_by_change(self) -> dict[str, set[str]]:
        keys: dict[str, set[str]] = {}
        for member in self._members:
            keys.setdefault(member.item.change.id, set()).update(member.keys)
        return keys

    def includes_member(self, member: Member) -> bool:
        """Return whether accepting `member` approves only edits and exceptions that were displayed."""
        keys = self._keys_by_change.get(member.item.change.id)
        # A change has no keys until it is analyzed, and is displayed with all its edits meanwhile.
        return keys is not None and (self._is_whole or not keys or keys.issuperset(member.keys))

    def filter_members(self, members: Sequence[Member]) -> Sequence[Member]:
        """Return the included ones of `members`. If that is all of them, the result is `members` itself."""
        included = [member for member in members if self.includes_member(member)]
        return members if len(included) == len(members) else included
