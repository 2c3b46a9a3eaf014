"""`snaptui calibrate`."""

from collections.abc import Sequence
from pathlib import Path

from snaptui.calibration import tables
from snaptui.calibration.image_metrics import LabelledAnalysis, compute_classification_metrics
from snaptui.calibration.pairs import (
    PAIRS_FILE,
    LabelledImagePair,
    LabelledTextPair,
    parse_image_pair,
    parse_text_pair,
    read_rows,
)
from snaptui.calibration.text_metrics import evaluate_text_pairs, recommend_threshold
from snaptui.cli.console import create_progress_printer, print_line, print_warning
from snaptui.config.editing import get_config_file, save_similarity_threshold
from snaptui.config.schema import ModelSettings, load_config
from snaptui.core.errors import SnaptuiError
from snaptui.core.findings import Stage
from snaptui.core.text import format_count
from snaptui.engine.in_process import InProcessRunner
from snaptui.engine.stages import ModelSet
from snaptui.git.repo import find_project_root

_MIN_PAIRS_PER_LABEL = 20


def run_calibrate(data_path: Path | None, *, save_threshold: bool) -> int:
    root = find_project_root(Path.cwd())
    config, data_path = load_config(root), data_path or root / PAIRS_FILE
    file = data_path / "labels.jsonl" if data_path.is_dir() else data_path
    rows = read_rows(file)
    _, first_row = rows[0]
    if "categories" in first_row:
        if save_threshold:
            raise SnaptuiError(f"--write saves a threshold for text, but {file} lists images. Remove --write.")
        _calibrate_images([parse_image_pair(file, location, row) for location, row in rows], config.models)
        return 0
    threshold = _calibrate_text([parse_text_pair(file, location, row) for location, row in rows], config.models)
    if save_threshold:
        if threshold is None:
            raise SnaptuiError(f"Cannot recommend a threshold: {file} has no harmless pair. Add some.")
        config_file = get_config_file(root, config)
        save_similarity_threshold(config_file, threshold)
        print_line(f"Wrote models.similarity_threshold = {threshold} to {config_file}.")
    return 0


def _calibrate_text(pairs: Sequence[LabelledTextPair], settings: ModelSettings) -> float | None:
    """Print the results for `pairs`, and return the recommended similarity threshold."""
    results = evaluate_text_pairs(pairs, ModelSet(settings, create_progress_printer()))
    threshold = recommend_threshold(results)
    for line in tables.format_text_tables(results, threshold):
        print_line(line)
    for is_harmless, noun in (True, "harmless pair"), (False, "real change"):
        if (pair_count := sum(pair.is_harmless == is_harmless for pair in pairs)) < _MIN_PAIRS_PER_LABEL:
            print_warning(f"Too few pairs: {format_count(pair_count, noun)}. Label at least {_MIN_PAIRS_PER_LABEL}.")
    return threshold


def _calibrate_images(pairs: Sequence[LabelledImagePair], settings: ModelSettings) -> None:
    runner = InProcessRunner(ModelSet(settings), [Stage.OCR, Stage.VLM])
    results, printed_errors = [], set()
    for pair, analysis in zip(pairs, runner.analyze_pairs(pair.read_snapshot_pair() for pair in pairs), strict=True):
        results.append(LabelledAnalysis(pair.categories, pair.also_plausible, analysis))
        if analysis.model_error and analysis.model_error not in printed_errors:
            printed_errors.add(analysis.model_error)
            print_warning(analysis.model_error)
        measured = {finding.category for finding in analysis.findings if finding.source == "measured"}
        if measured - set(pair.also_plausible) != set(pair.categories):
            measured_names = ", ".join(sorted(measured)) or "nothing"
            print_line(f"{pair.name}: expected {', '.join(pair.categories)}; measured {measured_names}")
    metrics = compute_classification_metrics(results)
    for line in tables.format_image_table(metrics):
        print_line(line)
    name = next((f", {name}," for result in results if (name := result.analysis.vision_model)), "")
    print_line(f"The vision model{name} labelled {format_count(metrics['vlm'].pairs, 'pair')}.")
