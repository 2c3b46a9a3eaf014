"""The rows of the queue: what each one contains, and what it displays."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from snaptui.core.changes import compute_fingerprint
from snaptui.core.edits import Edit, Rule
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Finding, Verdict
from snaptui.core.text import format_count
from snaptui.patterns.types import Deviation, PatternKind
from snaptui.review.items import LOW_SEVERITY, DecisionState, ReviewItem, get_severity_rank

ID_CHARACTERS = 12

_MAX_SUMMARY_RULES = 3
_MAX_LISTED_VALUES = 8
_LIST_INDEX = re.compile(r"\[\d+\]")
_DEVIATION_NOTES = {
    "missing": "{others} with the same text have the edit {rule}, but here it is unchanged.",
    "companion": "{others} with the same edits also have {rule}, but this one does not.",
    "location": "{others} have the edit {rule}, but none has it at this location.",
    "count": "{others} have the edit {rule} equally often, but this one has it {count}.",
    "value": "{others} have the edit {rule} at this location.",
}


class Section(StrEnum):
    """In display order."""

    REVIEW = "TO REVIEW"
    ANALYSING = "ANALYSING"
    REWORDED = "REWORDED"
    COSMETIC = "COSMETIC"
    IGNORED = "IGNORED"
    DECIDED = "DECIDED"


REVIEW_SECTIONS = (Section.REVIEW, Section.ANALYSING)
"""The sections that may contain regressions. They start unfolded, and deciding a whole one needs confirmation."""


@dataclass(frozen=True, slots=True)
class Member:
    """The part of one change that is in a row."""

    item: ReviewItem
    edit_indexes: Sequence[int]
    keys: Sequence[str]
    """The edit approvals that accepting it records: one for each edit, and one for each deviation."""
    findings: Sequence[Finding]

    @classmethod
    def create(cls, item: ReviewItem, edit_indexes: Sequence[int], keys: Sequence[str]) -> Member:
        findings: Sequence[Finding] = item.findings
        if len(edit_indexes) < len(item.edits):
            indexes = set(edit_indexes)
            findings = [
                finding
                for finding in findings
                if not finding.edits
                or not indexes.isdisjoint(finding.edits)
                or (indexes and _is_incidental(item, finding))
            ]
        return cls(item, edit_indexes, keys, findings)

    @property
    def is_whole(self) -> bool:
        """True if it has every edit of the change, and no deviation."""
        return len(self.keys) == len(self.edit_indexes) == len(self.item.edits)

    @property
    def edits(self) -> list[Edit]:
        edits = self.item.edits
        return [edits[index] for index in self.edit_indexes]

    @property
    def verdict(self) -> Verdict | None:
        return self.item.compute_verdict(self.findings)

    def list_examples(self) -> Iterator[Example]:
        return (Example(self, finding, _find_line(self, finding)) for finding in self.rank_findings())

    def rank_findings(self) -> list[Finding]:
        """Return the findings, the most important first."""
        if len(self.findings) < 2:
            return list(self.findings)
        positions = {index: position for position, index in enumerate(self.edit_indexes)}
        return sorted(
            self.findings,
            key=lambda finding: (
                finding.kind is not FindingKind.MERGE_CONFLICT,
                finding.category in self.item.ignored_categories,
                -finding.verdict,
                get_severity_rank(finding) >= LOW_SEVERITY,
                min((positions[index] for index in finding.edits if index in positions), default=-1),
                get_severity_rank(finding),
            ),
        )


@dataclass(frozen=True, slots=True)
class Example:
    """One of the distinct edits of a row, at its first occurrence."""

    member: Member
    finding: Finding | None
    line: int | None


@dataclass(frozen=True)
class PatternRow:
    key: str
    """Identifies the row while analysis results and decisions change its members."""
    kind: PatternKind
    section: Section
    members: Sequence[Member]
    rules: Sequence[Rule] = ()
    deviations: Sequence[Deviation] = ()
    decision_state: DecisionState | None = None

    @cached_property
    def id(self) -> str:
        """It is stale as soon as the row has other edits, or any of its snapshots has other content."""
        # A whole change needs no keys. Those of an image differ with and without OCR.
        parts = sorted(
            " ".join((member.item.change.id, *sorted(() if member.is_whole else member.keys)))
            for member in self.members
        )
        return compute_fingerprint("row", *parts)[:ID_CHARACTERS]

    @cached_property
    def representative(self) -> Member:
        return max(self.members, key=lambda member: member.verdict or Verdict.COSMETIC)

    @property
    def edit_count(self) -> int:
        return sum(len(member.edit_indexes) for member in self.members)

    @property
    def verdict(self) -> Verdict | None:
        return self.representative.verdict

    @cached_property
    def summary(self) -> str:
        if self.is_described_by_rules:
            summary = _join_summaries([rule.summary for rule in self.rules], _MAX_SUMMARY_RULES)
        else:
            summary = self._summarize_findings()
        was_rejected = not self.decision_state and any(member.item.is_previously_rejected for member in self.members)
        return f"rejected before: {summary}" if was_rejected else summary

    def _summarize_findings(self) -> str:
        """State the most important finding and, for an exception, the first absent edit. Count the others."""
        findings = [finding.summary for finding in self.representative.rank_findings() if finding.source == "measured"]
        absent = [deviation for deviation in self.deviations if not deviation.edit_indexes]
        absences = [f"lacks {deviation.rule.summary or 'an edit'}" for deviation in absent]
        if self.kind != "exception" or not absences:
            return _join_summaries([*findings, *absences], 1)
        has_wrong_value = len(absent) < len(self.deviations)
        if not has_wrong_value and any(deviation.kind == "companion" for deviation in absent):
            return _join_summaries([*absences, *findings], 1)  # Its edits are the common ones.
        return _join_summaries([*findings[:1], *absences, *findings[1:]], 2)

    @property
    def title(self) -> str:
        """The name of the snapshot, or the size of a row that has several."""
        if len(self.members) == 1:
            return self.members[0].item.change.title
        return f"{format_count(self.edit_count, 'edit')} in {format_count(len(self.members), 'snapshot')}"

    @property
    def is_described_by_rules(self) -> bool:
        """False if the findings of one member describe the row, as they do for images."""
        return bool(self.rules) and all(rule.summary for rule in self.rules)

    def list_notes(self) -> list[str]:
        """Explain each deviation."""
        notes = {
            (deviation.kind, deviation.rule): _DEVIATION_NOTES[deviation.kind].format(
                others=format_count(deviation.agreeing_count, "other snapshot"),
                rule=f"‹{deviation.rule.summary}›" if deviation.rule.summary else "of their row",
                count=format_count(len(deviation.edit_indexes), "time"),
            )
            for deviation in reversed(self.deviations)
        }
        return list(notes.values())[::-1]

    @cached_property
    def examples(self) -> list[Example]:
        return list(self._list_examples()) or [self.first_example]

    @cached_property
    def first_example(self) -> Example:
        return next(self._list_examples(), Example(self.representative, None, None))

    def _list_examples(self) -> Iterator[Example]:
        if self.is_described_by_rules:
            yield from self._list_distinct_examples()
        else:
            yield from self.representative.list_examples()
            yield from (Example(self.representative, None, item.line) for item in self.deviations if item.line)

    def _list_distinct_examples(self) -> Iterator[Example]:
        seen_keys: set[str] = set()
        for member in self.representative, *self.members:
            findings: dict[int, Finding] | None = None
            for index, edit in zip(member.edit_indexes, member.edits, strict=True):
                if not edit.rules:
                    continue
                # One rule describes all whitespace, generated names or removed snapshots.
                key = f"{edit.rules[0].key} {edit.summary or edit.new}"
                if key not in seen_keys:
                    seen_keys.add(key)
                    if findings is None:
                        findings = {i: finding for finding in reversed(member.findings) for i in finding.edits or (-1,)}
                    yield Example(member, findings.get(index) or findings.get(-1), edit.line)

    def list_properties(self) -> list[tuple[str, str]]:
        """Return named lines that state what a recurring row contains, beyond its summary."""
        if not self.is_described_by_rules:
            return self._list_ignore_properties()
        rules = [("rule", rule.summary) for rule in self.rules] if len(self.rules) > _MAX_SUMMARY_RULES else []
        has_values = not all(any(value in rule.summary for rule in self.rules) for value in self._value_counts)
        values = [("values", _format_counts(self._value_counts))] if has_values else []
        locations = [("locations", _format_counts(self._location_counts))] if self._location_counts else []
        incidental = Counter(
            finding.summary.partition(":")[0]
            for member in self.members
            for finding in member.findings
            if _is_incidental(member.item, finding)
        )
        return [*values, *locations, *([("also", _format_counts(incidental))] if incidental else []), *rules]

    def _list_ignore_properties(self) -> list[tuple[str, str]]:
        """Return the colors and gaps of an image that an ignore folds, and those that it cannot."""
        item = self.representative.item
        findings = (finding for finding in item.findings if finding.category in item.ignored_categories)
        ignored_values = ", ".join(value for finding in findings for value in finding.values)
        properties = ("ignored", ignored_values), ("too rare to ignore", ", ".join(item.rare_values))
        return [(name, values) for name, values in properties if values]

    @property
    def has_locations_in_summary(self) -> bool:
        return all(f"{location}: " in self.summary for location in self._location_counts)

    @cached_property
    def _value_counts(self) -> Counter[str]:
        """How often each literal edit occurs. An edit of a whole snapshot is represented by the snapshot's name."""
        return Counter(edit.summary or member.item.change.title for member in self.members for edit in member.edits)

    @cached_property
    def _location_counts(self) -> Counter[str]:
        return Counter(
            _shorten_location(edit.location) for member in self.members for edit in member.edits if edit.location
        )


def _join_summaries(summaries: Sequence[str], max_count: int) -> str:
    distinct = list(dict.fromkeys(summaries))
    return "; ".join(distinct[:max_count]) + (f"  +{len(distinct) - max_count:,}" if len(distinct) > max_count else "")


def _is_incidental(item: ReviewItem, finding: Finding) -> bool:
    """Return whether the edits of `finding` have no rule. They have no row, so every row of `item` states them."""
    return bool(finding.edits) and not any(item.edits[index].rules for index in finding.edits)


def _shorten_location(location: str) -> str:
    """Keep the key path, or the innermost two elements, without list indexes."""
    return " > ".join(_LIST_INDEX.sub("", location).split(" > ")[-2:]).removeprefix(".") or "top level"


def _format_counts(counts: Counter[str]) -> str:
    """List the most common texts and the rarest one, which is the most likely to be wrong."""
    texts = [text if count == 1 else f"{text} ×{count:,}" for text, count in counts.most_common()]
    if (omitted_count := len(texts) - _MAX_LISTED_VALUES) > 1:
        texts[_MAX_LISTED_VALUES - 1 : -1] = [f"{omitted_count:,} more"]
    return ", ".join(texts)


def _find_line(member: Member, finding: Finding) -> int | None:
    """A finding can explain equal edits in several rows, so prefer the line of one in the row of `member`."""
    indexes = set(finding.edits).intersection(member.edit_indexes)
    return (
        member.item.edits[min(indexes)].line if finding.line and 0 < len(indexes) < len(finding.edits) else finding.line
    )
