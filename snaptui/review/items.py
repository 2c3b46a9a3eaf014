"""A change together with its analysis and decision."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from snaptui.core.categories import FACT_CATEGORIES, MEANING_CATEGORIES, Category
from snaptui.core.changes import Change, compute_fingerprint
from snaptui.core.edits import Edit, create_snapshot_edit
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, Finding, Stage, Verdict, get_worst_verdict
from snaptui.core.text import count_common_prefix, truncate

type DecisionState = Literal["accepted", "rejected"]

HIGH_SEVERITY, MEDIUM_SEVERITY, LOW_SEVERITY, LOWEST_SEVERITY = range(4)
_SEVERITY_RANKS = {
    **dict.fromkeys(
        (*FACT_CATEGORIES, *MEANING_CATEGORIES, Category.TEXT_CHANGE, Category.SEMANTIC_CHANGE, Category.UNKNOWN),
        HIGH_SEVERITY,
    ),
    **dict.fromkeys(
        (Category.ID_CHANGE, Category.WHITESPACE, Category.COLOR_CHANGE, Category.PADDING_CHANGE, Category.REWORDING),
        LOW_SEVERITY,
    ),
    **dict.fromkeys((Category.METADATA, Category.NOISE), LOWEST_SEVERITY),
}
_MAX_RENAME_CHARACTERS = 60


@dataclass(frozen=True, slots=True)
class ReviewItem:
    change: Change
    analysis: Analysis | None = None
    decision_state: DecisionState | None = None
    ignored_categories: frozenset[Category] = frozenset()
    is_previously_rejected: bool = False
    """True if the same new version was rejected before."""
    rare_values: tuple[str, ...] = ()
    """The values of an image that too few tests share. Their categories were removed from `ignored_categories`."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.analysis.findings if self.analysis else ()

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.analysis.edits if self.analysis else ()

    @property
    def verdict(self) -> Verdict | None:
        return self.compute_verdict(self.findings)

    @property
    def is_ignored(self) -> bool:
        return self.are_ignored(self.findings)

    @property
    def needs_review(self) -> bool:
        return not self.decision_state and not self.is_ignored

    def compute_verdict(self, findings: Iterable[Finding]) -> Verdict | None:
        """Return the verdict of some of the item's `findings`, or None while a queued stage could still lower it."""
        if self.analysis is None:
            return None
        verdict = get_worst_verdict(findings)
        return None if self.analysis.next_stage == Stage.ENTAILMENT and verdict < Verdict.CHANGED else verdict

    def are_ignored(self, findings: Collection[Finding]) -> bool:
        if not (self.ignored_categories and findings and self.analysis) or self.analysis.next_stage == Stage.ENTAILMENT:
            return False
        return all(
            finding.category in self.ignored_categories and not _has_unread_text(finding) for finding in findings
        )


def _has_unread_text(finding: Finding) -> bool:
    """Text in a new font or density cannot be compared by its pixels, so only OCR can confirm the same words."""
    is_redrawn = finding.category == Category.FONT_CHANGE or finding.kind is FindingKind.DENSITY_CHANGED
    return is_redrawn and finding.pending_ocr_sides is not None


def create_item(
    change: Change,
    analysis: Analysis | None,
    decision_state: DecisionState | None,
    ignored_categories: frozenset[Category],
    is_previously_rejected: bool,
) -> ReviewItem:
    if analysis and change.renamed_from:
        analysis = _describe_rename(analysis, change.renamed_from.title, change.title)
    if analysis and change.blocking_error and change.is_readable:
        finding = Finding(Category.OTHER, change.blocking_error, kind=FindingKind.NOT_ANALYZED)
        analysis = replace(analysis, findings=(finding, *analysis.findings))
    if analysis and (change.blocking_error or _needs_own_row(analysis)):
        findings = tuple(replace(finding, edits=()) for finding in analysis.findings)
        analysis = replace(analysis, findings=findings, edits=(create_snapshot_edit(change.id),))
    if change.status != "modified" or change.blocking_error:
        ignored_categories = frozenset()
    return ReviewItem(change, analysis, decision_state, ignored_categories, is_previously_rejected)


def _needs_own_row(analysis: Analysis) -> bool:
    """Conflict markers are never part of a pattern, and a change whose edits have no rule would be in no row."""
    has_conflict = any(finding.kind is FindingKind.MERGE_CONFLICT for finding in analysis.findings)
    return has_conflict or not any(edit.rules for edit in analysis.edits)


def get_severity_rank(finding: Finding) -> int:
    """Return a sort key that puts the most severe category first."""
    if finding.kind in (FindingKind.ELEMENT_ADDED, FindingKind.ELEMENT_REMOVED) and (finding.old or finding.new):
        return HIGH_SEVERITY  # OCR has read the text that was added or removed.
    return _SEVERITY_RANKS.get(finding.category, MEDIUM_SEVERITY)


def _describe_rename(analysis: Analysis, old_title: str, new_title: str) -> Analysis:
    """The rule covers only the tokens that differ, so that the same rename of many snapshots is one pattern."""
    old_tokens, new_tokens = (re.findall(r"[^\W_]+|.", title, re.DOTALL) for title in (old_title, new_title))
    prefix_length = count_common_prefix(old_tokens, new_tokens)
    suffix_length = count_common_prefix(old_tokens[prefix_length:][::-1], new_tokens[prefix_length:][::-1])
    old, new = ("".join(tokens[prefix_length : len(tokens) - suffix_length]) for tokens in (old_tokens, new_tokens))
    transition = f"{truncate(old, _MAX_RENAME_CHARACTERS)} → {truncate(new, _MAX_RENAME_CHARACTERS)}"
    summary = f"renamed: {transition}" if old and new else f"renamed from {old_title}"
    finding = Finding(
        Category.STRUCTURE_CHANGE, summary, old=old_title, new=new_title, kind=FindingKind.SNAPSHOT_RENAMED
    )
    content = compute_fingerprint(old_title, [edit.new for edit in analysis.edits])
    edit = create_snapshot_edit(content, compute_fingerprint("rename", old, new))
    return replace(analysis, findings=(finding,), edits=(edit,))
