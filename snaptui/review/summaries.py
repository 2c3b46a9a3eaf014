"""Messages that describe decisions, shared by the CLI and the TUI."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from snaptui.core.changes import Change
from snaptui.core.text import format_count
from snaptui.decisions.journal import Action, Decision
from snaptui.review.items import ReviewItem
from snaptui.review.rows import PatternRow

if TYPE_CHECKING:
    from snaptui.decisions.decide import DecisionResult

DISCARD_WARNING = "A reject restores whole snapshots, so it also discards these edits:"

_MAX_DISCARDED_ROWS = 8
_PAST_TENSE = {"accept": "Accepted", "reject": "Rejected", "leave out": "Left out", "mark as seen": "Marked as seen"}


def _format_titles(titles: Sequence[str]) -> str:
    return titles[0] if len(titles) == 1 else format_count(len(titles), "change")


def format_deletions(decision: Decision, changes: Iterable[Change]) -> str:
    """Return the number of snapshots that `decision` deletes instead of restoring, or "" if there are none."""
    added_count = sum(change.status == "added" and not change.renamed_from for change in changes)
    return format_count(added_count, "new snapshot") if added_count and decision == "reject" else ""


def format_decision(result: DecisionResult, *, brief: bool = False) -> str:
    """If `brief` is True, a single change is identified by its entry or file name instead of its full title."""

    def format_changes(changes: Sequence[Change]) -> str:
        names = [change.part.entry or change.path.rpartition("/")[2] for change in changes]
        return _format_titles(names if brief else [change.title for change in changes])

    selection, verb, sentences = result.selection, _PAST_TENSE[result.decision], []
    if selection.changes:
        deletions = format_deletions(result.decision, selection.changes)
        sentences.append(
            f"{verb} {format_changes(selection.changes)}" + (f", deleting {deletions}" if deletions else "")
        )
    if partial_changes := selection.partial_changes:
        subject = "have" if len(partial_changes) > 1 else "has"
        partial_verb = "Approved" if result.decision == "accept" else verb
        sentences.append(
            f"{partial_verb} the edits in {format_changes(partial_changes)}, which {subject} more to review"
        )
    if selection.unchanged_snapshots:
        sentences.append(f"Dismissed {format_count(len(selection.unchanged_snapshots), 'notice')}")
    return ". ".join(sentences)


def format_discarded_rows(rows: Sequence[PatternRow]) -> list[str]:
    lines = [
        f"{len(row.members):,} × {row.summary}{' (accepted)' if row.decision_state else ''}"
        for row in sorted(rows, key=lambda row: -len(row.members))[:_MAX_DISCARDED_ROWS]
    ]
    return [*lines, f"and {len(rows) - len(lines):,} more"] if len(rows) > len(lines) else lines


def format_action(action: Action) -> str:
    titles, phrases = dict(action.changes), []
    if whole_changes := action.whole_changes:
        phrases.append(f"{action.decision} {_format_titles([title for _, title in whole_changes])}")
    if action.partial_ids:
        verb = "approve" if action.decision == "accept" else action.decision
        phrases.append(f"{verb} some edits in {_format_titles([titles[key] for key in action.partial_ids])}")
    if action.dismissed_ids:
        phrases.append(f"dismiss {format_count(len(action.dismissed_ids), 'notice')}")
    return ", ".join(phrases)


def format_totals(items: Iterable[ReviewItem], *, seen_only: bool) -> str:
    """`seen_only` is True with --base, where accepting only marks a change as seen."""
    counts = Counter(item.decision_state for item in items if item.change.primary_change_id is None)
    if seen_only:
        return f"{counts['accepted']:,} seen, {counts[None]:,} left"
    return f"{counts['accepted']:,} staged, {counts['rejected']:,} rejected, {counts[None]:,} left"
