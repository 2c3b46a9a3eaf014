"""`snaptui accept` and `snaptui reject`."""

import os
from collections.abc import Sequence, Set
from dataclasses import replace

import click

from snaptui.cli.console import has_terminal, print_line, print_unreviewed, print_warning
from snaptui.cli.targets import Targets, resolve_targets
from snaptui.core.changes import Change
from snaptui.core.errors import SnaptuiError
from snaptui.decisions.journal import Decision
from snaptui.decisions.selection import Selection
from snaptui.review import summaries
from snaptui.review.queue import Queue
from snaptui.review.review import Review
from snaptui.review.rows import Member


def run_decision(
    decision: Decision, targets: Sequence[str], staged: bool, base: str | None, *, select_all: bool, yes: bool
) -> int:
    if select_all == bool(targets):
        raise SnaptuiError(f"Specify what to {decision}: either paths and ids from `snaptui check`, or --all.")
    review = Review.open((), staged, base)
    if not has_terminal() and not yes:
        raise SnaptuiError(f"A decision needs a person at a terminal. To {decision} without one, add --yes.")
    selected = Targets(list(review.changes.values())) if select_all else resolve_targets(review, targets)
    if select_all:
        print_unreviewed(review.unreviewed)
    # An accepted change is rejected only through an explicit target, never by --all.
    includes_accepted = decision == "reject" and not select_all
    members = [*selected.members, *selected.accepted_members] if includes_accepted else selected.members
    row_selection = selected.queue.select_members(decision, members) if selected.queue else Selection(())
    skipped_ids = (
        set() if includes_accepted else {item.change.id for item in review.list_items() if item.decision_state}
    )
    selection = _merge_selection(row_selection, selected.changes, skipped_ids)
    if selection.is_empty:
        print_line(_format_empty_selection(decision, selected))
        return 0
    if decision == "reject" and selected.queue and not _confirm_reject(selected.queue, members, yes=yes):
        return 1
    is_bulk = select_all or bool(members) or len(selection.changes) > 1 or any(map(os.path.isdir, targets))
    result = review.decide(decision, selection, "terminal" if has_terminal() else "unattended", is_bulk=is_bulk)
    print_line(f"{summaries.format_decision(result)}. Run `snaptui undo` to revert.")
    requested_ids = {change.id for change in selection.changes}
    for change in result.selection.changes:
        if change.id not in requested_ids:
            print_line(f"This includes the linked change {change.title} ({change.status}).")
    for reason in result.skip_reasons:
        print_warning(reason)
    return 2 if result.skip_reasons else 0


def _merge_selection(row_selection: Selection, whole_changes: Sequence[Change], skipped_ids: Set[str]) -> Selection:
    changes = {change.id: change for change in (*whole_changes, *row_selection.changes)}
    return replace(
        row_selection,
        changes=[change for change in changes.values() if change.id not in skipped_ids],
        partial_changes=[change for change in row_selection.partial_changes if change.id not in changes],
    )


def _format_empty_selection(decision: Decision, targets: Targets) -> str:
    if any(member.item.change.is_unchanged for member in targets.members):
        return f"Nothing to {decision}: the snapshot has not changed. Accepting its row dismisses it."
    accepted_count = len(targets.changes) + len(targets.accepted_members)
    return f"Nothing to {decision}." + (f" Already accepted: {accepted_count:,}." if accepted_count else "")


def _confirm_reject(queue: Queue, members: Sequence[Member], *, yes: bool) -> bool:
    """Print the other edits that rejecting `members` discards. If there are any, ask unless `yes` is True."""
    if not (rows := queue.list_discarded_rows(members)):
        return True
    print_line(summaries.DISCARD_WARNING)
    for line in summaries.format_discarded_rows(rows):
        print_line(f"  {line}")
    return yes or click.confirm("Reject anyway?")
