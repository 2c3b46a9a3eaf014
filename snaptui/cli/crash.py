"""Writes an unexpected exception to a temporary Markdown file, for a bug report."""

import platform
import sys
import tempfile
import traceback

from snaptui import __version__


def write_crash_log(error: BaseException) -> str:
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", errors="backslashreplace", prefix="snaptui-crash-", suffix=".md", delete=False
    ) as log:
        log.write(f"snaptui {__version__}, Python {platform.python_version()}, {platform.platform()}\n\n")
        log.write(f"```\n{' '.join(['snaptui', *sys.argv[1:]])}\n\n{''.join(traceback.format_exception(error))}```\n")
    return log.name
