"""Deviations that the edits of a sweep reveal by themselves: an unusual location, variant or count."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from snaptui.patterns.contexts import mask_digits
from snaptui.patterns.types import Deviation, DeviationKind, EditsBySnapshot, Sweep

MIN_AGREEING_SNAPSHOTS = 4

_LIST_INDEX = re.compile(r"\[\d+\]")

type _Occurrence = tuple[str, int]
"""A snapshot id and an edit index."""


class _Site(NamedTuple):
    location: str
    previous_token: str
    previous_word: str
    next_token: str
    next_word: str


# Each maps a site to something that may be equal at all occurrences of a rule.
_FEATURES: tuple[Callable[[_Site], str], ...] = (
    lambda site: site.location,
    lambda site: _LIST_INDEX.sub("", site.location),
    lambda site: _LIST_INDEX.sub("", site.location).rpartition(".")[2].rpartition(" > ")[2],
    lambda site: site.previous_token.strip(" "),
    lambda site: site.next_token.strip(" "),
    lambda site: "".join(site.previous_word.split()),
    lambda site: "".join(site.next_word.split()),
)


def find_outlier(sweep: Sweep, edits_by_snapshot: EditsBySnapshot) -> Deviation | None:
    if len(sweep.occurrences) <= MIN_AGREEING_SNAPSHOTS:
        return None
    sites: defaultdict[_Site, list[_Occurrence]] = defaultdict(list)
    variants: defaultdict[str, list[_Occurrence]] = defaultdict(list)
    for snapshot_id, indexes in sweep.occurrences.items():
        for index in indexes:
            edit = edits_by_snapshot[snapshot_id][index]
            if edit.has_context:
                sites[_Site(edit.location, *edit.before[:2], *edit.after[:2])].append((snapshot_id, index))
            elif edit.old_offset is None and edit.location:
                sites[_Site(edit.location, "", "", "", "")].append((snapshot_id, index))
            elif edit.old_offset is not None and not edit.before:
                # One rule covers all whitespace, so tell indentation from a new line break or a lost blank line.
                variants[mask_digits(edit.summary).removesuffix("s")].append((snapshot_id, index))
    strays = {
        occurrence
        for get_feature in _FEATURES
        for occurrence in _find_rare_occurrences(_group_sites(sites, get_feature))
    }
    if len({snapshot_id for snapshot_id, _ in strays}) == 1:
        return _create_deviation(sweep, "location", sorted(strays))
    if rare_variants := _find_rare_occurrences(variants):
        return _create_deviation(sweep, "value", rare_variants)
    unusual = _find_unusual_count(sweep) if sites else []
    return _create_deviation(sweep, "count", unusual) if unusual else None


def _group_sites(
    sites: Mapping[_Site, Sequence[_Occurrence]], get_feature: Callable[[_Site], str]
) -> Mapping[str, Sequence[_Occurrence]]:
    groups: defaultdict[str, list[_Occurrence]] = defaultdict(list)
    for site, occurrences in sites.items():
        groups[get_feature(site)] += occurrences
    return groups


def _find_rare_occurrences(groups: Mapping[str, Sequence[_Occurrence]]) -> list[_Occurrence]:
    """Return the occurrences in the groups that few snapshots share, if they are all in one snapshot."""
    rare = [occurrence for group in groups.values() if _is_rare(group) for occurrence in group]
    is_consensus = len(rare) < sum(map(len, groups.values()))
    return rare if is_consensus and len({snapshot_id for snapshot_id, _ in rare}) == 1 else []


def _is_rare(group: Sequence[_Occurrence]) -> bool:
    snapshot_ids = set()
    for snapshot_id, _ in group:
        snapshot_ids.add(snapshot_id)
        if len(snapshot_ids) >= MIN_AGREEING_SNAPSHOTS:
            return False
    return True


def _find_unusual_count(sweep: Sweep) -> list[_Occurrence]:
    """Return the occurrences in the only snapshot that has another number of them than all the others."""
    [(common_count, snapshot_count)] = Counter(map(len, sweep.occurrences.values())).most_common(1)
    if snapshot_count != len(sweep.occurrences) - 1:
        return []
    return [
        (key, index) for key, indexes in sweep.occurrences.items() if len(indexes) != common_count for index in indexes
    ]


def _create_deviation(sweep: Sweep, kind: DeviationKind, occurrences: Sequence[_Occurrence]) -> Deviation:
    snapshot_id, indexes = occurrences[0][0], tuple(index for _, index in occurrences)
    return Deviation(snapshot_id, sweep.rule, kind, len(sweep.occurrences) - 1, indexes)
