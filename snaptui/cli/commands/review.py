"""`snaptui review`, the default command."""

import gc
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from snaptui.cli.console import has_terminal, print_line, print_unreviewed
from snaptui.core.errors import SnaptuiError
from snaptui.review import summaries
from snaptui.review.review import Review


def run_review(
    paths: Sequence[str], staged: bool, base: str | None, ignored_categories: Sequence[str], *, use_models: bool
) -> int:
    # Textual draws on stderr.
    if not has_terminal() or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        Review.open(paths, staged, base, ignored_categories)  # Report an invalid path or config first.
        raise SnaptuiError(
            "The reviewer needs a terminal. Without one, use `snaptui check`, `snaptui accept` and `snaptui reject`."
        )
    gc.disable()  # Start-up creates no garbage. `run_reviewer` enables collection again.
    # The scan waits for git while this thread imports Textual.
    with ThreadPoolExecutor(1) as pool:
        review_future = pool.submit(Review.open, paths, staged, base, ignored_categories, eager=False)
        pool.submit(lambda: review_future.result().branch_name)  # Cache it for the status bar.
        from snaptui.tui.launch import run_reviewer

    review = review_future.result()
    run_reviewer(review, use_models=use_models)
    review.read_deferred_goldens()
    print_line(f"{summaries.format_totals(review.list_items(), seen_only=base is not None)}.")
    print_unreviewed(review.unreviewed)
    if any(item.decision_state == "rejected" for item in review.list_items()):
        print_line("Tests whose snapshots you rejected will fail until you fix the code and update them again.")
    return 0
