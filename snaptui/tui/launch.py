"""Starting the reviewer, and stopping its background work when it exits."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from textual.worker import WorkerFailed

from snaptui.formats.presentation import has_image_suffix
from snaptui.review.review import Review
from snaptui.tui.app import ReviewerApp
from snaptui.tui.graphics import probe_graphics

_WHITE_ANSI_COLORS = ("7", "15")
_GC_THRESHOLD_ALLOCATIONS = 20_000


def run_reviewer(review: Review, *, use_models: bool, is_committing: bool = False) -> None:
    # The probe doubles the time to the first screen, so it runs only if there is an image to display.
    listing = review.state.scan.deferred_listing
    paths = listing.goldens if listing else (change.path for change in review.changes.values())
    graphics = probe_graphics() if any(map(has_image_suffix, paths)) else None
    app = ReviewerApp(review, use_models=use_models, is_committing=is_committing, graphics=graphics)
    # Some terminals report their background color in the last field of COLORFGBG.
    if "TEXTUAL_THEME" not in os.environ and os.environ.get("COLORFGBG", "").rpartition(";")[2] in _WHITE_ANSI_COLORS:
        app.theme = "textual-light"
    # Garbage collection stops every thread. The existing objects are long-lived, and excluding them keeps it short.
    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD_ALLOCATIONS)
    gc.enable()
    with closing(review), _replace_unencodable_characters():
        app.run()
    # Textual returns normally after a crash, and has no public attribute for the exception.
    if (error := app._exception) is not None:
        raise error.error if isinstance(error, WorkerFailed) else error


@contextmanager
def _replace_unencodable_characters() -> Iterator[None]:
    """On a terminal that is not UTF-8, the default backslash escapes are wider than one cell and break the layout."""
    stream = sys.__stderr__
    assert isinstance(stream, io.TextIOWrapper)
    error_handler = stream.errors
    stream.reconfigure(errors="replace")
    try:
        yield
    finally:
        stream.reconfigure(errors=error_handler)
