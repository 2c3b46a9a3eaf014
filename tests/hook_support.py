"""Helpers for the tests that run `git commit` with the hook installed."""

import os
import subprocess

SOURCE_LINES = "".join(f"line {number}\n" for number in range(20))
FINDING_SUMMARY = "n: 1 → 2"


def commit_without_terminal(project, *args, env=None):
    """Commit as an IDE does: with no controlling terminal, and without snaptui on PATH."""
    return subprocess.run(
        ["git", "commit", "-m", "next", *args],
        cwd=project.root,
        env=os.environ | {"PATH": "/usr/bin:/bin"} | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,
        timeout=120,
    )


def commit_with_keys(project, args, keys, env=None, prompt=FINDING_SUMMARY):
    """Commit on a pseudo-terminal, wait for `prompt`, type `keys` and quit. Return git's exit code."""
    terminal = project.spawn_on_terminal("git", "commit", "-m", "next", *args, env=env)
    terminal.expect_and_send(prompt, keys + "q")
    return terminal.wait_for_exit()


def read_versions(project, path):
    """Return the content of `path` in HEAD, the index and the working tree."""
    return (
        project.run_git("show", f"HEAD:{path}").decode(),
        project.read_staged(path).decode(),
        project.read(path).decode(),
    )


def stage_partial_changes(project):
    """Stage changes to a golden and a source file, then make further unstaged changes."""
    project.commit({"a.golden": "n: 1\n", "app.py": SOURCE_LINES, "notes.txt": "1"})
    project.write({"a.golden": "n: 2\n", "app.py": f"staged\n{SOURCE_LINES}"})
    project.run_git("add", "-A")
    project.write({"app.py": f"staged\n{SOURCE_LINES}unstaged\n", "notes.txt": "unstaged"})


def assert_unstaged_changes_are_preserved(project):
    assert (project.read("app.py").decode(), project.read("notes.txt")) == (
        f"staged\n{SOURCE_LINES}unstaged\n",
        b"unstaged",
    )


def get_doctor_hook_line(project):
    return next(line for line in project.run("doctor").stdout.splitlines() if line.split()[1] == "hook")
