"""Whitespace that is only layout. Any other whitespace edit keeps its literal rule, and so its own row."""

import re

from snaptui.analysis.text.diff.canonical import CanonicalText
from snaptui.analysis.text.diff.differences import Difference
from snaptui.analysis.text.diff.inline import SPACING
from snaptui.analysis.text.diff.segment_diff import INDENTATION
from snaptui.analysis.text.diff.text_diff import Diff
from snaptui.analysis.text.rules.candidate import Candidate
from snaptui.core.edits import Rule

WHITESPACE = Rule("whitespace", "whitespace and line breaks")

_SPECIAL_SPACES = Rule("special spaces", "no-break or other non-ASCII spaces")
_BORDERS = re.compile(r"([─━═=-]){3,}\0\1{3,}")
_ERROR_MARKER = re.compile(r" *(?:\^|~~)")
_OPTIONAL_SPACE_NEIGHBOR = re.compile(r"[{}\[\](),:;=|/\u2500-\u257f]")
_MAX_BORDER_SEARCH_CHARACTERS = 500


def match_whitespace(diff: Diff, difference: Difference) -> Rule | None:
    """`difference` must be of the kind WHITESPACE. Inside a string, it has no `detail`."""
    if not difference.detail:
        return None
    old, new = diff.get_texts(difference)
    if not (old + new).isascii():
        return _SPECIAL_SPACES
    return WHITESPACE if "\n" in old + new or _is_layout_only(diff, difference) else None


def _is_layout_only(diff: Diff, difference: Difference) -> bool:
    if _ERROR_MARKER.match(diff.new.text, difference.new_end):  # Its column is the position of the error.
        return False
    if difference.detail == INDENTATION:
        return _is_indented(diff.old, difference.old_start) == _is_indented(diff.new, difference.new_start)
    return difference.detail != SPACING or not _is_word_boundary_change(diff, difference)


def _is_indented(text: CanonicalText, offset: int) -> bool:
    """Return whether the line at `offset` is nested in the previous line, as in a printed tree."""
    index, lines = text.get_line_index(offset), text.lines
    return index > 0 and bool(lines.contents[index - 1]) and lines.depths[index] > lines.depths[index - 1]


def _is_word_boundary_change(diff: Diff, difference: Difference) -> bool:
    """Return whether two tokens were joined or separated, as the CSS selector `.a .b` is in `.a.b`."""
    if difference.old_start < difference.old_end and difference.new_start < difference.new_end:
        return False
    neighbors = diff.old.text[difference.old_start - 1] + diff.old.text[difference.old_end : difference.old_end + 1]
    return not any(map(str.isspace, neighbors)) and not _OPTIONAL_SPACE_NEIGHBOR.search(neighbors)


def is_border_resized(candidate: Candidate, diff: Diff, difference: Difference) -> bool:
    """Return whether a horizontal line changed its length. Beside a number or in brackets, it is a progress bar."""
    if not _BORDERS.fullmatch(f"{candidate.old}\0{candidate.new}"):
        return False
    line = diff.old.lines.texts[diff.old.get_line_index(difference.old_start)]
    return not re.search(r"[\d\[]", line[:_MAX_BORDER_SEARCH_CHARACTERS])
