"""Resolving the arguments of `accept` and `reject`: paths, and the ids of changes, patterns and groups."""

import itertools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from snaptui.cli.console import create_progress_printer
from snaptui.core.changes import Change
from snaptui.core.errors import SnaptuiError
from snaptui.core.findings import Stage
from snaptui.formats.presentation import has_image_suffix
from snaptui.review.items import ReviewItem
from snaptui.review.queue import Queue
from snaptui.review.review import Review
from snaptui.review.rows import Member
from snaptui.scan.paths import resolve_paths


@dataclass(frozen=True, slots=True)
class Targets:
    changes: Sequence[Change]
    """Those that a path or a change id selects."""
    queue: Queue | None = None
    members: Sequence[Member] = ()
    """The undecided parts of `queue` that a pattern id or a group id selects."""
    accepted_members: Sequence[Member] = ()
    """Those that are already accepted."""


@dataclass(frozen=True, slots=True)
class _IdMatch:
    """What a pattern id or a group id selects."""

    members: Sequence[Member]
    is_accepted: bool


def resolve_targets(review: Review, targets: Sequence[str]) -> Targets:
    """Each of `targets` is tried as a change id, then as a path, then as a pattern or group id."""
    matches = {target: [review.changes[target]] if target in review.changes else [] for target in targets}
    # An empty target, such as an unset shell variable, must not select the whole directory.
    paths = [target for target, changes in matches.items() if target and not changes]
    matches |= zip(paths, map(review.list_changes_under, resolve_paths(review.repo, paths)), strict=True)
    row_ids = [target for target in paths if not matches[target] and re.fullmatch("[0-9a-f]{12}", target)]
    queue, id_matches = _resolve_row_ids(review, set(row_ids)) if row_ids else (None, {})
    for target, changes in matches.items():
        if not changes and target not in id_matches:
            raise SnaptuiError(_format_unmatched_target(review, target))
    return Targets(
        list({change.id: change for changes in matches.values() for change in changes}.values()),
        queue,
        [member for match in id_matches.values() if not match.is_accepted for member in match.members],
        [member for match in id_matches.values() if match.is_accepted for member in match.members],
    )


def _format_unmatched_target(review: Review, target: str) -> str:
    path = resolve_paths(review.repo, [target])[0] if target else ""
    if reason := next((file.reason for file in review.unreviewed if file.path == path), None):
        return f"{target} is not reviewed. {reason}"
    return f"No change matches {target}. An id is stale once its snapshots change: run `snaptui check` again."


def _resolve_row_ids(review: Review, row_ids: Set[str]) -> tuple[Queue, dict[str, _IdMatch]]:
    has_images = any(has_image_suffix(change.path) for change in review.changes.values())
    matches: dict[str, _IdMatch] = {}
    # OCR joins images in which the same words changed, so `check` may have printed the id of such a row.
    for stages in [(), (Stage.OCR,)] if has_images else [()]:
        review.start_analysis(stages, create_progress_printer())
        review.wait_for_analysis()
        review.close()
        queue, matches = review.build_queue(), {}
        for row_id, match in _list_ids(review, queue):
            if row_id in row_ids:
                matches.setdefault(row_id, match)
                if len(matches) == len(row_ids):
                    return queue, matches
    return queue, matches


def _list_ids(review: Review, queue: Queue) -> Iterator[tuple[str, _IdMatch]]:
    """Yield the ids that `check` prints, then those that `check PATH` prints for each file and directory."""
    subset_queues = map(review.build_subset_queue, _list_subsets(queue.items))
    for listed_queue in itertools.chain([queue], subset_queues):
        for row in listed_queue.rows:
            yield row.id, _IdMatch(row.members, is_accepted=row.decision_state is not None)
        groups: defaultdict[str, list[ReviewItem]] = defaultdict(list)
        for item in listed_queue.items:
            groups[listed_queue.group_ids[item.change.id]].append(item)
        for group_id, items in groups.items():
            members = [listed_queue.get_whole_member(item) for item in items]
            yield group_id, _IdMatch(members, is_accepted=all(item.decision_state for item in items))


def _list_subsets(items: Sequence[ReviewItem]) -> Iterator[Sequence[ReviewItem]]:
    """Yield the items under each path, once for each distinct proper subset of `items`."""
    items_by_path: defaultdict[str, list[ReviewItem]] = defaultdict(list)
    for item in items:
        path = item.change.path
        while path:
            items_by_path[path].append(item)
            path = posixpath.dirname(path)
    # The subsets are nested or disjoint, so the first item and the size identify one.
    subsets = {(subset[0].change.id, len(subset)): subset for subset in items_by_path.values()}
    return (subset for subset in subsets.values() if len(subset) < len(items))
