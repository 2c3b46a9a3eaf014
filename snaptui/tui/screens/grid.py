"""The grid of image rows. It reports what the user chose, and the app applies that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer, Static

from snaptui.core.errors import SnaptuiError
from snaptui.core.text import format_count, make_printable
from snaptui.review.review import Review
from snaptui.review.rows import PatternRow
from snaptui.tui.background import run_in_daemon_thread
from snaptui.tui.decision_guard import DecisionGuard
from snaptui.tui.graphics import Graphics
from snaptui.tui.keys import BINDINGS_BY_NAME
from snaptui.tui.rendering.blocks import convert_to_blocks
from snaptui.tui.rendering.grid_tiles import BLOCK_STYLE, RenderedTile, create_graphics_style, render_grid
from snaptui.tui.rendering.names import get_short_name, truncate_left
from snaptui.tui.rendering.palette import create_palette
from snaptui.tui.widgets.line_view import escape_title

type GridAction = Literal["accept", "reject", "skip", "open", "undo", "close", "quit"]

_TITLE_MARGIN_COLUMNS = 8


@dataclass(frozen=True, slots=True)
class GridResult:
    action: GridAction
    rows: Sequence[PatternRow]
    """The rows that the action applies to."""
    displayed_rows: Sequence[PatternRow]


def _rebind(name: str, action: str, label: str = "") -> Binding:
    """Bind the keys of the reviewer's action `name`. The shared id makes the user's `[keys]` apply."""
    return Binding(BINDINGS_BY_NAME[name].key, action, label, show=bool(label), id=name)


class TileView(Widget):
    DEFAULT_CSS = """
    TileView { position: absolute; border: round $success; border-subtitle-color: $text-warning; }
    TileView.deselected { border: dashed $foreground 40%; }
    TileView.current { border: heavy $success; border-title-style: bold reverse; }
    TileView.current.deselected { border: heavy $foreground 40%; }
    TileView > .summary { text-overflow: ellipsis; }
    TileView > .crops { width: 100%; height: 1fr; }
    """

    def __init__(self, rendered: RenderedTile, text_line_count: int, create_image: Callable[[], Widget]) -> None:
        super().__init__()
        self.tile, self._text_line_count, self._create_image = rendered.tile, text_line_count, create_image
        self.styles.offset, (self.styles.width, self.styles.height) = self.tile.region.offset, self.tile.region.size
        self.set_selected(not self.tile.omitted_count)  # A key must not approve what is not displayed.

    @property
    def is_selected(self) -> bool:
        return not self.has_class("deselected")

    def set_selected(self, is_selected: bool) -> None:
        row, omitted_count = self.tile.row, self.tile.omitted_count
        self.set_class(not is_selected, "deselected")
        count = f"{len(row.members):,} × " if len(row.members) > 1 else "! " if row.kind == "exception" else ""
        prefix = f"[{'x' if is_selected else ' '}] {count}"
        name_width = self.tile.region.width - len(prefix) - _TITLE_MARGIN_COLUMNS
        name = truncate_left(get_short_name(row.representative.item.change), max(1, name_width))
        self.border_title = escape_title(prefix + name)
        if omitted_count:
            self.border_subtitle = f"{format_count(omitted_count, 'region')} too large to show"
        elif shared_count := len(self.tile.unshown_fingerprints):
            self.border_subtitle = f"and {format_count(shared_count, 'edit')} of earlier tiles"

    def compose(self) -> ComposeResult:
        summaries = dict.fromkeys(finding.summary for crop in self.tile.crops for finding in crop.findings)
        prefix = "rejected before: " if any(item.item.is_previously_rejected for item in self.tile.row.members) else ""
        summary = Static(Text(make_printable(prefix + "; ".join(summaries))), classes="summary")
        summary.styles.height = self._text_line_count
        summary.styles.text_wrap = "wrap" if self._text_line_count > 1 else "nowrap"
        yield summary
        yield self._create_image().add_class("crops")


class GridScreen(ModalScreen[GridResult]):
    DEFAULT_CSS = """
    GridScreen { background: $background; }
    GridScreen > #grid-status { height: 1; background: $panel; }
    GridScreen > #tiles { height: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        _rebind("accept", "decide('accept')", "accept"),
        _rebind("reject", "decide('reject')", "reject"),
        _rebind("mark", "toggle_tile", "select"),
        _rebind("open", "finish('open')", "open"),
        _rebind("skip", "finish('skip')", "skip"),
        _rebind("undo", "finish('undo')", "undo"),
        _rebind("grid", "finish('close')", "queue"),
        _rebind("clear", "finish('close')"),
        _rebind("quit", "finish('quit')", "quit"),
        _rebind("fold", "move(-1, 0)"),
        _rebind("unfold", "move(1, 0)"),
        _rebind("up", "move(0, -1)"),
        _rebind("down", "move(0, 1)"),
    ]

    def __init__(
        self, review: Review, rows: Sequence[PatternRow], graphics: Graphics | None, guard: DecisionGuard, message: str
    ) -> None:
        """The screen shows as many of the first `rows` as fit. `message` describes the previous decision."""
        super().__init__()
        self._review, self._rows, self._graphics, self._guard, self._message = review, rows, graphics, guard, message
        self._style = create_graphics_style(Size(*graphics.cell_size)) if graphics else BLOCK_STYLE
        self._status, self._container = Static(" Loading…", id="grid-status"), Widget(id="tiles")
        self._views: list[TileView] = []
        self._current_index = 0
        self.is_rendering = True

    def compose(self) -> ComposeResult:
        yield from (self._status, self._container, Footer(show_command_palette=False, compact=True))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (parameters == ("reject",) and self._review.scope.base)

    def on_resize(self) -> None:
        self.is_rendering = True
        self.run_worker(self._show_tiles(), exclusive=True)

    async def _show_tiles(self) -> None:
        pane_size = Size(self.size.width, max(1, self.size.height - 2))  # Without the status and the footer.
        background_rgb = create_palette(self.app).background_rgb
        try:
            tiles = await run_in_daemon_thread(
                partial(render_grid, self._review, self._rows, pane_size, self._style, background_rgb)
            )
        except (SnaptuiError, OSError) as error:
            self.notify(make_printable(str(error)), severity="warning", markup=False)
            self.dismiss(GridResult("close", (), ()))
            return
        deselected_keys = {view.tile.row.key for view in self._views if not view.is_selected}
        self._views = [TileView(tile, self._style.text_line_count, partial(self._create_image, tile)) for tile in tiles]
        for view in self._views:
            view.set_selected(view.is_selected and view.tile.row.key not in deselected_keys)
        await self._container.remove_children()
        await self._container.mount_all(self._views)
        self._set_current_index(0)
        self._guard.block_decisions()
        self.is_rendering = False

    def _create_image(self, rendered: RenderedTile) -> Widget:
        if self._graphics:
            widget: Widget = self._graphics.widget_class(rendered.image)
            return widget
        return Static(Text("\n", no_wrap=True).join(convert_to_blocks(rendered.image)))

    def _set_current_index(self, index: int) -> None:
        self._current_index = index
        for view_index, view in enumerate(self._views):
            view.set_class(view_index == index, "current")
        image_count = sum(len(view.tile.row.members) for view in self._views if view.is_selected)
        counts = f"{len(self._views)} of {format_count(len(self._rows), 'row')}, before and after"
        self._status.update(
            Text(make_printable(f" {counts}. {format_count(image_count, 'image')} selected. {self._message}"))
        )

    def on_click(self, event: events.Click) -> None:
        for index, view in enumerate(self._views):
            if view.region.contains_point(event.screen_offset):
                self._set_current_index(index)

    def action_move(self, x_steps: int, y_steps: int) -> None:
        """Move to the nearest tile in the given direction."""
        if self.is_rendering:
            return
        x, y = self._views[self._current_index].tile.region.offset
        distances = [
            (abs(dx * y_steps + dy * x_steps), abs(dx) + abs(dy), index)
            for index, view in enumerate(self._views)
            if (dx := view.tile.region.x - x) * x_steps + (dy := view.tile.region.y - y) * y_steps > 0
        ]
        if distances:
            self._set_current_index(min(distances)[2])

    def action_toggle_tile(self) -> None:
        if not self.is_rendering:
            view = self._views[self._current_index]
            view.set_selected(not view.is_selected)
            # The edit that the user objects to may be one that other tiles have but do not show.
            for other in () if view.is_selected else self._views:
                if view.tile.shown_fingerprints & other.tile.unshown_fingerprints:
                    other.set_selected(False)
            self._set_current_index(self._current_index)

    def action_decide(self, decision: Literal["accept", "reject"]) -> None:
        if self.is_rendering or self._guard.is_blocking:
            self.notify("Nothing was decided: this screen just appeared.", severity="warning")
        else:
            self.action_finish(decision)

    def action_finish(self, action: GridAction) -> None:
        views = self._views[self._current_index :][:1] if action == "open" else self._views
        rows = [view.tile.row for view in views if view.is_selected or action == "open"]
        self.dismiss(GridResult(action, rows, [view.tile.row for view in self._views]))
