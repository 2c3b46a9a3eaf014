"""The table of rules. To add one, write a `RuleFunction` and list it here."""

from functools import lru_cache

from snaptui.analysis.text.diff.differences import Difference, DifferenceKind
from snaptui.analysis.text.diff.text_diff import Diff
from snaptui.analysis.text.rules import literals, numbers, placeholders
from snaptui.analysis.text.rules.candidate import Candidate, RuleFunction, create_candidate
from snaptui.analysis.text.rules.notation import find_notation_rule
from snaptui.analysis.text.rules.word_index import WordIndex
from snaptui.core.edits import Rule

_RULE_FUNCTIONS: tuple[RuleFunction, ...] = (
    literals.match_same_tokens,
    numbers.match_number_change,
    placeholders.match_carried_value,
    placeholders.match_any_old_value,
    placeholders.match_added_block,
)


def list_rules(diff: Diff, difference: Difference, word_index: WordIndex | None) -> tuple[Rule, ...]:
    """Return the rules that hold for `difference`, the literal edit first. Without `word_index`, no generalization."""
    if difference.kind is DifferenceKind.SEPARATOR:
        return ()
    candidate = create_candidate(diff, difference)
    if rule := find_notation_rule(candidate, diff, difference):
        return (rule,)
    if word_index is None:
        return (next(literals.match_same_tokens(candidate)),)
    return *_match_rules(candidate), *placeholders.match_copied_value(candidate, word_index, difference.old_start)


@lru_cache(maxsize=1024)  # The same edit often occurs in thousands of goldens.
def _match_rules(candidate: Candidate) -> tuple[Rule, ...]:
    return tuple(rule for function in _RULE_FUNCTIONS for rule in function(candidate))
