"""Model-free comparison of the sentences in one section. Sentences that stay unmatched go to the entailment stage."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from snaptui.analysis.text import wording
from snaptui.analysis.text.diff.alignment import compute_hunks, match_equal_values, match_unchanged_indexes
from snaptui.analysis.text.facts.extraction import find_proper_nouns
from snaptui.analysis.text.facts.findings import create_fact_findings, list_fact_changes
from snaptui.analysis.text.facts.matching import diff_facts, restore_old_facts
from snaptui.analysis.text.prose.html_escapes import find_escape_changes, unescape_sentences
from snaptui.analysis.text.prose.order import find_order_changes
from snaptui.analysis.text.types import NormalizedSentence, ProseComparison, Sentence
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Finding, Verdict

# The limit on changed old sentences times changed new sentences, because each pair is compared.
_MAX_SENTENCE_PAIRS = 4_000_000


def compare_sentences(old: Sequence[Sentence], new: Sequence[Sentence]) -> ProseComparison:
    comparison = _compare_unescaped(unescape_sentences(old), unescape_sentences(new))
    return replace(comparison, findings=[*comparison.findings, *find_escape_changes(old, new)])


def _compare_unescaped(old: Sequence[Sentence], new: Sequence[Sentence]) -> ProseComparison:
    """Match sentences in several passes.

    `matches` maps old to new indexes. `old_texts` and `new_texts` contain the unmatched sentences, by index.
    """
    hunks = compute_hunks([sentence.text for sentence in old], [sentence.text for sentence in new])
    old_texts = {index: old[index].text for hunk in hunks for index in hunk.old_indexes}
    new_texts = {index: new[index].text for hunk in hunks for index in hunk.new_indexes}
    if len(old_texts) * len(new_texts) > _MAX_SENTENCE_PAIRS:
        summary, line = f"{len(new_texts):,} sentences rewritten", new[min(new_texts)].line_number
        return ProseComparison([Finding(Category.OTHER, summary, line=line, kind=FindingKind.NOT_ANALYZED)])

    # Pass 1: identical sentences, including moved ones.
    matches = match_unchanged_indexes(hunks, len(old)) | match_equal_values(old_texts, new_texts)
    old_texts, new_texts = _exclude_indexes(old_texts, matches), _exclude_indexes(new_texts, matches.values())

    # Pass 2: sentences that differ only in their facts, or in how those are spelled.
    proper_nouns = find_proper_nouns(sentence.text for sentence in (*old, *new))
    fact_diff = diff_facts(old_texts, new_texts, proper_nouns)
    findings = list(create_fact_findings(fact_diff, old_texts, new))
    facts = list_fact_changes(fact_diff, [old[index] for index in sorted(matches)], proper_nouns)
    new_texts = restore_old_facts(new_texts, fact_diff)
    fact_matches = match_equal_values(old_texts, new_texts)
    indexes_with_changed_facts = {mention.sentence_index for mention in fact_diff.replaced.values()}
    provisional_findings = [
        create_change_finding(old[old_index], new[new_index], Category.REWORDING, Verdict.REWORDED)
        for old_index, new_index in fact_matches.items()
        if new_index not in indexes_with_changed_facts
    ]
    scored_pairs = [(source.sentence, target.sentence) for source, target in fact_diff.replaced.items()]
    matches |= fact_matches
    old_texts, new_texts = _exclude_indexes(old_texts, matches), _exclude_indexes(new_texts, matches.values())

    # Pass 3: sentences that differ only in a negation.
    nearest = {index: wording.find_most_similar(text, new_texts) for index, text in old_texts.items() if new_texts}
    for old_index, new_index in nearest.items():
        if new_index in new_texts and wording.is_negation_only_change(old_texts[old_index], new_texts[new_index]):
            summary = wording.summarize_edit(old_texts.pop(old_index), new_texts.pop(new_index), new[new_index].text)
            findings.append(
                create_change_finding(old[old_index], new[new_index], Category.NEGATION, Verdict.CHANGED, summary)
            )
            scored_pairs.append((old[old_index].text, new[new_index].text))

    for finding in find_order_changes(old, new, matches, nearest):
        (provisional_findings if finding.verdict == Verdict.REWORDED else findings).append(finding)

    unmatched_old, unmatched_new = _normalize_sentences(old, old_texts), _normalize_sentences(new, new_texts)
    if unmatched_findings := _classify_without_model(old, unmatched_old, unmatched_new):
        findings, unmatched_old, unmatched_new = unmatched_findings + findings, [], []
    scored_pair = scored_pairs[0] if scored_pairs else None
    return ProseComparison(findings, facts, unmatched_old, unmatched_new, provisional_findings, scored_pair)


def _exclude_indexes(texts: Mapping[int, str], indexes: Iterable[int]) -> dict[int, str]:
    excluded = set(indexes)
    return {index: text for index, text in texts.items() if index not in excluded}


def _normalize_sentences(sentences: Sequence[Sentence], texts: Mapping[int, str]) -> list[NormalizedSentence]:
    return [NormalizedSentence(sentences[index], wording.strip_sequence_adverb(text)) for index, text in texts.items()]


def _classify_without_model(
    all_old: Sequence[Sentence],
    unmatched_old: Sequence[NormalizedSentence],
    unmatched_new: Sequence[NormalizedSentence],
) -> list[Finding]:
    """Return findings for a new refusal, or if only one version has unmatched sentences. Otherwise return []."""
    removed, added = ([sentence.original for sentence in side] for side in (unmatched_old, unmatched_new))
    refusal = next((sentence for sentence in added if wording.is_refusal(sentence.text)), None)
    if (
        refusal
        and not any(wording.is_refusal(sentence.text) for sentence in all_old)
        and not any(wording.count_negations(sentence.text) for sentence in unmatched_old)
    ):
        summary = f"refuses: {wording.quote_sentence(refusal.text)}"
        refusal_finding = replace(create_addition_finding(refusal), category=Category.REFUSAL, summary=summary)
        return [refusal_finding, *(create_addition_finding(sentence) for sentence in added if sentence != refusal)]
    if removed and added:
        return []
    return [*map(create_omission_finding, removed), *map(create_addition_finding, added)]


def create_change_finding(
    old: Sentence, new: Sentence, category: Category, verdict: Verdict, summary: str | None = None
) -> Finding:
    summary = summary or wording.summarize_edit(old.text, new.text)
    return Finding(category, summary, verdict, old.text, new.text, new.line_number, kind=FindingKind.SENTENCE_CHANGED)


def create_normalized_change_finding(
    old: NormalizedSentence, new: NormalizedSentence, category: Category, verdict: Verdict
) -> Finding:
    """The summary compares the normalized texts, so it does not repeat the changed facts."""
    summary = wording.summarize_edit(old.text, new.text, new.original.text)
    return create_change_finding(old.original, new.original, category, verdict, summary)


def create_omission_finding(sentence: Sentence) -> Finding:
    summary, kind = f"− {wording.quote_sentence(sentence.text)}", FindingKind.SENTENCE_REMOVED
    return Finding(Category.OMISSION, summary, old=sentence.text, line=sentence.line_number, kind=kind)


def create_addition_finding(sentence: Sentence) -> Finding:
    summary, kind = f"+ {wording.quote_sentence(sentence.text)}", FindingKind.SENTENCE_ADDED
    return Finding(Category.ADDITION, summary, new=sentence.text, line=sentence.line_number, kind=kind)


def create_unsure_findings(section: ProseComparison) -> list[Finding]:
    """Return the findings that are displayed for `section` until the entailment stage has run."""
    findings = [
        create_normalized_change_finding(old, new, Category.OTHER, Verdict.UNSURE)
        for old, new in zip(section.unmatched_old, section.unmatched_new, strict=False)
    ]
    return findings + [
        replace(finding, category=Category.OTHER, verdict=Verdict.UNSURE) for finding in section.provisional_findings
    ]
