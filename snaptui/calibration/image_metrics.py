"""Multi-label classification metrics for image pairs, as the LLMShot paper defines them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from snaptui.core.categories import Category, is_ignorable
from snaptui.core.findings import Analysis

_FINDING_SOURCES = {"measured": {"measured"}, "vlm": {"vlm"}, "both": {"measured", "vlm"}}


@dataclass(frozen=True, slots=True)
class LabelledAnalysis:
    expected: Collection[Category]
    also_plausible: Collection[Category]
    """A predicted category in this set is not a false positive, and substitutes for one missing expected category."""
    analysis: Analysis


class Metrics(NamedTuple):
    """One column of the printed table, in row order. The field names are the row labels."""

    pairs: int
    hit_rate: float
    """The fraction of pairs with at least one correct category."""
    precision: float
    recall: float
    f1: float
    labels_per_test: float
    unknown_rate: float
    """The fraction of pairs with an UNKNOWN finding."""
    ignore_compliance: float
    """The fraction of pairs whose first category can be ignored, which UNKNOWN cannot."""


def compute_classification_metrics(pairs: Sequence[LabelledAnalysis]) -> dict[str, Metrics]:
    """Return the metrics for "measured", "vlm" and "both". Those for "vlm" cover only the pairs that it labelled."""
    vlm_pairs = [pair for pair in pairs if any(finding.source == "vlm" for finding in pair.analysis.findings)]
    return {
        name: _compute_metrics(vlm_pairs if name == "vlm" else pairs, sources)
        for name, sources in _FINDING_SOURCES.items()
    }


def _compute_metrics(pairs: Sequence[LabelledAnalysis], sources: set[str]) -> Metrics:
    counts: Counter[str] = Counter()
    for pair in pairs:
        categories = [finding.category for finding in pair.analysis.findings if finding.source in sources]
        expected, plausible, predicted = set(pair.expected), set(pair.also_plausible), set(categories)
        substitute_count = min(len(expected - predicted), len((predicted & plausible) - expected))
        true_positives = len(expected & predicted) + substitute_count
        counts.update(
            true_positives=true_positives,
            positives=true_positives + len(predicted - expected - plausible),
            expected=len(expected),
            hits=true_positives > 0,
            labels=len(predicted),
            unknown=Category.UNKNOWN in predicted,
            ignorable=not categories or is_ignorable(categories[0]),
        )
    return Metrics(
        pairs=len(pairs),
        hit_rate=_compute_ratio(counts["hits"], len(pairs)),
        precision=_compute_ratio(counts["true_positives"], counts["positives"]),
        recall=_compute_ratio(counts["true_positives"], counts["expected"]),
        f1=_compute_ratio(2 * counts["true_positives"], counts["positives"] + counts["expected"]),
        labels_per_test=_compute_ratio(counts["labels"], len(pairs)),
        unknown_rate=_compute_ratio(counts["unknown"], len(pairs)),
        ignore_compliance=_compute_ratio(counts["ignorable"], len(pairs)),
    )


def _compute_ratio(numerator: int, denominator: int) -> float:
    return round(numerator / denominator, 3) if denominator else 0.0
