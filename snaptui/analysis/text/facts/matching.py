"""Matching of the facts in old and new sentences: kept, replaced, removed, added or swapped."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from text_to_num import alpha2digit

from snaptui.analysis.text.context_window import (
    TermContext,
    compute_context_window,
    is_swap,
    is_unordered_enumeration,
    remove_common_context,
)
from snaptui.analysis.text.diff.alignment import compute_hunks, match_equal_values, match_unchanged_indexes
from snaptui.analysis.text.facts.extraction import Fact, find_facts
from snaptui.core.categories import Category

_MAX_CANDIDATE_COUNT = 200  # Bounds the search for a fact's replacement or swap counterpart.


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    """One occurrence of a fact. Mentions are compared by identity."""

    fact: Fact
    sentence: str
    sentence_index: int

    @property
    def key(self) -> str:
        return f"{self.fact.category} {self.fact.value}"

    @property
    def position(self) -> tuple[int, int]:
        return self.sentence_index, self.fact.start


@dataclass(frozen=True, slots=True)
class FactDiff:
    kept: dict[Mention, Mention]
    replaced: dict[Mention, Mention]
    """Both `kept` and `replaced` map old mentions to new mentions."""
    removed: list[Mention]
    added: list[Mention]
    swapped: list[tuple[Mention, Mention]]
    """Pairs of old mentions that are kept, each in the former context of the other."""


def diff_facts(
    old_sentences: Mapping[int, str], new_sentences: Mapping[int, str], proper_nouns: Collection[str]
) -> FactDiff:
    """Compare the facts in `old_sentences` and `new_sentences`, which are keyed by sentence index."""
    old_text, new_text = " ".join(old_sentences.values()), " ".join(new_sentences.values())
    old, new = _find_mentions(old_sentences, proper_nouns), _find_mentions(new_sentences, proper_nouns)
    old, new = _exclude_case_changes(old, new, new_text), _exclude_case_changes(new, old, old_text)
    hunks = compute_hunks([mention.key for mention in old], [mention.key for mention in new])
    aligned = {old[i]: new[j] for i, j in match_unchanged_indexes(hunks, len(old)).items()}
    kept = aligned | match_equal_values(
        {mention: mention.key for hunk in hunks for mention in hunk.slice_old(old)},
        {mention: mention.key for hunk in hunks for mention in hunk.slice_new(new)},
    )
    # Search for replacements within each hunk first, then in the whole text.
    matched = {*kept, *kept.values()}
    replaced: dict[Mention, Mention] = {}
    for scope in [*((hunk.slice_old(old), hunk.slice_new(new)) for hunk in hunks), (old, new)]:
        removed, added = ([mention for mention in mentions if mention not in matched] for mentions in scope)
        replacements = _match_replacements(removed, added)
        replaced |= replacements
        matched.update(replacements, replacements.values())
    return FactDiff(
        kept=kept,
        replaced={source: target for source, target in replaced.items() if not _is_detached_unit(source, target)},
        removed=_select_absent([mention for mention in old if mention not in matched], new, new_text),
        added=_select_absent([mention for mention in new if mention not in matched], old, old_text),
        swapped=list(_find_swaps(kept)),
    )


def restore_old_facts(new_sentences: Mapping[int, str], fact_diff: FactDiff) -> dict[int, str]:
    """Return `new_sentences` with the old text of each kept or replaced fact substituted for the new text."""
    sentences = dict(new_sentences)
    old_facts = {new: old.fact for old, new in (fact_diff.kept | fact_diff.replaced).items()}
    # From right to left, so that the remaining offsets stay valid.
    for mention in sorted(old_facts, key=lambda mention: -mention.fact.start):
        old, new = old_facts[mention], mention.fact
        # Substituting "15 minutes" into "a 15-minute gap" would make the sentence ungrammatical.
        is_inflection = old.text.replace("-", " ").rstrip("s") == new.text.replace("-", " ").rstrip("s")
        if not is_inflection or old.value != new.value:
            text = sentences[mention.sentence_index]
            sentences[mention.sentence_index] = text[: new.start] + old.text + text[new.end :]
    return sentences


def _find_mentions(sentences: Mapping[int, str], proper_nouns: Collection[str]) -> list[Mention]:
    return [Mention(fact, text, index) for index, text in sentences.items() for fact in find_facts(text, proper_nouns)]


def _exclude_case_changes(
    mentions: Sequence[Mention], opposite_mentions: Sequence[Mention], opposite_text: str
) -> list[Mention]:
    """Exclude names that occur in lower case in the opposite version: only their capitalization changed."""
    opposite_words = set(re.findall(r"\w+", opposite_text)) - {mention.fact.text for mention in opposite_mentions}
    opposite_keys = {mention.key for mention in opposite_mentions}
    return [
        mention
        for mention in mentions
        if mention.key in opposite_keys
        or not mention.fact.text.istitle()
        or mention.fact.text.lower() not in opposite_words
    ]


def _select_absent(
    mentions: Sequence[Mention], opposite_mentions: Sequence[Mention], opposite_text: str
) -> list[Mention]:
    """Return the `mentions` whose fact occurs nowhere in the opposite version.

    A change in how often a fact is mentioned is a matter of wording, which the entailment stage evaluates.
    """
    opposite_keys = {mention.key for mention in opposite_mentions}
    spelled_numbers = _find_non_english_numerals(opposite_text) if mentions else set()
    return [
        mention
        for mention in mentions
        if not (mention.fact.is_ambiguous or mention.key in opposite_keys or mention.fact.text in spelled_numbers)
    ]


def _find_non_english_numerals(text: str) -> set[str]:
    """Return, as digits, the numbers that `text` spells out in another language, which fact extraction misses."""
    if re.search(r"(?i)\b(?:the|and|you|your|is|are|of|to|for)\b", text):
        return set()
    converted = " ".join(alpha2digit(text, language, 0) for language in ("de", "es", "fr", "it", "nl", "pt"))
    return set(re.findall(r"\d+", converted)) - set(re.findall(r"\d+", text))


def _match_replacements(removed: Sequence[Mention], added: Sequence[Mention]) -> dict[Mention, Mention]:
    """Map mentions in `removed` to compatible mentions in `added`, trying the strictest criterion first."""
    replacements: dict[Mention, Mention] = {}
    candidates = list(added)
    for is_compatible in _has_same_unit, _has_same_category, _has_missing_value:
        for old in (mention for mention in removed if mention not in replacements):
            compatible = (new for new in candidates[:_MAX_CANDIDATE_COUNT] if is_compatible(old.fact, new.fact))
            if replacement := next(compatible, None):
                candidates.remove(replacement)
                replacements[old] = replacement
    return replacements


def _has_same_unit(old: Fact, new: Fact) -> bool:
    return old.category == new.category == Category.NUMBER_CHANGE and _extract_unit(old) == _extract_unit(new)


def _has_same_category(old: Fact, new: Fact) -> bool:
    return old.category == new.category and not (old.is_ambiguous or new.is_ambiguous)


def _has_missing_value(old: Fact, new: Fact) -> bool:
    """A value such as `undefined` can replace a fact of any category."""
    return (old.is_missing_value or new.is_missing_value) and not (old.is_ambiguous or new.is_ambiguous)


def _extract_unit(fact: Fact) -> str:
    return re.sub(r"[-\d/.,]+ ?", "", fact.value)


def _is_detached_unit(old: Mention, new: Mention) -> bool:
    """Return whether the number is the same, but separated from its unit in one version: "25 days", "25 paid days"."""
    shorter, longer = sorted((old, new), key=lambda mention: len(mention.fact.text))
    unit = re.fullmatch(r"[ -]([a-z]+)", longer.fact.text.removeprefix(shorter.fact.text))
    return unit is not None and not _extract_unit(shorter.fact) and unit[1].rstrip("s") in shorter.sentence


def _find_swaps(kept: Mapping[Mention, Mention]) -> Iterator[tuple[Mention, Mention]]:
    contexts = {
        old: TermContext(
            compute_context_window(old.sentence, old.fact.start, old.fact.end),
            compute_context_window(new.sentence, new.fact.start, new.fact.end),
        )
        for old, new in kept.items()
        if old.sentence != new.sentence
    }
    mentions = sorted(contexts, key=lambda mention: mention.position)
    swapped: set[Mention] = set()
    for index, first in enumerate(mentions):
        for second in mentions[index + 1 : index + _MAX_CANDIDATE_COUNT]:
            if first in swapped or second in swapped or not _can_swap(first.fact, second.fact):
                continue
            first_context, second_context = remove_common_context(contexts[first], contexts[second])
            if is_swap(first_context, second_context) and not _is_in_same_enumeration(first, second, mentions):
                swapped |= {first, second}
                yield first, second


def _can_swap(first: Fact, second: Fact) -> bool:
    is_number = first.category == Category.NUMBER_CHANGE
    is_same_type = _has_same_unit(first, second) if is_number else first.category == second.category
    return is_same_type and first.value != second.value


def _is_in_same_enumeration(first: Mention, second: Mention, mentions: Sequence[Mention]) -> bool:
    """The order of the names in "Visa, Mastercard and PayPal" has no meaning."""
    if first.sentence_index != second.sentence_index or first.fact.category == Category.NUMBER_CHANGE:
        return False
    items = [mention.fact for mention in mentions if first.position <= mention.position <= second.position]
    separators = "".join(first.sentence[left.end : right.start] for left, right in itertools.pairwise(items))
    return is_unordered_enumeration(separators, first.sentence[second.fact.end :])
