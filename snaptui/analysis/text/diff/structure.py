"""A text as a tree of segments. Lines nest by indentation, and the fields of one line by brackets and tags.

The same parser reads JSON, YAML, markup, CSS, code and the object dumps of test frameworks, and accepts any text.
"""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Literal

from snaptui.analysis.text.diff.generated_values import describe_masks

type SegmentType = Literal["line", "field", "sentence"]
type Location = tuple[str, ...]
"""Outermost first: `key`, `[index]`, `<tag>`, or `{header}` for a block of code."""

MAX_LOCATION_DEPTH = 64

_KEY = re.compile(
    r"""(?:-\ )* (?: (?P<quote>\\?["']) (?P<quoted> (?: [^"'\n] | (?<=\\)" | (?<=\w)'(?=\w) ){0,200}? )
        (?P=quote) \s* (?: => | : | =(?!=) )
    | (?P<word>[\w$@:.-][\w.$@/:-]{0,200}?) (?: \s*=> | \s*=(?!=) | :(?=\s|$) )
    | (?P<phrase>[^\W\d][\w.-]*(?:\ [\w.-]+){1,2}) :(?=\s|$)
    | (?P<tag><[^\W\d][\w:.-]*) ) \s*""",
    re.VERBOSE,
)
_OPENERS = ("{", "[", "(", ":", ">", "=")
_CLOSERS = ("}", "]", ")", "</", "/>", ">")
_ANONYMOUS_OPENER = re.compile(r"- .*|-|[\w.:<>]* ?[(\[{]+")
_STRING_REGEX = r"""(?<!\\)"(?:[^"\\]|\\.)*+"|(?<!\w[^\W\dbfru])'(?:[^'\\]|\\.)*+'"""
_BRACKET_FIELD = re.compile(rf"""[)\]}}]?(?:{_STRING_REGEX}|[^,(\[{{)\]}}])*+(?:,\s*|[(\[{{]\s*)?""", re.DOTALL)
_INLINE_KEY = re.compile(r"""[(\[{,]\s*+(?:"[^"]{1,200}" ?:|'[^']{1,200}' ?:|\w++(?:=(?!=)|: ))""")
_INLINE_LIST = re.compile(r"(?:^|[:=] ?)\[[^,\]\n]{1,200}(?:,|\]$)|\[(?:[^,]{1,40},){20}")
_MARKUP_LINE = re.compile(r"\s*<[^\W\d]|.*</\w")
_TAG = re.compile(
    r"""(?P<open><(?P<name>[^\W\d][\w:.-]*+))"""
    r"""(?P<attributes>(?:"[^"]*+"|'[^']*+'|\s++(?!/?>)|/(?!>)|[^<>"'\s/])*+)(?P<end>\s*/?>)|</[^<>]*>"""
)
_ATTRIBUTE = re.compile(r"""\s*(?:"[^"]*"|'[^']*'|[^\s"'])+|.+""", re.DOTALL)
_VOID_TAGS = frozenset("area base br col embed hr img input link meta source track wbr".split())
_SENTENCE = re.compile(r""".+?(?:[.!?]["'”’)\]*_]*(?:\s+|$)|[。！？]|$)""", re.DOTALL)
_MAX_HEADER_CHARACTERS = 40


@lru_cache(maxsize=2**14)
def split_key(content: str) -> tuple[str, int]:
    """Return the key that `content` starts with, `<tag` for an element, or "", and the offset of the value."""
    if match := _KEY.match(content):
        return match[match.lastgroup or 0] or '""', match.end()
    return "", 0


def is_member_key(key: str) -> bool:
    """Return whether `key`, a result of `split_key`, names a member rather than an element."""
    return bool(key) and not key.startswith("<")


def _can_open_block(content: str) -> bool:
    """Below any other line, as in a terminal's output, indentation is only layout."""
    return content.endswith(_OPENERS) or content.startswith("- ") or bool(split_key(content)[0])


class Segments:
    """Consecutive `texts` that make up a document or a line. Everything else is computed on first use."""

    def __init__(self, segment_type: SegmentType, texts: Sequence[str], depths: Sequence[int] | None = None) -> None:
        """Without `depths`, the segments nest by their indentation."""
        self.type, self.texts = segment_type, texts
        self._locations: dict[int, Location] = {}
        if depths is not None:
            self.depths = depths

    @cached_property
    def offsets(self) -> list[int]:
        return list(itertools.accumulate(map(len, self.texts), initial=0))

    @cached_property
    def contents(self) -> list[str]:
        """Each text without its trailing comma, and with normalized whitespace."""
        return [" ".join(text.split()).removesuffix(",") or text.strip() for text in self.texts]

    @cached_property
    def depths(self) -> Sequence[int]:
        # In YAML, the items of a list may have the indentation of their key.
        return [len(text) - len(stripped := text.lstrip()) + stripped.startswith("- ") for text in self.texts]

    @cached_property
    def _nesting(self) -> tuple[list[int], list[int]]:
        """For each segment, the end of the block that it opens, and the index of its parent or -1."""
        contents, depths = self.contents, self.depths
        ends, parents = list(range(1, len(contents) + 1)), [-1] * len(contents)
        open_blocks: list[int] = []
        previous_index = -1
        for index, content in enumerate(contents):
            if not content:
                continue
            depth = depths[index]
            # A closing bracket or tag, or a brace on its own line, continues the block at its depth.
            is_continuation = content.startswith(_CLOSERS) or (
                content == "{" and previous_index >= 0 and contents[previous_index][-1] not in "{}[](;"
            )
            while open_blocks and depths[open_blocks[-1]] >= depth + is_continuation:
                ends[open_blocks.pop()] = previous_index + 1
            if open_blocks and open_blocks[-1] == previous_index and not _can_open_block(contents[previous_index]):
                open_blocks.pop()
            if open_blocks:
                parents[index] = open_blocks[-1]
            if not (is_continuation and open_blocks and depths[open_blocks[-1]] == depth):
                open_blocks.append(index)
            previous_index = index
        for index in open_blocks:
            ends[index] = previous_index + 1
        return ends, parents

    def list_blocks(self, indexes: range) -> list[range]:
        """Split `indexes` into sibling blocks. Blank segments between them are omitted."""
        (ends, _), contents = self._nesting, self.contents
        blocks, index = [], indexes.start
        while index < indexes.stop:
            end = min(ends[index], indexes.stop)
            if contents[index]:
                blocks.append(range(index, end))
            index = end
        return blocks

    def get_block(self, index: int) -> range:
        """Return segment `index` and everything that is nested in it."""
        return range(index, self._nesting[0][index])

    def list_item_members(self, item: range) -> list[range]:
        """Split a YAML list item into its members, of which the first is on the line of the list marker."""
        children = self.list_blocks(item[1:])
        nested = list(itertools.takewhile(lambda child: self.is_in_first_member(child.start), children))
        return [range(item.start, nested[-1].stop if nested else item.start + 1), *children[len(nested) :]]

    def is_in_first_member(self, index: int) -> bool:
        """Return whether the parent of segment `index` is a YAML list item, and its first value contains `index`."""
        parent = self.get_parent(index)
        return parent >= 0 and self.contents[parent].startswith("- ") and self.depths[index] > self.depths[parent] + 1

    def get_parent(self, index: int) -> int:
        return self._nesting[1][index]

    def is_last_member(self, index: int) -> bool:
        following = (self.texts[later].lstrip() for later in range(index + 1, len(self.texts)))
        return next(filter(None, following), "}").startswith(_CLOSERS)

    @cached_property
    def _item_indexes(self) -> list[int]:
        """For each segment, the number of earlier siblings that are list items, or that have the same tag."""
        counts: Counter[tuple[int, str]] = Counter()
        item_indexes = []
        for content, parent in zip(self.contents, self._nesting[1], strict=True):
            sibling_type = parent, "" if content.startswith("- ") else split_key(content)[0]
            item_indexes.append(counts[sibling_type])
            counts[sibling_type] += bool(content) and not content.startswith(_CLOSERS)
        return item_indexes

    def get_parent_location(self, index: int) -> Location:
        """Return the location of the block that contains segment `index`."""
        if self.type == "line" and not self.texts[index].startswith((" ", "\t", "-", *_CLOSERS)):
            return ()
        unresolved, parent = [], self.get_parent(index)
        while parent >= 0 and parent not in self._locations:
            unresolved.append(parent)
            parent = self.get_parent(parent)
        location = self._locations.get(parent, ())
        for parent in reversed(unresolved):
            location = (*location, *self._name_first_member(parent), *self._name_block(parent))[-MAX_LOCATION_DEPTH:]
            self._locations[parent] = location
        return location + self._name_first_member(index)

    def get_item_location(self, index: int) -> Location:
        """Like `get_parent_location`, plus the list index if segment `index` is an item of a list."""
        content = self.texts[index].strip()
        if content.startswith("</") and (parent := self.get_parent(index)) >= 0:  # It is beside its opening tag.
            return self.get_parent_location(parent if self.depths[parent] == self.depths[index] else index)
        location = self.get_parent_location(index)
        if content.startswith("- ") or (location and self._is_in_list(index) and not content.startswith(_CLOSERS)):
            return *location, f"[{self._item_indexes[index]}]"
        return location

    def get_member_location(self, index: int) -> Location:
        """Like `get_item_location`, plus the key of segment `index` if it has one."""
        key = describe_masks(split_key(self.contents[index])[0])
        return *self.get_item_location(index), *([f"{key}>" if key.startswith("<") else key] if key else [])

    def _is_in_list(self, index: int) -> bool:
        return self.contents[self.get_parent(index)].endswith("[") and not split_key(self.contents[index])[0]

    def _name_first_member(self, index: int) -> Location:
        key = split_key(self.contents[self.get_parent(index)])[0] if self.is_in_first_member(index) else ""
        return (describe_masks(key),) if is_member_key(key) else ()

    def _name_block(self, index: int) -> Location:
        content = describe_masks(self.contents[index])
        key = split_key(content)[0]
        if key.startswith("<"):
            item_index = self._item_indexes[index]
            return (f"{key}>", f"[{item_index}]") if item_index else (f"{key}>",)
        if content.startswith("- "):
            return (f"[{self._item_indexes[index]}]",)
        if key:
            return (key,)
        if not _ANONYMOUS_OPENER.fullmatch(content):
            return (f"{{{content.rstrip(' {(:')[:_MAX_HEADER_CHARACTERS]}}}",)
        return (f"[{self._item_indexes[index]}]",) if self.get_parent(index) >= 0 and self._is_in_list(index) else ()


def split_lines(text: str) -> Segments:
    """`text` must end with a newline, unless it is empty."""
    lines = text.splitlines(keepends=True)  # It is fast, but also splits at a form feed or U+2028, which are content.
    return Segments("line", lines if len(lines) == text.count("\n") else re.findall(r"[^\n]*\n", text))


def split_sentences(line: str) -> Segments:
    sentences = _SENTENCE.findall(line)
    return Segments("sentence", sentences, [0] * len(sentences))


def split_fields(old_line: str, new_line: str) -> tuple[Segments, Segments] | None:
    """Split both lines into tags and attributes, or into the members of brackets. Return None for other lines."""
    if _MARKUP_LINE.match(old_line) and _MARKUP_LINE.match(new_line):
        return _split_markup(old_line), _split_markup(new_line)
    if any(pattern.search(line) for pattern in (_INLINE_KEY, _INLINE_LIST) for line in (old_line, new_line)):
        return _split_brackets(old_line), _split_brackets(new_line)
    return None


def _split_brackets(line: str) -> Segments:
    fields, depths, depth = list(filter(None, _BRACKET_FIELD.findall(line))), [], 0
    for field in fields:
        depth -= field[0] in ")]}"
        depths.append(depth)
        depth += field.rstrip().endswith(("(", "[", "{"))
    return Segments("field", fields, depths)


def _split_markup(line: str) -> Segments:
    fields: list[tuple[str, int]] = []
    position = depth = 0
    for tag in _TAG.finditer(line):
        fields.append((line[position : tag.start()], depth))
        position = tag.end()
        if not tag["open"]:
            depth -= 1
            fields.append((tag[0], depth))
            continue
        attributes = ((attribute, depth + 1) for attribute in _ATTRIBUTE.findall(tag["attributes"]))
        fields += ((tag["open"], depth), *attributes, (tag["end"], depth))
        depth += not (tag["end"].endswith("/>") or tag["name"] in _VOID_TAGS)
    fields.append((line[position:], depth))
    return Segments("field", [text for text, _ in fields if text], [depth for text, depth in fields if text])


@lru_cache(maxsize=1024)
def format_location(location: Location) -> str:
    """Return a key path such as `users[0].admin`, or a path of elements such as `form > button > class`."""
    text, is_after_key = "", False
    for part in location:
        if part.startswith("["):
            text += part
        elif part.startswith(("<", "{")):
            text, is_after_key = f"{text} > {part[1:-1]}", False
        else:
            is_after_index_only = text.startswith("[") and " > " not in text
            text, is_after_key = f"{text}{'.' if is_after_key or is_after_index_only else ' > '}{part}", True
    return text.removeprefix(" > ")


def is_key_path(location: Location) -> bool:
    return not any(part.startswith(("<", "{")) for part in location)
