"""One-line descriptions of edits."""

import re
import unicodedata
from functools import lru_cache

from snaptui.analysis.text.diff.structure import Location
from snaptui.core.text import INVISIBLE_CHARACTER, count_common_prefix, format_count, truncate

_MAX_LABEL_CHARACTERS = 60
_MAX_VALUE_CHARACTERS = 60
_LEADING_CONTEXT_CHARACTERS = 20


def get_label(location: Location) -> str:
    """Return the innermost key or `<tag>` of `location`, or "" if that is a block of code."""
    name = next((part for part in reversed(location) if not part.startswith("[")), "")
    return "" if name.startswith("{") else name


@lru_cache(maxsize=1024)
def format_edit(old: str, new: str, label: str = "") -> str:
    """Like `format_transition`, but with a label, and for texts that may have several lines."""
    line_count = max(old.count("\n"), new.count("\n")) + 1
    if line_count > 1 and (old + new).strip():
        old, new = (" ".join(text[: 10 * _MAX_VALUE_CHARACTERS].split()) for text in (old, new))
    summary = format_transition(old, new) + (f" ({line_count:,} lines)" if line_count > 1 else "")
    return add_label(summary, label)


def describe_nesting(line: str) -> str:
    return f"nesting changed at {truncate(line, _MAX_VALUE_CHARACTERS)}"


def add_label(summary: str, label: str) -> str:
    if len(label) > _MAX_LABEL_CHARACTERS:
        label = f"…{label[-_MAX_LABEL_CHARACTERS:]}"
    return f"{label}{' ' if label.endswith('>') else ': '}{summary}" if label else summary


def format_transition(old: str, new: str) -> str:
    """Return `old → new`, or `− old` or `+ new` if one is empty. Invisible differences are escaped."""
    old, new = _escape_invisible(old, new), _escape_invisible(new, old)
    if max(len(old), len(new)) > _MAX_VALUE_CHARACTERS and count_common_prefix(old, new) >= _MAX_VALUE_CHARACTERS - 1:
        # Truncation would hide the difference, so omit most of the common prefix.
        start = count_common_prefix(old, new) - _LEADING_CONTEXT_CHARACTERS
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    old, new = truncate(old, _MAX_VALUE_CHARACTERS), truncate(new, _MAX_VALUE_CHARACTERS)
    if old and new:
        return f"{old} → {new}"
    return f"− {old}" if old else f"+ {new}"


def _escape_invisible(text: str, counterpart: str) -> str:
    """Escape the invisible characters of `text`, and any that would make it look the same as `counterpart`."""
    if text and not text.strip(" "):
        return format_count(len(text), "space")
    if text and not text.strip("\t"):
        return format_count(len(text), "tab")
    if text.strip(" ") != counterpart.strip(" "):
        text = text.strip(" ")
    if _normalize_appearance(text) == _normalize_appearance(counterpart):
        return re.sub(r"[^\0-\x7f]", lambda match: f"<U+{ord(match[0]):04X}>", text).replace(" ", "·")
    return INVISIBLE_CHARACTER.sub(lambda match: match[0] if match[0] < " " else f"<U+{ord(match[0]):04X}>", text)


def _normalize_appearance(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace(" ", "")
