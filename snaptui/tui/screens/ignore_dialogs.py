"""Dialogs to ignore categories until the next commit, and to save an ignore rule in the config."""

import posixpath
from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList, Static

from snaptui.config.schema import IgnoreRule
from snaptui.core.categories import Category, is_ignorable
from snaptui.core.text import make_printable
from snaptui.review.ignores import Ignores
from snaptui.tui.screens.dialogs import Dialog


@dataclass(frozen=True, slots=True)
class IgnoreSelection:
    categories: frozenset[Category]
    category_to_save: Category | None = None
    """The category for which the user wants to save a rule in the config."""


class IgnoreDialog(Dialog[IgnoreSelection]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "toggle_category", "toggle", priority=True),
        Binding("enter,escape,i,q", "finish", "done", priority=True),
        Binding("s", "save_rule", "save in config"),
        Binding("j", "move_cursor(1)", show=False),
        Binding("k", "move_cursor(-1)", show=False),
    ]

    def __init__(self, change_counts: Counter[Category], ignores: Ignores) -> None:
        super().__init__("Ignore until the next commit")
        self._change_counts, self._rules, self._checked = change_counts, ignores.rules, ignores.global_categories
        self._categories = sorted(
            filter(is_ignorable, change_counts.keys() | ignores.global_categories),
            key=lambda category: (-change_counts[category], category),
        )
        # Not a SelectionList, whose checked and unchecked boxes differ only in color.
        self._option_list = OptionList(*map(self._format_option, self._categories), compact=True)

    def _format_option(self, category: Category) -> Text:
        return Text(f" [{'x' if category in self._checked else ' '}] {category:<18}{self._change_counts[category]:>6,}")

    def compose_content(self) -> ComposeResult:
        yield Static("Changes with only checked categories move to IGNORED and stay undecided.")
        yield self._option_list
        unexplained = [f"{name} ({count})" for name, count in self._change_counts.items() if not is_ignorable(name)]
        if unexplained:
            yield Static(Text(f"Unexplained differences cannot be ignored: {', '.join(unexplained)}", "dim"))
        for rule in self._rules:
            description = f"Config: {rule.category} in {', '.join(rule.paths)}: {rule.reason}"
            yield Static(Text(make_printable(description), "dim"))

    def action_move_cursor(self, offset: int) -> None:
        (self._option_list.action_cursor_down if offset > 0 else self._option_list.action_cursor_up)()

    def action_toggle_category(self) -> None:
        if (index := self._option_list.highlighted) is not None:
            self._checked ^= {self._categories[index]}
            self._option_list.replace_option_prompt_at_index(index, self._format_option(self._categories[index]))

    def on_option_list_option_selected(self) -> None:
        self.action_toggle_category()

    def action_finish(self) -> None:
        self.dismiss(IgnoreSelection(self._checked))

    def action_save_rule(self) -> None:
        if (index := self._option_list.highlighted) is not None:
            self.dismiss(IgnoreSelection(self._checked, self._categories[index]))


class IgnoreRuleDialog(Dialog[IgnoreRule | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)", "cancel")]

    def __init__(self, category: Category, golden_path: str) -> None:
        """The suggested glob matches the directory of `golden_path`."""
        super().__init__(f"Always ignore {category}")
        self._category = category
        directory = posixpath.dirname(golden_path)
        self._glob_input = Input(f"/{directory}/" if directory else "*")
        self._reason_input = Input(placeholder="Why these changes are expected")

    def compose_content(self) -> ComposeResult:
        yield from (Static("In paths that match"), self._glob_input, Static("Reason"), self._reason_input)

    def on_input_submitted(self) -> None:
        glob, reason = self._glob_input.value.strip(), self._reason_input.value.strip()
        if glob and reason:
            self.dismiss(IgnoreRule(self._category, (glob,), reason))
        else:
            (self._reason_input if glob else self._glob_input).focus()
