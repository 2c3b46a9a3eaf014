"""The stage table, its routing, and the in-process runner."""

from dataclasses import replace
from pathlib import Path

import pytest
from support import analyze_pair, create_pair, draw_image

import snaptui
from snaptui.core.categories import Category
from snaptui.core.errors import ModelUnavailableError
from snaptui.core.findings import Analysis, Stage
from snaptui.engine.cache import ANALYSIS_PACKAGES
from snaptui.engine.in_process import InProcessRunner
from snaptui.engine.pipeline import STAGES, create_failed_analysis, route_analysis

PROSE_PAIR = create_pair("Please restart the router.", "Please reboot the router.")
NUMBER_PAIR = create_pair("n: 1", "n: 2")
IMAGE_PAIR = create_pair(draw_image("$64.50"), draw_image("$94.50"), "goldens/a.png")


def create_analysis(next_stage):
    return Analysis("image", (), frozenset(), next_stage=next_stage)


@pytest.fixture
def fake_stage(monkeypatch):
    """Replace the run function of a stage. Returns the list to which each batch's pairs are appended."""

    def replace_run_function(stage, error=None):
        batches = []

        def run(inputs, _models):
            batches.append([stage_input.pair for stage_input in inputs])
            if error:
                raise error
            return [replace(item.previous_analysis, next_stage=None, explanation=stage) for item in inputs]

        monkeypatch.setitem(STAGES, stage, replace(STAGES[stage], run=run))
        return batches

    return replace_run_function


def test_table_defines_every_stage_in_execution_order():
    assert list(STAGES) == list(Stage)


@pytest.mark.parametrize(
    ("requested_stage", "enabled_stages", "expected_stage"),
    [
        (None, [Stage.ENTAILMENT, Stage.OCR, Stage.VLM], None),
        (Stage.ENTAILMENT, [Stage.ENTAILMENT], Stage.ENTAILMENT),
        (Stage.ENTAILMENT, [Stage.OCR, Stage.VLM], None),
        (Stage.OCR, [Stage.OCR, Stage.VLM], Stage.OCR),
        (Stage.OCR, [Stage.VLM], Stage.VLM),
        (Stage.OCR, [], None),
        (Stage.VLM, [Stage.OCR], None),
    ],
)
def test_disabled_stage_is_replaced_by_its_fallback(requested_stage, enabled_stages, expected_stage):
    assert route_analysis(create_analysis(requested_stage), enabled_stages) == create_analysis(expected_stage)


@pytest.mark.parametrize(("stage", "fallback"), [(Stage.ENTAILMENT, None), (Stage.OCR, Stage.VLM), (Stage.VLM, None)])
def test_failed_stage_keeps_previous_analysis_and_requests_its_fallback(stage, fallback):
    previous_analysis = replace(analyze_pair("n: 1", "n: 2"), next_stage=stage)
    analysis = create_failed_analysis(stage, "error", previous_analysis, path="a.txt", edit_fingerprint="id")
    assert analysis == replace(previous_analysis, next_stage=fallback, model_error="error")


@pytest.mark.parametrize(("path", "category"), [("a.png", Category.UNKNOWN), ("a.txt", Category.OTHER)])
def test_failed_diff_stage_gives_a_finding_that_cannot_be_ignored(path, category):
    analysis = create_failed_analysis(Stage.DIFF, "error", None, path=path, edit_fingerprint="id")
    assert ([finding.category for finding in analysis.findings], analysis.next_stage) == ([category], None)


def test_runner_sends_only_prose_to_entailment_and_preserves_order(fake_stage):
    batches = fake_stage(Stage.ENTAILMENT)
    analyses = InProcessRunner(None, [Stage.ENTAILMENT]).analyze_pairs([PROSE_PAIR, NUMBER_PAIR, PROSE_PAIR])
    assert [analysis.explanation for analysis in analyses] == [Stage.ENTAILMENT, None, Stage.ENTAILMENT]
    assert batches == [[PROSE_PAIR, PROSE_PAIR]]


def test_runner_returns_final_diff_results_when_no_stage_is_enabled():
    analyses = InProcessRunner(None, []).analyze_pairs([PROSE_PAIR, IMAGE_PAIR])
    assert [analysis.next_stage for analysis in analyses] == [None, None]


def test_runner_tries_an_unavailable_stage_once_and_runs_its_fallback(fake_stage):
    ocr_batches = fake_stage(Stage.OCR, ModelUnavailableError("no OCR"))
    fake_stage(Stage.VLM)
    analyses = InProcessRunner(None, [Stage.OCR, Stage.VLM]).analyze_pairs([IMAGE_PAIR, IMAGE_PAIR])
    assert [(analysis.model_error, analysis.explanation) for analysis in analyses] == [("no OCR", Stage.VLM)] * 2
    assert len(ocr_batches) == 1


@pytest.mark.parametrize("package", ANALYSIS_PACKAGES)
def test_package_in_the_cache_version_exists(package):
    assert (Path(snaptui.__file__).parent / package / "__init__.py").is_file()
