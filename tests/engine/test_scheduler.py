"""The scheduler's routing, batching and caching, with fake worker processes."""

import threading
from collections import defaultdict
from contextlib import closing

import pytest
from support import create_pair

from snaptui.config.schema import ModelSettings
from snaptui.core.changes import REGULAR_MODE, WHOLE_FILE, Change, Version
from snaptui.core.errors import ModelUnavailableError, SnaptuiError
from snaptui.core.findings import Analysis, Stage
from snaptui.engine.process import WorkerProcess
from snaptui.engine.scheduler import Listener, Scheduler

MODEL_STAGES = (Stage.ENTAILMENT, Stage.OCR, Stage.VLM)
TIMEOUT_SECONDS = 30


def create_changes(*paths):
    """Each change has its path as its id."""
    old = Version(REGULAR_MODE, "old")
    return [Change(path, path, path, WHOLE_FILE, old, Version(REGULAR_MODE, path), "working", False) for path in paths]


def load_pairs(changes):
    paths = [change.path for change in changes]
    return [SnaptuiError("deleted") if path == "deleted.txt" else create_pair("", "", path) for path in paths]


class FakePipeline:
    """Replaces `WorkerProcess.run_batch`, and records the batches and the published results."""

    def __init__(self, state_directory):
        self.state_directory = state_directory
        self.batches, self.results = defaultdict(list), defaultdict(list)
        self.errors = {}
        """The exception to raise, by (stage, path)."""
        self.blocked_stage, self.blocked_event, self.resume_event = None, threading.Event(), threading.Event()

    def run_batch(self, request, _on_progress):
        stage, paths = request.stage, [stage_input.pair.path for stage_input in request.inputs]
        self.batches[stage].append(paths)
        if stage == self.blocked_stage:
            self.blocked_event.set()
            assert self.resume_event.wait(TIMEOUT_SECONDS)
        for path in paths:
            if error := self.errors.get((stage, path)):
                raise error
        successors = {
            (Stage.DIFF, "txt"): Stage.ENTAILMENT,
            (Stage.DIFF, "png"): Stage.OCR,
            (Stage.OCR, "png"): Stage.VLM,
        }
        return [Analysis("text", (), frozenset(), next_stage=successors.get((stage, path[-3:]))) for path in paths]

    def open_scheduler(self, enabled_stages=MODEL_STAGES, **settings):
        def record_results(results):
            for change_id, analysis in results.items():
                self.results[change_id].append(analysis)

        directory, listener = self.state_directory, Listener(record_results, lambda _: None)
        return closing(Scheduler(directory, directory, load_pairs, ModelSettings(**settings), enabled_stages, listener))

    def analyze(self, *paths, **options):
        with self.open_scheduler(**options) as scheduler:
            scheduler.submit(create_changes(*paths))
            scheduler.wait()

    def submit_behind_blocked_batch(self, scheduler, stage, first_path, *queued_paths):
        """Return when `stage` is blocked on `first_path` and has `queued_paths` in its queue."""
        self.blocked_stage = stage
        scheduler.submit(create_changes(first_path))
        assert self.blocked_event.wait(TIMEOUT_SECONDS)
        scheduler.submit(create_changes(*queued_paths))
        with scheduler._condition:
            assert scheduler._condition.wait_for(
                lambda: len(scheduler._queues[stage]) == len(queued_paths), TIMEOUT_SECONDS
            )

    def resume_and_wait(self, scheduler):
        self.resume_event.set()
        scheduler.wait()

    def get_next_stages(self, path):
        return [analysis.next_stage for analysis in self.results[path]]


@pytest.fixture
def pipeline(tmp_path, monkeypatch):
    fake = FakePipeline(tmp_path)
    monkeypatch.setattr(WorkerProcess, "run_batch", fake.run_batch)
    return fake


@pytest.mark.parametrize(
    ("path", "enabled_stages", "expected_next_stages"),
    [
        ("a.txt", MODEL_STAGES, [Stage.ENTAILMENT, None]),
        ("a.txt", [], [None]),
        ("a.png", MODEL_STAGES, [Stage.OCR, Stage.VLM, None]),
        ("a.png", [Stage.OCR], [Stage.OCR, None]),
        ("a.png", [Stage.VLM], [Stage.VLM, None]),
    ],
)
def test_next_stage_is_set_only_if_another_result_follows(pipeline, path, enabled_stages, expected_next_stages):
    pipeline.analyze(path, enabled_stages=enabled_stages)
    assert pipeline.get_next_stages(path) == expected_next_stages


def test_unavailable_stage_is_tried_once_and_its_fallback_runs(pipeline):
    pipeline.errors = {(Stage.OCR, path): ModelUnavailableError("no OCR") for path in ("a.png", "b.png")}
    pipeline.analyze("a.png", "b.png")
    assert (len(pipeline.batches[Stage.OCR]), len(pipeline.batches[Stage.VLM])) == (1, 2)
    assert [analysis.model_error for analysis in pipeline.results["b.png"][:2]] == [None, "no OCR"]


def test_failure_of_one_change_does_not_affect_the_rest_of_its_batch(pipeline):
    pipeline.errors = {(Stage.DIFF, "b.txt"): SnaptuiError("crashed")}
    paths = ["a.txt", "b.txt", "deleted.txt", "c.txt"]
    pipeline.analyze(*paths, enabled_stages=[])
    assert [pipeline.results[path][-1].model_error for path in paths] == [None, "crashed", "deleted", None]


def test_results_are_cached_but_failures_are_retried(pipeline):
    pipeline.errors = {(Stage.ENTAILMENT, "b.txt"): SnaptuiError("crashed")}
    pipeline.analyze("a.txt", "b.txt")
    pipeline.batches.clear()
    pipeline.analyze("a.txt", "b.txt")
    assert pipeline.batches == {Stage.ENTAILMENT: [["b.txt"]]}


@pytest.mark.parametrize(
    ("options", "recomputed_stages"),
    [
        ({"similarity_threshold": 0.9}, {Stage.ENTAILMENT}),
        ({"entailment": "other"}, {Stage.ENTAILMENT}),
        ({"vision": "other"}, {Stage.VLM}),
        ({"enabled_stages": [Stage.VLM]}, {Stage.VLM}),
        ({"vision_timeout": 1}, set()),
    ],
)
def test_setting_invalidates_only_the_stages_that_depend_on_it(pipeline, options, recomputed_stages):
    pipeline.analyze("a.txt", "a.png")
    pipeline.batches.clear()
    pipeline.analyze("a.txt", "a.png", **options)
    assert pipeline.batches.keys() == recomputed_stages


def test_prioritized_change_runs_next_and_alone_in_a_model_stage(pipeline):
    with pipeline.open_scheduler() as scheduler:
        pipeline.submit_behind_blocked_batch(scheduler, Stage.ENTAILMENT, "a.txt", "b.txt", "c.txt", "d.txt")
        scheduler.prioritize(["d.txt"])
        pipeline.resume_and_wait(scheduler)
    assert pipeline.batches[Stage.ENTAILMENT] == [["a.txt"], ["d.txt"], ["b.txt", "c.txt"]]


def test_canceled_change_is_removed_from_its_queue(pipeline):
    with pipeline.open_scheduler() as scheduler:
        pipeline.submit_behind_blocked_batch(scheduler, Stage.ENTAILMENT, "a.txt", "b.txt", "c.txt")
        scheduler.cancel(["b.txt"])
        pipeline.resume_and_wait(scheduler)
    assert pipeline.batches[Stage.ENTAILMENT] == [["a.txt"], ["c.txt"]]


def test_decided_change_runs_last_in_ocr_and_skips_vlm(pipeline):
    with pipeline.open_scheduler() as scheduler:
        pipeline.submit_behind_blocked_batch(scheduler, Stage.OCR, "a.png", "b.png", "c.png")
        scheduler.deprioritize(["b.png"])
        pipeline.resume_and_wait(scheduler)
    assert pipeline.batches[Stage.OCR] == [["a.png"], ["c.png"], ["b.png"]]
    assert pipeline.get_next_stages("b.png") == [Stage.OCR, None]


def test_change_decided_while_queued_for_vlm_gets_a_final_result(pipeline):
    with pipeline.open_scheduler([Stage.VLM]) as scheduler:
        pipeline.submit_behind_blocked_batch(scheduler, Stage.VLM, "a.png", "b.png")
        scheduler.deprioritize(["b.png"])
        pipeline.resume_and_wait(scheduler)
    assert (pipeline.batches[Stage.VLM], pipeline.get_next_stages("b.png")) == ([["a.png"]], [Stage.VLM, None])
