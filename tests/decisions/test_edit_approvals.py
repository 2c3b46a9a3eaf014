"""Accepting and rejecting rows: edit approvals, and what they survive."""

import json

import pytest
from pattern_helpers import (
    BOTH_PATHS,
    REGION_PATHS,
    RETRIES_PATHS,
    SWEEP_PATHS,
    build_sweep_files,
    decide_row,
    find_row,
    format_settings,
    list_accepted_paths,
    list_rows,
    list_summaries,
    open_queue,
    write_overlapping_sweeps,
)
from support import Project

from snaptui.core.errors import SnaptuiError, StaleError

RETRIES, REGION, TIMEOUT = "retries: 3 → 5", "region: east → west", "timeout: 30 → 45"
RETURNED = "only edits that you accepted before"
PATH = BOTH_PATHS[0]
HISTORY_PATH = ".git/snaptui/history.json"


@pytest.fixture
def sweeps(project):
    return write_overlapping_sweeps(project)


def test_change_is_staged_only_by_its_last_row(sweeps):
    result = decide_row(sweeps, "accept", RETRIES)
    assert [change.path for change in result.selection.partial_changes] == BOTH_PATHS
    assert sweeps.list_staged_paths() == list_accepted_paths(sweeps) == RETRIES_PATHS
    assert list_summaries(sweeps) == [(6, REGION)]
    decide_row(sweeps, "accept", REGION)
    assert sweeps.list_staged_paths() == list_accepted_paths(sweeps) == SWEEP_PATHS


def test_edit_that_a_later_test_run_adds_to_partly_approved_change_needs_review(sweeps):
    decide_row(sweeps, "accept", RETRIES)
    sweeps.write({PATH: format_settings(PATH, "retries", "region", "timeout")})
    decide_row(sweeps, "accept", REGION)
    assert PATH not in sweeps.list_staged_paths()
    assert list_summaries(sweeps) == [(1, TIMEOUT)]


def test_other_value_at_approved_location_needs_review(sweeps):
    decide_row(sweeps, "accept", RETRIES)
    sweeps.write({PATH: format_settings(PATH, "region", retries=50)})
    decide_row(sweeps, "accept", REGION)
    assert list_summaries(sweeps) == [(1, "retries: 3 → 50")]


def test_approval_does_not_apply_to_another_baseline(sweeps):
    decide_row(sweeps, "accept", RETRIES)
    sweeps.write({PATH: format_settings(PATH, "timeout")})
    sweeps.run_git("commit", "-qm", "next", PATH)
    sweeps.write({PATH: format_settings(PATH, "timeout", "retries")})
    assert (1, RETRIES) in list_summaries(sweeps)


def test_change_that_returns_with_approved_edits_waits_in_a_row_that_states_them(sweeps):
    decide_row(sweeps, "accept", RETRIES)
    sweeps.write({path: format_settings(path, "retries") for path in BOTH_PATHS})
    row = find_row(list_rows(sweeps), RETURNED)
    assert dict(row.list_properties())["values"] == "3 → 5 ×3"
    assert sweeps.list_staged_paths() == RETRIES_PATHS
    decide_row(sweeps, "accept", RETURNED)
    assert sweeps.list_staged_paths() == BOTH_PATHS + RETRIES_PATHS


def test_row_is_refused_if_partly_approved_member_changed_after_it_was_shown(sweeps):
    review, queue = open_queue(sweeps)
    selection = queue.select_members("accept", find_row(queue.rows, RETRIES).members)
    sweeps.write({PATH: format_settings(PATH, "retries", "timeout")})
    with pytest.raises(StaleError):
        review.decide("accept", selection, "terminal")
    assert sweeps.list_staged_paths() == [] and (6, RETRIES) in list_summaries(sweeps)


def test_new_edit_in_snapshot_that_was_accepted_by_path_needs_review(sweeps):
    sweeps.decide("accept")
    sweeps.write({PATH: format_settings(PATH, "retries", "region", "timeout")})
    decide_row(sweeps, "accept", RETRIES)
    decide_row(sweeps, "accept", REGION)
    assert sweeps.read_staged(PATH).decode() == build_sweep_files()[PATH]
    assert list_summaries(sweeps) == [(1, TIMEOUT)]


def test_rejecting_accepted_change_by_path_revokes_its_edit_approvals_and_undo_restores_them(sweeps):
    decide_row(sweeps, "accept", RETRIES)
    decide_row(sweeps, "accept", REGION)
    sweeps.decide("reject", lambda change: change.path == PATH)
    sweeps.write({PATH: format_settings(PATH, "retries")})
    assert list_summaries(sweeps) == [(1, RETRIES)]
    sweeps.write({PATH: format_settings(PATH)})
    sweeps.undo()
    sweeps.write({PATH: format_settings(PATH, "retries")})
    assert list_summaries(sweeps) == [(1, RETURNED)]


def test_rejected_row_restores_whole_snapshots_and_only_equal_bytes_are_marked_when_they_return(sweeps):
    decide_row(sweeps, "reject", RETRIES)
    assert sweeps.run_git("diff", "--name-only").decode().split() == REGION_PATHS
    sweeps.write({PATH: build_sweep_files()[PATH], BOTH_PATHS[1]: format_settings(BOTH_PATHS[1], "region")})
    assert [change["path"] for change in sweeps.check() if change["previously_rejected"]] == [PATH]
    assert all(row.summary.startswith("rejected before: ") for row in list_rows(sweeps))


def test_rejected_version_does_not_join_row_of_approved_edits(sweeps):
    decide_row(sweeps, "accept", RETRIES)
    sweeps.write({path: format_settings(path, "retries") for path in BOTH_PATHS})
    sweeps.decide("reject", lambda change: change.path == PATH)
    sweeps.write({PATH: format_settings(PATH, "retries")})
    assert {(1, f"rejected before: {RETRIES}"), (2, RETURNED)} <= set(list_summaries(sweeps))


def test_staged_and_working_versions_of_one_snapshot_are_accepted_separately(sweeps):
    sweeps.run_git("add", "-A")
    sweeps.write({PATH: format_settings(PATH, "retries", "region", "timeout")})
    decide_row(sweeps, "accept", RETRIES)
    decide_row(sweeps, "accept", REGION)
    assert list_accepted_paths(sweeps, staged=True) == SWEEP_PATHS
    assert list_summaries(sweeps) == [(1, TIMEOUT)]
    decide_row(sweeps, "reject", TIMEOUT)
    assert sweeps.read(PATH) == sweeps.read_staged(PATH) == build_sweep_files()[PATH].encode()


@pytest.mark.parametrize(
    ("golden_suffix", "pending_suffix", "header"),
    [(".approved.json", ".received.json", ""), (".snap", ".snap.new", "---\nsource: a.rs\n---\n")],
)
def test_pending_file_is_promoted_only_by_its_last_row(project, golden_suffix, pending_suffix, header):
    new_files = {path.removesuffix(".json"): header + text for path, text in build_sweep_files().items()}
    project.commit_and_modify(
        {stem + golden_suffix: header + format_settings(f"{stem}.json") for stem in new_files},
        {stem + pending_suffix: text for stem, text in new_files.items()},
    )
    initial_state, stem = project.get_state(), PATH.removesuffix(".json")
    decide_row(project, "accept", RETRIES)
    assert project.read(stem + golden_suffix).decode() == header + format_settings(PATH)
    assert project.read(stem + pending_suffix).decode() == new_files[stem]
    decide_row(project, "accept", REGION)
    assert project.read_staged(stem + golden_suffix).decode() == new_files[stem]
    assert not (project.root / (stem + pending_suffix)).exists()
    project.undo()
    project.undo()
    assert project.get_state() == initial_state


def test_row_of_renames_stages_both_halves_of_each(project):
    contents = [f"the output of case {index}\n" for index in range(3)]
    old, new = ({f"{name}_{index}.golden": text for index, text in enumerate(contents)} for name in ("old", "new"))
    project.commit_and_modify(old, dict.fromkeys(old) | new)
    decide_row(project, "accept", "renamed: old → new")
    assert project.list_staged_paths() == sorted(old | new) and list_rows(project) == []


def test_rename_has_a_row_while_only_its_addition_is_accepted(project):
    project.commit_and_modify({"old.golden": "the output\n"}, {"new.golden": "the output\n"})
    project.decide("accept")
    project.write({"old.golden": None})
    decide_row(project, "accept", "renamed")
    assert project.list_staged_paths() == list_accepted_paths(project) == ["new.golden", "old.golden"]


def test_rows_marked_as_seen_with_base_approve_nothing_for_a_commit(sweeps):
    sweeps.run_git("add", "-A")
    decide_row(sweeps, "accept", RETRIES, base="HEAD")
    assert list_summaries(sweeps, base="HEAD") == [(6, REGION)]
    decide_row(sweeps, "accept", REGION, base="HEAD")
    assert list_accepted_paths(sweeps, base="HEAD") == SWEEP_PATHS
    assert sorted(list_summaries(sweeps, staged=True)) == [(6, REGION), (6, RETRIES)]
    sweeps.run("hook", "run", exit_code=1)


def test_hook_blocks_partly_approved_changes_and_lists_only_their_remaining_row(sweeps):
    sweeps.run_git("add", "-A")
    decide_row(sweeps, "accept", RETRIES, staged=True)
    message = sweeps.run("hook", "run", exit_code=1).stderr
    assert f"6 × {REGION}" in message and RETRIES not in message
    decide_row(sweeps, "accept", REGION, staged=True)
    sweeps.run("hook", "run")


def test_edit_approvals_stage_nothing_in_linked_worktree_until_a_row_is_accepted_there(sweeps, tmp_path):
    sweeps.run_git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked")
    linked.write(build_sweep_files())
    decide_row(sweeps, "accept", RETRIES)
    assert linked.list_staged_paths() == []
    assert sorted(list_summaries(linked)) == [(3, RETURNED), (6, REGION)]
    with pytest.raises(SnaptuiError, match="nothing to undo"):
        linked.undo()


def test_undoing_earlier_approval_names_the_action_that_completed_its_changes(sweeps):
    decide_row(sweeps, "accept", RETRIES)
    decide_row(sweeps, "accept", REGION)
    assert "Action 2 accepted 3 changes with these edits" in sweeps.run("undo", "1").stderr
    sweeps.undo()
    assert sorted(list_summaries(sweeps)) == [(6, REGION), (6, RETRIES)]


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 1, "keys": 5}', '{"version": 1, "keys": [[1], null]}'])
def test_corrupt_history_loses_only_partial_approvals(sweeps, content):
    decide_row(sweeps, "accept", RETRIES)
    sweeps.write({HISTORY_PATH: content})
    assert list_summaries(sweeps) == [(3, RETRIES), (6, REGION)]
    decide_row(sweeps, "accept", RETRIES)
    decide_row(sweeps, "accept", REGION)
    assert list_accepted_paths(sweeps) == SWEEP_PATHS


def test_history_of_newer_version_is_refused_and_not_overwritten(sweeps):
    content = json.dumps({"version": 2, "keys": {}})
    sweeps.write({HISTORY_PATH: content})
    assert "newer snaptui" in sweeps.run("accept", "--all", "--yes", exit_code=2).stderr
    assert sweeps.read(HISTORY_PATH).decode() == content and sweeps.list_staged_paths() == []


def test_history_limit_never_drops_keys_of_the_latest_action(sweeps, monkeypatch):
    monkeypatch.setattr("snaptui.decisions.approvals._MAX_EARLIER_HISTORY_KEYS", 2)
    decide_row(sweeps, "accept", RETRIES)
    assert list_summaries(sweeps) == [(6, REGION)]
    decide_row(sweeps, "accept", REGION)
    assert len(json.loads(sweeps.read(HISTORY_PATH))["keys"]) == 2 + 6
