"""Detection of terminal graphics: sixel, or the kitty graphics protocol."""

import logging
import os
import re
import sys
from dataclasses import dataclass
from typing import Any

logger = logging.getLogger(__name__)

_VERSION_QUERY, _STATUS_QUERY, _STATUS_REPLY = "\x1b[>q", "\x1b[5n", "\x1b[0n"


@dataclass(frozen=True, slots=True)
class Graphics:
    widget_class: Any
    """textual-image's widget class for this terminal."""
    cell_size: tuple[int, int]
    """The width and height of a character cell, in pixels."""


def add_sixel_color_selection(sixels: str) -> str:
    """Append a selection (`#n`) to each color definition. In xterm, a definition does not select the color."""
    return re.sub(r"(#\d+);2;\d+;\d+;\d+", r"\g<0>\1", sixels)


def _patch_sixel_encoder() -> None:
    from textual_image.widget import sixel

    encode = vars(sixel)["image_to_sixels"]
    vars(sixel)["image_to_sixels"] = lambda *args, **options: add_sixel_color_selection(encode(*args, **options))


def is_kitty_without_placeholders(version_reply: str) -> bool:
    """kitty before 0.28 accepts images, but has no Unicode placeholders and draws a grid of boxes instead."""
    version = re.search(r"kitty\((\d+)\.(\d+)", version_reply)
    return version is not None and (int(version[1]), int(version[2])) < (0, 28)


def _query_terminal_version() -> str:
    """Return the version reply. This also consumes late replies to the capability queries, which would be read as key
    presses.
    """
    from textual_image._terminal import TerminalError, capture_terminal_response

    try:
        with capture_terminal_response("", _STATUS_REPLY, timeout=1) as response:
            print(_VERSION_QUERY + _STATUS_QUERY, end="", file=sys.__stdout__, flush=True)
    except TerminalError, TimeoutError:
        logger.info("The terminal did not reply to the version query", exc_info=True)
        return ""
    return str(response.sequence)


def probe_graphics() -> Graphics | None:
    """Return the terminal's graphics support, or None without it, as under tmux and GNU screen (STY).

    Call this before the app starts. Afterwards, Textual would consume the terminal's reply."""
    if "TMUX" in os.environ or "STY" in os.environ or os.environ.get("NO_COLOR") or not os.get_terminal_size().columns:
        return None
    logging.getLogger("textual_image").addHandler(logging.NullHandler())  # It logs a traceback if there is no reply.
    from textual_image import renderable  # The import queries the terminal.

    graphics = None
    if renderable.Image in (renderable.SixelImage, renderable.TGPImage):
        from textual_image import widget
        from textual_image._terminal import get_cell_size

        _patch_sixel_encoder()
        graphics = Graphics(widget.Image, get_cell_size())
    return None if is_kitty_without_placeholders(_query_terminal_version()) else graphics
