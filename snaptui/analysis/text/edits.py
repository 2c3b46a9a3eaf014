"""Converting the differences of a text diff to edits."""

import re

from snaptui.analysis.text.diff.differences import CONTENT_KINDS, Difference, DifferenceKind
from snaptui.analysis.text.diff.inline import LINE_BREAKS
from snaptui.analysis.text.diff.segment_diff import BLANK_LINES
from snaptui.analysis.text.diff.structure import format_location
from snaptui.analysis.text.diff.summaries import describe_nesting, format_edit
from snaptui.analysis.text.diff.text_diff import Diff
from snaptui.analysis.text.rules.table import list_rules
from snaptui.analysis.text.rules.word_index import WordIndex
from snaptui.core.edits import TEXT_BOUNDARY, Edit
from snaptui.core.text import format_count

# A text with more differences was rewritten, and no pattern will explain it.
_MAX_GENERALIZED_DIFFERENCES = 2000
_MAX_CONTEXT_CHARACTERS = 120
# The next token or line break, the text through the next word, and the text through three and eight words.
_CONTEXTS = re.compile(
    r"(?=([^\S\n]*+(?:\w+|.))?)(?=(\W*?[\w\0]++)?)(?=((?:\W*?[\w\0]++){1,3})?)(?=((?:\W*?[\w\0]++){1,8})?)", re.DOTALL
)
_MAX_NEIGHBOR_CHARACTERS = 20
_NEIGHBOR = re.compile(r"[^\S\n]*(?:\w+|\S)?")


def create_edits(diff: Diff, *, generalizes: bool = True) -> list[Edit]:
    """Return one edit for each of `diff.differences`, in the same order. Without `generalizes`, only literal rules."""
    word_index = WordIndex(diff) if generalizes and len(diff.differences) <= _MAX_GENERALIZED_DIFFERENCES else None
    return [_create_edit(diff, difference, word_index) for difference in diff.differences]


def _create_edit(diff: Diff, difference: Difference, word_index: WordIndex | None) -> Edit:
    return Edit(
        diff.old.get_source(difference.old_start, difference.old_end),
        diff.new.get_source(difference.new_start, difference.new_end),
        list_rules(diff, difference, word_index),
        summarize_difference(diff, difference),
        format_location(difference.location),
        diff.old.get_source_offset(difference.old_start),
        diff.new.get_source_offset(difference.new_start),
        diff.get_line_number(difference),
        difference.kind is DifferenceKind.MOVE,
        *(_get_contexts(diff, difference) if word_index else ()),
    )


def _get_contexts(diff: Diff, difference: Difference) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if difference.kind is DifferenceKind.GENERATED_VALUE:  # It is renamed wherever it occurs.
        return ("",), ("",)
    if difference.kind not in CONTENT_KINDS:
        return (), ()
    text = diff.old.plain
    start, end = diff.old.get_plain_offset(difference.old_start), diff.old.get_plain_offset(difference.old_end)
    reversed_before = text[max(0, start - _MAX_CONTEXT_CHARACTERS) : start][::-1]
    after = text[end : end + _MAX_CONTEXT_CHARACTERS]
    if start < _MAX_CONTEXT_CHARACTERS:
        reversed_before += f"\n{TEXT_BOUNDARY}"
    if len(after) < _MAX_CONTEXT_CHARACTERS:
        after += TEXT_BOUNDARY
    before_match, after_match = _CONTEXTS.match(reversed_before), _CONTEXTS.match(after)
    assert before_match and after_match
    return tuple(context[::-1] for context in before_match.groups("")), after_match.groups("")


def summarize_difference(diff: Diff, difference: Difference) -> str:
    """Describe `difference` without its location."""
    old, new = diff.get_texts(difference)
    match difference.kind:
        case DifferenceKind.MOVE:
            return difference.detail
        case DifferenceKind.COLOR | DifferenceKind.STYLE:
            return f"style {difference.detail}"
        case DifferenceKind.ILLEGIBLE:
            return f"style {difference.detail} (illegible)"
        case DifferenceKind.ESCAPES:
            return "other escapes for the same cells"
        case DifferenceKind.WHITESPACE if difference.detail == BLANK_LINES:
            return f"{'−' if old else '+'} {format_count((old or new).count('\n'), 'blank line')}"
        case DifferenceKind.WHITESPACE if difference.detail:
            return LINE_BREAKS if "\n" in old + new else f"{difference.detail}: {format_edit(old, new)}"
        case DifferenceKind.WHITESPACE:
            return _describe_whitespace_in_value(diff, difference)
        case DifferenceKind.SEPARATOR:
            return format_edit(old, new)
        case DifferenceKind.NESTING:
            return describe_nesting(diff.get_new_line(difference))
        case DifferenceKind.KEY:
            return f"renamed {format_edit(old, new)}"
        case DifferenceKind.GENERATED_VALUE:
            return format_edit(old, new)
        case DifferenceKind.BROKEN_REFERENCE:
            return f"{format_edit(old, new)} (split or merged)"
        case DifferenceKind.TOKENS if new == f"{old}.0" and old.lstrip("-").isdigit():
            return f"{old}, now written as {new}"
        case DifferenceKind.BLOCK:
            old, new = (text.strip().removesuffix(",") or text.strip() for text in (old, new))
        case _ if old.split() != new.split():
            old, new = old.strip() or old, new.strip() or new
    return f"{format_edit(old, new)} ({difference.detail})" if difference.detail else format_edit(old, new)


def _describe_whitespace_in_value(diff: Diff, difference: Difference) -> str:
    """Include the adjacent words, as in `a·b → a··b`."""
    text, (old, new) = diff.old.plain, diff.get_texts(difference)
    start, end = diff.old.get_plain_offset(difference.old_start), diff.old.get_plain_offset(difference.old_end)
    before = _NEIGHBOR.findall(text[max(0, start - _MAX_NEIGHBOR_CHARACTERS) : start][::-1])[0][::-1]
    after = _NEIGHBOR.findall(text[end : end + _MAX_NEIGHBOR_CHARACTERS])[0]
    return format_edit(before + old + after, before + new + after)
