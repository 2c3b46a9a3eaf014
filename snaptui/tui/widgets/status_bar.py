"""The line above the panes: totals and progress, or a temporary message."""

from rich.text import Text
from textual.timer import Timer

from snaptui.core.text import format_count, make_printable
from snaptui.tui.queue_model import QueueModel
from snaptui.tui.rendering.lines import LineSource
from snaptui.tui.rendering.names import truncate_left
from snaptui.tui.rendering.palette import Palette, create_palette
from snaptui.tui.widgets.line_view import LineView

_PROGRESS_BAR_COLUMNS = 10
_MESSAGE_SECONDS = 5.0


class StatusBar(LineView):
    def __init__(self, queue: QueueModel, scope_label: str) -> None:
        super().__init__("status")
        self._queue, self._scope_label = queue, scope_label
        self.message = self._download_progress = ""
        self._message_timer: Timer | None = None

    def show_message(self, message: str) -> None:
        """Show `message` instead of the totals for a few seconds."""
        if self._message_timer:
            self._message_timer.stop()
        self.message = message
        self._message_timer = self.set_timer(_MESSAGE_SECONDS, self._clear_message)
        self.update_line()

    def _clear_message(self) -> None:
        self.message = ""
        self.update_line()

    def show_download_progress(self, text: str) -> None:
        self._download_progress = text
        self.update_line()

    def update_line(self) -> None:
        self.show_lines(LineSource.from_lines([self._format_line(create_palette(self.app), self.app.size.width)]))

    def _format_line(self, palette: Palette, width: int) -> Text:
        totals, scan = self._queue.layout.totals, self._queue.layout.state.scan
        message = self.message
        if not message and scan.deferred_listing:
            message = f"Reading {len(scan.deferred_listing.goldens):,} goldens…"
        filled_columns = _PROGRESS_BAR_COLUMNS * totals.decided_count // max(totals.change_count, 1)
        progress = Text.assemble(
            f" {totals.decided_count:,} decided ",
            ("━" * filled_columns, palette.success),
            ("─" * (_PROGRESS_BAR_COLUMNS - filled_columns), palette.muted),
            " ",
        )
        text = Text.assemble((" snaptui ", palette.accent), end="")
        text.stylize("bold")
        if message:
            text.append(f" {make_printable(message)}", "bold")
        else:
            text.append(f" {truncate_left(make_printable(self._scope_label), width // 5)}  ", palette.muted)
            text.append(format_count(totals.change_count, "change"))
            if scan.unreviewed:
                text.append(f" ({len(scan.unreviewed):,} unreviewed)", palette.warning)
            if totals.queued_count:
                activity = self._download_progress or f"analyzing {totals.queued_count:,}…"
                progress = Text(f" {make_printable(activity)} ", palette.warning)
            else:
                text.append(
                    f", {format_count(totals.undecided_row_count, 'decision')}{' left' if totals.decided_count else ''}"
                )
                fact_label = f"  {format_count(totals.changed_fact_count, 'changed fact')}"
                # A truncated label would show a number without its noun.
                if totals.changed_fact_count and text.cell_len + len(fact_label) + progress.cell_len <= width:
                    text.append(fact_label, palette.error)
            if marked_ids := {change_id for change_id, *_ in self._queue.marked_members}:
                progress = Text(f" {len(marked_ids):,} marked ", palette.warning) + progress
        if message and text.cell_len + progress.cell_len > width:
            progress = Text()
        text.truncate(max(0, width - progress.cell_len), overflow="ellipsis", pad=True)
        return text + progress
