"""Undo restores what an action replaced, and backs up what it replaces itself."""

import re
from pathlib import Path

import pytest
from decision_helpers import get_origins_and_accepted_flags, match_entry
from support import (
    format_jest,
)


def test_rejected_version_that_was_only_staged_is_restored_after_gc(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "only ever staged"})
    project.run_git("add", "-A")
    project.write({"a.golden": "3"})
    assert get_origins_and_accepted_flags(project) == [("staged", False), ("working", False)]
    before = project.get_state()
    project.decide("reject")
    project.run_git("gc", "-q", "--prune=now")
    project.run_git("clean", "-xffdq")
    project.undo()
    assert (project.get_state(), project.read_staged("a.golden")) == (before, b"only ever staged")


def test_undo_fails_and_names_the_backup_if_the_file_was_modified(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "rejected"})
    project.decide("reject")
    project.write({"a.golden": "newer"})
    stderr = project.run("undo", exit_code=2).stderr
    backup = stderr.split("The saved copy is ")[1].split(". ")[0]
    assert (project.read("a.golden"), project.read(backup)) == (b"newer", b"rejected")


def test_undo_keeps_other_entries_that_were_modified_later(project):
    project.commit_and_modify(
        {"a.snap": format_jest({"a": "1", "b": "1"})}, {"a.snap": format_jest({"a": "2", "b": "1"})}
    )
    project.decide("reject")
    project.write({"a.snap": format_jest({"a": "1", "b": "3"})})
    project.undo()
    assert project.read("a.snap").decode() == format_jest({"a": "2", "b": "3"})


def test_earlier_action_is_undone_by_number(project):
    project.commit_and_modify(
        {"a.snap": format_jest({"a": "1", "b": "1"})}, {"a.snap": format_jest({"a": "2", "b": "2"})}
    )
    project.decide("accept", match_entry("a"))
    project.decide("accept", match_entry("b"))
    project.run("undo", "1")
    assert project.read_staged("a.snap").decode() == format_jest({"a": "1", "b": "2"})
    assert [line.endswith("(undone)") for line in project.run("log").stdout.splitlines()] == [False, True]


def test_undo_after_a_commit_restores_only_the_working_file(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "2"})
    project.run_git("add", "-A")
    project.decide("reject")
    project.commit({"other.txt": "x"})
    project.undo()
    assert (project.read("a.golden"), project.list_staged_paths()) == (b"2", [])


@pytest.mark.parametrize("format_file", [str, lambda value: format_jest({"a": value})], ids=["whole file", "entry"])
def test_undo_saves_an_accepted_version_that_a_test_run_overwrote(project, format_file):
    project.commit_and_modify({"a.snap": format_file("baseline")}, {"a.snap": format_file("accepted")})
    project.decide("accept")
    project.write({"a.snap": format_file("regenerated")})
    message = project.run("undo").stderr
    project.run_git("gc", "-q", "--prune=now")
    [backup] = Path(re.search(r"A copy is in (.+)\.$", message)[1]).rglob("a.snap")
    assert (backup.read_text(), project.read("a.snap").decode()) == (
        format_file("accepted"),
        format_file("regenerated"),
    )


def test_undo_mentions_no_copy_while_the_working_file_has_the_accepted_entry(project):
    project.commit_and_modify({"a.snap": format_jest({"a": 1, "b": 1})}, {"a.snap": format_jest({"a": 2, "b": 2})})
    project.decide("accept", match_entry("a"))
    assert project.undo().note is None


def test_earlier_entry_decision_is_undone_after_gc(project):
    project.commit_and_modify({"a.snap": format_jest({"a": 1, "b": 1})}, {"a.snap": format_jest({"a": 2, "b": 2})})
    project.decide("accept", match_entry("a"))
    project.decide("accept", match_entry("b"))
    project.run_git("gc", "-q", "--prune=now")
    project.run("undo", "1")
    assert project.read_staged("a.snap").decode() == format_jest({"a": 1, "b": 2})


def test_undo_never_stages_a_pruned_baseline(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "2"})
    project.decide("accept")
    project.run_git("checkout", "-q", "--orphan", "rewritten")
    project.run_git("commit", "-q", "--allow-empty", "--only", "-m", "without the golden")
    project.run_git("branch", "-qD", "main")
    project.run_git("reflog", "expire", "--expire=now", "--all")
    project.run_git("gc", "-q", "--prune=now")
    assert "pruned" in project.run("undo", exit_code=2).stderr
    assert project.read_staged("a.golden") == b"2"
