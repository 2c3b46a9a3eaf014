"""String helpers for display text."""

import re
from collections.abc import Sequence

# Control characters, spaces other than U+0020, zero-width characters, bidi overrides and undecodable bytes.
INVISIBLE_CHARACTER = re.compile(
    "[\x00-\x1f\x7f-\xa0\xad\u034f\u061c\u180e\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ud800-\udfff\ufeff"
    "\ufff9-\ufffb\U000e0000-\U000e007f]"
)
_REPLACEMENT_SYMBOLS = {"\t": "⇥", "\n": "⏎", "\x7f": "␡"}
_CONTROL_PICTURES_START = 0x2400  # The Unicode block that has a symbol for each ASCII control character.


def _get_replacement_symbol(match: re.Match[str]) -> str:
    character = match[0]
    if character in _REPLACEMENT_SYMBOLS:
        return _REPLACEMENT_SYMBOLS[character]
    if character < " ":
        return chr(_CONTROL_PICTURES_START + ord(character))
    return "⍽" if character.isspace() else "�"


def make_printable(text: str) -> str:
    """Replace each invisible character with one symbol, so that `text` is safe to print and keeps its offsets."""
    return INVISIBLE_CHARACTER.sub(_get_replacement_symbol, text)


def truncate(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_count(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def get_first_line(error: BaseException) -> str:
    """Return the first line of the message of `error`, or its class name if the message is empty."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def count_common_prefix(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(first), len(second)))
