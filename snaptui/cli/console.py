"""Terminal output. Every line is escaped, so that paths and snapshot text cannot send control sequences."""

import io
import math
import os
import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from snaptui.core.text import format_count
from snaptui.reports.escaping import escape_output

if TYPE_CHECKING:
    from snaptui.models import ProgressCallback
    from snaptui.scan.listing import UnreviewedFile

_PROGRESS_INTERVAL_SECONDS = 3


def set_output_encodings() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, a pipe or a file defaults to the ANSI code page, which cannot encode "→".
            is_user_configured = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=stream.encoding if is_user_configured else "utf-8", errors="backslashreplace")


def has_terminal() -> bool:
    if not all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        return False
    try:
        os.get_terminal_size(sys.stdout.fileno())
    except OSError:  # On Windows, isatty() is true for NUL.
        return False
    return True


def print_line(line: str) -> None:
    click.echo(escape_output(line))


def print_warning(line: str) -> None:
    click.echo(f"snaptui: {escape_output(line)}", err=True)


def print_error(message: str) -> None:
    """Print `message`, which may have several lines, to stderr."""
    # git's stderr can quote a file name, and CI runners execute a line that starts with "::".
    lines = (escape_output(line).replace("::", ": :") for line in message.split("\n"))
    click.echo(f"snaptui: {'\n'.join(lines)}", err=True)


def print_unreviewed(files: Sequence[UnreviewedFile]) -> None:
    if files:
        from snaptui.reports.text_report import format_unreviewed

        print_warning(f"Not reviewed: {format_count(len(files), 'changed file')} that may contain snapshots.")
        click.echo("\n".join(format_unreviewed(files)), err=True)


def create_progress_printer() -> ProgressCallback:
    """Return a rate-limited callback. It always reports downloads, and other progress only if stderr is a terminal."""
    last_print_time = -math.inf

    def print_progress(line: str) -> None:
        nonlocal last_print_time
        is_reported = line.startswith("Downloading") or (line and sys.stderr.isatty())
        if is_reported and time.monotonic() - last_print_time > _PROGRESS_INTERVAL_SECONDS:
            last_print_time = time.monotonic()
            print_warning(line)

    return print_progress
