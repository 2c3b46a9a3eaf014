"""`snaptui log`."""

import time
from pathlib import Path

from snaptui.cli.console import print_line
from snaptui.decisions import journal
from snaptui.git.repo import find_repo
from snaptui.review.summaries import format_action
from snaptui.storage.state import CorruptStateError


def run_log(*, verbose: bool) -> int:
    records = list(journal.list_records(find_repo(Path.cwd())))
    for record in records:
        try:
            action = record.read_action()
        except CorruptStateError as error:
            print_line(f"{record.number:>4}  {error}")
            continue
        timestamp = time.strftime("%Y-%m-%d %H:%M", time.localtime(action.time))
        state_suffix = "" if record.state == "done" else f"  ({record.state})"
        print_line(f"{record.number:>4}  {timestamp}  {action.source:<10}  {format_action(action)}{state_suffix}")
        if verbose:
            for change_id, title in action.changes:
                print_line(f"      {change_id}  {title}")
            print_line(f"      saved in {record.directory}")
    if not records:
        print_line("No decisions yet.")
    return 0
