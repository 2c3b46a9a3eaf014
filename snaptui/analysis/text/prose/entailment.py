"""The entailment stage. A section is reworded only if each version entails every unmatched sentence of the other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from snaptui.analysis.text import wording
from snaptui.analysis.text.prose.entailment_guards import run_guards
from snaptui.analysis.text.prose.sentence_diff import (
    create_addition_finding,
    create_normalized_change_finding,
    create_omission_finding,
)
from snaptui.analysis.text.types import NormalizedSentence, ProseComparison
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Finding, Verdict, get_worst_verdict

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

# Thresholds on the entailment model's probabilities, from 0 to 1.
# A sentence is entailed at or above this probability, whatever the reverse direction scores.
MIN_ENTAILED_PROBABILITY = 0.9
# Below this probability, a sentence that is not entailed gives the verdict CHANGED instead of UNSURE.
MAX_CHANGED_PROBABILITY = 0.2
# Above this contradiction probability, its category is NEGATION or CONTRADICTION.
MIN_CONTRADICTED_PROBABILITY = 0.5
# Below this probability, the query is repeated with the PREMISE_SENTENCE_COUNT most similar sentences as the premise,
# because sentences may have been split or merged.
MAX_RETRY_PROBABILITY = 0.94
PREMISE_SENTENCE_COUNT = 3
# A paraphrase often scores high in one direction and only moderately in the other, whereas added or removed
# information scores far lower. So a sentence is also entailed if it passes all three of these thresholds.
MIN_PARAPHRASE_PROBABILITY = 0.35
MIN_PARAPHRASE_REVERSE_PROBABILITY = 0.94
MAX_PARAPHRASE_CONTRADICTION_PROBABILITY = 0.025
# The model is less confident about a negated antonym ("safe", "not unsafe"), so these replace the last two there.
MIN_ANTONYM_REVERSE_PROBABILITY = 0.85
MAX_ANTONYM_CONTRADICTION_PROBABILITY = 0.3

# Thresholds on the cosine similarity between a sentence and the most similar one in the opposite version.
# A section is UNRELATED if every sentence is below both this and MAX_CHANGED_PROBABILITY.
MAX_UNRELATED_SIMILARITY = 0.35
# Below this, added information is reported as a new sentence instead of as an edit of the most similar one.
MAX_NEW_SENTENCE_SIMILARITY = 0.7


class TextModels(Protocol):
    is_multilingual: bool
    similarity_threshold: float
    """A change whose similarity is below this value is at least UNSURE."""

    def embed(self, texts: Sequence[str]) -> NDArray[float32]:
        """Return a unit vector for each of `texts`."""

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Sequence[tuple[float, float]]:
        """Return the probabilities of (entailment, contradiction) for each (premise, hypothesis) in `pairs`."""

    def is_english(self, text: str) -> bool: ...


@dataclass(frozen=True, slots=True)
class SectionResult:
    findings: list[Finding]
    score: float | None
    """The lowest entailment probability of any sentence."""


@dataclass(frozen=True, slots=True)
class _EntailmentQuery:
    hypothesis: NormalizedSentence
    premise: NormalizedSentence
    """The most similar sentence of the opposite version."""
    extended_premise: str
    """The PREMISE_SENTENCE_COUNT most similar sentences, in document order."""
    similarity: float


@dataclass(frozen=True, slots=True)
class _EntailmentResult:
    query: _EntailmentQuery
    entailment: float
    contradiction: float
    is_entailed: bool = False
    """Set by `_apply_thresholds`, because it depends on the reverse direction."""


def evaluate_sections(sections: Sequence[ProseComparison], models: TextModels) -> list[SectionResult]:
    """Return a result for each of `sections`. They share model calls, because batching halves the inference time."""
    sentences = (sentence for section in sections for sentence in (*section.unmatched_old, *section.unmatched_new))
    texts = list(dict.fromkeys(sentence.text for sentence in sentences))
    embeddings = dict(zip(texts, models.embed(texts), strict=True)) if texts else {}
    section_queries = [
        (
            list(_create_queries(section.unmatched_old, section.unmatched_new, embeddings)),
            list(_create_queries(section.unmatched_new, section.unmatched_old, embeddings)),
        )
        for section in sections
    ]
    results = _run_queries([query for old, new in section_queries for query in (*old, *new)], models)
    pair_probabilities = _predict([section.scored_pair for section in sections if section.scored_pair], models)

    section_results = []
    for section, (old_queries, new_queries) in zip(sections, section_queries, strict=True):
        old_results, new_results = [results[query] for query in old_queries], [results[query] for query in new_queries]
        findings = _create_findings(
            _apply_thresholds(old_results, new_results), _apply_thresholds(new_results, old_results)
        )
        scores = [result.entailment for result in (*old_results, *new_results)]
        if section.scored_pair:
            entailment, _ = pair_probabilities[section.scored_pair]
            scores.append(entailment)
        score = min(scores, default=1.0 if section.provisional_findings else None)
        guarded_findings = _apply_guards([*findings, *section.provisional_findings], section, models)
        section_results.append(SectionResult(guarded_findings, score))
    return section_results


def _create_queries(
    hypotheses: Sequence[NormalizedSentence],
    premises: Sequence[NormalizedSentence],
    embeddings: Mapping[str, NDArray[float32]],
) -> Iterator[_EntailmentQuery]:
    for hypothesis in hypotheses:
        similarities = [float(embeddings[hypothesis.text] @ embeddings[premise.text]) for premise in premises]
        ranking = sorted(range(len(premises)), key=lambda index: -similarities[index])
        extended_premise = " ".join(premises[index].text for index in sorted(ranking[:PREMISE_SENTENCE_COUNT]))
        yield _EntailmentQuery(hypothesis, premises[ranking[0]], extended_premise, similarities[ranking[0]])


def _predict(pairs: Sequence[tuple[str, str]], models: TextModels) -> dict[tuple[str, str], tuple[float, float]]:
    return dict(zip(pairs, models.entail(pairs), strict=True)) if pairs else {}


def _run_queries(queries: Sequence[_EntailmentQuery], models: TextModels) -> dict[_EntailmentQuery, _EntailmentResult]:
    """Run `queries`, repeat the low-scoring ones with the extended premise, and keep the higher entailment."""
    pairs = {query: (query.premise.text, query.hypothesis.text) for query in queries}
    probabilities = _predict(list(dict.fromkeys(pairs.values())), models)
    results = {query: _EntailmentResult(query, *probabilities[pair]) for query, pair in pairs.items()}
    retry_pairs = {
        query: (query.extended_premise, query.hypothesis.text)
        for query, result in results.items()
        if result.entailment < MAX_RETRY_PROBABILITY
    }
    probabilities |= _predict(
        [pair for pair in dict.fromkeys(retry_pairs.values()) if pair not in probabilities], models
    )
    for query, retry_pair in retry_pairs.items():
        results[query] = _EntailmentResult(query, *max(probabilities[pairs[query]], probabilities[retry_pair]))
    return results


def _apply_thresholds(
    results: Sequence[_EntailmentResult], reverse_results: Sequence[_EntailmentResult]
) -> list[_EntailmentResult]:
    """Return `results` with `is_entailed` set."""
    reverse_probabilities = {result.query.hypothesis: result.entailment for result in reverse_results}

    def is_entailed(result: _EntailmentResult) -> bool:
        if result.entailment >= MIN_ENTAILED_PROBABILITY:
            return True
        if wording.is_negated_antonym(result.query.hypothesis.text, result.query.premise.text):
            min_reverse, max_contradiction = MIN_ANTONYM_REVERSE_PROBABILITY, MAX_ANTONYM_CONTRADICTION_PROBABILITY
        else:
            min_reverse = MIN_PARAPHRASE_REVERSE_PROBABILITY
            max_contradiction = MAX_PARAPHRASE_CONTRADICTION_PROBABILITY
        return (
            result.entailment >= MIN_PARAPHRASE_PROBABILITY
            and result.contradiction <= max_contradiction
            and reverse_probabilities[result.query.premise] >= min_reverse
        )

    return [replace(result, is_entailed=is_entailed(result)) for result in results]


def _create_findings(
    old_results: Sequence[_EntailmentResult], new_results: Sequence[_EntailmentResult]
) -> Iterator[Finding]:
    """The hypotheses of `old_results` are the old sentences, and those of `new_results` are the new sentences."""
    if new_results and all(
        result.query.similarity < MAX_UNRELATED_SIMILARITY and result.entailment < MAX_CHANGED_PROBABILITY
        for result in (*old_results, *new_results)
    ):
        sentence = new_results[0].query.hypothesis.original
        summary = f"unrelated: {wording.quote_sentence(sentence.text)}"
        yield replace(create_addition_finding(sentence), category=Category.UNRELATED, summary=summary)
        return
    old_failures = {result.query.hypothesis: result for result in old_results if not result.is_entailed}
    for result in new_results:
        old, new = result.query.premise, result.query.hypothesis
        is_mutual_match = old in old_failures and old_failures[old].query.premise == new
        yield _classify_pair(old, new, old_failures.pop(old) if is_mutual_match else None, result)
    for result in old_failures.values():
        yield _classify_pair(result.query.hypothesis, result.query.premise, result, None)


def _classify_pair(
    old: NormalizedSentence,
    new: NormalizedSentence,
    old_result: _EntailmentResult | None,
    new_result: _EntailmentResult | None,
) -> Finding:
    """`old_result` has the hypothesis `old`, and `new_result` has `new`. A result that is None is not evaluated."""
    failures = [result for result in (old_result, new_result) if result and not result.is_entailed]
    is_changed = any(result.entailment < MAX_CHANGED_PROBABILITY for result in failures)
    verdict = Verdict.CHANGED if is_changed else Verdict.UNSURE
    if not failures:
        category, verdict = Category.REWORDING, Verdict.REWORDED
    elif any(result.contradiction > MIN_CONTRADICTED_PROBABILITY for result in failures):
        is_negation = wording.count_negations(old.text) != wording.count_negations(new.text)
        category = Category.NEGATION if is_negation else Category.CONTRADICTION
        # Contradiction is symmetric, so entailment in the opposite direction means that the model is unreliable here.
        if new_result and new_result.is_entailed:
            verdict = Verdict.UNSURE
    elif not is_changed or len(failures) == 2:
        category = Category.OTHER
    elif new_result is None:
        return replace(create_omission_finding(old.original), line=new.original.line_number)
    elif new_result.is_entailed:
        category = Category.OMISSION
    elif new_result.query.similarity < MAX_NEW_SENTENCE_SIMILARITY:
        return create_addition_finding(new.original)
    else:
        category = Category.ADDITION
    return create_normalized_change_finding(old, new, category, verdict)


def _apply_guards(findings: list[Finding], section: ProseComparison, models: TextModels) -> list[Finding]:
    """Return `findings`, made UNSURE if the model does not support the language or if a guard rejects a rewording."""
    old, new = ([sentence.text for sentence in side] for side in (section.unmatched_old, section.unmatched_new))
    is_english = not old or all(models.is_english(" ".join(texts)) for texts in (old, new))
    if not is_english and not models.is_multilingual:
        # Neither entailment nor contradiction is reliable in a language that the model was not trained on.
        return [
            replace(
                finding, category=Category.OTHER, verdict=Verdict.UNSURE, summary=f"{finding.summary} (not English)"
            )
            for finding in findings
        ]
    if is_english and get_worst_verdict(findings) == Verdict.REWORDED and (summary := next(run_guards(old, new), None)):
        line = section.unmatched_new[0].original.line_number
        return [
            Finding(Category.OTHER, summary, Verdict.UNSURE, line=line, kind=FindingKind.SENTENCE_CHANGED),
            *findings,
        ]
    return findings
