"""The key bindings and their help text. A binding's id is its name in the `[keys]` table of the config."""

from collections.abc import Iterator, Mapping

from textual.binding import Binding
from textual.keys import format_key

# The bindings that the footer shows, in its order.
_FOOTER_LABELS = {
    "accept": "accept",
    "reject": "reject",
    "leave_out": "leave out",
    "skip": "skip",
    "ignore": "ignore",
    "undo": "undo",
    "filter": "filter",
    "help": "help",
    "quit": "quit",
    "grid": "grid",
    "open": "open",
    "view": "view",
    "next_finding": "next",
}
# No command decides, because the command palette runs a command with Enter, and Enter must never decide.
PALETTE_COMMANDS = "undo ignore filter grid view context full_screen open_outside label help quit".split()


def _bind(name: str, keys: str, action: str) -> Binding:
    label = _FOOTER_LABELS.get(name, name.replace("_", " "))
    return Binding(keys, action, label, show=name in _FOOTER_LABELS, id=name)


# Each entry is one row of the help.
_BINDINGS_BY_DESCRIPTION = {
    "Select the next or previous row": [_bind("down", "j,down", "select(1)"), _bind("up", "k,up", "select(-1)")],
    "Select the first or last row": [
        _bind("first", "g,home", "select(-1_000_000_000)"),
        _bind("last", "G,end", "select(1_000_000_000)"),
    ],
    "Toggle, unfold or fold a pattern or section": [
        _bind("open", "enter", "toggle_fold"),
        _bind("unfold", "l,right", "unfold"),
        _bind("fold", "h,left", "fold"),
    ],
    "Accept the edits of the selected or marked rows": [_bind("accept", "a", "decide('accept')")],
    "Reject (revert) the snapshots of the selected or marked rows": [_bind("reject", "r", "decide('reject')")],
    "Accept or reject all changes that match the filter": [
        _bind("accept_all", "A", "decide_all('accept')"),
        _bind("reject_all", "R", "decide_all('reject')"),
    ],
    "Leave out of this commit (in the hook, or with --staged)": [_bind("leave_out", "e", "decide('leave out')")],
    "Skip the selected row": [_bind("skip", "s", "skip")],
    "Mark or unmark the selected row": [_bind("mark", "space", "mark")],
    "Undo the last decision": [_bind("undo", "z,u", "undo")],
    "Choose categories to ignore": [_bind("ignore", "i", "ignore")],
    "Filter by name, verdict, category or finding": [_bind("filter", "slash", "filter")],
    "Exit full screen, or clear the marks or the filter": [_bind("clear", "escape", "clear")],
    "Go to the next or previous example or finding": [
        _bind("next_finding", "n", "select_finding(1)"),
        _bind("previous_finding", "p", "select_finding(-1)"),
    ],
    "Switch to the next view of the diff or image": [_bind("view", "d", "cycle_view")],
    "Flip an image between before and after": [_bind("flip", "b", "flip_image")],
    "Show or hide unchanged lines, or the whole image": [_bind("context", "x", "toggle_context")],
    "Scroll the diff or image down or up": [
        _bind("scroll_down", "J,shift+down", "scroll_preview(0, 1)"),
        _bind("scroll_up", "K,shift+up", "scroll_preview(0, -1)"),
        _bind("page_down", "pagedown,ctrl+d", "scroll_preview(0, 1, True)"),
        _bind("page_up", "pageup,ctrl+u", "scroll_preview(0, -1, True)"),
    ],
    "Pan an image left or right": [
        _bind("pan_left", "H,shift+left", "scroll_preview(-1, 0)"),
        _bind("pan_right", "L,shift+right", "scroll_preview(1, 0)"),
    ],
    "Zoom an image in or out": [
        _bind("zoom_in", "plus,equals_sign", "zoom_image(1.5)"),
        _bind("zoom_out", "minus", "zoom_image(0.6667)"),
    ],
    "Show several image rows at once, in a grid": [_bind("grid", "v", "show_grid")],
    "Show the diff or image in full screen": [_bind("full_screen", "f", "toggle_full_screen")],
    "Open in your diff tool or image viewer": [_bind("open_outside", "o", "open_external_viewer")],
    "Add to your labelled pairs, for snaptui calibrate": [_bind("label", "c", "label")],
    "Switch between the light and dark theme": [_bind("theme", "t", "toggle_dark")],
    "Show the keys and symbols": [_bind("help", "question_mark", "help")],
    "Quit": [_bind("quit", "q", "quit")],
}

BINDINGS_BY_NAME = {str(binding.id): binding for row in _BINDINGS_BY_DESCRIPTION.values() for binding in row}
DESCRIPTIONS_BY_NAME = {str(binding.id): text for text, row in _BINDINGS_BY_DESCRIPTION.items() for binding in row}
BINDINGS = [
    *(BINDINGS_BY_NAME[name] for name in _FOOTER_LABELS),
    *(binding for binding in BINDINGS_BY_NAME.values() if not binding.show),
    Binding("ctrl+c", "quit", show=False, priority=True),
]


def list_help_rows(keymap: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the keys and the description of each row of the help. `keymap` has the user's remapped keys."""
    for description, bindings in _BINDINGS_BY_DESCRIPTION.items():
        primary_keys = (keymap.get(str(binding.id), binding.key).split(",")[0] for binding in bindings)
        yield " ".join(map(format_key, primary_keys)), description
