"""Accepting and rejecting pending files, and keeping them out of commits."""

import pytest
from support import (
    draw_image,
)

from snaptui.core.errors import StaleError
from snaptui.decisions.selection import Selection

INSTA_TEMPLATE = "---\nsource: src/lib.rs\n{}expression: value\n---\nassertion_line: 9\n{}\n"
BINARY_HEADER_TEMPLATE = "---\nsource: src/lib.rs\n{}expression: value\nextension: png\nsnapshot_kind: binary\n---\n"
PENDING_FILE_CASES = [
    (
        "snapshots/a.snap",
        "snapshots/a.snap.new",
        INSTA_TEMPLATE.format("assertion_line: 4\n", 2),
        INSTA_TEMPLATE.format("", 2),
    ),
    ("T.M.verified.txt", "T.M.received.txt", "\ufeffnew", "\ufeffnew"),
    ("T.M.verified.txt", "T.M.DotNet8_0.received.txt", "\ufeffnew", "\ufeffnew"),
    ("T.M.verified/a.txt", "T.M.received/a.txt", "new", "new"),
    ("T.m.approved.txt", "T.m.received.txt", "new\n", "new\n"),
    ("_snaps/a/plot.svg", "_snaps/a/plot.new.svg", "<svg/>", "<svg/>"),
]
GITIGNORE_FILE = {".gitignore": "*.snap.new\n*.snap.new.*\n*.received.*\n*.received/\n"}


@pytest.mark.parametrize("is_added", [False, True], ids=["modified", "added"])
@pytest.mark.parametrize(("golden", "pending", "content", "promoted"), PENDING_FILE_CASES)
def test_accept_promotes_the_pending_file_and_reject_deletes_it(project, golden, pending, content, promoted, is_added):
    project.commit_and_modify(
        GITIGNORE_FILE | ({} if is_added else {golden: INSTA_TEMPLATE.format("", 1)}), {pending: content}
    )
    before, files_before = project.get_state(), project.read_files()
    assert [(change["path"], change["pending"]) for change in project.check()] == [(golden, pending)]

    project.decide("accept")
    assert project.read(golden) == project.read_staged(golden) == promoted.encode()
    assert pending not in project.read_files()
    assert [change["accepted"] for change in project.check()] == [True]
    project.undo()
    assert project.get_state() == before

    project.decide("reject")
    assert project.read_files() == {path: file for path, file in files_before.items() if path != pending}
    project.undo()
    assert project.get_state() == before


@pytest.mark.parametrize("is_added", [False, True], ids=["modified", "added"])
@pytest.mark.parametrize("decision", ["accept", "reject"])
def test_binary_snapshot_and_its_header_are_decided_together(project, decision, is_added):
    old = (
        {}
        if is_added
        else {"snapshots/a.snap": BINARY_HEADER_TEMPLATE.format(""), "snapshots/a.snap.png": draw_image("1")}
    )
    project.commit_and_modify(
        old,
        {
            "snapshots/a.snap.new": BINARY_HEADER_TEMPLATE.format("assertion_line: 4\n"),
            "snapshots/a.snap.new.png": draw_image("2"),
        },
    )
    project.run(decision, "snapshots/a.snap.png", "--yes")
    expected = (
        {"snapshots/a.snap": BINARY_HEADER_TEMPLATE.format(""), "snapshots/a.snap.png": draw_image("2")}
        if decision == "accept"
        else old
    )
    assert project.read_files().keys() == expected.keys()
    assert all(project.read(path) == project.read_staged(path) for path in expected)
    assert not expected or project.read("snapshots/a.snap.png") == expected["snapshots/a.snap.png"]


def test_entries_of_a_pending_file_are_decided_independently(project):
    template = "# one\n\n    {}\n\n# two\n\n    {}\n\n# three\n\n    same\n\n"
    project.commit_and_modify({"_snaps/a.md": template.format(1, 1)}, {"_snaps/a.new.md": template.format(2, 2)})
    assert [change["entry"] for change in project.check()] == ["one", "two"]
    project.decide("reject", lambda change: change.part.entry == "one")
    assert (project.read("_snaps/a.md").decode(), project.read("_snaps/a.new.md").decode()) == (
        template.format(1, 1),
        template.format(1, 2),
    )
    project.decide("accept")
    assert list(project.read_files()) == ["_snaps/a.md"]
    assert project.read("_snaps/a.md") == project.read_staged("_snaps/a.md") == template.format(1, 2).encode()


def test_modified_golden_and_its_pending_file_are_separate_changes(project):
    project.commit_and_modify({"a.approved.txt": "1"}, {"a.approved.txt": "2", "a.received.txt": "3"})
    assert [change["origin"] for change in project.check()] == ["working", "pending"]
    before = project.get_state()
    project.decide("accept", lambda change: change.origin == "pending")
    assert project.read("a.approved.txt") == b"3"
    project.undo()
    assert project.get_state() == before


def test_rejecting_a_staged_pending_file_also_unstages_it(project):
    project.commit_and_modify({"a.snap": "1"}, {"a.snap.new": "2"})
    project.run_git("add", "-A")
    before = project.get_state()
    project.decide("reject")
    assert project.run_git("status", "--porcelain") == b""
    project.undo()
    assert project.get_state() == before


def test_undoing_a_committed_accept_keeps_the_golden(project):
    project.commit_and_modify({"a.snap": "1"}, {"a.snap.new": "2"})
    project.decide("accept")
    project.commit({})
    project.undo()
    assert project.run_git("status", "--porcelain") == b""


def test_accept_fails_if_another_process_deleted_the_pending_file(project):
    project.commit_and_modify({"a.snap": "1"}, {"a.snap.new": "2"})
    review = project.open_review()
    project.write({"a.snap.new": None})
    with pytest.raises(StaleError):
        review.decide("accept", Selection(list(review.changes.values())), "terminal")
    assert (project.read("a.snap"), project.list_staged_paths()) == (b"1", [])


@pytest.mark.parametrize("decision", ["accept", "reject"])
@pytest.mark.parametrize(
    "files",
    [{}, {".gitignore": "*.json\n"}, {"tests/A.B.verified.txt": "1", "tests/order.py": "", "tests/test_order.py": ""}],
    ids=["no framework", "ignored for another reason", "Verify in another directory"],
)
def test_fixture_named_received_is_neither_renamed_nor_deleted(project, files, decision):
    project.commit_and_modify(files, {"tests/fixtures/order.payment.received.json": "{}"})
    before = project.get_state()
    project.run(decision, "--all", "--yes")
    assert project.get_state() == before


@pytest.mark.parametrize("stage_deletion", [False, True])
@pytest.mark.parametrize("golden", ["T.M.verified.txt", "T.M.DotNet8_0.verified.txt", "T.M.DotNet8_0.approved.txt"])
def test_pending_file_is_promoted_to_its_deleted_golden(project, golden, stage_deletion):
    project.commit_and_modify({golden: "1"}, {golden: None})
    if stage_deletion:
        project.run_git("add", "-A")
    project.write({"T.M.DotNet8_0.received.txt": "2"})
    project.run("accept", "T.M.DotNet8_0.received.txt", "--yes")
    assert (list(project.read_files()), project.read_staged(golden)) == ([golden], b"2")


@pytest.mark.parametrize("is_on_disk", [True, False])
@pytest.mark.parametrize(
    ("golden", "pending"),
    [(golden, pending) for golden, pending, _, _ in PENDING_FILE_CASES] + [("a.golden", "a.golden.snaptui-new")],
)
def test_hook_fails_for_a_staged_pending_file(project, golden, pending, is_on_disk):
    project.commit_and_modify({golden: "1"}, {pending: "2"})
    project.run_git("add", "-A")
    if not is_on_disk:
        project.write({pending: None})
    assert f"{pending} is a staged pending file" in project.run("hook", "run", exit_code=1).stderr
    project.run("check", "--staged", exit_code=1)
    if is_on_disk:
        project.decide("accept")
        project.run("hook", "run")


def test_hook_allows_removing_a_committed_pending_file(project):
    project.commit_and_modify({"a.snap": "1", "a.snap.new": "2"}, {"a.snap.new": None})
    project.run_git("add", "-A")
    assert project.run("hook", "run").stderr == ""
