"""The footer, and which actions are enabled for the current selection."""

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.widgets import Footer

from snaptui.tui.queue_model import QueueModel

# A narrow footer omits these in order. The decision keys, help and quit are always shown.
_OPTIONAL_ACTIONS = ("cycle_view", "filter", "skip", "toggle_fold", "select_finding(1)", "ignore", "undo", "show_grid")
_GAP_COLUMNS = 2


def is_action_enabled(action: str, parameters: tuple[object, ...], queue: QueueModel) -> bool:
    row, scope = queue.selected_row, queue.layout.state.scope
    match action, parameters:
        case "decide" | "decide_all", ("reject",):
            return row is not None and not scope.base
        case "decide", ("leave out",):
            return row is not None and not scope.base and scope.staged
        case "decide" | "decide_all" | "skip", _:
            return row is not None
        case "ignore", _:
            return bool(queue.layout.queue.items)
        case "show_grid", _:
            return bool(queue.layout.image_rows)
        case "toggle_fold", _:
            return row is not None and row.can_unfold
        case "cycle_view" | "open_external_viewer" | "label", _:
            return queue.previewed_item is not None
        case "select_finding", _:
            return len(examples := queue.examples) > 1 or any(item.finding and item.finding.box for item in examples)
    return True


class AdaptiveFooter(Footer):
    """Omits whole keys when the terminal is too narrow for all of them."""

    def __init__(self) -> None:
        super().__init__(show_command_palette=False, compact=True)
        self._enabled_actions: list[str] = []

    def compose(self) -> ComposeResult:
        omitted_actions = self._choose_omitted_actions()
        return (key for key in super().compose() if getattr(key, "action", None) not in omitted_actions)

    def on_resize(self) -> None:
        self.refresh(recompose=True)

    def update_keys(self) -> None:
        """Redraw the footer, which is slow, only if the set of enabled actions changed."""
        actions = "decide", "toggle_fold", "cycle_view", "select_finding", "ignore", "show_grid"
        enabled_actions = [action for action in actions if self.app.check_action(action, ())]
        if enabled_actions != self._enabled_actions:
            self._enabled_actions = enabled_actions
            self.app.refresh_bindings()

    def _choose_omitted_actions(self) -> set[str]:
        widths: dict[str, int] = {}
        for active_binding in self.screen.active_bindings.values():
            if (binding := active_binding.binding).show:
                label = f"{self.app.get_key_display(binding)} {binding.description}"
                widths.setdefault(binding.action, cell_len(label))
        omitted_actions = set()
        for action in _OPTIONAL_ACTIONS:
            total_width = 1 + sum(widths.values()) + _GAP_COLUMNS * (len(widths) - 1)
            if total_width > self.app.size.width and widths.pop(action, 0):
                omitted_actions.add(action)
        return omitted_actions
