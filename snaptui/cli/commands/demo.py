"""`snaptui demo`."""

import os
from pathlib import Path

from snaptui.cli.commands.check import run_check
from snaptui.cli.commands.review import run_review
from snaptui.cli.console import has_terminal, print_warning
from snaptui.demo.repository import build_demo
from snaptui.review.review import Review


def run_demo(directory: Path | None, *, use_models: bool) -> int:
    # Inside a git hook, these variables would make the demo's git commands modify the user's repository.
    for name in "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY":
        os.environ.pop(name, None)
    os.chdir(build_demo(directory))
    if has_terminal():
        run_review((), staged=False, base=None, ignored_categories=(), use_models=use_models)
    else:
        run_check(Review.open(), "text", fail_on="never", use_models=use_models, use_vlm=False)
    print_warning(f"The demo repository is in {Path.cwd()}")
    return 0
