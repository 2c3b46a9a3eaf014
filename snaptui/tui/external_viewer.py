"""Opening a change in another program. It receives temporary copies, whose names the snapshot cannot control."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from textual.app import App, SuspendNotSupported

from snaptui.core.errors import SnaptuiError
from snaptui.formats.presentation import SnapshotPair, detect_content_type
from snaptui.git.difftool import require_difftool, run_difftool
from snaptui.git.repo import Repo


def open_external_viewer(app: App[Any], repo: Repo, pair: SnapshotPair) -> None:
    if detect_content_type(pair) == "image":
        _open_image_viewer(pair)
        return
    require_difftool(repo)
    suffix = match[0] if (match := re.search(r"\.[A-Za-z0-9]{1,8}$", pair.path)) else ""
    # On Windows, the files cannot be removed while the tool is still open.
    with tempfile.TemporaryDirectory(prefix="snaptui-", ignore_cleanup_errors=True) as directory:
        old_file, new_file = Path(directory, f"before{suffix}"), Path(directory, f"after{suffix}")
        old_file.write_bytes(pair.old or b"")
        new_file.write_bytes(pair.new or b"")
        try:
            with app.suspend():
                run_difftool(repo, old_file, new_file)
        except SuspendNotSupported:
            raise SnaptuiError("Cannot run the diff tool: this terminal does not support suspending snaptui.") from None


def _open_image_viewer(pair: SnapshotPair) -> None:
    from snaptui.tui.rendering.images import ImageComparison

    # The viewer outlives this call, so the operating system has to remove the file.
    file = Path(tempfile.mkdtemp(prefix="snaptui-"), "before-after-difference.png")
    ImageComparison(pair).render_side_by_side().save(file, compress_level=1)
    if sys.platform == "win32":
        os.startfile(file)
        return
    viewer = shutil.which("open" if sys.platform == "darwin" else "xdg-open")
    has_display = sys.platform == "darwin" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if viewer is None or not has_display:
        raise SnaptuiError(f"No image viewer is available. The images are saved in {file}")
    subprocess.Popen([viewer, file], stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
