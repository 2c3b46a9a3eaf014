"""The order of the queue: single snapshots first, the most likely regression on top, then the smallest patterns."""

from collections import Counter
from collections.abc import Mapping, Sequence

from snaptui.core.findings import Finding, Verdict
from snaptui.review.items import LOW_SEVERITY, LOWEST_SEVERITY, get_severity_rank
from snaptui.review.rows import PatternRow, Section

# Added to the suspicion of a row.
_SEVERITY_WEIGHTS = {LOW_SEVERITY: -2.0, LOWEST_SEVERITY: -4.0}
_IMAGE_OUTLIER_WEIGHT = 4.0
_IMAGE_UNCOMMON_WEIGHT = 2.0
_MIN_COMMON_FINDING_ROWS = 4
_REMOVE_DIGITS = str.maketrans("", "", "0123456789")
_SECTION_POSITIONS = {section: position for position, section in enumerate(Section)}


def sort_rows(rows: Sequence[PatternRow], suspicions: Mapping[str, float]) -> list[PatternRow]:
    """`suspicions` has the suspicion of the own row of each snapshot, by change id."""
    images = _ImageIndex(rows)

    def compute_sort_key(row: PatternRow) -> tuple[float, ...]:
        member, position = row.members[0], _SECTION_POSITIONS[row.section]
        if member.item.analysis is None or row.section is Section.DECIDED:
            return position, True, 0
        if row.rules:
            return position, True, len(row.members), row.edit_count
        item = member.item
        findings = [finding for finding in member.findings if finding.category not in item.ignored_categories]
        severity_rank = min(map(get_severity_rank, findings), default=0 if row.deviations else LOWEST_SEVERITY)
        suspicion = suspicions.get(item.change.id, 0.0) + _SEVERITY_WEIGHTS.get(severity_rank, 0.0)
        verdict = Verdict.CHANGED if row.deviations else member.verdict or Verdict.UNSURE
        # A new snapshot cannot be a regression.
        is_added = item.change.status == "added"
        return position, False, is_added, -verdict, -suspicion - images.score_findings(findings), severity_rank

    return sorted(rows, key=compute_sort_key)


class _ImageIndex:
    """An image is one edit, so what it has in common with other images is known only from its findings."""

    def __init__(self, rows: Sequence[PatternRow]) -> None:
        image_rows = [row for row in rows if any(finding.fingerprint for finding in row.members[0].findings[:1])]
        self._recurring_sets = [_list_fingerprints(row.members[0].findings) for row in image_rows if row.members[1:]]
        self._row_counts = Counter(
            key for row in image_rows for key in set(map(_get_recurrence_key, row.members[0].findings))
        )

    def score_findings(self, findings: Sequence[Finding]) -> float:
        if not (fingerprints := _list_fingerprints(findings)):
            return 0.0
        is_outlier = any(recurring < fingerprints for recurring in self._recurring_sets)
        is_uncommon = any(self._row_counts[_get_recurrence_key(item)] < _MIN_COMMON_FINDING_ROWS for item in findings)
        return _IMAGE_OUTLIER_WEIGHT * is_outlier + _IMAGE_UNCOMMON_WEIGHT * is_uncommon


def _list_fingerprints(findings: Sequence[Finding]) -> set[str]:
    return {finding.fingerprint for finding in findings if finding.fingerprint}


def _get_recurrence_key(finding: Finding) -> tuple[str, ...]:
    old, new = (finding.old or "").translate(_REMOVE_DIGITS), (finding.new or "").translate(_REMOVE_DIGITS)
    return finding.category, finding.kind, old, new
