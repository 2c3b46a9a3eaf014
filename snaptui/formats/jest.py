"""Jest, Vitest and Bun: ``exports[`name 1`] = `value`;``. The file is JavaScript, and is never evaluated."""

import re
import string
from dataclasses import replace

from snaptui.formats.document import Format

_TEMPLATE_LITERAL_BODY = rb"[^`\\]*+(?:\\.[^`\\]*+)*+"
_ENTRY_PATTERN = rb"\s*+exports\[`(?P<key>%b)`\] = `(?P<value>%b)`;" % (_TEMPLATE_LITERAL_BODY, _TEMPLATE_LITERAL_BODY)
_ENTRY_TEXT_REGEX = re.compile(_ENTRY_PATTERN.decode(), re.DOTALL)
_ESCAPE_SEQUENCE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)", re.DOTALL)
_CONTROL_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
# Jest sorts keys with the natural-compare package, which uses this order.
_CHARACTER_ORDER = (
    string.punctuation.replace("-", "") + "-" + string.digits + string.ascii_uppercase + string.ascii_lowercase
)
_CHARACTER_RANKS = {character: ord("!") + rank for rank, character in enumerate(_CHARACTER_ORDER)}


def _is_jest_file(path: str, data: bytes) -> bool:
    return path.lower().endswith(".snap") and bool(re.match(rb"// (Jest|Vitest|Bun) Snapshot v1|exports\[`", data))


def _unescape_javascript(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub(lambda match: _decode_escape(match[1]), text)


def _decode_escape(escape: str) -> str:
    return chr(int(escape[1:], 16)) if len(escape) > 1 else _CONTROL_CHARACTERS.get(escape, escape)


def _extract_value(entry: str) -> str:
    match = _ENTRY_TEXT_REGEX.match(entry)
    assert match is not None
    value = _unescape_javascript(match["value"])
    return value[1:-1] if len(value) > 2 and value[0] == value[-1] == "\n" else value


def _unquote_value(value: str) -> str | None:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] == '"' else None


def _get_natural_sort_key(key: str) -> list[tuple[int, int, str]]:
    """Return a sort key that compares numbers by value (length, then digits), and other characters by rank."""
    return [
        (_CHARACTER_RANKS["1"], len(token), token)
        if token[0] in "123456789"
        else (_CHARACTER_RANKS.get(token, ord(token)), 0, "")
        for token in re.findall(r"[1-9][0-9]*|.", key, re.DOTALL)
    ]


JEST = Format(
    name="jest",
    is_match=_is_jest_file,
    header_regex=re.compile(rb"(?://[^\r\n]*)?"),
    entry_regex=re.compile(_ENTRY_PATTERN, re.DOTALL),
    extract_value=_extract_value,
    unescape_key=_unescape_javascript,
    sort_key=_get_natural_sort_key,
    omitted_newline_count=2,
    unquote_value=_unquote_value,
    syntax="jsx",
)

BUN = replace(
    JEST,
    name="bun",
    is_match=lambda path, data: _is_jest_file(path, data) and data.startswith(b"// Bun"),
    sort_key=None,
)
