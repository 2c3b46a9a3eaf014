"""Converting a Rich or Textual SVG to ANSI text, in which renumbered CSS classes are not a difference."""

import html
import itertools
import re
from dataclasses import dataclass, field

from rich.cells import cell_len

_CELL_WIDTH_PIXELS, _CELL_HEIGHT_PIXELS = 12.2, 24.4
_MAX_GRID_CELLS = 2_000_000

_NUMBER = r"(\d{1,6}(?:\.\d+)?)"
_UNIQUE_ID_PREFIX = re.compile(r"\bterminal-\d+(?=-)")
_CSS_RULE = re.compile(r"\s*\.terminal-(r\d+) \{([^{}]*)\}")
_TEXT_ELEMENT = re.compile(
    rf'<text class="terminal-(r\d+)" x="{_NUMBER}" y="{_NUMBER}" textLength="[\d.]+" '
    r'clip-path="url\(#terminal-line-\d+\)">([^<]*)</text>'
)
_BACKGROUND_RECT = re.compile(
    rf'<rect fill="(#[0-9a-f]{{6}})" x="{_NUMBER}" y="{_NUMBER}" width="{_NUMBER}" height="24.65" '
    r'shape-rendering="crispEdges"/>'
)
_LINE_CLIP_PATH = re.compile(r'\s*<clipPath id="terminal-line-\d+">\s*<rect [^<>]*/>\s*</clipPath>')

# SGR (Select Graphic Rendition) codes are the parameters of the ANSI escape sequence that sets a style.
_SGR_RESET, _SGR_FOREGROUND_RGB, _SGR_BACKGROUND_RGB = "0", "38;2", "48;2"
_SGR_BY_CSS_DECLARATION = {
    "font-weight: bold": "1",
    "font-style: italic": "3",
    "text-decoration: underline": "4",
    "text-decoration: line-through": "9",
}

type _Position = tuple[int, int]
"""A cell's row and column."""


@dataclass(frozen=True, slots=True)
class TerminalScreen:
    ansi_text: str
    remaining_svg: str
    """The markup outside the character grid: the title, the size and any unrecognized element."""


def parse_terminal_svg(svg: str) -> TerminalScreen | None:
    """Return None if `svg` is not a Rich SVG, or if ANSI text cannot represent it."""
    if 'class="rich-terminal"' not in svg[:300]:
        return None
    svg = _UNIQUE_ID_PREFIX.sub("terminal", svg)
    try:
        ansi_text = _parse_grid(svg).format_ansi()
    except KeyError, ValueError:
        return None
    for regex in _CSS_RULE, _TEXT_ELEMENT, _BACKGROUND_RECT, _LINE_CLIP_PATH:
        svg = regex.sub("", svg)
    return TerminalScreen(ansi_text, svg)


@dataclass(slots=True)
class _Grid:
    glyphs: dict[_Position, str] = field(default_factory=dict)
    """The second cell of a wide character has an empty string."""
    text_sgr: dict[_Position, str] = field(default_factory=dict)
    background_sgr: dict[_Position, str] = field(default_factory=dict)

    def write_text(self, row: int, column: int, text: str, sgr: str) -> None:
        base_position = row, column  # The cell that a zero-width character combines with.
        for character in text:
            if cell_len(character) == 0:
                self.glyphs[base_position] += character
                self.text_sgr[base_position] = sgr
                continue
            base_position = row, column
            for glyph in (character, "")[: cell_len(character)]:
                if (row, column) in self.glyphs:
                    raise ValueError(f"text elements overlap at row {row}, column {column}")
                self.glyphs[row, column], self.text_sgr[row, column] = glyph, sgr
                column += 1

    def format_ansi(self) -> str:
        positions = [*self.glyphs, *self.background_sgr]
        row_count = max((row + 1 for row, _ in positions), default=0)
        column_count = max((column + 1 for _, column in positions), default=0)
        _check_cell_count(row_count * column_count)
        return "".join(self._format_row(row, column_count) + "\n" for row in range(row_count))

    def _format_row(self, row: int, column_count: int) -> str:
        spans = itertools.groupby(((row, column) for column in range(column_count)), self._get_sgr)
        return "".join(f"\x1b[{sgr}m" + "".join(self.glyphs.get(cell, " ") for cell in span) for sgr, span in spans)

    def _get_sgr(self, position: _Position) -> str:
        return ";".join(filter(None, (_SGR_RESET, self.text_sgr.get(position), self.background_sgr.get(position))))


def _parse_grid(svg: str) -> _Grid:
    grid = _Grid()
    sgr_by_class = {css_class: _convert_css_to_sgr(css) for css_class, css in _CSS_RULE.findall(svg)}
    for color, x, y, width in _BACKGROUND_RECT.findall(svg):
        row, start = _locate_cell(x, y)
        positions = ((row, column) for column in range(start, start + round(float(width) / _CELL_WIDTH_PIXELS)))
        grid.background_sgr |= dict.fromkeys(positions, _format_color_sgr(_SGR_BACKGROUND_RGB, color))
        _check_cell_count(len(grid.background_sgr))
    for css_class, x, y, escaped_text in _TEXT_ELEMENT.findall(svg):
        text = html.unescape(escaped_text).replace("\xa0", " ").replace("\n", "")
        grid.write_text(*_locate_cell(x, y), text, sgr_by_class[css_class])
    return grid


def _locate_cell(x: str, y: str) -> _Position:
    return int(float(y) / _CELL_HEIGHT_PIXELS), round(float(x) / _CELL_WIDTH_PIXELS)


def _check_cell_count(cell_count: int) -> None:
    if cell_count > _MAX_GRID_CELLS:
        raise ValueError(f"the grid has more than {_MAX_GRID_CELLS:,} cells")


def _format_color_sgr(prefix: str, hex_color: str) -> str:
    return ";".join(map(str, (prefix, *bytes.fromhex(hex_color.removeprefix("#")))))


def _convert_css_to_sgr(css: str) -> str:
    return ";".join(
        _format_color_sgr(_SGR_FOREGROUND_RGB, declaration.removeprefix("fill: "))
        if declaration.startswith("fill: #")
        else _SGR_BY_CSS_DECLARATION[declaration]
        for declaration in filter(None, map(str.strip, css.split(";")))
    )
