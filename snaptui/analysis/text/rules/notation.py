"""Edits of the notation, which leave every value as it is."""

import re
from collections.abc import Sequence

from snaptui.analysis.text.diff.blocks import REORDERED
from snaptui.analysis.text.diff.differences import Difference, DifferenceKind
from snaptui.analysis.text.diff.inline import is_in_string
from snaptui.analysis.text.diff.summaries import add_label, describe_nesting
from snaptui.analysis.text.diff.text_diff import Diff
from snaptui.analysis.text.rules.candidate import Candidate
from snaptui.analysis.text.rules.whitespace import WHITESPACE, is_border_resized, match_whitespace
from snaptui.core.changes import compute_fingerprint
from snaptui.core.edits import Edit, Rule

HARMLESS_METADATA = Rule("metadata", "headers, line endings and encoding")
_NOTATION = Rule("notation", "serializer notation")
_ESCAPES = Rule("escapes", "other ANSI escapes for the same cells")
_STYLES_ADDED = Rule("styles added", "ANSI styles added to plain text")
_STYLES_REMOVED = Rule("styles removed", "all ANSI styles removed")

_QUOTE = re.compile(r"""\\?["']""")
_TYPE_PREFIXES = {"Object": "{", "Array": "["}
_APOSTROPHE = re.compile(r"""\w["']\w""")
_INTERPOLATION = re.compile(r"""[^"'\n]{0,200}(?:\$[\w{(]|#\{)""")
_GENERATED = Rule("generated", "generated names and ids, renamed one-to-one")


def find_notation_rule(candidate: Candidate, diff: Diff, difference: Difference) -> Rule | None:
    """Return the only rule for `candidate`, or None if it changes content."""
    match difference.kind:
        case DifferenceKind.WHITESPACE:
            return match_whitespace(diff, difference)
        case DifferenceKind.NESTING:
            line = diff.get_new_line(difference)
            return Rule(compute_fingerprint("nesting", line, candidate.location), describe_nesting(line))
        case DifferenceKind.ESCAPES:
            return _ESCAPES
        case DifferenceKind.COLOR | DifferenceKind.STYLE if not (diff.old.has_styles and diff.new.has_styles):
            return _STYLES_ADDED if diff.new.has_styles else _STYLES_REMOVED
        case DifferenceKind.COLOR | DifferenceKind.STYLE | DifferenceKind.ILLEGIBLE:
            return Rule(f"style {difference.detail}", f"style {difference.detail}")
        case DifferenceKind.GENERATED_VALUE:
            return _GENERATED
        case DifferenceKind.BROKEN_REFERENCE:
            # Equal styles share a class name wherever they are. An id that is split at another key is another edit.
            label = "" if difference.detail == "{class}" else candidate.label
            return Rule(f"broken reference {label}", add_label("generated names or ids split or merged", label))
        case DifferenceKind.MOVE if difference.detail == REORDERED:
            # The order of a list's items can matter, so each list has its own rule.
            return Rule(f"move {candidate.label}", f"{candidate.label or 'blocks'} reordered")
        case DifferenceKind.MOVE:
            return Rule(difference.detail, difference.detail)
        case DifferenceKind.TOKENS if is_border_resized(candidate, diff, difference):
            return WHITESPACE
        case DifferenceKind.TOKENS if _is_serializer_notation(candidate, diff.old.text, difference):
            return _NOTATION
    return None


def _is_serializer_notation(candidate: Candidate, text: str, difference: Difference) -> bool:
    """Return whether only a type prefix such as `Object {`, the escaping of a quote or the quote style changed."""
    old, new, start, end = candidate.old, candidate.new, difference.old_start, difference.old_end
    if not (old and new):
        following = text[end : end + 2].lstrip()
        if bracket := _TYPE_PREFIXES.get(old or new):
            return following.startswith(bracket) and not is_in_string(text, start)
        return (old or new) == "\\" and following.startswith(('"', "'"))
    if not _QUOTE.search(old) or _QUOTE.sub("'", old) != _QUOTE.sub("'", new):
        return False
    return not (_APOSTROPHE.search(text, max(0, start - 1), end + 1) or _INTERPOLATION.match(text, end))


def drop_incidental_rules(edits: Sequence[Edit]) -> list[Edit]:
    """Edits that cannot affect what a snapshot displays need a row only if the snapshot has no other edit."""
    incidental = (HARMLESS_METADATA,), (_ESCAPES,)
    if all(edit.rules in incidental for edit in edits):
        return list(edits)
    return [edit._replace(rules=()) if edit.rules in incidental else edit for edit in edits]
