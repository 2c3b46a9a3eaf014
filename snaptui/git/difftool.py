"""Running the diff tool that the user configured in git."""

import os
import subprocess
from pathlib import Path

from snaptui.core.errors import SnaptuiError
from snaptui.git.repo import Repo


def require_difftool(repo: Repo) -> None:
    if not (repo.get_setting("diff.tool") or repo.get_setting("merge.tool")):
        raise SnaptuiError("No diff tool is set. Choose one with `git config --global diff.tool NAME`.")


def run_difftool(repo: Repo, old: Path, new: Path) -> None:
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # Stops Windows from running a git.exe in the repository.
    # The tool must inherit the terminal, which GitPython's command runner would replace with pipes.
    subprocess.run(["git", "difftool", "--no-prompt", "--no-index", "--", old, new], cwd=repo.root, check=False)
