"""New snapshots of the same type, such as those of a parametrized test."""

import re
from collections.abc import Iterator

from snaptui.core.edits import Rule

_THROUGH_FIRST_KEY = re.compile(r"""[^=:.<]{0,60}?[(\[{]\s*["']?[^\W\d]\w*+["']?(?:=(?!=)|: )""")


def match_same_type(text: str) -> Iterator[Rule]:
    """The type is the text through the first key, such as `Error { kind:`."""
    if opening := _THROUGH_FIRST_KEY.match(text):
        signature = " ".join(opening[0].split())
        yield Rule(f"added {signature}", f"new snapshots: {signature} …")
