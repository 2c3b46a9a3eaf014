"""`snaptui accept` and `snaptui reject` with the ids of patterns and groups."""

import json

import pytest
from pattern_helpers import (
    BOTH_PATHS,
    REGION_PATHS,
    RETRIES_PATHS,
    SWEEP_PATHS,
    format_settings,
    get_row_id,
    list_rows,
    list_summaries,
    write_overlapping_sweeps,
)
from support import SNAPTUI_COMMAND, Project

PATH = BOTH_PATHS[0]


@pytest.fixture
def sweeps(project):
    return write_overlapping_sweeps(project)


def test_pattern_ids_of_one_check_can_be_accepted_one_at_a_time_and_are_logged(sweeps):
    retries_id, region_id = get_row_id(sweeps, "retries"), get_row_id(sweeps, "region")
    output = sweeps.run("accept", retries_id, "--yes").stdout
    assert output.startswith("Accepted 3 changes. Approved the edits in 3 changes, which have more to review.")
    assert sweeps.run("accept", retries_id, "--yes").stdout == "Nothing to accept. Already accepted: 6.\n"
    sweeps.run("accept", region_id, "--yes")
    assert sweeps.list_staged_paths() == SWEEP_PATHS
    assert [line.partition("unattended  ")[2] for line in sweeps.run("log").stdout.splitlines()] == [
        "accept 6 changes",
        "accept 3 changes, approve some edits in 3 changes",
    ]


def test_group_ids_of_one_check_can_be_accepted_one_at_a_time(sweeps):
    group_ids = {change["path"]: change["group"] for change in sweeps.check()}
    expected_paths = []
    for paths in RETRIES_PATHS, BOTH_PATHS, REGION_PATHS:
        sweeps.run("accept", group_ids[paths[0]], "--yes")
        expected_paths += paths
        assert sweeps.list_staged_paths() == sorted(expected_paths)


def test_ids_are_equal_in_another_clone(sweeps, tmp_path):
    other = write_overlapping_sweeps(Project.create(tmp_path / "other"))
    assert [row.id for row in list_rows(other)] == [row.id for row in list_rows(sweeps)]


@pytest.mark.parametrize("decision", ["accept", "reject"])
@pytest.mark.parametrize(
    "content",
    [
        pytest.param(format_settings(PATH, "retries", "region", "timeout"), id="edit_in_other_row"),
        pytest.param(format_settings(PATH, "retries", "region").replace("\n", "\r\n"), id="edit_without_row"),
    ],
)
def test_pattern_id_is_stale_after_a_member_changes(sweeps, decision, content):
    row_id = get_row_id(sweeps, "retries")
    sweeps.write({PATH: content})
    initial_state = sweeps.get_state()
    assert "stale" in sweeps.run(decision, row_id, "--yes", exit_code=2).stderr
    assert sweeps.get_state() == initial_state


def test_id_is_stale_after_inserted_lines_are_swapped(project):
    project.commit_and_modify({"a.golden": "rules:\nend\n"}, {"a.golden": "rules:\ndeny all\nallow admin\nend\n"})
    [row] = list_rows(project)
    project.write({"a.golden": "rules:\nallow admin\ndeny all\nend\n"})
    project.run("accept", row.id, "--yes", exit_code=2)


@pytest.mark.parametrize(
    ("path", "expected_paths"), [("snapshots/retries", RETRIES_PATHS), ("snapshots/both", BOTH_PATHS), (PATH, [PATH])]
)
def test_id_from_check_of_a_path_accepts_exactly_the_changes_under_it(sweeps, path, expected_paths):
    [row] = list_rows(sweeps, paths=[path])
    sweeps.run("accept", row.id, "--yes")
    assert sweeps.list_staged_paths() == expected_paths


def test_id_from_check_of_a_path_does_not_accept_exception_that_it_did_not_show(project):
    old, paths = "a:\n  on: true\nb:\n  on: true\n", [f"snapshots/{index}.yaml" for index in range(7)]
    new_files = dict.fromkeys(paths, "a:\n  on: false\nb:\n  on: true\n") | {paths[0]: old.replace("true", "false")}
    project.commit_and_modify(dict.fromkeys(paths, old), new_files)
    assert list_rows(project)[0].kind == "exception"
    [row] = list_rows(project, paths=paths[:1])
    assert "has more to review" in project.run("accept", row.id, "--yes").stdout
    assert project.list_staged_paths() == []


def test_row_id_does_not_accept_conflict_markers(project):
    project.commit_and_modify({"a.golden": "a\n"}, {"a.golden": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"})
    [row] = list_rows(project)
    assert "conflict markers" in project.run("accept", row.id, "--yes", exit_code=2).stderr
    assert project.list_staged_paths() == []


def test_reject_with_yes_lists_discarded_edits_and_does_not_ask(sweeps):
    sweeps.run("accept", get_row_id(sweeps, "region"), "--yes")
    output = sweeps.run("reject", get_row_id(sweeps, "retries"), "--yes").stdout
    assert "  3 × region: east → west (accepted)\nRejected 6 changes." in output


@pytest.mark.parametrize(("answer", "exit_code", "remaining_count"), [("n", 1, 9), ("y", 0, 3)])
def test_reject_on_terminal_asks_before_discarding_other_edits(sweeps, answer, exit_code, remaining_count):
    terminal = sweeps.spawn_on_terminal(*SNAPTUI_COMMAND, "reject", get_row_id(sweeps, "retries"))
    terminal.expect_and_send("3 × region: east → west")
    terminal.expect_and_send("Reject anyway?", f"{answer}\n")
    assert terminal.wait_for_exit() == exit_code
    assert len(sweeps.open_review().changes) == remaining_count


def test_reject_that_discards_edits_of_one_snapshot_does_not_ask(sweeps):
    sweeps.write({PATH: format_settings(PATH, "retries", "region", "timeout")})
    terminal = sweeps.spawn_on_terminal(*SNAPTUI_COMMAND, "reject", get_row_id(sweeps, "timeout"))
    assert terminal.wait_for_exit() == 0
    assert [count for count, _ in list_summaries(sweeps)] == [5, 5]


@pytest.mark.models
def test_ids_of_prose_rows_do_not_depend_on_models(project, run_with_shared_models):
    old = "Our shop is closed on public holidays. We keep your data for 30 days.\n"
    reworded = old.replace("is closed", "is shut")
    new_files = {"a.golden": reworded, "b.golden": reworded, "c.golden": reworded.replace("30", "90")}
    project.commit_and_modify(dict.fromkeys(new_files, old), new_files)
    with_models, without_models = (
        json.loads(run_with_shared_models("check", "--format", "json", *flags).stdout)
        for flags in ([], ["--no-models"])
    )
    assert with_models["changes"][0]["scores"]["entailment"] is not None
    row_ids = {row["id"] for row in with_models["patterns"]}
    assert row_ids == {row["id"] for row in without_models["patterns"]}
    project.run("accept", *row_ids, "--yes")
    assert project.list_staged_paths() == list(new_files)
