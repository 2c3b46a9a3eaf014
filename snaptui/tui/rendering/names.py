"""Shortening the name of a change for a narrow column, keeping the part that distinguishes it."""

import re
from collections import Counter
from collections.abc import Iterable

from rich.cells import cell_len

from snaptui.core.changes import Change
from snaptui.core.text import make_printable

_GENERIC_SUFFIXES = re.compile(r"(?i)(?:\.(?:snap|golden|verified|approved|ambr|txt))+$")
_WORD = re.compile(r"[^\W_]+")


def get_short_name(change: Change) -> str:
    if change.part.entry is not None:
        return make_printable(change.part.entry.removesuffix(" 1"))
    file_name = change.path.rpartition("/")[2]
    return make_printable(_GENERIC_SUFFIXES.sub("", file_name) or file_name)


def truncate_left(path: str, width: int) -> str:
    """Fit `path` into `width` cells by removing its start, which is the least specific part."""
    if cell_len(path) <= width:
        return path
    start = max(0, len(path) - width)
    while start < len(path) and cell_len(path[start:]) > width - 1:
        start += 1
    return f"…{path[start:]}"


class NameAbbreviator:
    def __init__(self, changes: Iterable[Change]) -> None:
        names = list(map(get_short_name, changes))
        self._word_counts = Counter(word for name in names for word in set(_WORD.findall(name)))

    def abbreviate_name(self, change: Change, width: int) -> str:
        """Remove words from the end that has the more common one, such as `-chromium-linux.png` or `test_parser__`."""
        name = abbreviated = get_short_name(change)
        words = list(_WORD.finditer(name))
        start, end = 0, len(name)
        while cell_len(abbreviated) > width and len(words) > 1:
            if self._word_counts[words[0].group()] > self._word_counts[words[-1].group()]:
                del words[0]
                start = words[0].start()
            else:
                del words[-1]
                end = words[-1].end()
            abbreviated = ("…" if start else "") + name[start:end] + ("…" if end < len(name) else "")
        while cell_len(abbreviated) > max(width, 1):
            abbreviated = abbreviated.removesuffix("…")[:-1] + "…"
        return abbreviated
