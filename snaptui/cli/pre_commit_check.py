"""The check that blocks a commit unless every staged change to a golden is approved."""

import click

from snaptui.cli.console import print_unreviewed, print_warning
from snaptui.config.schema import Config
from snaptui.core.text import format_count
from snaptui.git.repo import Repo
from snaptui.reports.escaping import escape_output
from snaptui.review.review import Review
from snaptui.scan.listing import Scope

_MAX_LISTED_ROWS = 8


def run_pre_commit_check(repo: Repo, config: Config, *, can_open_reviewer: bool) -> int:
    """Return 0 if the commit may proceed, and 1 otherwise."""
    review = Review(repo, config, Scope(staged=True))
    if _has_unapproved_changes(review) and not review.staged_pending and can_open_reviewer and _try_reviewer(review):
        # Scan again: the reviewer may have crashed, and `git add` may have run while it was open.
        review = Review(repo, config, Scope(staged=True))
        if not repo.list_staged_paths():
            print_warning("Nothing is left to commit.")  # git would create an empty commit.
            return 1
    print_unreviewed(review.unreviewed)
    if review.staged_pending:
        file_count = format_count(len(review.staged_pending), "pending file")
        print_warning(f"The commit was blocked. It contains {file_count}.")
        for note in review.notes:
            print_warning(note)
    if _has_unapproved_changes(review):
        _print_unapproved_changes(review)
        return 1
    return 1 if review.staged_pending else 0


def _has_unapproved_changes(review: Review) -> bool:
    return not all(item.decision_state for item in review.list_items())


def _try_reviewer(review: Review) -> bool:
    """Run the reviewer on the user's terminal. Return False if there is no terminal."""
    from snaptui.cli.terminal import attach_terminal

    with attach_terminal() as is_attached:
        if is_attached:
            from snaptui.tui.launch import run_reviewer

            run_reviewer(review, use_models=True, is_committing=True)
    return is_attached


def _print_unapproved_changes(review: Review) -> None:
    from snaptui.cli.commands.check import analyze_changes
    from snaptui.reports.text_report import format_summary

    queue = analyze_changes(review, ())
    unapproved_count = sum(not item.decision_state for item in queue.items if item.change.primary_change_id is None)
    change_count = format_count(unapproved_count, "snapshot change")
    print_warning(f"The commit was blocked. It contains {change_count} that nobody has approved:")
    for line in format_summary(queue.undecided_rows, _MAX_LISTED_ROWS):
        click.echo(escape_output(line), err=True)
    print_warning("A person must run `snaptui` in a terminal to review them. Then commit again.")
