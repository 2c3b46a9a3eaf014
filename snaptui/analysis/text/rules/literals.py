"""The same tokens, at the same key path or anywhere."""

from collections.abc import Iterator

from snaptui.analysis.text.diff.differences import DifferenceKind
from snaptui.analysis.text.diff.structure import is_key_path, split_key
from snaptui.analysis.text.diff.tokens import GENERIC_LITERAL
from snaptui.analysis.text.rules.candidate import Candidate
from snaptui.core.edits import Rule

_MAX_MEMBER_CHARACTERS = 250


def match_same_tokens(candidate: Candidate) -> Iterator[Rule]:
    """Yield the exact edit. If that depends on the key path, also yield the same edit under any parent."""
    old, new, label = candidate.old, candidate.new, candidate.label
    qualifiers: tuple[str, ...]
    if candidate.is_generic:  # A bare number or flag means something else after another word.
        qualifiers, label = (label, candidate.previous_word, candidate.unit), label or candidate.previous_word
    elif candidate.is_whole_value:
        qualifiers = (label,)
    else:
        qualifiers, label = (), ""
    _, value_offset = split_key((old or new)[:_MAX_MEMBER_CHARACTERS])
    is_generic_member = candidate.kind is DifferenceKind.BLOCK and GENERIC_LITERAL.fullmatch(old or new, value_offset)
    if (qualifiers or is_generic_member) and candidate.location and is_key_path(candidate.location):
        yield candidate.create_rule(
            old, new, *qualifiers, "in", *candidate.location, label=".".join(candidate.location)
        )
    yield candidate.create_rule(old, new, *qualifiers, label=label)
