"""Detection of generated values: hashes, UUIDs, counters, memory addresses and generated CSS class names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from snaptui.analysis.text.diff.tokens import UUID_REGEX

# A hash has both digits and letters. Excluded: colors and numbers after `#` or `0x`, numbers such as 1e10000 and
# 1024000b, and product codes such as B1234567.
HASH_REGEX = (
    r"(?<![#\w])(?!\d+[eE]\d+\b|[a-fA-F]\d+\b|\d+[a-fA-F]\b)"
    r"(?=[a-fA-F]*\d)(?=\d*[a-fA-F])[0-9a-fA-F]{7,128}(?![^\W_])"
)

# The name of each group is the shape of its values. A value can be renamed only to one of the same shape.
_SHAPES = ("uuid", "counter", "address", "id", "class")
_SEQUENTIAL_SHAPES = ("counter", "id", "class")  # A generator may assign a previous value to something else.
_GENERATED_ID = re.compile(
    rf"(?<![^\W_])(?:(?P<uuid>{UUID_REGEX})|(?P<hash>{HASH_REGEX})"
    r"|(?:Guid|DateTime|DateTimeOffset|Date|Id)_(?P<counter>\d+)\b|(?<= at )(?P<address>0x[0-9a-f]{6,})"
    r"|(?P<id>:[rR][0-9a-zA-Z]{1,10}:|«[rR][0-9a-zA-Z]{1,10}»|_[rR]_[0-9a-zA-Z]{1,10}_|(?<=mui-)\d+\b))"
)
_CLASS_LIST = re.compile(
    r"""class(?:Name)?=\\?["'](?P<attribute>[^"'\n]*)|^[ "]*(?P<selector>\.[\w-][^\n{};]{0,300}[{,])"""
    r"|(?:keyframes|animation(?:-name)?:) (?P<animation>\w+)",
    re.MULTILINE,
)
_CLASS_NAME = re.compile(r"[\w-]+")
_NUMBERED_CLASS = re.compile(r"(?:c|jss|emotion-)\d+|makeStyles-\w+-(?P<suffix>\d+)")
_PREFIXED_CLASS = re.compile(
    r"(?:css|sc|jsx|svelte|emotion|astro|data-v|\w*Styled\w*|\w+(?=-sc-)|[A-Z]\w*__[A-Z]\w*)-(?P<suffix>(?:sc-)?\w+(?:-\d+\b)?).*"
)
_COLOR_PREFIX = re.compile(r"(?i)(?:(?:colou?r\w*|\b[bf]g|(?:back|fore)ground|fill|stroke|tint)\W*|#)$")
_READABLE_IDENTIFIER = re.compile(r"[a-z]+|[A-Z]+|(?:[a-z]{2,})?(?:[A-Z][a-z]{2,})+")
# For each letter, those that commonly follow it in English words. Half of all pairs are missing.
_COMMON_FOLLOWERS = """a:bcdfgiklmnprstuvwxy b:acdeijloprstuy c:acdehiklmorstuy d:abcdefgilnorstuy
e:abcdefghiklmnopqrstuvwxy f:adefilorstuy g:aeghilmnorstu h:aeilmortu i:abcdefglmnoprstvxz j:eu k:aeilnswy
l:acdefilnopstuvy m:abdeilmopstu n:abcdefghiklmnopstuvy o:abcdefgiklmnoprstuvwx p:acdefhiloprstuy q:u
r:abcdefgiklmnoprstuvwy s:acdefghiklmnoprstuwy t:acdefhilmnoprstuvwy u:abcdefgilmnoprst v:abeio w:adehilnors
x:aceilpt y:eilmnpst z:ei"""
_COMMON_BIGRAMS = frozenset(item[0] + letter for item in _COMMON_FOLLOWERS.split() for letter in item[2:])
_RANDOM_CASE = re.compile(r"[a-z][A-Z]{2}|[a-z]+[A-Z]+[a-z]?[A-Z]|[a-z]+[A-Z][a-z]?$")
_SYLLABLES = re.compile(
    r"(?:s?[bcfgp]l|s?[bcdfgptw]r|[cpstw]h|s[cklmnptw]|tw|[^aeiouy])?(?:[aeiouy]++[^aeiouy]{1,3})*"
    r"[aeiouy]++(?:[lnr]?[cdgkpt]|[cst]h|[cs][kt]|[^aeiouy]|ll|ss|ff|[fpx]t|ght|wn|[lr]m|mp|rn)?s?"
)
_PLACEHOLDER_UUID = re.compile(r"[0-]+|[fF-]+")
_HASH_LENGTHS = range(4, 8)
_MIN_LOWERCASE_HASH_CHARACTERS = 6  # A shorter name, such as `html` or `xterm`, is far more often an abbreviation.
_MAX_CLASS_NAME_CHARACTERS = 200
_MAX_CACHED_CHARACTERS = 1000

_FIRST_MASK_CODE_POINT = 0xD800  # Decoded text never contains a surrogate.
MASK = re.compile("[\ud800-\ud8ff]")
_SEQUENTIAL_MASKS = {chr(_FIRST_MASK_CODE_POINT + _SHAPES.index(shape)) for shape in _SEQUENTIAL_SHAPES}


class GeneratedValue(NamedTuple):
    start: int
    end: int
    mask: str
    """One character that stands for every value of this shape."""


def find_generated_values(text: str) -> list[GeneratedValue]:
    """Return the values in `text` in order. None overlaps another."""
    values: list[GeneratedValue] = []
    for value in sorted([*_find_ids(text), *_find_class_names(text)]):
        if not values or values[-1].end <= value.start:
            values.append(value)
    return values


# The same lines often differ in thousands of goldens.
_find_generated_values_cached = lru_cache(maxsize=1024)(find_generated_values)


def has_generated_value(text: str) -> bool:
    find_values = _find_generated_values_cached if len(text) < _MAX_CACHED_CHARACTERS else find_generated_values
    return bool(find_values(text))


def find_renamable_values(old: str, new: str) -> tuple[list[GeneratedValue], list[GeneratedValue]]:
    """Return the generated values of both texts, except a random value that occurs in both.

    Such a value was not generated again, so it identifies a record, and replacing it is not a renaming.
    """
    sides = [(text, find_generated_values(text)) for text in (old, new)]
    old_names, new_names = (
        {text[value.start : value.end] for value in values if value.mask not in _SEQUENTIAL_MASKS}
        for text, values in sides
    )
    stable_names = old_names & new_names
    old_values, new_values = (
        [value for value in values if text[value.start : value.end] not in stable_names] for text, values in sides
    )
    return old_values, new_values


def describe_masks(text: str) -> str:
    """Replace each mask in `text` by the name of its shape, such as `{uuid}` or `{hash:40}`."""

    def describe_mask(match: re.Match[str]) -> str:
        index = ord(match[0]) - _FIRST_MASK_CODE_POINT
        return f"{{{_SHAPES[index]}}}" if index < len(_SHAPES) else f"{{hash:{index}}}"

    return text if text.isascii() else MASK.sub(describe_mask, text)


def _create_value(start: int, end: int, shape: str) -> GeneratedValue:
    index = end - start if shape == "hash" else _SHAPES.index(shape)  # A hash is longer than the list of shapes.
    return GeneratedValue(start, end, chr(_FIRST_MASK_CODE_POINT + index))


def _find_ids(text: str) -> Iterator[GeneratedValue]:
    for match in _GENERATED_ID.finditer(text):
        shape = match.lastgroup or ""
        is_color = shape == "hash" and _COLOR_PREFIX.search(text[max(0, match.start() - 30) : match.start()])
        if not is_color and not (shape == "uuid" and _PLACEHOLDER_UUID.fullmatch(match[0])):
            yield _create_value(*match.span(shape), shape)


def _find_class_names(text: str) -> Iterator[GeneratedValue]:
    if "class" not in text and "{" not in text:
        return
    for class_list in _CLASS_LIST.finditer(text):
        group = class_list.lastgroup or ""
        # styled-components emits a hash of a few letters after a component's own class, and as a selector.
        can_have_hash = group == "selector"
        for name in _CLASS_NAME.finditer(text, *class_list.span(group)):
            if (group == "selector" and text[name.start() - 1] != ".") or len(name[0]) > _MAX_CLASS_NAME_CHARACTERS:
                continue
            if match := _NUMBERED_CLASS.fullmatch(text, *name.span()):
                yield _create_value(*match.span(match.lastgroup or 0), "class")
            elif match := _PREFIXED_CLASS.fullmatch(text, *name.span()):
                can_have_hash = True
                if len(match["suffix"]) >= _HASH_LENGTHS[0] and not _is_readable(match["suffix"]):
                    yield _create_value(*match.span("suffix"), "class")
            elif _is_class_hash(suffix := name[0].rpartition("-")[2], is_expected=can_have_hash and suffix == name[0]):
                yield _create_value(name.end() - len(suffix), name.end(), "class")
                can_have_hash = True


def _is_class_hash(name: str, *, is_expected: bool) -> bool:
    """Where no hash is expected, only letter case that no naming convention has is evidence of one."""
    if not name.isalpha() or len(name) not in _HASH_LENGTHS:
        return False
    if name.islower() and len(name) < _MIN_LOWERCASE_HASH_CHARACTERS:
        return False
    return not _is_readable(name) if is_expected else _RANDOM_CASE.match(name) is not None


def _is_readable(word: str) -> bool:
    if not _READABLE_IDENTIFIER.fullmatch(word):
        return False
    parts = [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", word)]
    bigrams = (part[index : index + 2] for part in parts for index in range(len(part) - 1))
    return len(word) > _HASH_LENGTHS[-1] or (
        _COMMON_BIGRAMS.issuperset(bigrams) and all(map(_SYLLABLES.fullmatch, parts))
    )
