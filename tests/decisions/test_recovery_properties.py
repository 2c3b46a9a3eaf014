"""A state machine over a real repository: every version that snaptui replaces stays recoverable."""

import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from support import Project, format_jest

from snaptui.core.errors import SnaptuiError
from snaptui.decisions import journal
from snaptui.decisions.selection import Selection
from snaptui.decisions.undo import undo_action

GOLDENS = ["a.golden", "entries.snap", "p.approved.txt"]
PENDING_FILE = "p.received.txt"


class RecoveryMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = tempfile.TemporaryDirectory()
        self.project = Project.create(Path(self.directory.name, "project"))
        self.version_count = 0
        self.entries = {"a": "baseline", "b": "baseline"}
        self.project.commit(
            {"a.golden": "baseline", "entries.snap": format_jest(self.entries), "p.approved.txt": "baseline"}
        )
        self.replaced_contents = set()
        self.state_before_last_action = None

    def create_content(self):
        self.version_count += 1
        return f"version {self.version_count}"

    def read_versions(self):
        """Return each version in the index or the working tree as (location, path, content)."""
        paths = self.project.run_git("ls-files").decode().split()
        return {("index", path, self.project.read_staged(path)) for path in paths} | {
            ("working", path, content) for path, (content, _) in self.project.read_files().items()
        }

    @contextmanager
    def track_replaced_versions(self):
        before = self.read_versions()
        yield
        after = self.read_versions()
        # A version that undo restores needs no backup any more, and a later test run may overwrite it.
        self.replaced_contents -= {content for _, _, content in after - before}
        self.replaced_contents |= {content for _, _, content in before - after}
        self.assert_recoverable()

    def assert_recoverable(self):
        journal_directory = self.project.root / ".git/snaptui"
        recoverable = {file.read_bytes() for file in journal_directory.rglob("*") if file.is_file()}
        for line in self.project.run_git("rev-list", "--all", "--objects", "--filter=object:type=blob").splitlines():
            if b" " in line:
                recoverable.add(self.project.run_git("cat-file", "blob", line.split()[0]))
        assert self.replaced_contents <= recoverable

    @initialize()
    def run_first_tests(self):
        self.run_tests(["a", "b"])

    @rule(entry_names=st.lists(st.sampled_from("abc"), unique=True))
    def run_tests(self, entry_names):
        self.entries |= {name: self.create_content() for name in entry_names}
        snapshot_file = format_jest(dict(sorted(self.entries.items())))
        self.project.write(
            {"a.golden": self.create_content(), "entries.snap": snapshot_file, PENDING_FILE: self.create_content()}
        )
        self.state_before_last_action = None

    @rule(path=st.sampled_from(GOLDENS), should_delete=st.booleans(), should_stage=st.booleans())
    def edit_golden(self, path, should_delete, should_stage):
        self.project.write({path: self.create_content()})
        if should_delete:
            self.project.write({path: None})
        if should_stage:
            self.project.run_git("update-index", "--add", "--remove", path)
        self.state_before_last_action = None

    def decide(self, decision, selection, staged):
        review, state = self.project.open_review(staged=staged), self.project.get_state()
        changes = list(review.changes.values())
        if changes:
            selected = changes if selection is None else [changes[selection % len(changes)]]
            with self.track_replaced_versions():
                review.decide(decision, Selection(selected), "terminal")
            self.state_before_last_action = state

    @rule(selection=st.none() | st.integers(0, 9))
    def accept(self, selection):
        self.decide("accept", selection, staged=False)

    @rule(selection=st.none() | st.integers(0, 9), staged=st.booleans())
    def reject(self, selection, staged):
        self.decide("reject", selection, staged)

    @rule(selection=st.none() | st.integers(0, 9))
    def leave_out(self, selection):
        self.decide("leave out", selection, staged=True)

    @rule(age=st.integers(0, 3))
    def undo_action(self, age):
        repo = self.project.open_review().repo
        numbers = [record.number for record in journal.list_records(repo) if record.state != "undone"]
        if numbers:
            with self.track_replaced_versions(), suppress(SnaptuiError):  # Undo fails on a conflict.
                undo_action(repo, numbers[age % len(numbers)])
        self.state_before_last_action = None

    @precondition(lambda self: self.state_before_last_action)
    @rule()
    def undo_last_action_after_gc(self):
        self.collect_garbage()
        with self.track_replaced_versions():
            self.project.undo()
        assert self.project.get_state() == self.state_before_last_action
        self.state_before_last_action = None

    @rule()
    def commit(self):
        self.project.run_git("commit", "-q", "--allow-empty", "-m", "next")
        self.state_before_last_action = None

    @rule()
    def collect_garbage(self):
        self.project.run_git("gc", "-q", "--prune=now")

    def teardown(self):
        with self.directory:
            self.collect_garbage()
            self.assert_recoverable()
            self.project.run_git("fsck", "--no-dangling")


TestRecovery = RecoveryMachine.TestCase
TestRecovery.settings = settings(max_examples=settings().max_examples // 4, stateful_step_count=25)
