"""The hook's behavior in real `git commit` calls, with and without a pseudo-terminal."""

import pytest
from hook_support import (
    FINDING_SUMMARY,
    assert_unstaged_changes_are_preserved,
    commit_with_keys,
    commit_without_terminal,
    read_versions,
    stage_partial_changes,
)
from support import SNAPTUI_COMMAND, Project, format_jest, needs_posix

pytestmark = needs_posix


@pytest.fixture
def staged_project(project):
    """A project with the hook installed and an unapproved golden staged."""
    stage_partial_changes(project)
    project.run("hook", "install")
    return project


parametrize_commit_arguments = pytest.mark.parametrize(
    "args", [[], ["-a"], ["a.golden", "app.py"], ["--amend"]], ids=["plain", "all", "paths", "amend"]
)


@parametrize_commit_arguments
def test_commit_without_terminal_fails_until_the_change_is_accepted(staged_project, args):
    before = staged_project.get_state(), staged_project.run_git("rev-parse", "HEAD")
    result = commit_without_terminal(staged_project, *args)
    assert result.returncode == 1 and FINDING_SUMMARY in result.stderr and "run `snaptui`" in result.stderr
    assert (staged_project.get_state(), staged_project.run_git("rev-parse", "HEAD")) == before

    staged_project.decide("accept")
    result = commit_without_terminal(staged_project, *args)
    assert (result.returncode, result.stderr, read_versions(staged_project, "a.golden")) == (0, "", ("n: 2\n",) * 3)
    assert_unstaged_changes_are_preserved(staged_project)


@parametrize_commit_arguments
@pytest.mark.parametrize("key", ["a", "r", "e", ""], ids=["accept", "reject", "leave out", "quit"])
def test_commit_on_terminal_applies_the_decision_from_the_reviewer(staged_project, args, key):
    has_path_arguments = "a.golden" in args
    is_committed = key and not (has_path_arguments and key == "r")
    assert commit_with_keys(staged_project, args, key) == (0 if is_committed else 1)
    # The digits are the value of `n` in HEAD, the index and the working tree.
    expected = {"a": "222", "r": "111", "e": "122" if has_path_arguments else "112"}[key] if is_committed else "122"
    assert read_versions(staged_project, "a.golden") == tuple(f"n: {number}\n" for number in expected)
    assert staged_project.run_git("show", "HEAD:app.py").startswith(b"staged") == bool(is_committed)
    assert_unstaged_changes_are_preserved(staged_project)


def test_commit_all_checks_the_working_tree_version(staged_project):
    staged_project.decide("accept")
    staged_project.write({"a.golden": "n: 3\n"})
    assert "n: 1 → 3" in commit_without_terminal(staged_project, "-a").stderr
    assert commit_without_terminal(staged_project).returncode == 0
    assert read_versions(staged_project, "a.golden") == ("n: 2\n", "n: 2\n", "n: 3\n")


def test_reject_preserves_an_unstaged_version_of_the_golden(staged_project):
    staged_project.write({"a.golden": "n: 3\n"})
    assert commit_with_keys(staged_project, [], "r") == 0
    assert read_versions(staged_project, "a.golden") == ("n: 1\n", "n: 1\n", "n: 3\n")


def test_first_commit_requires_approval(project):
    project.run("hook", "install")
    project.write({"a.golden": "n: 2\n"})
    project.run_git("add", "-A")
    assert commit_without_terminal(project).returncode == 1
    assert commit_with_keys(project, [], "a", prompt="added, 1 line") == 0
    assert read_versions(project, "a.golden") == ("n: 2\n",) * 3


def test_commit_is_aborted_when_every_staged_change_is_rejected(staged_project):
    staged_project.run_git("reset", "-q", "app.py")
    head = staged_project.run_git("rev-parse", "HEAD")
    assert commit_with_keys(staged_project, [], "r") == 1
    assert staged_project.run_git("rev-parse", "HEAD") == head


def test_commit_is_aborted_when_a_golden_is_staged_during_the_review(staged_project):
    terminal = staged_project.spawn_on_terminal("git", "commit", "-m", "next")
    terminal.expect_and_send(FINDING_SUMMARY, "a")
    terminal.expect_and_send("All decided")
    staged_project.write({"late.golden": "late", "notes.txt": "saved meanwhile"})
    staged_project.run_git("add", "late.golden")
    terminal.send("q")
    assert terminal.wait_for_exit() == 1
    assert staged_project.read("notes.txt") == b"saved meanwhile"


@pytest.mark.parametrize("exit_method", ["interrupt", "hangup"])
def test_interrupt_or_hangup_leaves_the_repository_unchanged(staged_project, exit_method):
    before = staged_project.get_state(), staged_project.run_git("rev-parse", "HEAD")
    terminal = staged_project.spawn_on_terminal("git", "commit", "-m", "next")
    terminal.expect_and_send(FINDING_SUMMARY, "\x03" if exit_method == "interrupt" else "")
    if exit_method == "interrupt":
        assert terminal.wait_for_exit() == 1
    terminal.close()
    assert (staged_project.get_state(), staged_project.run_git("rev-parse", "HEAD")) == before


@pytest.mark.parametrize("operation", [["merge"], ["merge", "--squash"], ["cherry-pick"]], ids=" ".join)
def test_merge_requires_approval_only_for_conflict_resolutions(project, operation):
    def format_snapshot(a_value, d_value):
        return format_jest({"a": a_value, "b": "kept", "c": "kept", "d": d_value})

    project.commit(
        {"both.snap": format_snapshot(1, 1), "theirs.golden": "1", "removed.golden": "1", "a.golden": "n: 0\n"}
    )
    project.run_git("switch", "-qc", "other")
    project.commit(
        {"both.snap": format_snapshot(1, 2), "theirs.golden": "2", "removed.golden": None, "a.golden": "n: 9\n"}
    )
    project.run_git("switch", "-q", "main")
    project.commit({"both.snap": format_snapshot(2, 1), "a.golden": "n: 1\n"})
    project.run("hook", "install")
    project.run_git(*operation, "other", check=False)
    project.run_git("add", "a.golden")
    assert "1 snapshot change" in commit_without_terminal(project).stderr  # The conflict markers are the change.
    project.write({"a.golden": "n: 2\n"})
    project.run_git("add", "a.golden")
    assert "1 snapshot change" in commit_without_terminal(project).stderr
    assert commit_with_keys(project, [], "re") == 1  # Reject, then leave out.
    assert commit_with_keys(project, [], "a") == 0
    assert read_versions(project, "both.snap") == (format_snapshot(2, 2),) * 3
    assert (read_versions(project, "theirs.golden"), read_versions(project, "a.golden")) == (
        ("2",) * 3,
        ("n: 2\n",) * 3,
    )


def test_linked_worktree_uses_the_same_hook(staged_project, tmp_path):
    staged_project.run_git("worktree", "add", "-q", str(tmp_path / "linked"))
    worktree = Project(tmp_path / "linked")
    worktree.write({"a.golden": "n: 2\n"})
    assert "already" in worktree.run("hook", "install").stdout
    assert commit_without_terminal(worktree, "-a").returncode == 1
    assert commit_with_keys(worktree, ["-a"], "a") == 0
    assert read_versions(worktree, "a.golden") == ("n: 2\n",) * 3


def test_hook_prints_nothing_and_skips_heavy_imports_when_all_changes_are_approved(staged_project):
    staged_project.decide("accept")
    result = staged_project.run("hook", "run", "--review", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.stdout == "" and not any(name in result.stderr for name in ("textual", "torch", "snaptui:"))


@pytest.mark.parametrize(("flags", "env"), [([], {}), (["--review"], {"PRE_COMMIT": "1"})])
def test_read_only_check_does_not_open_the_reviewer_on_a_terminal(staged_project, flags, env):
    assert staged_project.spawn_on_terminal(*SNAPTUI_COMMAND, "hook", "run", *flags, env=env).wait_for_exit() == 1


@pytest.mark.parametrize("is_popped_first", [False, True])
def test_change_popped_from_the_stash_during_a_merge_requires_approval(project, is_popped_first):
    project.commit({"a.golden": "n: 1\n"})
    project.run_git("switch", "-qc", "other")
    project.commit({"app.py": "theirs"})
    project.run_git("switch", "-q", "main")
    project.run("hook", "install")
    project.write({"a.golden": "n: 2\n"})
    project.run_git("stash", "-q")
    commands = [("merge", "--squash", "other"), ("stash", "pop")]
    for command in reversed(commands) if is_popped_first else commands:
        project.run_git(*command)
    assert FINDING_SUMMARY in commit_without_terminal(project, "-a").stderr


def test_undo_in_the_hook_does_not_revert_earlier_decisions(staged_project):
    staged_project.write({"b.golden": "rejected before"})
    staged_project.run_git("add", "b.golden")
    staged_project.decide("reject", lambda change: change.path == "b.golden")
    assert commit_with_keys(staged_project, ["a.golden"], "za") == 0  # Undo, then accept.
    assert b"b.golden" not in staged_project.run_git("ls-tree", "HEAD")


def test_reject_in_an_aborted_commit_can_be_undone(staged_project):
    staged_project.write({"a.golden": "n: 3\n", "b.golden": "undecided"})
    staged_project.run_git("add", "b.golden")
    assert commit_with_keys(staged_project, ["-a"], "r", prompt="n: 1 → 3") == 1
    staged_project.undo()
    assert read_versions(staged_project, "a.golden") == ("n: 1\n", "n: 2\n", "n: 3\n")
