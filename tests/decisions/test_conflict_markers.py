"""Merge conflict markers in a snapshot are reported, and are accepted only individually."""

import pytest
from support import (
    analyze_pair,
    format_jest,
    get_findings,
)

CONFLICT = "<<<<<<< HEAD\nn: 2\n=======\nn: 3\n>>>>>>> topic\n"


@pytest.mark.parametrize(
    "new",
    [
        CONFLICT,
        CONFLICT.replace("\n", "\r\n"),
        "\ufeff" + CONFLICT,
        "n: 3\n>>>>>>> topic\n",
        CONFLICT.replace("<" * 7, "<" * 12).replace(">" * 7, ">" * 12),
    ],
    ids=["plain", "CRLF", "BOM", "partly resolved", "long markers"],
)
@pytest.mark.parametrize("old", ["n: 1\n", None], ids=["modified", "added"])
def test_markers_are_the_first_finding_and_cannot_be_ignored(old, new):
    category, summary = get_findings(analyze_pair(old, new))[0]
    assert category == "OTHER" and "merge conflict markers" in summary


@pytest.mark.parametrize(
    ("old", "new"),
    [(CONFLICT, CONFLICT.replace("2", "4")), ("Title\n", "Heading\n=======\n"), ("1\n", ">>>>>>>>>>>> output\n1\n")],
    ids=["already in the baseline", "underline", "banner"],
)
def test_text_that_resembles_a_new_conflict_is_not_reported_as_a_conflict(old, new):
    assert "conflict" not in str(get_findings(analyze_pair(old, new)))


@pytest.fixture
def conflicted_project(project):
    project.commit_and_modify(
        {"snapshots/a.snap": format_jest({"a": "\nn: 1\n", "b": 1})},
        {"snapshots/a.snap": format_jest({"a": f"\n{CONFLICT}", "b": 2})},
    )
    return project


@pytest.mark.parametrize("target", ["--all", "snapshots", "snapshots/a.snap"])
def test_bulk_accept_skips_markers_and_the_hook_fails(conflicted_project, target):
    for _ in "with another change", "alone":
        assert "merge conflict markers" in conflicted_project.run("accept", target, "--yes", exit_code=2).stderr
        assert [change["accepted"] for change in conflicted_project.check()] == [False, True]
        if target == "snapshots/a.snap":
            break  # The path now names one undecided change.
    conflicted_project.run_git("add", "-A")
    assert "merge conflict markers" in conflicted_project.run("hook", "run", exit_code=1).stderr


def test_expected_markers_can_be_accepted_by_id(conflicted_project):
    for change in conflicted_project.check():
        conflicted_project.run("accept", change["id"], "--yes")
    conflicted_project.run("hook", "run")


async def test_reviewer_skips_markers_in_bulk_and_accepts_them_individually(conflicted_project):
    async with conflicted_project.open_reviewer() as app:
        await app.press("A", "y")
        assert "a bulk accept skips it" in " ".join(notification.message for notification in app.app._notifications)
        assert [change["accepted"] for change in conflicted_project.check()] == [False, True]
        await app.press("a")
        assert all(change["accepted"] for change in conflicted_project.check())


def test_bulk_accept_stages_both_halves_of_a_rename_with_expected_markers(project):
    content = "<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> topic\n"
    project.commit_and_modify({"a.golden": content}, {"a.golden": None, "b.golden": content})
    project.run("accept", "--all", "--yes")
    assert project.list_staged_paths() == ["a.golden", "b.golden"]
