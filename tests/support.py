"""Test helpers that drive a git repository, the snaptui command and the TUI."""

import asyncio
import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import asynccontextmanager, chdir, closing
from pathlib import Path

import pexpect
import pytest
from PIL import Image, ImageDraw

from snaptui.analysis.diff import analyze_diff
from snaptui.core.changes import WHOLE_FILE
from snaptui.decisions.selection import Selection
from snaptui.formats.presentation import SnapshotPair
from snaptui.review.review import Review

SNAPTUI_COMMAND = [sys.executable, "-m", "snaptui"]
IS_POSIX = os.name == "posix"
# root bypasses file permissions unless it drops these capabilities.
UNPRIVILEGED_PREFIX = (
    ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if IS_POSIX and os.geteuid() == 0 else []
)

needs_posix = pytest.mark.skipif(not IS_POSIX, reason="needs POSIX modes, symlinks, signals or a shell")


def encode_if_text(content):
    return content.encode() if isinstance(content, str) else content


class Project:
    """A temporary git repository."""

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *init_flags):
        root.mkdir(parents=True)
        project = cls(root)
        project.run_git("init", "-q", "-b", "main", *init_flags)
        with (root / ".git/config").open("a") as config:
            config.write("[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n")
        return project

    def run_git(self, *args, check=True):
        return subprocess.run(["git", *args], cwd=self.root, check=check, capture_output=True).stdout

    def write(self, files):
        """Write `files`, a mapping of path to content. A content of None deletes the file."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(encode_if_text(content))

    def commit(self, files):
        self.write(files)
        self.run_git("add", "-A")
        self.run_git("commit", "-q", "--allow-empty", "-m", "baseline")

    def commit_and_modify(self, old, new):
        """Commit the files in `old`, then write those in `new` without staging them."""
        self.commit(old)
        self.write(new)

    def read(self, path):
        return (self.root / path).read_bytes()

    def read_staged(self, path):
        return self.run_git("cat-file", "blob", f":0:{path}")

    def list_staged_paths(self):
        return sorted(
            os.fsdecode(self.run_git("diff", "--cached", "--name-only", "--no-renames", "-z")).split("\0")[:-1]
        )

    def read_files(self):
        """Map each path in the working tree to its content (or symlink target) and mode."""
        files = (file for file in self.root.rglob("*") if ".git" not in file.parts and not file.is_dir())
        return {
            file.relative_to(self.root).as_posix(): (
                os.readlink(file) if file.is_symlink() else file.read_bytes(),
                file.lstat().st_mode,
            )
            for file in files
        }

    def get_state(self):
        """Return the index, the git status and the working tree, for comparison."""
        return (
            self.run_git("ls-files", "-s", "-z"),
            self.run_git("status", "--porcelain", "-z", "-uall"),
            self.read_files(),
        )

    def run(self, *args, exit_code=0, directory=".", env=None, prefix=()):
        """Run snaptui with `args`, and assert that its exit code is `code` unless that is None."""
        result = subprocess.run(
            [*prefix, *SNAPTUI_COMMAND, *args],
            cwd=self.root / directory,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=500,
        )
        assert "Traceback" not in result.stderr and "This is a bug" not in result.stderr, result.stderr
        assert exit_code is None or result.returncode == exit_code, result.stdout + result.stderr
        return result

    def check(self, *args, models=False, **options):
        """Return the changes in the JSON report of `snaptui check`."""
        flags = ["--format", "json", "--fail-on", "never", *([] if models else ["--no-models"])]
        return json.loads(self.run("check", *flags, *args, **options).stdout)["changes"]

    def open_review(self, **options):
        with chdir(self.root):
            return Review.open(**options)

    def decide(self, decision, is_selected=lambda change: True, **options):
        review = self.open_review(**options)
        changes = [change for change in review.changes.values() if is_selected(change)]
        return review.decide(decision, Selection(changes), "terminal")

    def undo(self):
        return self.open_review().undo()

    def spawn_on_terminal(self, *command, env=None):
        if not IS_POSIX:
            pytest.skip("pexpect needs a POSIX pseudo-terminal")
        env = (
            {name: value for name, value in os.environ.items() if name != "CI"}
            | {"TERM": "xterm-256color"}
            | (env or {})
        )
        return Terminal(str(command[0]), list(command[1:]), cwd=self.root, env=env, dimensions=(30, 120), timeout=120)

    @asynccontextmanager
    async def open_reviewer(self, size=(140, 40), models=False, **options):
        from snaptui.tui.app import ReviewerApp

        with closing(self.open_review(**options)) as review:
            app = ReviewerApp(review, use_models=models)
            async with app.run_test(size=size, notifications=True) as pilot:
                driver = AppDriver(app, pilot)
                await driver.wait_until_idle()
                yield driver


class Terminal(pexpect.spawn if IS_POSIX else object):
    def expect_and_send(self, text, keys=""):
        self.expect_exact(text.encode())
        self.send(keys)

    def wait_for_exit(self):
        """Wait for the process to exit, and return its exit code."""
        self.expect(pexpect.EOF)
        self.close()
        return self.exitstatus


class AppDriver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def wait_until(self, condition, timeout_seconds=120):
        deadline = time.monotonic() + timeout_seconds
        while not condition():
            assert time.monotonic() < deadline, self.screen_text
            await asyncio.sleep(0.02)
        await self.pilot.pause()

    async def wait_until_idle(self):
        await self.pilot.pause()
        await self.wait_until(lambda: self.app.is_settled)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.wait_until_idle()

    @property
    def screen_text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def get_pane_lines(self, pane_id):
        """Return the visible lines of a pane, without its border and trailing spaces. A hidden pane has none."""
        pane = self.app.query_one(f"#{pane_id}")
        strips = map(pane.render_line, range(pane.size.height if pane.display else 0))
        return "\n".join(strip.text.rstrip() for strip in strips).rstrip().splitlines()

    def get_style(self, text):
        """Return the style of the first cell of the first occurrence of `text` on the screen."""
        [(y, line), *_] = [(y, line) for y, line in enumerate(self.screen_text.splitlines()) if text in line]
        return self.app.screen.get_style_at(line.index(text), y)

    @property
    def selected_row(self):
        """The first line of the selected row in the queue, with single spaces between its columns."""
        return " ".join(next(line for line in self.get_pane_lines("queue") if line.startswith("▶")).split()[1:])

    @property
    def queue_rows(self):
        """The visible lines of the queue without the selection arrow, with single spaces between their columns."""
        return [" ".join(line[1:].split()) for line in self.get_pane_lines("queue")]

    @property
    def focused_lines(self):
        """The visible lines of the diff that have the arrow of the current example, from their sign onward."""
        return [" ".join(line.partition("▶")[2].split()) for line in self.get_pane_lines("diff") if "▶" in line]


def create_pair(old, new, path="snapshots/case.txt"):
    return SnapshotPair(path, None, WHOLE_FILE, encode_if_text(old), encode_if_text(new))


def analyze_pair(old, new, path="snapshots/case.txt"):
    return analyze_diff(create_pair(old, new, path))


def get_findings(analysis):
    return [(finding.category, finding.summary) for finding in analysis.findings]


def format_jest(entries, header="// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html"):
    return header + "\n" + "".join(f"\nexports[`{key}`] = `{value}`;\n" for key, value in entries.items())


def draw_image(text="$64.50", color="white", size=(200, 80), format="PNG", **options):
    image = Image.new("RGB", size, color)
    ImageDraw.Draw(image).text((20, 20), text, fill="black", font_size=24)
    return encode_image(image, format, **options)


def encode_image(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def has_program(program):
    return shutil.which(program) is not None
