"""The alignment of two token sequences, with hunks that a reader recognizes as whole edits."""

import re
from collections.abc import Sequence

from snaptui.analysis.text.diff.alignment import DiffHunk, compute_hunks, slide_hunks
from snaptui.analysis.text.diff.tokens import GENERIC_LITERAL, NUMBER

_JOINERS = frozenset("-./_")
_CLOSING_DELIMITERS = {'"': '"', "'": "'", "`": "`", "(": ")", "[": "]", "{": "}"}
_MAX_ENCLOSED_TOKENS = 8
# If fewer of the words are kept, they match by coincidence, and the differences around them are reported as one.
_MIN_KEPT_WORD_FRACTION = 0.3

type _Matches = Sequence[re.Match[str]]


def compute_token_hunks(old_matches: _Matches, new_matches: _Matches, *, is_prose: bool) -> list[DiffHunk]:
    """Return the ranges of token indexes that differ. At least one equal token separates two hunks."""
    old, new = [match[0] for match in old_matches], [match[0] for match in new_matches]
    hunks = slide_hunks(
        compute_hunks(old, new),
        old,
        new,
        lambda is_old, index: _get_start_cost(old_matches[index] if is_old else new_matches[index]),
    )
    merged: list[DiffHunk] = []
    for hunk in _merge_rewritten(hunks, old, new, is_prose):
        hunk = _extend_to_compound(hunk, old_matches, new_matches)
        if merged and _is_one_edit(merged[-1], hunk, old, new):
            hunk = _join_hunks(merged.pop(), hunk)
        merged.append(hunk)
    return merged


def _get_start_cost(token: re.Match[str]) -> tuple[int, ...]:
    """An insertion should start with a word, and after a space."""
    return not token[0][0].isalnum(), token.start() > 0 and not token.string[token.start() - 1].isspace()


def _join_hunks(first: DiffHunk, last: DiffHunk) -> DiffHunk:
    return first._replace(old_end=last.old_end, new_end=last.new_end)


def _merge_rewritten(hunks: list[DiffHunk], old: Sequence[str], new: Sequence[str], is_prose: bool) -> list[DiffHunk]:
    """If the words were rewritten, merge all hunks except the changed numbers before and after the others."""
    if len(hunks) < 2 or not _is_rewritten(hunks, old, new, is_prose):
        return hunks
    positions = [
        position
        for position, hunk in enumerate(hunks)
        if not all(NUMBER.fullmatch(" ".join(tokens)) for tokens in (hunk.slice_old(old), hunk.slice_new(new)))
    ]
    if not positions:
        return hunks
    first, last = positions[0], positions[-1]
    return [*hunks[:first], _join_hunks(hunks[first], hunks[last]), *hunks[last + 1 :]]


def _is_rewritten(hunks: Sequence[DiffHunk], old: Sequence[str], new: Sequence[str], is_prose: bool) -> bool:
    def count_words(tokens: Sequence[str]) -> int:
        return sum(token[0].isalpha() and not GENERIC_LITERAL.fullmatch(token) for token in tokens)

    if is_prose:
        return sum(count_words(hunk.slice_old(old)) + count_words(hunk.slice_new(new)) > 0 for hunk in hunks) > 1
    word_count = min(count_words(old), count_words(new))
    kept_count = count_words(old) - sum(count_words(hunk.slice_old(old)) for hunk in hunks)
    return kept_count < _MIN_KEPT_WORD_FRACTION * word_count


def _extend_to_compound(hunk: DiffHunk, old: _Matches, new: _Matches) -> DiffHunk:
    """Include the word that gains or loses a hyphenated part: `margin` → `margin-top` instead of `+ -top`."""
    if hunk.old_indexes and hunk.new_indexes:
        return hunk
    tokens = hunk.slice_old(old) or hunk.slice_new(new)
    text, start, end = tokens[0].string, tokens[0].start(), tokens[-1].end()
    if tokens[0][0] == "-" and text[start - 1 : start].isalpha():
        return hunk._replace(old_start=hunk.old_start - 1, new_start=hunk.new_start - 1)
    if tokens[-1][0] == "-" and len(tokens) > 1 and text[end - 2].isalnum() and text[end : end + 1].isalpha():
        return hunk._replace(old_end=hunk.old_end + 1, new_end=hunk.new_end + 1)
    return hunk


def _is_one_edit(first: DiffHunk, second: DiffHunk, old: Sequence[str], new: Sequence[str]) -> bool:
    kept_count = second.old_start - first.old_end
    if kept_count <= 0:
        return True
    if all(hunk.old_indexes and hunk.new_indexes for hunk in (first, second)):
        # `a-b` → `x-y` is one replacement, although the hyphen is kept.
        return kept_count == 1 and old[first.old_end] in _JOINERS and not NUMBER.fullmatch(old[second.old_start])
    if kept_count > _MAX_ENCLOSED_TOKENS:
        return False
    (first_old, second_old), (first_new, second_new) = (
        (first.slice_old(old), second.slice_old(old)),
        (first.slice_new(new), second.slice_new(new)),
    )
    if not (first_old or second_old):
        return _is_enclosure(first_new, second_new)
    if not (first_new or second_new):
        return _is_enclosure(first_old, second_old)
    # A value that moved to the next cell of a table appears as a delimiter that moved the other way.
    return first_old == second_new and first_new == second_old and not any(map(str.isalnum, (*first_old, *first_new)))


def _is_enclosure(before: Sequence[str], after: Sequence[str]) -> bool:
    """Return whether the tokens enclose a value, as in `x` → `"x"` or `x` → `Some(x)`."""
    return _CLOSING_DELIMITERS.get(before[-1]) == after[0]
