"""The container of the queue, the main pane and the detail panes. It fills them from the queue model."""

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container
from textual.geometry import Size
from textual.widget import Widget

from snaptui.core.text import format_count, make_printable
from snaptui.formats.presentation import has_image_suffix
from snaptui.review import summaries
from snaptui.review.review import Review
from snaptui.review.rows import Example, Section
from snaptui.tui.graphics import Graphics
from snaptui.tui.queue_layout import Row
from snaptui.tui.queue_model import QueueModel
from snaptui.tui.rendering import details
from snaptui.tui.rendering.names import get_short_name, truncate_left
from snaptui.tui.rendering.palette import Palette, create_palette
from snaptui.tui.rendering.preview_request import Annotations
from snaptui.tui.rendering.queue_lines import QueueRenderer
from snaptui.tui.widgets.detail_panes import DetailPanes
from snaptui.tui.widgets.line_view import BORDER_CELLS, LineView
from snaptui.tui.widgets.main_pane import MainPane

_TITLE_MARGIN_COLUMNS = 4
_MIN_NAME_COLUMNS = 10
_MIN_SIDE_BY_SIDE_COLUMNS = 120
_STATUS_AND_FOOTER_LINES = 2
_MAX_STACKED_QUEUE_FRACTION = 0.34
_STACKED_QUEUE_LINES_ABOVE_IMAGE = 3


class ReviewLayout(Widget):
    def __init__(self, review: Review, queue: QueueModel, graphics: Graphics | None) -> None:
        super().__init__(id="review-layout")
        self.main = MainPane(review, graphics)
        self._queue, self._repository_root = queue, review.repo.root
        self._queue_view = LineView("queue")
        self._details = DetailPanes()
        self._queue_renderer: QueueRenderer | None = None
        self._pane_sizes: list[Size] = []
        self._overview_key: object = None

    def compose(self) -> ComposeResult:
        yield from (Container(self._queue_view, self.main, id="queue-and-main"), self._details)

    def update_pane_sizes(self) -> bool:
        """Return whether any size changed since the last call. Every pane reports a resize, but one update suffices."""
        old_sizes, self._pane_sizes = self._pane_sizes, [view.size for view in self.screen.query(LineView)]
        return self._pane_sizes != old_sizes

    def handle_click(self, click: LineView.Clicked) -> None:
        if click.view is self._details.categories_view:
            self._queue.select_example(1)
        elif click.view is self._queue_view and self._queue_renderer:
            index = self._queue_renderer.get_row_index(click.line_index)
            if index == self._queue.selected_index:
                self._queue.select_index(index)
                self._queue.toggle_fold()
            elif index < len(self._queue.visible_rows):
                self._queue.select_index(index)

    def update_queue(self, *, is_editing_filter: bool) -> None:
        view, query = self._queue_view, self._queue.layout.query
        if is_editing_filter:
            view.set_titles(f"/{query}▏", "⏎ apply  Esc clear")
        else:
            view.set_titles(f"/{query}" if query else "Queue")
        # The height of the main pane limits the size of an image, and its width limits the lines of a diff.
        is_side_by_side = self.app.size.width >= _MIN_SIDE_BY_SIDE_COLUMNS or self._queue.layout.is_mostly_images
        self.set_class(is_side_by_side, "side-by-side")
        if is_side_by_side:
            max_height = self.app.size.height - _STATUS_AND_FOOTER_LINES - self._details.max_height - BORDER_CELLS
        else:
            max_height = max(1, int(_MAX_STACKED_QUEUE_FRACTION * self.app.size.height) - BORDER_CELLS)
        self._queue_renderer = QueueRenderer(
            self._queue, create_palette(self.app), lambda: view.text_width, max_height, self._queue_renderer
        )
        view.show_lines(self._queue_renderer.lines, keep_scroll=True)
        if (item := self._queue.previewed_item) and has_image_suffix(item.change.path):
            max_height = min(max_height, _STACKED_QUEUE_LINES_ABOVE_IMAGE)
        line_count = max(1, min(self._queue_renderer.lines.line_count, max_height))
        view.styles.height = "100%" if is_side_by_side else line_count + BORDER_CELLS
        self._scroll_to_selection()
        self.call_after_refresh(self._scroll_to_selection)

    def _scroll_to_selection(self) -> None:
        if self._queue_renderer:
            renderer, row_index = self._queue_renderer, self._queue.selected_index
            self._queue_view.scroll_to_line(renderer.get_line_index(row_index + 1) - 1, margin_lines=1)
            self._queue_view.scroll_to_line(renderer.get_line_index(row_index), margin_lines=1)

    def update_details(self) -> None:
        """Update the main pane and the detail panes for the current selection."""
        queue, palette = self._queue, create_palette(self.app)
        row, example_index = queue.selected_row, queue.example_index
        overview_key = None
        if row and row.pattern and (example := queue.example):
            if row.is_removal_list and example_index is None:
                title = f"{format_count(len(row.members), 'snapshot')} removed"
                self.main.show_lines(title, details.render_removals(row.members, palette, self.main.view.text_width))
            else:
                self._show_example(row, example, example_index)
            example_contents = details.describe_example(row, example, example_index is not None, palette)
            contents = [details.describe_pattern(row, palette), *example_contents]
        elif row:
            if (overview_key := (row, palette, self.main.view.text_width)) != self._overview_key:
                self._show_section(row, palette)
            contents = [details.PaneContent(), *details.describe_section(row, palette)]
        else:
            self._show_empty_state(palette)
            contents = []
        self._overview_key = overview_key
        self._details.show_contents(contents, (row and row.key, example_index), palette)
        self.set_class(not queue.layout.queue.items, "empty")

    def _show_example(self, row: Row, example: Example, example_index: int | None) -> None:
        assert row.pattern is not None
        change, example_count = example.member.item.change, len(self._queue.examples)
        tags: list[str] = [] if change.status == "modified" or change.renamed_from else [change.status]
        if change.origin != "working" or change.is_unchanged:
            tags.append("unchanged" if change.is_unchanged else change.origin)
        prefix = f"{row.pattern_title}: " if len(row.members) > 1 else ""
        suffix = f" ({', '.join(tags)})" if tags else ""
        shows_all_findings = example_index is None and example.finding and example.finding.box
        if example_count > 1 and not shows_all_findings:
            suffix += f"  {(example_index or 0) + 1:,}/{example_count:,}"
        width = self.main.size.width - _TITLE_MARGIN_COLUMNS - len(suffix)
        name = get_short_name(change) if prefix else make_printable(change.title)
        prefix = prefix if width - len(prefix) >= min(cell_len(name), _MIN_NAME_COLUMNS) else ""
        title = prefix + truncate_left(name, max(_MIN_NAME_COLUMNS, width - len(prefix))) + suffix
        finding = None if shows_all_findings else example.finding
        self.main.show_change(title, example.member.item, finding, self._create_annotations(row, example))

    def _create_annotations(self, row: Row, example: Example) -> Annotations:
        assert row.pattern is not None
        member, edits = example.member, example.member.item.edits
        pending_members = self._queue.layout.queue.list_pending_members(member.item)
        own_indexes, pending_indexes = (
            {index for part in parts for index in part.edit_indexes} for parts in ([member], pending_members)
        )
        edit_labels = {
            index: "" if not edit.rules else "other row" if index in pending_indexes else "accepted"
            for index, edit in enumerate(edits)
            if index not in own_indexes and edit.old_offset is not None
        }
        missing_edits = {
            deviation.line: f"lacks {deviation.rule.summary or 'an edit'}"
            for deviation in row.pattern.deviations
            if deviation.line and not deviation.edit_indexes
        }
        finding_indexes = example.finding.edits if example.finding else ()
        candidates = [index for index in finding_indexes if index in own_indexes and edits[index].rules]
        on_line = (index for index in candidates if edits[index].line == example.line)
        return Annotations(edit_labels, missing_edits, next(on_line, next(iter(candidates), None)), example.line)

    def _show_section(self, row: Row, palette: Palette) -> None:
        layout, title = self._queue.layout, row.section.title()
        if row.section is Section.DECIDED and not layout.queue.undecided_rows:
            title = summaries.format_totals(layout.queue.items, seen_only=layout.state.scope.base is not None)
        self.main.show_lines(title, details.render_overview(row.section_patterns, palette, self.main.view.text_width))

    def _show_empty_state(self, palette: Palette) -> None:
        layout = self._queue.layout
        if layout.queue.items:
            paragraphs = [Text("No change matches the filter. Press Esc to clear it.")]
        else:
            paragraphs = details.describe_empty_queue(self._repository_root, layout.state.scope, palette)
        self.main.show_lines("Nothing to review", self.main.view.wrap_text(paragraphs))
