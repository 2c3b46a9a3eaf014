"""The parameters of a preview. They are separate from the renderer, which is too slow to import at start-up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from textual.geometry import NULL_OFFSET, Offset, Size

from snaptui.core.box import Box
from snaptui.core.changes import Change

type ImageView = Literal["side by side", "flip", "overlay", "difference"]

IMAGE_VIEWS: tuple[ImageView, ...] = ("side by side", "flip", "overlay", "difference")


@dataclass(frozen=True, slots=True)
class Viewport:
    target: Box | None = None
    """The region to fit in the pane. If None, it is the whole image if that is legible, else the changed region."""
    shows_whole_image: bool = False
    old_image_offset: Offset = NULL_OFFSET
    """The displacement in pixels from the focused finding to its position in the old image."""
    zoom: float = 1.0
    pan_steps: Offset = NULL_OFFSET
    """One step is a quarter of the visible region."""


@dataclass(frozen=True, slots=True)
class Annotations:
    """What the selected row adds to the diff of one change. Line numbers are those of the new text, from 1."""

    edit_labels: Mapping[int, str] = field(default_factory=dict)
    """By edit index, a label for each edit that the row does not contain. These edits are dimmed."""
    missing_edits: Mapping[int, str] = field(default_factory=dict)
    """By line number, a label for each line that lacks the edit of a pattern."""
    focused_edit_index: int | None = None
    focused_line: int | None = None
    """It is used if the diff has no position for `focused_edit_index`."""


@dataclass(frozen=True, slots=True)
class PreviewRequest:
    change: Change
    pane_size: Size
    text_view_index: int
    """An index, modulo its length, into the list of views. That list depends on the pane's width and the content."""
    image_view: ImageView
    is_context_folded: bool
    viewport: Viewport
    boxes: tuple[Box, ...]
    """The regions of the findings, the most important first."""
    is_flipped_to_old: bool
    caption: str
    """The summary of the focused finding. It is shown above block images, which may be too coarse to read."""
    pinned_lines: tuple[int, ...] = ()
    """Line numbers in the new text that are displayed although they are unchanged."""
