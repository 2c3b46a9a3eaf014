"""The reviewer app. Every action runs in the app's message queue, so keys that are typed ahead act in order."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import BindingType
from textual.screen import Screen

from snaptui.config.schema import IgnoreRule
from snaptui.core.errors import SnaptuiError
from snaptui.core.text import format_count, make_printable
from snaptui.decisions.journal import Decision
from snaptui.decisions.selection import Selection
from snaptui.review import summaries
from snaptui.review.counts import count_categories
from snaptui.review.review import Review
from snaptui.review.rows import REVIEW_SECTIONS, Member, Section
from snaptui.tui import keys
from snaptui.tui.background import BackgroundTasks, DownloadProgressed, LayoutBuilt, PollCompleted, PollFailed
from snaptui.tui.decision_guard import Clock, DecisionGuard
from snaptui.tui.graphics import Graphics
from snaptui.tui.queue_layout import QueueLayout, build_layout
from snaptui.tui.queue_model import MemberKey, QueueModel, get_member_key
from snaptui.tui.rendering.details import UNCHANGED_SNAPSHOT_MESSAGE
from snaptui.tui.widgets.footer import AdaptiveFooter, is_action_enabled
from snaptui.tui.widgets.line_view import LineView
from snaptui.tui.widgets.review_layout import ReviewLayout
from snaptui.tui.widgets.status_bar import StatusBar

logger = logging.getLogger(__name__)

_SLOW_DECISION_CHANGE_COUNT = 200
_MAX_DECISION_WARNINGS = 3
_WARNING_SECONDS = 12
_ALREADY_DECIDED_MESSAGE = "Already decided. Press z to undo the last decision."


class ReviewerApp(App[None]):
    TITLE = "snaptui"
    CSS_PATH = "reviewer.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [*keys.BINDINGS]
    ALLOW_SELECT = False

    def __init__(
        self,
        review: Review,
        *,
        use_models: bool = True,
        is_committing: bool = False,
        graphics: Graphics | None = None,
        clock: Clock = time.monotonic,
    ) -> None:
        """`is_committing` is True inside the pre-commit hook. `clock` times the blocking of decision keys."""
        super().__init__()
        self._review, self._use_models, self._is_committing = review, use_models, is_committing
        self._queue = QueueModel(build_layout(review.state, review.build_queue()))
        self._background = BackgroundTasks(self, review, self._queue)
        self._guard, self._graphics = DecisionGuard(clock), graphics
        scope_label = "this commit" if is_committing else "staged" if review.scope.staged else review.branch_name
        self._status_bar = StatusBar(self._queue, scope_label)
        self._panes = ReviewLayout(review, self._queue, graphics)
        self._footer = AdaptiveFooter()
        self._remapped_keys = dict(review.config.keys)
        self._shown_notes: set[str] = set()
        self._is_editing_filter = False
        self._is_initial_selection = True

    @property
    def is_settled(self) -> bool:
        """True if no analysis or preview is in progress, and decision keys are not blocked."""
        layout = self._queue.layout
        is_analyzing = layout.totals.queued_count or layout.state is not self._review.state
        is_rendering = self._panes.main.is_rendering or getattr(self.screen, "is_rendering", False)
        return not (is_analyzing or is_rendering or self._guard.is_blocking)

    def compose(self) -> ComposeResult:
        yield from (self._status_bar, self._panes, self._footer)

    def get_system_commands(self, screen: Screen[object]) -> Iterator[SystemCommand]:
        yield SystemCommand("Theme", "Choose a theme", self.action_change_theme)
        for name in keys.PALETTE_COMMANDS:
            callback = partial(self.run_action, keys.BINDINGS_BY_NAME[name].action)
            yield SystemCommand(name.replace("_", " ").capitalize(), keys.DESCRIPTIONS_BY_NAME[name], callback)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "quit" if self._is_editing_filter else is_action_enabled(action, parameters, self._queue)

    def on_mount(self) -> None:
        if self._remapped_keys:
            self.set_keymap(self._remapped_keys)
        self._update_widgets()
        self.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self._apply_theme))
        self.call_after_refresh(self.call_later, self._finish_startup)

    async def _finish_startup(self) -> None:
        """Run after the first frame. Keys wait in the message queue meanwhile, so they act on the complete queue."""
        if self._queue.layout.state.scan.deferred_listing:
            try:
                await asyncio.to_thread(self._review.read_deferred_goldens)
            except SnaptuiError, OSError:
                logger.info("Cannot read the deferred goldens. The next poll will retry", exc_info=True)
            self._show_layout(await self._build_layout())
        self._background.start_workers(use_models=self._use_models)
        self._prioritize_previewed_change()
        self._show_notes()

    def on_layout_built(self, message: LayoutBuilt) -> None:
        message.handled.set()
        if message.previous_layout is self._queue.layout:
            self._show_layout(message.layout)
            if message.layout.state.scan is not message.previous_layout.state.scan:
                self._show_notes()

    async def on_poll_completed(self, message: PollCompleted) -> None:
        # The layout is rebuilt in the background, so that keys do not wait for the patterns of the new changes.
        await asyncio.to_thread(self._review.apply_poll_result, message.result)

    def on_poll_failed(self, message: PollFailed) -> None:
        self._show_notes(message.error_message)

    def on_download_progressed(self, message: DownloadProgressed) -> None:
        self._status_bar.show_download_progress(message.text)

    def on_line_view_resized(self) -> None:
        if self._panes.update_pane_sizes():
            self._update_widgets()

    def on_line_view_clicked(self, message: LineView.Clicked) -> None:
        self._is_initial_selection = False
        self._panes.handle_click(message)
        self._update_widgets()

    async def on_key(self, event: events.Key) -> None:
        self._is_initial_selection = False
        self._background.record_key_press()
        # The filter is not an Input: until an Input had the focus, the letters typed would accept and reject.
        if not self._is_editing_filter or event.key == "ctrl+c":
            return
        event.prevent_default()
        self._is_editing_filter = event.key not in ("enter", "escape", "down", "up")
        query = self._queue.layout.query
        if event.is_printable and event.character:
            await self._set_filter(query + event.character)
        else:
            await self._set_filter({"backspace": query[:-1], "ctrl+u": "", "escape": ""}.get(event.key, query))

    async def on_paste(self, event: events.Paste) -> None:
        if self._is_editing_filter:
            await self._set_filter(self._queue.layout.query + event.text.strip())

    async def _set_filter(self, query: str) -> None:
        if query != (layout := self._queue.layout).query:
            self._queue.apply_filter(await asyncio.to_thread(build_layout, layout.state, layout.queue, query))
        self._update_widgets()

    async def _build_layout(self) -> QueueLayout:
        state, query = self._review.state, self._queue.layout.query
        return await asyncio.to_thread(lambda: build_layout(state, self._review.build_queue(state), query))

    def _show_layout(self, layout: QueueLayout) -> None:
        if not self._is_initial_selection:
            self._queue.update_layout(layout)
        elif self._queue.update_layout_at_top(layout) and self._guard.has_reading_time_elapsed:
            self._guard.block_decisions()
        self._update_widgets()

    def _update_widgets(self) -> None:
        self._panes.update_queue(is_editing_filter=self._is_editing_filter)
        self._panes.update_details()
        self._status_bar.update_line()
        self._prioritize_previewed_change()
        self._footer.update_keys()

    def _apply_theme(self) -> None:
        self._panes.main.request_preview(force=True)
        self._update_widgets()

    def _prioritize_previewed_change(self) -> None:
        self._review.prioritize([item.change] if (item := self._queue.previewed_item) else [])

    def _show_status(self, message: str) -> None:
        self._status_bar.show_message(message)
        self._update_widgets()

    def _show_warning(self, message: str) -> None:
        self.notify(make_printable(message), severity="warning", timeout=_WARNING_SECONDS, markup=False)

    def _show_notes(self, *scan_errors: str) -> None:
        """Show `scan_errors` and the notes of the scan as warnings, except those that the previous call had."""
        scan = self._queue.layout.state.scan
        notes = {*scan.notes, *scan_errors}
        if files := scan.unreviewed:
            suffix = f" and {format_count(len(files) - 1, 'other file')}" if len(files) > 1 else ""
            notes.add(f"Not reviewed: {files[0].path}{suffix}. The reasons are printed when you quit.")
        for note in notes - self._shown_notes:
            self._show_warning(note)
        self._shown_notes = notes

    def action_select(self, offset: int) -> None:
        self._queue.select_index(self._queue.selected_index + offset)
        self._update_widgets()

    def action_toggle_fold(self) -> None:
        self._queue.toggle_fold()
        self._update_widgets()

    def action_unfold(self) -> None:
        self._queue.unfold_row()
        self._update_widgets()

    def action_fold(self) -> None:
        self._queue.fold_row()
        self._update_widgets()

    def action_skip(self) -> None:
        self._queue.skip_selection()
        self._update_widgets()

    def action_mark(self) -> None:
        self._queue.toggle_mark()
        self.action_select(1)

    def action_filter(self) -> None:
        self._is_editing_filter = True
        self._panes.remove_class("full-screen")
        self._update_widgets()

    async def action_clear(self) -> None:
        self.clear_notifications()
        if self._panes.has_class("full-screen"):
            self._panes.remove_class("full-screen")
        elif self._queue.marked_members:
            self._queue.marked_members.clear()
            self._update_widgets()
        else:
            await self._set_filter("")

    def action_select_finding(self, offset: int) -> None:
        self._queue.select_example(offset)
        self._update_widgets()

    def action_flip_image(self) -> None:
        self._panes.main.flip_image()

    def action_cycle_view(self) -> None:
        self._panes.main.cycle_view()

    def action_toggle_context(self) -> None:
        self._panes.main.toggle_context()

    def action_scroll_preview(self, x_steps: int, y_steps: int, by_page: bool = False) -> None:
        self._panes.main.scroll_preview(x_steps, y_steps, by_page=by_page)

    def action_zoom_image(self, factor: float) -> None:
        self._panes.main.zoom_image(factor)

    def action_toggle_full_screen(self) -> None:
        self._panes.toggle_class("full-screen")

    def action_show_grid(self) -> None:
        self._show_grid(set())

    def _show_grid(self, passed_keys: set[MemberKey], message: str = "") -> None:
        """Show the image rows that no earlier screen displayed. After the last screen, return to the queue."""
        from snaptui.tui.screens.grid import GridResult, GridScreen

        async def apply_result(result: GridResult | None) -> None:
            assert result is not None
            members = [member for row in result.rows for member in row.members]
            match result.action:
                case "accept" | "reject" | "skip":
                    self._status_bar.show_message("")
                    if members and result.action != "skip":
                        await self._request_decision(result.action, members)
                    displayed_keys = {get_member_key(item) for row in result.displayed_rows for item in row.members}
                    self._show_grid(passed_keys | displayed_keys, self._status_bar.message)
                case "undo":
                    await self.action_undo()
                    self._show_grid(set(), self._status_bar.message)
                case "quit":
                    self.exit()
                case "open" | "close":
                    self._queue.select_changes({member.item.change.id for member in members if result.action == "open"})
                    self._update_widgets()

        rows = [row for row in self._queue.layout.image_rows if get_member_key(row.members[0]) not in passed_keys]
        if rows:
            self.push_screen(GridScreen(self._review, rows, self._graphics, self._guard, message), apply_result)
        else:
            self._queue.select_top()
            self._guard.block_decisions()
            self._update_widgets()

    def action_help(self) -> None:
        from snaptui.tui.screens.dialogs import HelpDialog

        self.push_screen(HelpDialog(self._remapped_keys))

    def action_open_external_viewer(self) -> None:
        from snaptui.tui.external_viewer import open_external_viewer

        try:
            if item := self._queue.previewed_item:
                open_external_viewer(self, self._review.repo, self._review.load_pair(item.change))
        except (SnaptuiError, OSError) as error:
            self._show_warning(str(error))

    def action_label(self) -> None:
        from snaptui.calibration.pairs import add_pair
        from snaptui.tui.screens.dialogs import LabelDialog

        if (item := self._queue.previewed_item) is None:
            return

        def write_pair(is_harmless: bool) -> str:
            pair = self._review.load_pair(item.change)
            return add_pair(self._review.repo.root, item.change.title, pair, is_harmless=is_harmless).name

        async def save_label(is_harmless: bool | None) -> None:
            if is_harmless is not None and (file_name := await self._run_operation(partial(write_pair, is_harmless))):
                self._show_status(f"Added to {file_name}, which `snaptui calibrate` reads.")

        self.push_screen(LabelDialog(), save_label)

    async def action_decide(self, decision: Decision) -> None:
        queue, row = self._queue, self._queue.selected_row
        if queue.marked_members:
            await self._request_decision(decision, list(queue.marked_members.values()))
        elif queue.is_selection_stale or self._guard.is_blocking:
            self._renew_selection()
            self._show_status("Nothing was decided: the selection just changed. Review it again.")
        elif row and row.section is Section.DECIDED and row.kind != "change" and decision == "accept":
            self._show_status(_ALREADY_DECIDED_MESSAGE)
        elif row:
            is_large = row.kind == "section" and row.section in (*REVIEW_SECTIONS, Section.DECIDED)
            is_bulk = row.kind == "section" or len(row.members) > 1
            await self._request_decision(decision, queue.selected_members, is_bulk=is_bulk, confirms=is_large)

    async def action_decide_all(self, decision: Decision) -> None:
        await self._request_decision(decision, self._queue.filtered_members, confirms=True)

    def _renew_selection(self) -> None:
        """After a refused decision, make a stale selection decidable again, but not by a key that was typed ahead."""
        if self._queue.is_selection_stale:
            self._guard.block_decisions()
        self._queue.select_index(self._queue.selected_index)

    async def _request_decision(
        self, decision: Decision, members: Sequence[Member], *, is_bulk: bool = True, confirms: bool = False
    ) -> None:
        """Apply `decision`, after a dialog if `confirms` is True or a reject would discard other edits."""
        from snaptui.tui.screens.dialogs import ConfirmDialog

        queue, decidable_states = self._queue.layout.queue, (None,) if decision == "accept" else (None, "accepted")
        decidable = [member for member in members if member.item.decision_state in decidable_states]
        selection = queue.select_members(decision, decidable)
        discarded_rows = queue.list_discarded_rows(decidable) if decision == "reject" else []

        async def apply_if_confirmed(is_confirmed: bool | None) -> None:
            if is_confirmed:
                await self._apply_decision(decision, selection, is_bulk=is_bulk)

        if selection.is_empty:
            self._show_status(UNCHANGED_SNAPSHOT_MESSAGE if decidable else _ALREADY_DECIDED_MESSAGE)
        elif confirms or discarded_rows:
            self.push_screen(ConfirmDialog(decision, decidable, discarded_rows), apply_if_confirmed)
        else:
            await apply_if_confirmed(True)

    async def _apply_decision(self, decision: Decision, selection: Selection, *, is_bulk: bool) -> None:
        if len(selection.changes) > _SLOW_DECISION_CHANGE_COUNT:
            self._show_status(f"Deciding {len(selection.changes):,} changes…")
        operation = partial(self._review.decide, decision, selection, "reviewer", is_bulk=is_bulk)
        if result := await self._run_operation(operation):
            for reason in result.skip_reasons[:_MAX_DECISION_WARNINGS]:
                self._show_warning(reason)
            self._queue.marked_members.clear()
            if self._queue.advance_selection(await self._build_layout()):
                self._guard.block_decisions()
            message = summaries.format_decision(result, brief=True)
            if not self._queue.layout.queue.undecided_rows:
                message += f". All decided: q {'commits' if self._is_committing else 'quits'}"
            self._show_status(message)

    async def action_undo(self) -> None:
        if result := await self._run_operation(self._review.undo):
            self._queue.update_layout(await self._build_layout())
            self._queue.select_changes({change_id for change_id, _ in result.action.changes})
            self._show_status(f"Undid: {summaries.format_action(result.action)}")
            if result.note:
                self._show_warning(result.note)

    def action_ignore(self) -> None:
        from snaptui.tui.screens.ignore_dialogs import IgnoreDialog, IgnoreRuleDialog, IgnoreSelection

        async def save_rule(rule: IgnoreRule | None) -> None:
            if rule:
                await self._update_ignores(partial(self._review.save_ignore_rule, rule))

        async def apply_selection(selection: IgnoreSelection | None) -> None:
            item = self._queue.previewed_item
            if selection and selection.categories != self._queue.layout.state.ignores.global_categories:
                await self._update_ignores(partial(self._review.set_ignored_categories, selection.categories))
            if selection and selection.category_to_save:
                path = item.change.path if item else ""
                self.push_screen(IgnoreRuleDialog(selection.category_to_save, path), save_rule)

        layout = self._queue.layout
        self.push_screen(IgnoreDialog(count_categories(layout.queue.items), layout.state.ignores), apply_selection)

    async def _update_ignores(self, operation: Callable[[], None]) -> None:
        await self._run_operation(operation)
        self._queue.update_layout(layout := await self._build_layout())
        self._queue.select_top(reset_folds=True)
        ignored_count = sum(item.is_ignored and not item.decision_state for item in layout.queue.items)
        self._show_status(f"{format_count(ignored_count, 'change')} ignored")

    async def _run_operation[Result](self, operation: Callable[[], Result]) -> Result | None:
        """Run `operation` in a thread, which quitting waits for. If it fails, show the error and return None."""
        self.clear_notifications()
        try:
            return await asyncio.to_thread(operation)
        except (SnaptuiError, OSError) as error:
            logger.info("The operation failed", exc_info=True)
            self._show_warning(str(error))
            self._queue.update_layout(await self._build_layout())
            self._renew_selection()
            self._show_status("")
            return None
