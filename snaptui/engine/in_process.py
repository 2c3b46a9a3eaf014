"""Runs the pipeline synchronously and without the cache, for `snaptui calibrate` and the pytest plugin."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import batched

from snaptui.core.errors import ModelUnavailableError
from snaptui.core.findings import Analysis, Stage
from snaptui.engine.pipeline import STAGES, create_failed_analysis, route_analysis
from snaptui.engine.stages import ModelSet, StageInput
from snaptui.formats.presentation import SnapshotPair


class InProcessRunner:
    def __init__(self, models: ModelSet, enabled_stages: Collection[Stage]) -> None:
        self._models, self._enabled_stages = models, enabled_stages
        self._unavailable_stage_errors: dict[Stage, str] = {}

    def analyze_pairs(self, pairs: Iterable[SnapshotPair], first_stage: Stage = Stage.DIFF) -> Iterator[Analysis]:
        """Yield the final analysis of each pair, in order. An unavailable model sets `model_error`."""
        batch_size = min(STAGES[stage].batch_size for stage in (first_stage, *self._enabled_stages))
        for batch in batched(pairs, batch_size, strict=False):
            analyses = self._run_stage(first_stage, [StageInput(pair) for pair in batch])
            for stage in STAGES:
                if indexes := [index for index, analysis in enumerate(analyses) if analysis.next_stage == stage]:
                    inputs = [StageInput(batch[index], analyses[index]) for index in indexes]
                    for index, analysis in zip(indexes, self._run_stage(stage, inputs), strict=True):
                        analyses[index] = analysis
            yield from analyses

    def _run_stage(self, stage: Stage, inputs: Sequence[StageInput]) -> list[Analysis]:
        if error_message := self._unavailable_stage_errors.get(stage):
            analyses = [
                create_failed_analysis(
                    stage,
                    error_message,
                    stage_input.previous_analysis,
                    path=stage_input.pair.path,
                    edit_fingerprint=stage_input.pair.path,
                )
                for stage_input in inputs
            ]
        else:
            try:
                analyses = STAGES[stage].run(inputs, self._models)
            except ModelUnavailableError as error:
                self._unavailable_stage_errors[stage] = str(error)
                return self._run_stage(stage, inputs)
        return [route_analysis(analysis, self._enabled_stages) for analysis in analyses]
