"""Background work. It runs in Textual workers, reads immutable values, and reports to the app by messages."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

from textual.dom import DOMNode
from textual.message import Message

from snaptui.core.errors import SnaptuiError, UnreadableDirectoryError
from snaptui.core.findings import Stage
from snaptui.review.review import PollResult, Review
from snaptui.review.state import ReviewState
from snaptui.tui.queue_layout import QueueLayout, build_layout
from snaptui.tui.queue_model import QueueModel

logger = logging.getLogger(__name__)

_STATE_CHECK_INTERVAL_SECONDS = 0.025
_MIN_LAYOUT_INTERVAL_SECONDS = 0.1
_MIN_POLL_INTERVAL_SECONDS = 1.0
# Background threads compete with the UI thread for the GIL, so they wait for a pause in the key presses.
_REDRAW_SECONDS = 0.04
_KEY_PAUSE_SECONDS = 0.4
_MAX_POSTPONEMENT_SECONDS = 3.0
_LONG_QUEUE_ITEM_COUNT = 1000


@dataclass
class LayoutBuilt(Message):
    previous_layout: QueueLayout
    """The layout that was displayed when the build started. If another one is displayed now, `layout` is outdated."""
    layout: QueueLayout
    handled: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class PollCompleted(Message):
    result: PollResult


@dataclass
class PollFailed(Message):
    error_message: str


@dataclass
class DownloadProgressed(Message):
    text: str


async def run_in_daemon_thread[Result](function: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, but quitting does not wait for `function`, as it does for Textual's thread workers."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run_function() -> None:
        try:
            future.set_result(function())
        except Exception as error:  # noqa: BLE001 - it is raised again in the awaiting task
            future.set_exception(error)

    threading.Thread(target=run_function, daemon=True).start()
    return await asyncio.wrap_future(future)


class BackgroundTasks:
    """Runs the analysis, rebuilds the queue layout as results arrive, and polls the repository for changes."""

    def __init__(self, app: DOMNode, review: Review, queue: QueueModel) -> None:
        self._app, self._review, self._queue = app, review, queue
        self._last_key_time = 0.0

    def start_workers(self, *, use_models: bool) -> None:
        def report_progress(text: str) -> None:
            self._app.post_message(DownloadProgressed(text))

        self._review.start_analysis((Stage.ENTAILMENT, Stage.OCR, Stage.VLM) if use_models else (), report_progress)
        self._app.run_worker(self._rebuild_layouts(), name="layout")
        self._app.run_worker(self._poll_repository(), name="poll")

    def record_key_press(self) -> None:
        self._last_key_time = time.monotonic()

    async def _rebuild_layouts(self) -> None:
        while True:
            while self._review.state is self._queue.layout.state:
                await asyncio.sleep(_STATE_CHECK_INTERVAL_SECONDS)
            if len(self._queue.layout.queue.items) > _LONG_QUEUE_ITEM_COUNT:
                await self._wait_for_key_pause()
            start_time, previous_layout = time.monotonic(), self._queue.layout
            layout = await run_in_daemon_thread(partial(self._build_layout, self._review.state, previous_layout.query))
            self._app.post_message(message := LayoutBuilt(previous_layout, layout))
            await message.handled.wait()
            # A long queue is rebuilt less often, which leaves two thirds of the time for key presses.
            await asyncio.sleep(max(_MIN_LAYOUT_INTERVAL_SECONDS, 2 * (time.monotonic() - start_time)))

    def _build_layout(self, state: ReviewState, query: str) -> QueueLayout:
        self._yield_to_ui()
        queue = self._review.build_queue(state)
        self._yield_to_ui()
        return build_layout(state, queue, query)

    def _yield_to_ui(self) -> None:
        time.sleep(max(0.0, self._last_key_time + _REDRAW_SECONDS - time.monotonic()))

    async def _wait_for_key_pause(self) -> None:
        deadline = time.monotonic() + _MAX_POSTPONEMENT_SECONDS
        while (delay := min(self._last_key_time + _KEY_PAUSE_SECONDS, deadline) - time.monotonic()) > 0:
            await asyncio.sleep(delay)

    async def _poll_repository(self) -> None:
        poll_seconds = 0.0
        while True:
            # In a large repository, polling takes at most one sixth of the time.
            await asyncio.sleep(max(_MIN_POLL_INTERVAL_SECONDS, 5 * poll_seconds))
            await self._wait_for_key_pause()
            start_time = time.monotonic()
            try:
                if result := await run_in_daemon_thread(self._review.poll_changes):
                    self._app.post_message(PollCompleted(result))
            except UnreadableDirectoryError as error:
                self._app.post_message(PollFailed(str(error)))
            except SnaptuiError, OSError:
                logger.info("The poll failed and will be retried. A test run may be writing files", exc_info=True)
            poll_seconds = time.monotonic() - start_time
