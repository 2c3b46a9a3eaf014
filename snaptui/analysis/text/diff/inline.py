"""The token diff of one line, or of several rewrapped lines."""

import re
from collections.abc import Callable

from snaptui.analysis.text.diff.alignment import DiffHunk
from snaptui.analysis.text.diff.differences import Difference, DifferenceKind
from snaptui.analysis.text.diff.generated_values import MASK, describe_masks
from snaptui.analysis.text.diff.structure import is_member_key, split_key
from snaptui.analysis.text.diff.token_hunks import compute_token_hunks
from snaptui.analysis.text.diff.tokens import NUMBER, TOKEN
from snaptui.core.text import count_common_prefix

SPACING = "spacing"
LINE_BREAKS = "line breaks"

_TYPES = re.compile(
    r"""(?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|(?P<boolean>(?i:true|false))"""
    rf"|(?P<null>(?i:null|none|nil|undefined))|(?P<number>{NUMBER.pattern})"
    r"|(?P<list>\[.*\])|(?P<object>\{(?:[^:]*+:.*)?\})",
    re.DOTALL,
)
_POSITION = re.compile(r"(?<=[ :])\d+")  # As in `main.rs:10:5: error` or `line 10: error`, it is no part of a name.
_SINGLE_QUOTE = re.compile(r"(?<!\w)'|'(?!\w)")
_MAX_VALUE_CHARACTERS = 40
_MAX_QUOTE_SEARCH_CHARACTERS = 500

type DiffFunction = Callable[[str, str], list[Difference]]


def diff_member(old: str, new: str, diff_value: DiffFunction) -> list[Difference]:
    """Compare two segments. If they have keys, a difference in the values is located at the key."""
    (old_key, old_offset), (new_key, new_offset) = _split_indented_key(old), _split_indented_key(new)
    if not (is_member_key(old_key) and is_member_key(new_key)):
        return _diff_types(old, new) or diff_value(old, new)
    old_value, new_value = old[old_offset:], new[new_offset:]
    edited = [] if old_value == new_value else _diff_types(old_value, new_value) or diff_value(old_value, new_value)
    if (
        len(edited) == 1
        and max(len(old_value), len(new_value)) <= _MAX_VALUE_CHARACTERS
        and "\n" not in old + new
        and not MASK.search(old_value + new_value)
    ):
        edited = [edited[0]._replace(values=(old_value.removesuffix(";"), new_value.removesuffix(";")))]
    return _diff_keys(old[:old_offset], new[:new_offset], old_key, new_key) + [
        difference.shift(old_offset, new_offset, (describe_masks(new_key),)) for difference in edited
    ]


def _diff_keys(old: str, new: str, old_key: str, new_key: str) -> list[Difference]:
    """`old` and `new` are the texts before the values. A renamed key is one difference, whatever its tokens are."""
    if old == new:
        return []
    if _POSITION.sub("", old_key) == _POSITION.sub("", new_key):
        return [_mark_key_type(difference, old, new) for difference in diff_tokens(old, new)]
    (old_prefix, _, old_suffix), (new_prefix, _, new_suffix) = old.partition(old_key), new.partition(new_key)
    head = count_common_prefix(old_prefix, new_prefix)
    tail = count_common_prefix(old_suffix[::-1], new_suffix[::-1])
    return [Difference(DifferenceKind.KEY, head, len(old) - tail, head, len(new) - tail)]


def _mark_key_type(difference: Difference, old: str, new: str) -> Difference:
    """In YAML, `200:` and `"200":` are different keys."""
    keys = old[difference.old_start : difference.old_end], new[difference.new_start : difference.new_end]
    if changes := _diff_types(*keys):
        return difference._replace(kind=DifferenceKind.TYPE, detail=f"key type {changes[0].detail}")
    return difference


def _split_indented_key(text: str) -> tuple[str, int]:
    content = text.lstrip()
    key, value_offset = split_key(content)
    return key, len(text) - len(content) + value_offset


def _diff_types(old: str, new: str) -> list[Difference]:
    """Return one difference if `old` and `new` are literals of different types."""
    old_match = _TYPES.fullmatch(old)
    new_match = old_match and _TYPES.fullmatch(new)
    if not old_match or not new_match or old_match.lastgroup == new_match.lastgroup:
        return []
    detail = f"{old_match.lastgroup} → {new_match.lastgroup}"
    return [Difference(DifferenceKind.TYPE, 0, len(old), 0, len(new), (), detail)]


def diff_tokens(old: str, new: str, *, is_prose: bool = False) -> list[Difference]:
    """With `is_prose`, several replaced phrases are one difference, because a rewording is not a sum of its words."""
    if old == new:
        return []
    old_matches, new_matches = list(TOKEN.finditer(old)), list(TOKEN.finditer(new))
    hunks_by_start = {hunk.old_start: hunk for hunk in compute_token_hunks(old_matches, new_matches, is_prose=is_prose)}
    differences = []
    old_index = new_index = old_start = new_start = 0
    while old_index <= len(old_matches):
        if hunk := hunks_by_start.get(old_index):
            old_index, new_index = hunk.old_end, hunk.new_end
        is_last = old_index == len(old_matches)
        old_end, next_old_start = (len(old), 0) if is_last else old_matches[old_index].span()
        new_end, next_new_start = (len(new), 0) if is_last else new_matches[new_index].span()
        if old[old_start:old_end] != new[new_start:new_end]:
            differences.append(_create_difference(old, new, DiffHunk(old_start, old_end, new_start, new_end)))
        old_index, new_index, old_start, new_start = old_index + 1, new_index + 1, next_old_start, next_new_start
    return differences


def _create_difference(old: str, new: str, span: DiffHunk) -> Difference:
    """`span` is the text between two matched tokens. Its common leading and trailing whitespace is trimmed."""
    old_text, new_text = old[span.old_start : span.old_end], new[span.new_start : span.new_end]
    head = min(count_common_prefix(old_text, new_text), len(old_text) - len(old_text.lstrip()))
    old_rest, new_rest = old_text[head:], new_text[head:]
    tail = min(count_common_prefix(old_rest[::-1], new_rest[::-1]), len(old_rest) - len(old_rest.rstrip()))
    trimmed = span.old_start + head, span.old_end - tail, span.new_start + head, span.new_end - tail
    # Between the cells of tab-separated values, another tab moves every later value to the next column.
    is_column_shift = span.old_start and old_text and new_text and not (old_text + new_text).strip("\t")
    if (old_text + new_text).strip() or is_column_shift:
        return Difference(DifferenceKind.TOKENS, *trimmed)
    layout = LINE_BREAKS if "\n" in old_text + new_text else SPACING
    return Difference(DifferenceKind.WHITESPACE, *trimmed, (), "" if is_in_string(old, span.old_start) else layout)


def is_in_string(text: str, offset: int) -> bool:
    """Return whether `offset` is between quotes on its line."""
    prefix = text[max(0, offset - _MAX_QUOTE_SEARCH_CHARACTERS) : offset].rpartition("\n")[2]
    suffix = text[offset : offset + _MAX_QUOTE_SEARCH_CHARACTERS]
    has_double_quotes = (prefix.count('"') - prefix.count('\\"')) % 2 and '"' in suffix
    return bool(has_double_quotes or (len(_SINGLE_QUOTE.findall(prefix)) % 2 and "'" in suffix))
