"""The table of stages and the routing between them.

Text passes through DIFF and ENTAILMENT, and images through DIFF, OCR and VLM. A stage requests its successor in
`Analysis.next_stage`, and `route_analysis` replaces that request with the stage that will run.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from snaptui.config.schema import ModelSettings
from snaptui.core.findings import Analysis, ContentType, Stage, create_unexplained_analysis
from snaptui.engine import stages
from snaptui.engine.stages import ModelSet, StageInput
from snaptui.formats.presentation import has_image_suffix


@dataclass(frozen=True, slots=True)
class StageDefinition:
    run: Callable[[Sequence[StageInput], ModelSet], list[Analysis]]
    batch_size: int
    get_cache_key: Callable[[ModelSettings, Collection[Stage]], tuple[object, ...]] = lambda _settings, _enabled: ()
    """Given the settings and the enabled stages, returns the values besides the content that affect the result."""
    fallback_stage: Stage | None = None
    """The stage that follows if this one is disabled or fails."""


# In execution order.
STAGES: Mapping[Stage, StageDefinition] = {
    Stage.DIFF: StageDefinition(stages.run_diff, batch_size=512),
    Stage.ENTAILMENT: StageDefinition(
        stages.run_entailment,
        batch_size=12,
        get_cache_key=lambda settings, _: (settings.embedding, settings.entailment, settings.similarity_threshold),
    ),
    # The vision model can label an image whose text OCR has not read.
    Stage.OCR: StageDefinition(stages.run_ocr, batch_size=1, fallback_stage=Stage.VLM),
    Stage.VLM: StageDefinition(
        stages.run_vlm,
        batch_size=1,
        # The result includes the findings of the OCR stage, if that is enabled.
        get_cache_key=lambda settings, enabled: (settings.vision, settings.vision_temperature, Stage.OCR in enabled),
    ),
}


def route_analysis(analysis: Analysis, enabled_stages: Collection[Stage]) -> Analysis:
    """Return `analysis` with `next_stage` set to the enabled stage that runs next, or to None if it is final."""
    stage = analysis.next_stage
    while stage is not None and stage not in enabled_stages:
        stage = STAGES[stage].fallback_stage
    return analysis if stage == analysis.next_stage else replace(analysis, next_stage=stage)


def create_failed_analysis(
    stage: Stage, error_message: str, previous_analysis: Analysis | None, *, path: str, edit_fingerprint: str
) -> Analysis:
    """Return `previous_analysis` with the error of `stage`, and a request for that stage's fallback.

    Without a previous analysis, the result has one unexplained finding, and `edit_fingerprint` is its only edit.
    """
    content_type: ContentType = "image" if has_image_suffix(path) else "binary"
    analysis = previous_analysis or create_unexplained_analysis(content_type, error_message, edit_fingerprint)
    return replace(analysis, next_stage=STAGES[stage].fallback_stage, model_error=error_message)
