"""Accept and reject in real repositories."""

import os
import shutil
import sys

import pytest
from decision_helpers import get_origins_and_accepted_flags
from support import (
    Project,
    format_jest,
    needs_posix,
)

from snaptui.core.errors import SnaptuiError, StaleError
from snaptui.decisions import decide
from snaptui.decisions.selection import Selection


def test_accept_stages_and_approves_but_git_add_does_not_approve(project):
    project.commit_and_modify({"a.golden": "1", "b.golden": "1"}, {"a.golden": "2", "b.golden": "2"})
    project.run_git("add", "b.golden")
    project.run("accept", "a.golden", "--yes")
    assert project.read_staged("a.golden") == b"2"
    assert [change["accepted"] for change in project.check()] == [True, False]


def test_accepted_change_is_undecided_again_after_it_is_edited_or_unstaged(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "2"})
    project.decide("accept")
    project.run_git("reset", "-q")
    assert get_origins_and_accepted_flags(project) == [("working", False)]
    project.run_git("add", "-A")
    project.write({"a.golden": "3"})
    assert get_origins_and_accepted_flags(project) == [("working", False)]


def test_approval_stays_valid_after_head_is_amended(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "2"})
    project.decide("accept")
    project.run_git("stash", "-q")
    project.run_git("commit", "-q", "--amend", "-m", "another commit")
    project.run_git("stash", "pop", "-q", "--index")
    assert get_origins_and_accepted_flags(project) == [("working", True)]


def test_reject_restores_the_approved_version_first_and_then_the_baseline(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "2"})
    project.decide("accept")
    project.write({"a.golden": "3"})
    project.decide("reject")
    assert (project.read("a.golden"), get_origins_and_accepted_flags(project)) == (b"2", [("working", True)])
    project.decide("reject")
    assert (project.read("a.golden"), project.read_staged("a.golden")) == (b"1", b"1")
    project.undo()
    assert (project.read("a.golden"), get_origins_and_accepted_flags(project)) == (b"2", [("working", True)])


def test_reject_all_keeps_accepted_changes(project):
    project.commit_and_modify({"a.golden": "1", "b.golden": "1"}, {"a.golden": "2", "b.golden": "2"})
    project.run("accept", "a.golden", "--yes")
    project.run("reject", "--all", "--yes")
    assert (project.read("a.golden"), project.read("b.golden")) == (b"2", b"1")


def test_reject_with_staged_scope_keeps_a_different_working_version(project):
    project.commit_and_modify({"a.golden": "1", "b.golden": "1"}, {"a.golden": "2", "b.golden": "2"})
    project.run_git("add", "-A")
    project.write({"a.golden": "3"})
    project.decide("reject", staged=True)
    assert (project.list_staged_paths(), project.read("a.golden"), project.read("b.golden")) == ([], b"3", b"1")


@pytest.mark.parametrize("decision", ["accept", "reject"])
def test_decision_fails_if_a_file_was_modified_after_the_scan(project, decision):
    project.commit_and_modify({"a.golden": "1", "b.golden": "1"}, {"a.golden": "2", "b.golden": "2"})
    review = project.open_review()
    project.write({"b.golden": "3"})
    before = project.get_state()
    with pytest.raises(StaleError, match=r"b\.golden has changed"):
        review.decide(decision, Selection(list(review.changes.values())), "terminal")
    assert project.get_state() == before


def test_file_written_during_a_reject_is_kept(project, monkeypatch):
    project.commit_and_modify({"a.golden": "1", "b.golden": "1"}, {"a.golden": "2", "b.golden": "2"})
    stage_versions = decide.stage_versions

    def stage_then_write(*args):
        stage_versions(*args)
        project.write({"b.golden": "just written"})

    monkeypatch.setattr(decide, "stage_versions", stage_then_write)
    with pytest.raises(StaleError):
        project.decide("reject")
    assert (project.read("a.golden"), project.read("b.golden")) == (b"2", b"just written")


UNUSUAL_NAMES = [
    "t[a].snap",
    "ta.snap",
    ":x.snap",
    "-x.snap",
    "a b\n.snap",
    "é/名.snap",
    *([os.fsdecode(b"\xff.snap")] if sys.platform == "linux" else []),  # Other systems require valid Unicode.
    "[red]\x1b[2J.snap",
]


@pytest.mark.parametrize("init_flags", [[], ["--object-format=sha256"]])
@pytest.mark.parametrize("index_flag", ["--index-version=4", "--split-index"])
@pytest.mark.parametrize("decision", ["accept", "reject"])
@needs_posix
def test_unusual_names_and_file_types_are_decided_and_restored_by_undo(tmp_path, init_flags, index_flag, decision):
    project = Project.create(tmp_path / "project", *init_flags)
    project.write({"target.txt": "target"})
    (project.root / "was-link.golden").symlink_to("target.txt")
    project.commit(
        dict.fromkeys([*UNUSUAL_NAMES, "mode.golden", "now-link.golden", "removed.golden"], "old")
        | {"kept.golden": "kept"}
    )
    committed_state = project.get_state()
    project.run_git("update-index", index_flag)
    project.write({"was-link.golden": None, "now-link.golden": None, "removed.golden": None})
    project.write(
        {name: f"new {index}" for index, name in enumerate([*UNUSUAL_NAMES, "was-link.golden", "intent-to-add.golden"])}
    )
    project.write({"empty.golden": "", "binary.golden": b"\xff\x00"})
    (project.root / "mode.golden").chmod(0o755)
    (project.root / "now-link.golden").symlink_to("target.txt")
    project.run_git("add", "-N", "intent-to-add.golden")
    project.run_git("rm", "-q", "--cached", "kept.golden")
    before, files_before = project.get_state(), project.read_files()
    assert "\x1b" not in project.run("check", "--no-models", exit_code=1).stdout

    project.run(decision, "--all", "--yes")
    if decision == "reject":
        assert project.get_state() == committed_state
    else:
        assert (project.read_files(), project.run_git("diff", "--stat")) == (files_before, b"")
    project.run("undo")
    assert project.get_state() == before


def test_glob_characters_in_a_path_are_literal(project):
    project.commit_and_modify({"t[a].snap": "1", "ta.snap": "1"}, {"t[a].snap": "2", "ta.snap": "2"})
    project.run("reject", "t[a].snap", "--yes")
    assert (project.read("t[a].snap"), project.read("ta.snap")) == (b"1", b"2")


@needs_posix
def test_reject_does_not_write_through_a_symlinked_directory(project, tmp_path):
    project.commit({"snapshots/a.txt": "1"})
    shutil.rmtree(project.root / "snapshots")
    (tmp_path / "target").mkdir()
    (project.root / "snapshots").symlink_to(tmp_path / "target")
    with pytest.raises(SnaptuiError, match="symlink"):
        project.decide("reject")
    assert list((tmp_path / "target").iterdir()) == []


def test_directory_that_replaced_a_golden_is_neither_deleted_nor_staged(project):
    project.commit_and_modify(
        {"snapshots/a": "1"}, {"snapshots/a": None, "snapshots/a/b.txt": "2", "snapshots/a/untracked.py": "untracked"}
    )
    before = project.get_state()
    for decision, path in ("reject", "snapshots/a"), ("accept", "snapshots/a/b.txt"):
        with pytest.raises(SnaptuiError, match="directory"):
            project.decide(decision, lambda change, path=path: change.path == path)
        assert project.get_state() == before


def test_unmerged_golden_is_listed_but_cannot_be_decided(project):
    project.commit({"a.golden": "base\n", "b.golden": "base\n"})
    project.run_git("switch", "-qc", "other")
    project.commit({"a.golden": "theirs\n", "b.golden": "theirs\n"})
    project.run_git("switch", "-q", "main")
    project.commit({"a.golden": "ours\n"})
    project.run_git("merge", "other", check=False)
    before = project.get_state()
    change = project.check()[0]
    assert change["kind"] == "text" and "has a merge conflict" in change["findings"][0]["summary"]
    assert "merge conflict" in project.run("accept", "a.golden", "--yes", exit_code=2).stderr
    assert "during a merge" in project.run("reject", "a.golden", "--yes", exit_code=2).stderr
    assert project.get_state() == before


def test_approvals_of_entries_stay_valid_while_the_working_file_does_not_parse(project):
    project.commit_and_modify({"a.snap": format_jest({"a": 1})}, {"a.snap": format_jest({"a": 2})})
    project.decide("accept")
    project.write({"a.snap": format_jest({"a": 2}) + "// note"})
    project.run("hook", "run")
    project.decide("reject", staged=True)
    assert project.read("a.snap").endswith(b"// note")
    project.undo()
    project.decide("reject", lambda change: change.origin == "working")
    assert project.read("a.snap").decode() == format_jest({"a": 2})


def test_reject_is_allowed_after_an_abandoned_squash_merge(project):
    project.commit({"a.golden": "1"})
    project.write({".git/SQUASH_MSG": "Squashed commit of the following:", "a.golden": "2"})
    project.decide("reject")
    assert project.read("a.golden") == b"1"
