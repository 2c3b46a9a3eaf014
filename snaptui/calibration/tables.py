"""The tables that `snaptui calibrate` prints. A real change that passes is "missed"; a harmless pair is "cleared"."""

from collections.abc import Iterator, Mapping, Sequence

from snaptui.calibration.image_metrics import Metrics
from snaptui.calibration.text_metrics import PUBLISHED_THRESHOLD, THRESHOLD_MARGIN, TextResult
from snaptui.core.text import format_count, truncate

_PLOT_COLUMNS = 40
_LISTED_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def format_text_tables(results: Sequence[TextResult], recommended_threshold: float | None) -> Iterator[str]:
    yield from _format_similarity_ranges(results)
    yield ""
    yield _format_row("Similarity alone, at least", "missed", "cleared")
    for threshold in sorted({*_LISTED_THRESHOLDS, *([] if recommended_threshold is None else [recommended_threshold])}):
        label = f"{threshold:.2f}  recommended" if threshold == recommended_threshold else f"{threshold:.2f}"
        yield _format_pass_rates(label, results, [result for result in results if result.similarity >= threshold])
    if recommended_threshold is not None:
        yield f"Recommended threshold: {recommended_threshold:.2f}, the lowest paraphrase minus {THRESHOLD_MARGIN}."
    yield ""
    yield _format_row("Method", "missed", "cleared")
    label = f"published: cosine ≥ {PUBLISHED_THRESHOLD}, same digits"
    yield _format_pass_rates(label, results, [result for result in results if result.passes_published_method])
    yield _format_pass_rates("snaptui", results, [result for result in results if result.passes_snaptui])
    yield ""
    yield from _format_mistakes(results)


def _format_similarity_ranges(results: Sequence[TextResult]) -> Iterator[str]:
    yield f"{'Similarity by kind':<27}{'pairs':>5}  {'lowest':>6} {'highest':>7}  {'0':<{_PLOT_COLUMNS - 1}}1"
    scores_by_label: dict[tuple[str, str], list[float]] = {}
    for result in results:
        label = "harmless" if result.pair.is_harmless else "real"
        scores_by_label.setdefault((label, result.pair.kind), []).append(result.similarity)
    for (label, kind), scores in sorted(scores_by_label.items()):
        columns = {min(_PLOT_COLUMNS - 1, max(0, int(score * _PLOT_COLUMNS))) for score in scores}
        plot = "".join(
            "●" if column in columns else "─" if min(columns) < column < max(columns) else "·"
            for column in range(_PLOT_COLUMNS)
        )
        yield f"{truncate(kind, 17):<18}{label:<9}{len(scores):>5}  {min(scores):>6.3f} {max(scores):>7.3f}  {plot}"


def _format_row(label: str, missed: str, cleared: str) -> str:
    return f"{label:<42}{missed:<22}{cleared}"


def _format_pass_rates(label: str, results: Sequence[TextResult], passing_results: Sequence[TextResult]) -> str:
    def format_rate(*, is_harmless: bool) -> str:
        pass_count = sum(result.pair.is_harmless == is_harmless for result in passing_results)
        total = sum(result.pair.is_harmless == is_harmless for result in results)
        return f"{pass_count} of {total} ({pass_count / total:.1%})" if total else "0 of 0"

    return _format_row(label, format_rate(is_harmless=False), format_rate(is_harmless=True))


def _format_mistakes(results: Sequence[TextResult]) -> Iterator[str]:
    mistakes = [result for result in results if result.pair.is_harmless != result.passes_snaptui]
    yield f"snaptui made {format_count(len(mistakes), 'mistake')}" + (":" if mistakes else ".")
    for result in sorted(mistakes, key=lambda result: result.pair.is_harmless):
        pair, finding = result.pair, next(iter(result.analysis.findings), None)
        outcome = f"{finding.verdict.label}, {finding.category_name} {finding.summary}" if finding else "identical"
        yield f"  {'not cleared' if pair.is_harmless else 'MISSED':<12} {pair.name} ({pair.kind}): {outcome}"


def format_image_table(metrics_by_source: Mapping[str, Metrics]) -> Iterator[str]:
    yield f"{'':<19}" + "".join(f"{source:>10}" for source in metrics_by_source)
    for name in Metrics._fields:
        cells = (f"{getattr(metrics, name):g}" if metrics.pairs else "-" for metrics in metrics_by_source.values())
        yield f"{name.replace('_', ' ').replace('f1', 'F1'):<19}" + "".join(f"{cell:>10}" for cell in cells)
