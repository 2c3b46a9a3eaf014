"""Prose inside the strings of JSON and YAML."""

import bisect
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from snaptui.core.edits import Edit

_JSON_STRING = re.compile(r'(?<!\\)"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"')
_KEY_SEPARATOR = re.compile(r"[ \t]*:")
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON allows unpaired surrogates.


@dataclass(frozen=True, slots=True)
class _String:
    start: int
    end: int
    value: str


@dataclass(frozen=True, slots=True)
class EditedString:
    old: str
    new: str
    edit_indexes: Sequence[int]


def list_edited_strings(old: str, new: str, syntax: str, edits: Sequence[Edit]) -> list[EditedString]:
    """Return the string values with several words that contain `edits`, decoded."""
    if syntax not in ("json", "yaml") or not (old_strings := _list_strings(old, syntax)):
        return []
    new_strings = _list_strings(new, syntax)
    indexes: defaultdict[tuple[_String, _String], list[int]] = defaultdict(list)
    for index, edit in enumerate(edits):
        old_string = _find_string(old_strings, edit.old_offset or 0, len(edit.old))
        new_string = _find_string(new_strings, edit.new_offset or 0, len(edit.new))
        if old_string and new_string and not _is_whole_item(edit, old_string, new_string):
            indexes[old_string, new_string].append(index)
    return [
        EditedString(old_string.value, new_string.value, edit_indexes)
        for (old_string, new_string), edit_indexes in indexes.items()
        if old_string.value != new_string.value and not _SURROGATE.search(old_string.value + new_string.value)
    ]


def _is_whole_item(edit: Edit, old: _String, new: _String) -> bool:
    """Return whether `edit` adds, removes or moves a list item. Its empty side only touches another string."""
    is_whole = len(edit.old) == old.end - old.start or len(edit.new) == new.end - new.start
    return is_whole and (edit.is_move or not (edit.old and edit.new))


def _find_string(strings: Sequence[_String], offset: int, length: int) -> _String | None:
    position = bisect.bisect(strings, offset, key=lambda string: string.start) - 1
    return strings[position] if position >= 0 and offset + length <= strings[position].end else None


def _list_strings(text: str, syntax: str) -> list[_String]:
    strings = _parse_json_strings(text) if syntax == "json" else _parse_yaml_strings(text)
    return [string for string in strings if " " in string.value and not _KEY_SEPARATOR.match(text, string.end)]


def _parse_json_strings(text: str) -> Iterator[_String]:
    for match in _JSON_STRING.finditer(text):
        if " " in match[0]:
            with suppress(ValueError):
                yield _String(*match.span(), json.loads(match[0]))


def _parse_yaml_strings(text: str) -> Iterator[_String]:
    import yaml

    with suppress(yaml.YAMLError):
        for token in yaml.scan(text, yaml.CSafeLoader):
            if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
                yield _String(token.start_mark.index, token.end_mark.index, token.value)
