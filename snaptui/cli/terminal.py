"""Attaches a git hook, whose stdin is not the terminal, to the user's terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def attach_terminal() -> Iterator[bool]:
    """Redirect stdin, stdout and stderr, which Textual all uses, to the terminal. Yield False if there is none."""
    terminal_fd = _open_terminal()
    if terminal_fd is None:
        yield False
        return
    saved_fds = {standard_fd: os.dup(standard_fd) for standard_fd in (0, 1, 2)}
    try:
        for standard_fd in saved_fds:
            os.dup2(terminal_fd, standard_fd)
        yield True
    finally:
        sys.stdout.flush()
        for standard_fd, saved_fd in saved_fds.items():
            os.dup2(saved_fd, standard_fd)
            os.close(saved_fd)
        os.close(terminal_fd)


def _open_terminal() -> int | None:
    if sys.platform == "win32":  # Windows cannot distinguish a visible console from an editor's hidden one.
        return None
    # If stderr is captured, as under lint-staged, the reviewer would read keys while its screen is invisible.
    if not os.isatty(2) or os.environ.get("TERM") == "dumb":
        return None
    with suppress(OSError, psutil.Error):
        terminal_fd = os.open("/dev/tty", os.O_RDWR)
        # lefthook runs hooks on a hidden pseudo-terminal, which only its session id distinguishes from git's.
        if os.tcgetpgrp(terminal_fd) == os.getpgrp() and os.getsid(_find_git_pid() or 0) == os.getsid(0):
            return terminal_fd
        os.close(terminal_fd)
    return None


def _find_git_pid() -> int | None:
    return next((parent.pid for parent in psutil.Process().parents() if parent.name() == "git"), None)
