"""`snaptui undo`."""

from pathlib import Path

from snaptui.cli.console import print_line, print_warning
from snaptui.decisions.undo import undo_action
from snaptui.git.repo import find_repo
from snaptui.review.summaries import format_action


def run_undo(action_number: int | None) -> int:
    result = undo_action(find_repo(Path.cwd()), action_number)
    print_line(f"Undid: {format_action(result.action)}.")
    if result.note:
        print_warning(result.note)
    return 0
