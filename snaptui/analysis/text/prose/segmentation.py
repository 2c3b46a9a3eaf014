"""Detection of prose, and sentence segmentation. An ambiguous text is not prose, so each of its edits is reported."""

import bisect
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

import sentencex

from snaptui.analysis.text.types import Sentence

type LineType = Literal["blank", "prose", "markup", "other"]

_LIST_MARKER = re.compile(r" {0,8}(?:[-*+•]|\d{1,3}[.)]|>) +(?:\[[ xX]\] +)?")
_FENCE = re.compile(r" {0,8}(`{3,}|~{3,})")
_MARKUP = re.compile(r"#{1,6} |\||(?:[-=*_] *){3,}$|!\[|\*\*[^*]+\*\*:?$")
_INLINE_CODE_OR_LINK = re.compile(r"`[^`]*`|\]\([^()]*\)|https?://\S+")
_CODE_SYNTAX = re.compile(
    r"[{}\\|]|</?\w[^<>]*>|[=!]=|=>|\w=|;$|\w\([^()]*\)[:;,]?$|\s=\s.*[^.!?]$|^(?:[a-z_][\w.-]*|\"[^\"]*\"): |^(?://|/\*|#)"
)
_TERMINAL_OUTPUT = re.compile(
    r"(?i:usage|options|flags):|\$ \w|Traceback |\s+at \S+ ?\(|.*[─│━┃╭╮╰╯┌┐└┘]|\s*\S.*[^.!?:\s] {3,}\S"
    r"|\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|PASS(?:ED)?|FAIL(?:ED)?)\b|(?:error|warning|fatal)(?:\[\w+\])?: "
)
# Unlike _SENTENCE_END, this also accepts a final colon, which introduces a list.
_PARAGRAPH_SENTENCE_END = re.compile(r"""(?:[.!?…]["'”’)\]*_]*(?: |$)|[。！？؟।]|:$)""")
_SENTENCE_END = re.compile(r"""[.!?…]["'”’)\]*_]*(?:\s|$)|[。！？؟।]""")
_MAX_SAMPLE_CHARACTERS = 2000
_MIN_WRAPPED_LINE_CHARACTERS = 25
_MIN_LETTER_FRACTION = 0.25
_MIN_LIST_ITEM_WORDS = 3  # For an item without a sentence terminator.


def classify_lines(lines: Sequence[str]) -> list[LineType] | None:
    """Return the type of each line, or None if `lines` are mostly code or data, or contain terminal output."""
    line_types = list(_classify_lines_by_syntax(lines))
    if any(
        line_type in ("prose", "other") and _TERMINAL_OUTPUT.match(line[:200])
        for line, line_type in zip(lines, line_types, strict=True)
    ):
        return None
    for paragraph in list(_group_paragraphs(lines, line_types)):
        if not _is_prose_paragraph(" ".join(lines[index] for index in paragraph)):
            for index in paragraph:
                line_types[index] = "other"
    character_counts: Counter[LineType] = Counter()
    for line, line_type in zip(lines, line_types, strict=True):
        character_counts[line_type] += len(line)
    return line_types if character_counts["prose"] > character_counts["other"] else None


def can_contain_prose(text: str) -> bool:
    """A fast precheck that rejects most goldens, because they contain no sentence terminator."""
    # The substring search is much faster than the pattern.
    can_have_terminator = not text.isascii() or any(terminator in text for terminator in ".!?")
    return can_have_terminator and _SENTENCE_END.search(text) is not None


def _classify_lines_by_syntax(lines: Sequence[str]) -> Iterator[LineType]:
    # Front matter and fenced code are markup up to their closing delimiter.
    closing_delimiter = "---" if lines and lines[0] == "---" and "---" in lines[1:] else None
    for index, line in enumerate(lines):
        if closing_delimiter is not None:
            if index > 0 and line.strip().startswith(closing_delimiter):
                closing_delimiter = None
            yield "markup"
        elif fence := _FENCE.match(line):
            closing_delimiter = fence[1]
            yield "markup"
        elif not line.strip():
            yield "blank"
        elif _MARKUP.match(line):
            yield "markup"
        else:
            content = _INLINE_CODE_OR_LINK.sub("x", _strip_list_marker(line)[:_MAX_SAMPLE_CHARACTERS])
            yield "other" if content.startswith(("    ", "\t")) or _CODE_SYNTAX.search(content.strip()) else "prose"


def _group_paragraphs(lines: Sequence[str], line_types: Sequence[LineType]) -> Iterator[list[int]]:
    """Yield the line indexes of each paragraph or list item. A short line was not wrapped, so it ends one."""
    paragraph: list[int] = []
    for index, line_type in enumerate(line_types):
        if paragraph and (
            line_type != "prose"
            or _LIST_MARKER.match(lines[index])
            or len(lines[paragraph[-1]]) < _MIN_WRAPPED_LINE_CHARACTERS
        ):
            yield paragraph
            paragraph = []
        if line_type == "prose":
            paragraph.append(index)
    if paragraph:
        yield paragraph


def _strip_list_marker(line: str) -> str:
    marker = _LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line


def _is_prose_paragraph(paragraph: str) -> bool:
    text = _INLINE_CODE_OR_LINK.sub("Code", _strip_list_marker(paragraph)).strip()
    sample = text[:_MAX_SAMPLE_CHARACTERS]
    if sum(map(str.isalpha, sample)) < len(sample) * _MIN_LETTER_FRACTION or re.match(r"[a-z]+\b", text):
        return False
    word_count = len(sample.split())
    if _PARAGRAPH_SENTENCE_END.search(text):
        return word_count > 1 or not sample.isascii() or sample[:-1].isalpha()
    return _LIST_MARKER.match(paragraph) is not None and word_count >= _MIN_LIST_ITEM_WORDS


def split_sentences(lines: Sequence[str], line_types: Sequence[LineType]) -> Iterator[Sentence]:
    """Yield the sentences of the prose in `lines`, with normalized whitespace, Unicode and bullets."""
    for paragraph in _group_paragraphs(lines, line_types):
        first_line, *wrapped_lines = (lines[index] for index in paragraph)
        marker_match = _LIST_MARKER.match(first_line)
        list_marker = re.sub("[*+•]", "-", marker_match[0].rstrip()) if marker_match else ""
        normalized_lines = [
            unicodedata.normalize("NFC", " ".join(line.split()))
            for line in (_strip_list_marker(first_line), *wrapped_lines)
        ]
        line_end_offsets = list(itertools.accumulate(len(line) + 1 for line in normalized_lines))
        text = " ".join(normalized_lines)
        # Slice by offset instead of using the segmenter's strings, so that no character can be lost.
        boundaries = (boundary["start_index"] for boundary in sentencex.get_sentence_boundaries("en", text))
        # Do not split "order.We", or the missing space would not be reported.
        starts = sorted({0, *(start for start in boundaries if text[start - 1] not in ".!?")})
        for start, end in itertools.pairwise([*starts, len(text)]):
            if sentence := text[start:end].strip():
                line_index = paragraph[bisect.bisect(line_end_offsets, start)]
                yield Sentence(sentence, line_index, list_marker if start == 0 else "")
