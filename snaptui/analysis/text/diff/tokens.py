"""The token syntax that code, data and terminal output share."""

import re

ANSI_STYLE = re.compile(r"\x1b\[[0-9;:]*m")
URL_REGEX = r"""\bhttps?://[^\s"'`<>\x1b\x07]*[^\s"'`<>\x1b\x07.,;:!?)\]*]"""
# A time needs two-digit hours or seconds, because `3:17` is more often a line and a column.
TIMESTAMP_REGEX = (
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?(?!\w)"
    r"|(?<![\w:-])(?:\d\d?:\d\d:\d\d|[01]\d:[0-5]\d|2[0-3]:[0-5]\d|\d:\d\d(?= ?[aApP][mM]\b))(?![\d:-])"
)
UUID_REGEX = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
# A comma belongs to a number only as a thousands separator, so each item of `1,2,3` or `[1,100,200]` is a token.
_GROUPED_DIGITS_REGEX = r"(?<![\[,])\d{1,3}(?:,\d{3}){1,5}+(?![\d\]]|,[\w,\"])"
UNSIGNED_NUMBER_REGEX = rf"(?:{_GROUPED_DIGITS_REGEX}|\d++)(?:\.\d+){{0,3}}+(?:[eE][-+]?\d+)?"
NUMBER_REGEX = rf"(?:(?<![\w.-])[-−])?[$€£¥]?{UNSIGNED_NUMBER_REGEX}%?"

_CJK_RANGES = "\u3040-\u30ff\u3400-\u9fff"  # These scripts have no spaces, so each character is a token.
_WORD_REGEX = rf"(?:[^\W{_CJK_RANGES}]+[\u0300-\u036f]*)++(?:['’](?:t|s|d|m|re|ll|ve)\b)?"
TOKEN = re.compile(
    rf"{URL_REGEX}|{TIMESTAMP_REGEX}|{UUID_REGEX}\b|{NUMBER_REGEX}(?![^\W{_CJK_RANGES}])|#[0-9a-fA-F]{{3,8}}\b"
    rf"|{_WORD_REGEX}(?:-[\ud800-\ud8ff])?|[─━═]+|-{{3,}}|={{4,}}|\S"
)
"""Matches every character except whitespace. A masked hash belongs to the class name before it."""
WORD = re.compile(r"\w+")
NUMBER = re.compile(NUMBER_REGEX)
GENERIC_LITERAL = re.compile(rf"(?i){NUMBER_REGEX}|true|false|yes|no|on|off|null|none|nil|undefined")
"""Values that occur under unrelated keys, and so do not identify an edit."""

_SENTENCE = re.compile(r"""[^\W\d],? [^\W\d][^{};=<>│|]{0,400}?[^\W\d][.!?](?:["'*_]*$|\s)|[。！？]""")
_MAX_SENTENCE_SEARCH_CHARACTERS = 2000
_TOKEN_OR_SPACE = re.compile(rf"[ \t]+|{TOKEN.pattern}|\s")


def tokenize(text: str) -> list[str]:
    """Return tokens whose concatenation is `text`."""
    return _TOKEN_OR_SPACE.findall(text)


def has_sentence(text: str) -> bool:
    """Return whether a sentence with several words ends near the start of `text`."""
    return _SENTENCE.search(text, 0, _MAX_SENTENCE_SEARCH_CHARACTERS) is not None


def strip_styles(text: str) -> str:
    return ANSI_STYLE.sub("", text) if "\x1b" in text else text
