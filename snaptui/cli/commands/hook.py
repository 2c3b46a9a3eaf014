"""`snaptui hook run`. Most commits contain no golden, so it checks for one before it imports the review code."""

import os
from pathlib import Path

from snaptui.cli.console import print_warning
from snaptui.config.schema import load_config
from snaptui.formats.discovery import PathClass, classify_path
from snaptui.formats.pending import may_be_pending
from snaptui.git.repo import find_repo


def run_hook(*, open_reviewer: bool, is_fallback: bool) -> int:
    repo = find_repo(Path.cwd())
    staged_paths = repo.list_staged_paths()
    config = load_config(repo.root)
    if not any(
        may_be_pending(path) or classify_path(repo.root, path, config, is_tracked=True) is not PathClass.UNRELATED
        for path in staged_paths
    ):
        return 0
    if is_fallback:
        from snaptui.hook.detection import list_active_hooks

        if list_active_hooks(repo):
            return 0
        print_warning("The pre-commit hook no longer runs snaptui. Run `snaptui hook install` to add it again.")
    from snaptui.cli.pre_commit_check import run_pre_commit_check

    # The pre-commit framework stashes unstaged changes while hooks run, and loses them if a hook writes to a file.
    return run_pre_commit_check(repo, config, can_open_reviewer=open_reviewer and "PRE_COMMIT" not in os.environ)
