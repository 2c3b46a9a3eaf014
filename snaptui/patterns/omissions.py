"""Deviations at text that a sweep edits everywhere else: it is unchanged, or it has another edit."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from snaptui.core.edits import Edit, Rule
from snaptui.patterns.contexts import list_old_forms, mask_digits
from snaptui.patterns.search import Matches, Query
from snaptui.patterns.types import Deviation, EditsBySnapshot, Sweep

_MIN_PROBE_SNAPSHOTS = 3
_MIN_AGREEING_FRACTION = 0.25
_MAX_SAMPLED_SNAPSHOTS = 200
_MAX_SAMPLED_EDITS_PER_SNAPSHOT = 30
_MAX_PROBES_PER_SWEEP = 40
_MAX_OLD_PREFIX_CHARACTERS = 40
_MAX_PROBES = 600
_BARE_NUMBER = re.compile(r"""[\s.,:="']*\d[\s\d.,:="']*""")  # Without its key, it identifies no location.


@dataclass(frozen=True, slots=True)
class Probe:
    """Baseline text that `rule` edits in several snapshots."""

    text: str
    old: str
    """The start of the edited part of `text`."""
    masks_digits: bool
    rule: Rule
    agreeing_count: int
    line_offset: int
    """The number of lines of `text` before the edited one, or before the one that an inserted line follows."""

    @property
    def query(self) -> Query:
        return Query(self.text, self.masks_digits, max_match_count=2)


def list_probes(sweeps: Iterable[Sweep], edits_by_snapshot: EditsBySnapshot) -> tuple[Probe, ...]:
    """Return the most common probes."""
    probes = [
        probe
        for sweep in sweeps
        if len(sweep.occurrences) >= _MIN_PROBE_SNAPSHOTS
        for probe in _list_sweep_probes(sweep, edits_by_snapshot)
    ]
    return tuple(sorted(probes, key=_get_priority)[:_MAX_PROBES])


def _list_sweep_probes(sweep: Sweep, edits_by_snapshot: EditsBySnapshot) -> list[Probe]:
    snapshots_by_form: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    line_offsets: dict[tuple[str, str], int] = {}
    for snapshot_id, _, edit in _sample_edits([sweep], edits_by_snapshot):
        old = _normalize_old(edit)
        for text, line_offset in list_old_forms(edit).items():
            form = mask_digits(text) if sweep.is_generalized else text, old
            snapshots_by_form[form].add(snapshot_id)
            line_offsets[form] = line_offset - (not edit.old and edit.new.endswith("\n"))
    step = _get_sampling_step(sweep)
    min_count = max(_MIN_PROBE_SNAPSHOTS, _MIN_AGREEING_FRACTION * len(sweep.occurrences))
    probes = [
        Probe(text, old, sweep.is_generalized, sweep.rule, min(count, len(sweep.occurrences)), line_offsets[text, old])
        for (text, old), ids in snapshots_by_form.items()
        if (count := len(ids) * step) >= min_count and not _BARE_NUMBER.fullmatch(text)
    ]
    return sorted(probes, key=_get_priority)[:_MAX_PROBES_PER_SWEEP]


def _get_priority(probe: Probe) -> tuple[int, str]:
    return -probe.agreeing_count, probe.text


def _get_sampling_step(sweep: Sweep) -> int:
    return math.ceil(len(sweep.occurrences) / _MAX_SAMPLED_SNAPSHOTS)


def find_missing_edits(probes: Sequence[Probe], matches: Matches) -> list[Deviation]:
    """Return a deviation for each probe that only one snapshot still contains."""
    deviations: dict[tuple[str, Rule], Deviation] = {}
    for probe in probes:
        if len(lines := matches.get(probe.query, {})) == 1:
            [(snapshot_id, line)] = lines.items()
            line = max(1, line + probe.line_offset)
            deviation = Deviation(snapshot_id, probe.rule, "missing", probe.agreeing_count, line=line)
            deviations.setdefault((snapshot_id, probe.rule), deviation)
    return list(deviations.values())


def find_other_values(
    probes: Sequence[Probe], sweeps: Iterable[Sweep], edits_by_snapshot: EditsBySnapshot
) -> Iterator[Deviation]:
    """Yield a deviation for each probe at which only one snapshot has an edit, one that recurs nowhere."""
    probes_by_text: defaultdict[tuple[str, bool], list[Probe]] = defaultdict(list)
    for probe in probes:
        probes_by_text[probe.text, probe.masks_digits].append(probe)
    old_texts = {probe.old for probe in probes}
    unique_sweeps = (sweep for sweep in sweeps if len(sweep.occurrences) == 1)
    mask_options = {probe.masks_digits for probe in probes}
    matches: defaultdict[Probe, dict[str, int]] = defaultdict(dict)
    for snapshot_id, index, edit in _sample_edits(unique_sweeps, edits_by_snapshot):
        if (old := _normalize_old(edit)) not in old_texts:
            continue
        found = [
            probe
            for text, masks_digits in itertools.product(list_old_forms(edit), mask_options)
            for probe in probes_by_text.get((mask_digits(text) if masks_digits else text, masks_digits), ())
        ]
        for probe in found:
            if probe.old == old and not _has_edit_at(edit, edits_by_snapshot[snapshot_id], probe.rule):
                matches[probe][snapshot_id] = index
    for probe, indexes in matches.items():
        if len(indexes) == 1:
            [(snapshot_id, index)] = indexes.items()
            yield Deviation(snapshot_id, probe.rule, "value", probe.agreeing_count, (index,))


def _has_edit_at(edit: Edit, edits: Sequence[Edit], rule: Rule) -> bool:
    """Several lines can be inserted at one position. Return whether one of those at that of `edit` follows `rule`."""
    return any(other.old_offset == edit.old_offset and rule in other.rules for other in edits)


def _normalize_old(edit: Edit) -> str:
    return mask_digits(edit.old.strip()[:_MAX_OLD_PREFIX_CHARACTERS])


def _sample_edits(sweeps: Iterable[Sweep], edits_by_snapshot: EditsBySnapshot) -> Iterator[tuple[str, int, Edit]]:
    for sweep in sweeps:
        for snapshot_id, indexes in itertools.islice(sweep.occurrences.items(), 0, None, _get_sampling_step(sweep)):
            for index in indexes[:_MAX_SAMPLED_EDITS_PER_SNAPSHOT]:
                if (edit := edits_by_snapshot[snapshot_id][index]).before:
                    yield snapshot_id, index, edit
