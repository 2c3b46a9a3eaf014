"""The base class of dialogs, and the confirmation, label and help dialogs."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

from snaptui.core.text import format_count, make_printable, truncate
from snaptui.decisions.journal import Decision
from snaptui.review.counts import format_verdict, format_verdict_counts, list_distinct_items
from snaptui.review.rows import Member, PatternRow
from snaptui.review.summaries import DISCARD_WARNING, format_deletions, format_discarded_rows
from snaptui.tui.keys import list_help_rows
from snaptui.tui.rendering.palette import VERDICT_SYMBOLS

_MAX_LINE_CHARACTERS = 68
_SCORE_DESCRIPTIONS = {
    "similarity": "Similarity of the two texts, up to 1. A high score does not make a change harmless",
    "entailment": "Lowest probability that a sentence follows from the other version, up to 1",
    "pixels": "Mean color difference over the whole image",
    "meaning": "Change in an image's meaning, as rated by Ollama's vision model (vlm)",
}


class Dialog[Result](ModalScreen[Result]):
    DEFAULT_CSS = """
    Dialog { align: center middle; }
    Dialog > .box {
        width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        border: round $primary; border-title-style: bold; background: $surface; scrollbar-size-vertical: 1;
    }
    Dialog OptionList { height: auto; max-height: 14; margin: 1 0; background: $surface; }
    """

    def __init__(self, title: str, *, is_scrollable: bool = False) -> None:
        super().__init__()
        self._box = (VerticalScroll if is_scrollable else Vertical)(classes="box")
        self._box.border_title = title

    def compose(self) -> ComposeResult:
        with self._box:
            yield from self.compose_content()
        yield Footer(show_command_palette=False, compact=True)

    def compose_content(self) -> ComposeResult:
        raise NotImplementedError


class ConfirmDialog(Dialog[bool]):
    """Only y confirms, because Enter must never decide."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,Y", "dismiss(True)", "yes"),
        Binding("n,N,escape,q", "dismiss(False)", "no"),
    ]

    def __init__(self, decision: Decision, members: Sequence[Member], discarded_rows: Sequence[PatternRow]) -> None:
        super().__init__("Confirm")
        self._decision, self._items, self._discarded_rows = decision, list_distinct_items(members), discarded_rows
        self._notice_count = sum(member.item.change.is_unchanged for member in members) if decision == "accept" else 0

    def compose_content(self) -> ComposeResult:
        actions = [f"{self._decision} {format_count(len(self._items), 'change')}"] if self._items else []
        actions += [f"dismiss {format_count(self._notice_count, 'notice')}"] if self._notice_count else []
        text = Text.assemble("\n", (f"{' and '.join(actions).capitalize()}?\n", "bold"))
        if self._items:
            text.append(f"Verdicts: {format_verdict_counts(self._items)}.\n")
        if deletions := format_deletions(self._decision, (item.change for item in self._items)):
            text.append(f"This deletes {deletions}.\n")
        if self._discarded_rows:
            text.append(f"{DISCARD_WARNING}\n")
            for line in format_discarded_rows(self._discarded_rows):
                text.append(f"  {truncate(make_printable(line), _MAX_LINE_CHARACTERS)}\n")
        yield Static(text.append("You can undo it with z.\n"))
        yield Static("[@click=screen.dismiss(True)]y  yes[/]     [@click=screen.dismiss(False)]n  no[/]")


class LabelDialog(Dialog[bool | None]):
    """The result is whether the change is harmless, or None if the user cancels."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("h", "dismiss(True)", "harmless"),
        Binding("c", "dismiss(False)", "real change"),
        Binding("escape,q", "dismiss(None)", "cancel"),
    ]

    def __init__(self) -> None:
        super().__init__("Add to your labelled pairs")

    def compose_content(self) -> ComposeResult:
        yield Static("\nIs this harmless (h) or a real change (c)?\nThe label does not accept or reject it.\n")


class HelpDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark", "dismiss", "close"),
        Binding("j", "scroll(3)", "down"),
        Binding("k", "scroll(-3)", "up"),
    ]

    def __init__(self, keymap: Mapping[str, str]) -> None:
        super().__init__("Help", is_scrollable=True)
        self._keymap = keymap

    def compose_content(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", no_wrap=True)
        symbols = " ".join(VERDICT_SYMBOLS.values()), ", ".join(map(format_verdict, VERDICT_SYMBOLS)).capitalize()
        states = "✓ ✗ » *", "Accepted, rejected, skipped, marked"
        for term, description in (
            *list_help_rows(self._keymap),
            ("", ""),
            ("! ▸", "An exception to a pattern; a pattern, with its number of snapshots"),
            ("▶ !", "In a diff: the current example; a line that lacks the edit of a pattern"),
            symbols,
            states,
            *_SCORE_DESCRIPTIONS.items(),
        ):
            table.add_row(Text(term), Text(description))
        yield Static(table)

    def action_scroll(self, line_count: int) -> None:
        self._box.scroll_relative(y=line_count, animate=False, immediate=True)
