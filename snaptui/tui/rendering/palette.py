"""Text styles derived from the theme. Color is never the only indicator of a meaning."""

from dataclasses import dataclass
from typing import Any

from rich.style import Style
from textual.app import App
from textual.color import Color

from snaptui.core.findings import Verdict

VERDICT_SYMBOLS = {Verdict.CHANGED: "●", Verdict.UNSURE: "?", Verdict.REWORDED: "≈", Verdict.COSMETIC: "·", None: "…"}

_PLAIN, _DIM, _REVERSE = Style(), Style(dim=True), Style(reverse=True, bold=True)
_RED, _GREEN = Style(color="bright_red"), Style(color="green")


@dataclass(frozen=True, slots=True)
class Palette:
    """The defaults use no color."""

    muted: Style = _DIM
    accent: Style = _PLAIN
    success: Style = _PLAIN
    warning: Style = _PLAIN
    error: Style = _PLAIN
    selected: Style = _REVERSE
    changed_lines: tuple[Style, Style] = _PLAIN, _PLAIN
    """For the old side, then the new side."""
    changed_words: tuple[Style, Style] = _REVERSE, _REVERSE
    missing_edit_line: Style = _PLAIN
    background_rgb: tuple[int, int, int] = 128, 128, 128

    def get_verdict_style(self, verdict: Verdict | None) -> Style:
        return {None: self.muted, Verdict.CHANGED: self.error, Verdict.UNSURE: self.warning}.get(verdict, self.success)


_ANSI_PALETTE = Palette(
    accent=Style(color="cyan"),
    success=_GREEN,
    warning=Style(color="yellow"),
    error=_RED,
    selected=Style.parse("bold bright_white on blue"),
    changed_lines=(_RED, _GREEN),
    changed_words=(_RED + _REVERSE, _GREEN + _REVERSE),
)


def create_palette(app: App[Any]) -> Palette:
    def get_theme_color(name: str) -> Color:
        return Color.parse(app.theme_variables[name])

    if app.no_color:  # Textual would convert red to a gray that is too dark to read.
        return Palette()
    background = get_theme_color("background")
    if background.ansi is not None or app.console.color_system == "standard":  # ANSI colors cannot be blended.
        return _ANSI_PALETTE

    def create_foreground_style(name: str) -> Style:
        return Style(color=(background + get_theme_color(name)).rich_color)

    def create_background_style(tint: Color, opacity: float) -> Style:
        return Style(bgcolor=background.blend(tint, opacity).rich_color)

    red, green = Color(240, 70, 70), Color(50, 180, 90)
    emphasis = Style(bold=True, color=background.get_contrast_text(1).rich_color)
    return Palette(
        muted=Style(color=background.blend(get_theme_color("foreground"), 0.62, 1).rich_color),
        accent=create_foreground_style("text-primary"),
        success=create_foreground_style("text-success"),
        warning=create_foreground_style("text-warning"),
        error=create_foreground_style("text-error"),
        selected=create_background_style(get_theme_color("primary"), 0.3) + Style(bold=True),
        changed_lines=(create_background_style(red, 0.12), create_background_style(green, 0.12)),
        changed_words=(create_background_style(red, 0.45) + emphasis, create_background_style(green, 0.42) + emphasis),
        missing_edit_line=create_background_style(get_theme_color("warning"), 0.2),
        background_rgb=background.rgb,
    )
