"""Text comparison. The diff stage gives a conservative result; the entailment stage can then confirm rewordings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from snaptui.analysis.text.classification import classify_edits, list_changed_facts
from snaptui.analysis.text.diff.text_diff import Diff, diff_texts
from snaptui.analysis.text.edits import create_edits
from snaptui.analysis.text.metadata import convert_to_cosmetic, describe_metadata
from snaptui.analysis.text.prose.attribution import attribute_findings
from snaptui.analysis.text.prose.sections import compare_prose
from snaptui.analysis.text.prose.segmentation import can_contain_prose
from snaptui.analysis.text.rules.notation import drop_incidental_rules
from snaptui.analysis.text.structured.outline import compare_outlines, is_probably_markdown, parse_outline
from snaptui.analysis.text.structured.strings import list_edited_strings
from snaptui.analysis.text.types import ContentComparison, ProseComparison, ProseOrigin
from snaptui.core.categories import Category
from snaptui.core.changes import ENVELOPE
from snaptui.core.edits import Edit
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, Finding, Scores, Stage, Verdict
from snaptui.formats.conflicts import CONFLICT_MARKERS_SUMMARY, adds_conflict_markers
from snaptui.formats.discovery import is_markdown
from snaptui.formats.presentation import DisplayTexts, SnapshotPair, extract_display_texts

if TYPE_CHECKING:
    from snaptui.analysis.text.prose.entailment import TextModels


@dataclass(frozen=True, slots=True)
class TextComparison:
    texts: DisplayTexts
    document_findings: Sequence[Finding]
    """Conflict markers and changes of the Markdown outline. They are listed first."""
    content: ContentComparison
    edits: tuple[Edit, ...]


def compare_texts(pair: SnapshotPair) -> TextComparison:
    texts = extract_display_texts(pair)
    diff = diff_texts(texts.old, texts.new)
    edits = create_edits(diff)
    content = _compare_content(texts, diff, edits)
    findings = convert_to_cosmetic(content.findings) if pair.part == ENVELOPE else list(content.findings)

    document_findings = []
    if adds_conflict_markers(pair.old, pair.new):
        document_findings.append(Finding(Category.OTHER, CONFLICT_MARKERS_SUMMARY, kind=FindingKind.MERGE_CONFLICT))
    is_markdown_file = is_markdown(pair.path) and pair.format is None
    if edits and (is_markdown_file or (texts.syntax is None and is_probably_markdown(texts.old))):
        document_findings += compare_outlines(parse_outline(texts.old), parse_outline(texts.new))

    for metadata_findings, metadata_edits in describe_metadata(pair, texts):
        findings += (_offset_edit_indexes(finding, len(edits)) for finding in metadata_findings)
        edits += metadata_edits
    edits = drop_incidental_rules(edits)
    return TextComparison(texts, document_findings, ContentComparison(findings, content.prose_sections), tuple(edits))


def _offset_edit_indexes(finding: Finding, offset: int) -> Finding:
    return replace(finding, edits=tuple(index + offset for index in finding.edits))


def _compare_content(texts: DisplayTexts, diff: Diff, edits: Sequence[Edit]) -> ContentComparison:
    if not edits:
        return ContentComparison([])
    if texts.syntax is None:
        return compare_prose(diff, edits) or ContentComparison(classify_edits(diff, edits))
    findings: list[Finding] = []
    sections: list[ProseComparison] = []
    other_indexes = dict.fromkeys(range(len(edits)))
    for string in list_edited_strings(texts.old, texts.new, texts.syntax, edits):
        if not can_contain_prose(string.old):
            continue
        string_diff, first_edit = diff_texts(string.old, string.new), edits[string.edit_indexes[0]]
        if prose := compare_prose(string_diff, create_edits(string_diff)):
            origin = ProseOrigin(tuple(string.edit_indexes), first_edit.location, first_edit.line)
            findings += (origin.add_location(replace(item, edits=origin.edit_indexes)) for item in prose.findings)
            sections += (replace(section, origin=origin) for section in prose.prose_sections)
            for index in string.edit_indexes:
                del other_indexes[index]
    return ContentComparison([*classify_edits(diff, edits, other_indexes), *findings], sections)


def _build_analysis(comparison: TextComparison, entailment_findings: Sequence[Sequence[Finding]]) -> Analysis:
    """`entailment_findings` has one item for each prose section of `comparison`."""
    content = comparison.content
    sections = content.prose_sections
    prose_findings = attribute_findings(sections, entailment_findings, comparison.edits) if sections else ()
    unique_findings = dict.fromkeys([*comparison.document_findings, *prose_findings, *content.findings])
    facts = list_changed_facts(content.findings)
    facts += (fact for section in sections for fact in section.facts)
    return Analysis(
        "text",
        tuple(sorted(unique_findings, key=lambda finding: -finding.verdict)),
        comparison.edits,
        facts=tuple(sorted(facts, key=lambda fact: fact.state == "kept")),
        is_prose=bool(sections),
    )


def build_diff_analysis(comparison: TextComparison) -> Analysis:
    """Return the result of the diff stage, in which each possible rewording is UNSURE."""
    sections = comparison.content.prose_sections
    if not sections:
        return _build_analysis(comparison, [])
    from snaptui.analysis.text.prose.sentence_diff import create_unsure_findings

    analysis = _build_analysis(comparison, [create_unsure_findings(section) for section in sections])
    return replace(analysis, next_stage=Stage.ENTAILMENT)


def apply_entailment(comparisons: Sequence[TextComparison], models: TextModels) -> list[Analysis]:
    """Run the entailment stage on `comparisons` as one batch, and return an analysis for each."""
    from snaptui.analysis.text.prose.entailment import evaluate_sections

    texts = [text for comparison in comparisons for text in (comparison.texts.old, comparison.texts.new)]
    sections = [section for comparison in comparisons for section in comparison.content.prose_sections]
    embeddings = models.embed(texts)
    remaining_results = iter(evaluate_sections(sections, models))
    analyses = []
    for comparison, old_embedding, new_embedding in zip(comparisons, embeddings[::2], embeddings[1::2], strict=True):
        results = [next(remaining_results) for _ in comparison.content.prose_sections]
        similarity = round(float(old_embedding @ new_embedding), 4)
        entailment = min((round(result.score, 4) for result in results if result.score is not None), default=None)
        analysis = _build_analysis(comparison, [result.findings for result in results])
        analysis = replace(analysis, scores=Scores(similarity, entailment))
        analyses.append(apply_similarity_threshold(analysis, models.similarity_threshold))
    return analyses


def apply_similarity_threshold(analysis: Analysis, threshold: float) -> Analysis:
    """Make an otherwise harmless `analysis` UNSURE if its similarity is below `threshold`.

    A high similarity never lowers the verdict, because real changes often score higher than rewordings.
    """
    similarity = analysis.scores.similarity
    is_flagged = any(finding.verdict > Verdict.REWORDED for finding in analysis.findings)
    if is_flagged or similarity is None or max(similarity, 0) >= threshold:
        return analysis
    summary = f"similarity {similarity:.2f} is below the threshold of {threshold:.2f}"
    finding = Finding(Category.OTHER, summary, Verdict.UNSURE, kind=FindingKind.LOW_SIMILARITY)
    return replace(analysis, findings=(finding, *analysis.findings))
