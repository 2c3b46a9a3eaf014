"""Numbers that shifted by one amount, or that differ only in their last digits."""

import re
from collections.abc import Iterator
from decimal import Decimal

from snaptui.analysis.text.rules.candidate import Candidate
from snaptui.core.edits import Rule

_PLAIN_NUMBER = re.compile(r"-?\d{1,30}(?:\.(?P<decimals>\d{1,30}))?(?:[eE](?P<exponent>[-+]?\d{1,3}))?")
_MIN_JITTER_DECIMALS = 6
_MAX_JITTER_FRACTION = Decimal("1e-6")
_MAX_JITTER = Decimal("1e-4")  # Without it, minutes would be jitter in a Unix timestamp.
_JITTER = Rule("jitter", "floats differ in their last digits")


def match_number_change(candidate: Candidate) -> Iterator[Rule]:
    old, new = _PLAIN_NUMBER.fullmatch(candidate.old), _PLAIN_NUMBER.fullmatch(candidate.new)
    if not (old and new):
        return
    shift = Decimal(new[0]) - Decimal(old[0])
    if _is_jitter(old, new, shift):
        yield _JITTER
    elif shift:
        result = f"{{n}} {'+' if shift > 0 else '−'} {abs(shift).normalize():f}"
        yield candidate.create_rule(
            "{n}", result, candidate.previous_word, candidate.unit, label=candidate.previous_word
        )


def _is_jitter(old: re.Match[str], new: re.Match[str], shift: Decimal) -> bool:
    decimal_count = max(len(number["decimals"] or "") for number in (old, new))
    max_shift = min(_MAX_JITTER_FRACTION * abs(Decimal(old[0])), _MAX_JITTER.scaleb(int(old["exponent"] or 0)))
    return decimal_count >= _MIN_JITTER_DECIMALS and abs(shift) <= max_shift
