"""Content that is rendered one line at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text


@dataclass(frozen=True, slots=True)
class LineSource:
    line_count: int
    render_line: Callable[[int], Text]

    @classmethod
    def from_lines(cls, lines: Sequence[Text]) -> LineSource:
        return cls(len(lines), lines.__getitem__)


def wrap_paragraphs(console: Console, paragraphs: Sequence[Text], width: int) -> LineSource:
    return LineSource.from_lines([line for paragraph in paragraphs for line in paragraph.wrap(console, max(width, 1))])
