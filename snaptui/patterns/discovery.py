"""The entry point of pattern discovery."""

from snaptui.patterns.omissions import find_missing_edits, find_other_values, list_probes
from snaptui.patterns.outliers import find_outlier
from snaptui.patterns.ranking import Ranking, list_copy_queries
from snaptui.patterns.rows import RowBuilder
from snaptui.patterns.search import Search
from snaptui.patterns.sweeps import find_sweeps, merge_families
from snaptui.patterns.types import EditsBySnapshot, Pattern


def find_patterns(edits_by_snapshot: EditsBySnapshot, search: Search) -> list[Pattern]:
    """Return patterns that contain every edit with a rule exactly once, in no particular order.

    `search` may find snapshots that `edits_by_snapshot` lacks. Their patterns have no edits.
    """
    sweeps = find_sweeps(edits_by_snapshot)
    probes, copy_queries = list_probes(sweeps, edits_by_snapshot), list_copy_queries(sweeps, edits_by_snapshot)
    # Without other snapshots that agree with each other, an edit has nothing to deviate from.
    queries = frozenset([*(probe.query for probe in probes), *copy_queries.values()])
    matches = search(queries) if queries and len(edits_by_snapshot) > 1 else {}
    deviations = [
        *(deviation for sweep in sweeps if (deviation := find_outlier(sweep, edits_by_snapshot))),
        *find_other_values(probes, sweeps, edits_by_snapshot),
        *find_missing_edits(probes, matches),
    ]
    patterns = RowBuilder(merge_families(sweeps), deviations).build_patterns()
    ranking = Ranking(edits_by_snapshot, {edit: len(matches.get(query, ())) for edit, query in copy_queries.items()})
    conforming_ids = {key for pattern in patterns if pattern.kind == "recurring" for key in pattern.occurrences}
    return [
        pattern
        if pattern.kind == "recurring"
        else ranking.rank_pattern(pattern, follows_patterns=not conforming_ids.isdisjoint(pattern.occurrences))
        for pattern in patterns
    ]
