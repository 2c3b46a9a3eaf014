"""Findings and edits for what the display text omits: headers, line endings and the serialization."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from snaptui.analysis.text.classification import classify_edits
from snaptui.analysis.text.diff.summaries import format_transition
from snaptui.analysis.text.diff.text_diff import diff_texts
from snaptui.analysis.text.edits import create_edits
from snaptui.analysis.text.rules.notation import HARMLESS_METADATA
from snaptui.core.categories import Category
from snaptui.core.changes import compute_fingerprint
from snaptui.core.edits import Edit, Rule, create_snapshot_edit
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Finding, Verdict
from snaptui.formats.presentation import DisplayTexts, MetadataDifference, SnapshotPair

_SERIALIZATION_SUMMARY = "same content, different serialization"


def describe_metadata(pair: SnapshotPair, texts: DisplayTexts) -> Iterator[tuple[list[Finding], list[Edit]]]:
    """Yield the findings and the edits of each difference. The findings index their own list of edits."""
    yield from map(_describe_difference, texts.metadata_differences)
    if texts.old == texts.new and not texts.metadata_differences and pair.old != pair.new:
        kind = FindingKind.METADATA_CHANGED
        finding = Finding(Category.METADATA, _SERIALIZATION_SUMMARY, Verdict.COSMETIC, edits=(0,), kind=kind)
        yield [finding], [Edit("", compute_fingerprint(pair.new), (HARMLESS_METADATA,), _SERIALIZATION_SUMMARY)]


def convert_to_cosmetic(findings: Sequence[Finding]) -> list[Finding]:
    return [
        replace(finding, category=Category.METADATA, verdict=Verdict.COSMETIC, kind=FindingKind.METADATA_CHANGED)
        for finding in findings
    ]


def _describe_difference(difference: MetadataDifference) -> tuple[list[Finding], list[Edit]]:
    name, old, new, kind = difference.name, difference.old, difference.new, FindingKind.METADATA_CHANGED
    if "\n" in old + new and not difference.summary:
        diff = diff_texts(old, new)
        edits = create_edits(diff, generalizes=not difference.is_harmless)
        findings = classify_edits(diff, edits)
    else:
        summary = difference.summary or format_transition(old, new)
        old_value, new_value = (None, None) if difference.summary else (old, new)
        findings = [Finding(Category.VALUE_CHANGE, summary, old=old_value, new=new_value, edits=(0,), kind=kind)]
        edits = [create_snapshot_edit(compute_fingerprint(old, new), difference.summary, summary)]
    findings = [replace(finding, summary=f"{name}: {finding.summary}", line=None, kind=kind) for finding in findings]
    return (
        convert_to_cosmetic(findings) if difference.is_harmless else findings,
        [_convert_edit(edit, difference) for edit in edits],
    )


def _convert_edit(edit: Edit, difference: MetadataDifference) -> Edit:
    name = difference.name
    rules = tuple(Rule(f"{name}\x1f{rule.key}", f"{name}: {rule.summary}") for rule in edit.rules)
    return Edit(edit.old, edit.new, (HARMLESS_METADATA,) if difference.is_harmless else rules, edit.summary, name)
