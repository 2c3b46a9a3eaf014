"""`snaptui check`."""

import gc
from collections.abc import Collection
from contextlib import closing

import click

from snaptui.cli.console import create_progress_printer, print_warning
from snaptui.core.findings import Stage, Verdict
from snaptui.reports import github_report, json_report, markdown_report, text_report
from snaptui.review.queue import Queue
from snaptui.review.review import Review

_MIN_FAILING_VERDICTS = {"any": Verdict.COSMETIC, "unsure": Verdict.UNSURE, "changed": Verdict.CHANGED}


def analyze_changes(review: Review, enabled_stages: Collection[Stage]) -> Queue:
    """Run the analysis to completion, close `review`, and return its queue."""
    gc.disable()  # Nearly every object lives until the process exits, so collections would find nothing.
    with closing(review):
        review.start_analysis(enabled_stages, on_progress=create_progress_printer())
        review.wait_for_analysis()
    return review.build_queue()


def run_check(review: Review, output_format: str, fail_on: str, *, use_models: bool, use_vlm: bool) -> int:
    enabled_stages = [Stage.ENTAILMENT, Stage.OCR] if use_models else []
    queue = analyze_changes(review, [*enabled_stages, Stage.VLM] if use_vlm else enabled_stages)
    analyses = [item.analysis for item in queue.items if item.analysis]
    model_errors = dict.fromkeys(analysis.model_error for analysis in analyses)
    model_names = {analysis.vision_model for analysis in analyses} - {None, review.config.models.vision}
    model_notes = (f"The labels are from {name}. To use another model, set models.vision." for name in model_names)
    for warning in filter(None, (*review.notes, *model_errors, *model_notes)):
        print_warning(warning)
    match output_format:
        case "json":
            click.echo(json_report.format_report(review, queue, include_vlm_fields=use_vlm))
        case "markdown":
            click.echo(markdown_report.format_report(queue, review.unreviewed))
        case "github":
            click.echo(github_report.format_report(review, queue))
        case _:
            click.echo(text_report.format_report(queue, review.unreviewed))
    if fail_on == "never":
        return 0
    verdicts = (item.verdict for item in queue.items if item.needs_review)
    has_failure = any(verdict is None or verdict >= _MIN_FAILING_VERDICTS[fail_on] for verdict in verdicts)
    return 1 if has_failure or review.staged_pending else 0
