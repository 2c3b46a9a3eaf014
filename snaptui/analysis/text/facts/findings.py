"""Conversion of a FactDiff to findings and to the rows of the fact table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from snaptui.analysis.text import wording
from snaptui.analysis.text.diff.summaries import format_transition
from snaptui.analysis.text.facts.dates import can_be_same_time
from snaptui.analysis.text.facts.extraction import Fact, find_facts
from snaptui.analysis.text.facts.matching import FactDiff, Mention
from snaptui.analysis.text.types import Sentence
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import FactChange, Finding, Verdict

# At or below this similarity the sentence was restructured, so context windows are unreliable and a swap is UNSURE.
_MIN_SWAP_SENTENCE_SIMILARITY_PERCENT = 70
_MAX_KEPT_FACT_COUNT = 30
_FINDING_KINDS = {
    "changed": FindingKind.FACT_CHANGED,
    "removed": FindingKind.FACT_REMOVED,
    "added": FindingKind.FACT_ADDED,
}


@dataclass(frozen=True, slots=True)
class _FactDifference:
    change: FactChange
    mention: Mention
    """In the new version, unless the fact was removed."""
    replaced_fact: Fact | None = None


def _list_differences(fact_diff: FactDiff) -> list[_FactDifference]:
    """Return the replaced, removed and added facts in document order."""
    differences = [
        _FactDifference(FactChange("changed", old.fact.label, new.fact.label), new, old.fact)
        for old, new in fact_diff.replaced.items()
    ]
    differences += (_FactDifference(FactChange("removed", old.fact.label, None), old) for old in fact_diff.removed)
    differences += (_FactDifference(FactChange("added", None, new.fact.label), new) for new in fact_diff.added)
    return sorted(differences, key=lambda difference: difference.mention.position)


def create_fact_findings(
    fact_diff: FactDiff, changed_old_sentences: Mapping[int, str], new_sentences: Sequence[Sentence]
) -> Iterator[Finding]:
    for difference in _list_differences(fact_diff):
        change, mention, replaced_fact = difference.change, difference.mention, difference.replaced_fact
        category, verdict = mention.fact.category, Verdict.CHANGED
        summary = format_transition(change.old or "", change.new or "")
        if replaced_fact and replaced_fact.is_missing_value:
            category = replaced_fact.category
        elif replaced_fact and can_be_same_time(replaced_fact.value, mention.fact.value):
            category, verdict, summary = Category.OTHER, Verdict.UNSURE, f"{summary} (AM or PM?)"
        elif change.state == "added" and mention.fact.is_missing_value and changed_old_sentences:
            # The missing value replaced words that are not a fact, so show those words.
            old_sentence = changed_old_sentences[wording.find_most_similar(mention.sentence, changed_old_sentences)]
            summary = wording.summarize_edit(old_sentence, mention.sentence)
        line = new_sentences[min(mention.sentence_index, len(new_sentences) - 1)].line_number if new_sentences else None
        yield Finding(category, summary, verdict, change.old, change.new, line, kind=_FINDING_KINDS[change.state])
    for first, second in fact_diff.swapped:
        replacement = fact_diff.kept[second]
        if fuzz.ratio(first.sentence, replacement.sentence) > _MIN_SWAP_SENTENCE_SIMILARITY_PERCENT:
            category, verdict = first.fact.category, Verdict.CHANGED
        else:
            category, verdict = Category.OTHER, Verdict.UNSURE
        old, new, line = first.fact.label, second.fact.label, new_sentences[replacement.sentence_index].line_number
        yield Finding(category, f"{old} and {new} swapped", verdict, old, new, line, kind=FindingKind.FACT_CHANGED)


def list_fact_changes(
    fact_diff: FactDiff, unchanged_sentences: Sequence[Sentence], proper_nouns: Collection[str]
) -> list[FactChange]:
    """Return the facts that differ, followed by a limited number of kept facts, of which names come last."""
    changes = [difference.change for difference in _list_differences(fact_diff)]
    for first, second in fact_diff.swapped:
        changes.append(FactChange("changed", first.fact.label, second.fact.label))
        changes.append(FactChange("changed", second.fact.label, first.fact.label))
    swapped = {mention for pair in fact_diff.swapped for mention in pair}
    kept_pairs = [(old.fact, new.fact) for old, new in fact_diff.kept.items() if old not in swapped]
    for sentence in unchanged_sentences[:_MAX_KEPT_FACT_COUNT]:
        kept_pairs += ((fact, fact) for fact in find_facts(sentence.text, proper_nouns))
    categories = {
        FactChange("kept", old.label, new.label): old.category
        for old, new in kept_pairs
        if not (old.is_ambiguous and new.is_ambiguous)
    }
    kept = sorted(categories, key=lambda change: categories[change] == Category.NAME_CHANGE)
    return changes + kept[:_MAX_KEPT_FACT_COUNT]
