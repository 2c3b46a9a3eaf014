"""Intermediate results that the comparisons of prose and of structured data share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from snaptui.analysis.text.diff.summaries import add_label
from snaptui.core.findings import FactChange, Finding


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    line_index: int
    """The line on which the sentence starts, from 0."""
    list_marker: str
    """The bullet or number of the list item that the sentence opens, or ""."""

    @property
    def line_number(self) -> int:
        return self.line_index + 1


@dataclass(frozen=True, slots=True)
class NormalizedSentence:
    original: Sentence
    text: str
    """Each fact is spelled as in the old version, so that the entailment model evaluates only the wording."""


@dataclass(frozen=True, slots=True)
class ProseOrigin:
    """Where prose is within a snapshot: either all of it, or the value at the key path `path`."""

    edit_indexes: tuple[int, ...] = ()
    """The edits of the snapshot that lie within the prose."""
    path: str = ""
    line_number: int | None = None
    """The line of the value, or None if the findings have their own lines."""

    def add_location(self, finding: Finding) -> Finding:
        if self.line_number is None:
            return finding
        return replace(finding, summary=add_label(finding.summary, self.path), line=self.line_number)


@dataclass(frozen=True, slots=True)
class ProseComparison:
    """The model-free result for one section of prose, and the input of the entailment stage."""

    findings: Sequence[Finding]
    facts: Sequence[FactChange] = ()
    unmatched_old: Sequence[NormalizedSentence] = ()
    unmatched_new: Sequence[NormalizedSentence] = ()
    """In a rewording, each unmatched sentence is entailed by the unmatched sentences of the opposite version."""
    provisional_findings: Sequence[Finding] = ()
    """Rewordings that need no entailment query, but are reported as UNSURE until the entailment stage has run."""
    scored_pair: tuple[str, str] | None = None
    """An old and a new sentence with a changed fact or negation. It affects the entailment score, not the verdict."""
    origin: ProseOrigin = ProseOrigin()


@dataclass(frozen=True, slots=True)
class ContentComparison:
    """The model-free result for a text or for one value in it."""

    findings: Sequence[Finding]
    """The findings outside `prose_sections`."""
    prose_sections: Sequence[ProseComparison] = ()
