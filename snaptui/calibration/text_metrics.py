"""Evaluates labelled text pairs with snaptui and with the published method for semantic snapshots.

The published method passes a pair if its cosine similarity is at least PUBLISHED_THRESHOLD and its numbers are equal.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from snaptui.calibration.pairs import LabelledTextPair
from snaptui.core.errors import ModelUnavailableError
from snaptui.core.findings import Analysis, Stage, Verdict
from snaptui.engine.in_process import InProcessRunner
from snaptui.engine.stages import ModelSet

PUBLISHED_THRESHOLD = 0.74
THRESHOLD_MARGIN = 0.05

_NUMBER_PATTERN = re.compile(r"[$€£]?\d+(?:[.,:]\d+)*(?:%| ?[AaPp][Mm]\b)?")


@dataclass(frozen=True, slots=True)
class TextResult:
    pair: LabelledTextPair
    analysis: Analysis
    passes_snaptui: bool
    passes_published_method: bool

    @property
    def similarity(self) -> float:
        return self.analysis.scores.similarity or 0.0


def evaluate_text_pairs(pairs: Sequence[LabelledTextPair], models: ModelSet) -> list[TextResult]:
    snapshot_pairs = [pair.to_snapshot_pair() for pair in pairs]
    # Every pair needs a similarity score, but DIFF would route only prose to the stage that computes it.
    analyses = list(InProcessRunner(models, ()).analyze_pairs(snapshot_pairs, first_stage=Stage.ENTAILMENT))
    if error_message := next((analysis.model_error for analysis in analyses if analysis.model_error), None):
        raise ModelUnavailableError(error_message)
    # The published method embeds only as much of each text as fits the model's input.
    old_vectors = models.text.embed_truncated([(pair.old or b"").decode() for pair in snapshot_pairs])
    new_vectors = models.text.embed_truncated([(pair.new or b"").decode() for pair in snapshot_pairs])
    return [
        TextResult(
            pair,
            analysis,
            passes_snaptui=pair.old == pair.new or analysis.verdict <= Verdict.REWORDED,
            passes_published_method=float(old_vector @ new_vector) >= PUBLISHED_THRESHOLD and _has_same_numbers(pair),
        )
        for pair, analysis, old_vector, new_vector in zip(pairs, analyses, old_vectors, new_vectors, strict=True)
    ]


def _has_same_numbers(pair: LabelledTextPair) -> bool:
    return Counter(_NUMBER_PATTERN.findall(pair.old)) == Counter(_NUMBER_PATTERN.findall(pair.new))


def recommend_threshold(results: Sequence[TextResult]) -> float | None:
    """Return the lowest similarity of a paraphrase minus THRESHOLD_MARGIN, rounded down to two decimals.

    Use all harmless pairs if none is of kind "paraphrase", and return None if no pair is harmless.
    """
    harmless_results = [result for result in results if result.pair.is_harmless]
    paraphrase_results = [result for result in harmless_results if result.pair.kind == "paraphrase"]
    scores = [result.similarity for result in paraphrase_results or harmless_results]
    return max(0.0, math.floor(round((min(scores) - THRESHOLD_MARGIN) * 100, 6)) / 100) if scores else None
