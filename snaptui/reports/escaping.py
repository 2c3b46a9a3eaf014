"""Escapes paths and snapshot text for output."""

from snaptui.core.text import make_printable


def escape_output(line: str) -> str:
    """Replace terminal control characters, and break up `##[command]`, which CI runners execute anywhere in a line."""
    return make_printable(line).replace("##[", "## [")
