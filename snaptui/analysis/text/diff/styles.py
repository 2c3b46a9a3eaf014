"""The styles that ANSI escape sequences give to the cells of a terminal."""

import re
from functools import lru_cache
from typing import NamedTuple

from snaptui.core.contrast import compute_contrast_ratio

_PARAMETER = re.compile(r"[345]8;(?:5;\d*|2(?:;\d*){3})|[\d:]+|(?<![^;])(?=;|$)")
_ATTRIBUTES = {
    "1": "bold",
    "2": "dim",
    "3": "italic",
    "4": "underline",
    "5": "blink",
    "7": "reverse",
    "8": "conceal",
    "9": "strike",
}
_ATTRIBUTE_RESETS = {"22": {"bold", "dim"}} | {f"2{code}": {_ATTRIBUTES[code]} for code in "345789"}
_INVISIBLE_ON_SPACES = frozenset(("bold", "dim", "italic", "blink", "conceal"))
_COLOR_NAMES = "black red green yellow blue magenta cyan white".split()
_MIN_CONTRAST_RATIO = 1.5


class CellStyle(NamedTuple):
    """Colors are in Rich's notation, and empty for the terminal's default."""

    foreground: str = ""
    background: str = ""
    attributes: frozenset[str] = frozenset()

    def __str__(self) -> str:
        background = self.background and f"on {self.background}"
        return " ".join(filter(None, (*sorted(self.attributes), self.foreground, background))) or "plain"

    def on_space(self) -> CellStyle:
        """Return the part of the style that a blank cell displays."""
        attributes = self.attributes - _INVISIBLE_ON_SPACES
        return CellStyle(self.foreground if attributes else "", self.background, attributes)


@lru_cache(maxsize=4096)
def apply_sequence(style: CellStyle, sequence: str) -> CellStyle:
    """Return the style after the Select Graphic Rendition `sequence`. An unknown code is kept as an attribute."""
    foreground, background, attributes = style
    for parameter in _PARAMETER.findall(sequence.removeprefix("\x1b[").removesuffix("m")):
        code = parameter.lstrip("0")
        if not code:
            foreground, background, attributes = CellStyle()
        elif re.fullmatch(r"3[0-79]|9[0-7]|38[;:].*", code):
            foreground = _name_color(code)
        elif re.fullmatch(r"4[0-79]|10[0-7]|48[;:].*", code):
            background = _name_color(code)
        elif code in _ATTRIBUTE_RESETS:
            attributes -= _ATTRIBUTE_RESETS[code]
        else:
            attributes |= {_ATTRIBUTES.get(code, code)}
    return CellStyle(foreground, background, attributes)


def _name_color(code: str) -> str:
    number, *arguments = (int(part or 0) for part in re.split("[;:]", code[:40]))
    if not arguments:
        return "" if number % 10 == 9 else f"{'bright_' if number >= 90 else ''}{_COLOR_NAMES[number % 10]}"
    if arguments[0] == 5:
        return f"color({arguments[-1] % 256})"
    return "#" + "".join(f"{channel % 256:02x}" for channel in [0, 0, *arguments][-3:])


def is_legibility_lost(old: CellStyle, new: CellStyle) -> bool:
    return not _is_legible(new) and _is_legible(old)


@lru_cache(maxsize=256)
def _is_legible(style: CellStyle) -> bool:
    """The default colors are unknown, so a style that relies on one must be legible on a dark terminal."""
    from rich.color import Color
    from rich.terminal_theme import MONOKAI

    foreground = Color.parse(style.foreground or "default").get_truecolor(MONOKAI)
    background = Color.parse(style.background or "default").get_truecolor(MONOKAI, foreground=False)
    return "conceal" not in style.attributes and compute_contrast_ratio(foreground, background) >= _MIN_CONTRAST_RATIO
