"""The function that runs each stage. Each imports its own libraries, so a worker loads only those of its stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from snaptui.config.schema import ModelSettings
from snaptui.core.errors import ModelRequestError
from snaptui.core.findings import Analysis
from snaptui.formats.presentation import SnapshotPair
from snaptui.models import ProgressCallback

if TYPE_CHECKING:
    from snaptui.models.ocr import LineReader
    from snaptui.models.text import LocalTextModels
    from snaptui.models.vision import VisionModel


class ModelSet:
    """The models that the stages use. Each is imported and created on first access."""

    def __init__(self, settings: ModelSettings, on_progress: ProgressCallback = lambda _: None) -> None:
        self._settings, self._on_progress = settings, on_progress

    @cached_property
    def text(self) -> LocalTextModels:
        from snaptui.models.text import LocalTextModels

        return LocalTextModels(self._settings, self._on_progress)

    @cached_property
    def ocr(self) -> LineReader:
        from snaptui.models.ocr import LineReader

        return LineReader()

    @cached_property
    def vision(self) -> VisionModel:
        from snaptui.models.vision import VisionModel

        return VisionModel(self._settings)


@dataclass(frozen=True)
class StageInput:
    pair: SnapshotPair
    previous_analysis: Analysis | None = None
    """The result of the preceding stage. The OCR and VLM stages require it."""


def run_diff(inputs: Sequence[StageInput], _models: ModelSet) -> list[Analysis]:
    from snaptui.analysis.diff import analyze_diff

    return [analyze_diff(stage_input.pair) for stage_input in inputs]


def run_entailment(inputs: Sequence[StageInput], models: ModelSet) -> list[Analysis]:
    from snaptui.analysis.diff import add_mode_finding
    from snaptui.analysis.text.compare import apply_entailment, compare_texts

    pairs = [stage_input.pair for stage_input in inputs]
    analyses = apply_entailment(list(map(compare_texts, pairs)), models.text)
    return list(map(add_mode_finding, analyses, pairs, strict=True))


def run_ocr(inputs: Sequence[StageInput], models: ModelSet) -> list[Analysis]:
    from snaptui.analysis.image.ocr import apply_ocr

    return [apply_ocr(*_get_analysis_and_images(stage_input), models.ocr.read_lines) for stage_input in inputs]


def run_vlm(inputs: Sequence[StageInput], models: ModelSet) -> list[Analysis]:
    from snaptui.analysis.image.vlm import apply_vlm_labels

    analyses = []
    for analysis, old_image, new_image in map(_get_analysis_and_images, inputs):
        try:
            labelled_analysis = apply_vlm_labels(analysis, old_image, new_image, models.vision.request_reply)
            analyses.append(replace(labelled_analysis, vision_model=models.vision.name))
        except ModelRequestError as error:
            analyses.append(replace(analysis, next_stage=None, model_error=str(error)))
    return analyses


def _get_analysis_and_images(stage_input: StageInput) -> tuple[Analysis, bytes, bytes]:
    assert stage_input.previous_analysis is not None
    return stage_input.previous_analysis, stage_input.pair.old or b"", stage_input.pair.new or b""
