"""Runs the pipeline in worker processes. Each stage has its own queue and workers, so a slow model delays no other."""

import itertools
import os
import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from snaptui.config.schema import ModelSettings
from snaptui.core.changes import Change, compute_fingerprint, get_identity
from snaptui.core.errors import ModelUnavailableError, SnaptuiError
from snaptui.core.findings import Analysis, Stage
from snaptui.engine.cache import AnalysisCache, compute_code_version
from snaptui.engine.pipeline import STAGES, create_failed_analysis, route_analysis
from snaptui.engine.process import WorkerProcess
from snaptui.engine.stages import StageInput
from snaptui.engine.worker import BatchRequest
from snaptui.formats.presentation import SnapshotPair, has_image_suffix
from snaptui.models import ProgressCallback

type PairLoader = Callable[[Sequence[Change]], Sequence[SnapshotPair | SnaptuiError]]

LOG_FILE_NAME = "snaptui.log"

_IMAGE_WEIGHT = 128  # Toward the batch size, one image counts as this many texts.
_MAX_DIFF_WORKERS = 8
_SMALL_BATCH_DIVISOR = 4
_TAIL_BATCH_DIVISOR = 3
_REDRAW_SECONDS = 0.04
_THREAD_JOIN_TIMEOUT_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Listener:
    """Callbacks that run on the scheduler's threads."""

    on_results: Callable[[dict[str, Analysis]], None]
    """Receives analyses by change id. One whose `next_stage` is set will be followed by a refined one."""
    on_progress: ProgressCallback


@dataclass(frozen=True, slots=True)
class _Task:
    change: Change
    previous_analysis: Analysis | None = None

    @property
    def weight(self) -> int:
        return _IMAGE_WEIGHT if has_image_suffix(self.change.path) else 1

    @property
    def previous_error(self) -> str | None:
        return self.previous_analysis.model_error if self.previous_analysis else None

    def create_skipped_result(self) -> Analysis:
        assert self.previous_analysis is not None
        return replace(self.previous_analysis, next_stage=None)

    def create_failed_result(self, stage: Stage, error_message: str) -> Analysis:
        change = self.change
        return create_failed_analysis(
            stage, error_message, self.previous_analysis, path=change.path, edit_fingerprint=change.id
        )


class _Worker:
    """A process for `stage`, and the thread that sends it batches. The process is replaced after a cancellation."""

    def __init__(self, stage: Stage, process: WorkerProcess, run_loop: Callable[[_Worker], None]) -> None:
        self.stage, self.process = stage, process
        self.thread = threading.Thread(target=run_loop, args=(self,), daemon=True)


class Scheduler:
    def __init__(
        self,
        root: Path,
        state_directory: Path,
        load_pairs: PairLoader,
        settings: ModelSettings,
        enabled_stages: Collection[Stage],
        listener: Listener,
    ) -> None:
        """The cache and the log are in `state_directory`. DIFF runs whether or not it is in `enabled_stages`."""
        self._root, self._log_file = root, state_directory / LOG_FILE_NAME
        self._load_pairs, self._settings, self._listener = load_pairs, settings, listener
        self._enabled_stages = frozenset(enabled_stages)
        self._cache = AnalysisCache(state_directory)
        self._condition = threading.Condition()
        self._queues: dict[Stage, dict[str, _Task]] = {stage: {} for stage in STAGES}
        self._workers: list[_Worker] = []
        self._running_batch_count = 0
        self._active_vlm_requests: dict[str, WorkerProcess] = {}
        self._unavailable_stage_errors: dict[Stage, str] = {}
        self._priority_ids: Sequence[str] = ()
        self._decided_ids: set[str] = set()
        self._redraw_deadline = 0.0
        self._is_closed = False

    def submit(self, changes: Sequence[Change]) -> None:
        self._decided_ids.difference_update(change.id for change in changes)
        self._enqueue_tasks(Stage.DIFF, [_Task(change) for change in changes])

    def prioritize(self, change_ids: Sequence[str]) -> None:
        """Analyze `change_ids` first in every stage. The reviewer calls this when its selection changes."""
        if change_ids != self._priority_ids:
            self._priority_ids, self._redraw_deadline = change_ids, time.monotonic() + _REDRAW_SECONDS

    def cancel(self, change_ids: Iterable[str]) -> None:
        """Remove `change_ids` from all queues, and abort their requests to the vision model."""
        with self._condition:
            for change_id in change_ids:
                self._cancel_vlm_request(change_id)
                for queue in self._queues.values():
                    queue.pop(change_id, None)
            self._condition.notify_all()

    def deprioritize(self, change_ids: Iterable[str]) -> None:
        """Mark `change_ids` as decided. They skip VLM, and run last in the stages that still identify their edits."""
        skipped_tasks = []
        with self._condition:
            for change_id in change_ids:
                self._decided_ids.add(change_id)
                self._cancel_vlm_request(change_id)
                for queue in self._queues[Stage.ENTAILMENT], self._queues[Stage.OCR]:
                    if change_id in queue:
                        queue[change_id] = queue.pop(change_id)
                if task := self._queues[Stage.VLM].pop(change_id, None):
                    skipped_tasks.append(task)
            self._condition.notify_all()
        if skipped_tasks:
            self._publish_results(skipped_tasks, [task.create_skipped_result() for task in skipped_tasks])

    def wait(self) -> None:
        """Block until every submitted change has its final analysis."""
        with self._condition:
            self._condition.wait_for(lambda: not self._running_batch_count and not any(self._queues.values()))

    def close(self) -> None:
        with self._condition:
            self._is_closed = True
            self._condition.notify_all()
        for worker in self._workers:
            worker.process.kill()
        for worker in self._workers:
            worker.thread.join(_THREAD_JOIN_TIMEOUT_SECONDS)

    def _cancel_vlm_request(self, change_id: str) -> None:
        if process := self._active_vlm_requests.pop(change_id, None):
            process.kill()  # Ollama stops generating when its client disconnects.

    def _yield_to_ui(self) -> None:
        """Sleep while the reviewer draws a new selection, so that this thread does not compete for the GIL."""
        if (remaining_seconds := self._redraw_deadline - time.monotonic()) > 0:
            time.sleep(remaining_seconds)

    def _enqueue_tasks(self, stage: Stage, tasks: Sequence[_Task]) -> None:
        with self._condition:
            if self._is_closed or not tasks:
                return
            self._queues[stage].update((task.change.id, task) for task in tasks)
            batch_count = 1 + sum(task.weight for task in tasks) // STAGES[stage].batch_size
            worker_count = min(batch_count, os.cpu_count() or 1, _MAX_DIFF_WORKERS) if stage == Stage.DIFF else 1
            for _ in range(worker_count - sum(worker.stage == stage for worker in self._workers)):
                worker = _Worker(stage, WorkerProcess(self._root, self._log_file), self._run_worker_loop)
                self._workers.append(worker)
                worker.thread.start()
            self._condition.notify_all()

    def _run_worker_loop(self, worker: _Worker) -> None:
        while tasks := self._take_batch(worker):
            try:
                self._yield_to_ui()
                analyses = self._analyze_with_cache(worker, tasks)
                self._yield_to_ui()
                if worker.stage == Stage.VLM and not self._finish_vlm_request(tasks[0].change.id):
                    worker.process.close()
                    worker.process = WorkerProcess(self._root, self._log_file)
                    analyses = [tasks[0].create_skipped_result()]
                self._publish_results(tasks, analyses)
            finally:
                with self._condition:
                    self._running_batch_count -= 1
                    self._condition.notify_all()
        worker.process.close()

    def _finish_vlm_request(self, change_id: str) -> bool:
        """Unregister the request. Return False if it was canceled, in which case its process was killed."""
        with self._condition:
            return self._active_vlm_requests.pop(change_id, None) is not None

    def _take_batch(self, worker: _Worker) -> list[_Task]:
        """Block until the worker's stage has queued tasks, and dequeue a batch. Return [] after `close`."""
        stage, queue = worker.stage, self._queues[worker.stage]
        with self._condition:
            self._condition.wait_for(lambda: self._is_closed or queue)
            if self._is_closed:
                return []
            priority_ids = [change_id for change_id in self._priority_ids if change_id in queue]
            # A model stage runs the prioritized changes alone, because a full batch would delay their results.
            is_priority_batch = priority_ids and stage != Stage.DIFF
            capacity = STAGES[stage].batch_size
            if self._priority_ids and stage == Stage.DIFF:
                # In the reviewer, smaller batches fill the screen sooner and block key handling for less time.
                capacity //= _SMALL_BATCH_DIVISOR
            elif stage == Stage.DIFF:  # The last batches are smaller, so that the workers finish together.
                capacity = min(capacity, max(capacity // _SMALL_BATCH_DIVISOR, len(queue) // _TAIL_BATCH_DIVISOR))
            tasks: dict[str, _Task] = {}
            for change_id in priority_ids if is_priority_batch else itertools.chain(priority_ids, queue):
                tasks[change_id] = queue[change_id]
                capacity -= queue[change_id].weight
                if capacity <= 0:
                    break
            for change_id in tasks:
                del queue[change_id]
                if stage == Stage.VLM:
                    self._active_vlm_requests[change_id] = worker.process
            self._running_batch_count += 1
            return list(tasks.values())

    def _compute_cache_key(self, stage: Stage, task: _Task) -> str:
        change = task.change
        if not change.is_readable:
            return change.id
        stage_key = STAGES[stage].get_cache_key(self._settings, self._enabled_stages)
        suffixes = change.path.rpartition("/")[2].partition(".")[2]
        content_key = suffixes, change.format, change.part.kind, get_identity(change.old), get_identity(change.new)
        return compute_fingerprint(compute_code_version(), stage, stage_key, content_key, task.previous_error)

    def _analyze_with_cache(self, worker: _Worker, tasks: Sequence[_Task]) -> list[Analysis]:
        keys = [self._compute_cache_key(worker.stage, task) for task in tasks]
        analyses = self._cache.read_analyses(keys)
        if uncached_tasks := {key: task for key, task in zip(keys, tasks, strict=True) if key not in analyses}:
            computed = dict(zip(uncached_tasks, self._run_tasks(worker, list(uncached_tasks.values())), strict=True))
            self._yield_to_ui()
            # An earlier stage's error, such as missing OCR, is part of the key. This stage's errors are not cached.
            self._cache.write_analyses(
                {
                    key: result
                    for key, result in computed.items()
                    if result.model_error == uncached_tasks[key].previous_error
                }
            )
            analyses |= computed
        return [analyses[key] for key in keys]

    def _run_tasks(self, worker: _Worker, tasks: Sequence[_Task]) -> list[Analysis]:
        """Return one analysis per task. That of a task which fails has `model_error` set."""
        stage = worker.stage
        if stage in self._unavailable_stage_errors:
            return [task.create_failed_result(stage, self._unavailable_stage_errors[stage]) for task in tasks]
        try:
            loaded = list(zip(tasks, self._load_pairs([task.change for task in tasks]), strict=True))
            self._yield_to_ui()
            inputs = [
                StageInput(pair, task.previous_analysis) for task, pair in loaded if isinstance(pair, SnapshotPair)
            ]
            request = BatchRequest(stage, self._settings, inputs)
            results = iter(worker.process.run_batch(request, self._listener.on_progress) if inputs else ())
        except ModelUnavailableError as error:
            self._unavailable_stage_errors[stage] = str(error)
            self._listener.on_progress("")
            return self._run_tasks(worker, tasks)
        except (SnaptuiError, OSError) as error:
            if len(tasks) == 1 or self._is_closed:
                return [task.create_failed_result(stage, str(error)) for task in tasks]
            # Bisect the batch to isolate the task that fails.
            middle = len(tasks) // 2
            return self._run_tasks(worker, tasks[:middle]) + self._run_tasks(worker, tasks[middle:])
        return [
            next(results) if isinstance(pair, SnapshotPair) else task.create_failed_result(stage, str(pair))
            for task, pair in loaded
        ]

    def _publish_results(self, tasks: Sequence[_Task], analyses: Sequence[Analysis]) -> None:
        """Route each analysis, send it to the listener, and enqueue its change for the next stage."""
        stages_without_vlm = self._enabled_stages - {Stage.VLM}
        results = {
            task.change.id: route_analysis(
                analysis, stages_without_vlm if task.change.id in self._decided_ids else self._enabled_stages
            )
            for task, analysis in zip(tasks, analyses, strict=True)
        }
        if not self._is_closed:
            self._listener.on_results(results)
        for stage in self._enabled_stages:
            changes = [task.change for task in tasks if results[task.change.id].next_stage == stage]
            self._enqueue_tasks(stage, [_Task(change, results[change.id]) for change in changes])
