"""State that commit c09edd8 stored (format version 1) opens, undoes and uninstalls."""

import json
import os
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import pytest
from support import Project, needs_posix

from snaptui.calibration.pairs import parse_text_pair, read_rows
from snaptui.config.schema import load_config

pytestmark = needs_posix

ENTRY_FILES = ["jest.test.js.snap", "bun.test.ts.snap", "test_syrupy.ambr", "go_test.snap", "_snaps/testthat.md"]


@pytest.fixture
def open_released_project(tmp_path):
    """Return a function that maps the name of an archived repository to its `Project` and its expected values."""
    with tarfile.open(Path(__file__).parent / "released/version_1.tar.gz") as archive:
        archive.extractall(tmp_path)
    for marker in tmp_path.rglob("is-done"):
        marker.touch()  # Otherwise the journal's retention period would eventually expire.
    return lambda name: (Project(tmp_path / name), json.loads((tmp_path / "expected.json").read_text())[name])


def get_state(project):
    return {
        "index": project.run_git("ls-files", "--stage").decode(),
        "status": project.run_git("status", "--porcelain", "-uall").decode(),
        "files": {path: content.decode() for path, (content, _) in project.read_files().items()},
    }


def test_approvals_ignores_and_change_ids_are_preserved(open_released_project):
    project, expected = open_released_project("decisions")
    fields = ["id", "path", "entry", "status", "kind", "verdict", "accepted", "ignored", "origin", "pending", "scores"]
    changes, expected_changes = project.check(), expected["report"]["changes"]
    assert [[change[field] for field in fields] for change in changes] == [
        [change[field] for field in fields] for change in expected_changes
    ]
    assert sum(change["accepted"] for change in changes) == 11
    assert changes[0].keys() >= expected_changes[0].keys()
    assert changes[0]["findings"][0].keys() >= expected_changes[0]["findings"][0].keys()
    assert project.open_review().ignores.global_categories == {"NUMBER_CHANGE"}


def test_change_marked_as_seen_is_preserved(open_released_project):
    project, _ = open_released_project("decisions")
    assert [change["path"] for change in project.check("--base", "HEAD") if change["accepted"]] == ["seen.golden"]


def test_log_lists_every_decision_and_its_source(open_released_project):
    project, _ = open_released_project("decisions")
    assert [" ".join(line.split()[3:]) for line in project.run("log").stdout.splitlines()] == [
        "reviewer mark as seen seen.golden",
        "reviewer leave out left_out.golden",
        "terminal reject 5 changes",
        "reviewer reject 3 changes",
        "reviewer accept a.approved.txt",
        "terminal accept 6 changes",
        "unattended accept 4 changes",
    ]


def test_undo_restores_the_state_before_each_action(open_released_project):
    project, expected = open_released_project("decisions")
    for state in reversed(expected["states_before_actions"]):
        project.undo()
        assert get_state(project) == state
    project.run_git("fsck", "--no-dangling")
    project.run_git("add", "--all")
    assert not any(change["accepted"] for change in project.check())


def test_undo_uses_stored_format_names_to_keep_other_modified_entries(open_released_project):
    project, _ = open_released_project("decisions")
    for path in ENTRY_FILES:
        for directory in "accepted", "rejected":
            project.write({f"{directory}/{path}": project.read(f"{directory}/{path}").replace(b"kept", b"edited")})
    project.run_git("add", "accepted")
    project.run("undo", "5")  # The reject of rejected/.
    project.run("undo", "2")  # The accept of accepted/.
    for path in ENTRY_FILES:
        baseline = project.run_git("show", f"HEAD:rejected/{path}").replace(b"kept", b"edited")
        assert project.read(f"rejected/{path}") == baseline.replace(b"old", b"new")
        assert project.read_staged(f"accepted/{path}") == baseline


def test_interrupted_action_is_reported_and_undone(open_released_project):
    project, expected = open_released_project("decisions")
    (project.root / ".git/snaptui/main/journal/000007/is-done").unlink()
    assert "Action 7 was interrupted" in project.run("check", "--no-models", exit_code=None).stderr
    project.undo()
    assert get_state(project) == expected["states_before_actions"][6]


def test_new_decision_continues_the_journal(open_released_project):
    project, _ = open_released_project("decisions")
    project.run("reject", "seen.golden", "--yes")
    assert project.run("log").stdout.split()[0] == "8"
    assert sum(change["accepted"] for change in project.check()) == 11


def test_every_config_key_keeps_its_value(open_released_project):
    project, _ = open_released_project("project_files")
    table, config = tomllib.loads(project.read(".snaptui.toml").decode()), load_config(project.root)
    for section in "models", "structure":
        assert {key: getattr(getattr(config, section), key) for key in table[section]} == table[section]
    assert (config.include, config.exclude, config.allow_unattended) == (("expected/**",), ("vendor/",), True)
    assert [(rule.category, rule.paths, rule.reason) for rule in config.ignore] == [
        ("ID_CHANGE", ("/web/",), "generated class names")
    ]
    assert dict(config.keys) == table["keys"]


async def test_reviewer_accepts_every_released_key_name(open_released_project):
    project, _ = open_released_project("project_files")
    async with project.open_reviewer() as app:
        assert "2 changes" in app.screen_text


def test_labelled_pairs_load(open_released_project):
    file = open_released_project("project_files")[0].root / ".snaptui-pairs.jsonl"
    assert [
        (pair.is_harmless, pair.old, pair.new) for pair in (parse_text_pair(file, *row) for row in read_rows(file))
    ] == [
        (True, "It is quick.\n", "It is fast.\n"),
        (False, "We open at 9.\n", "We open at 10.\n"),
    ]


def test_plugin_goldens_pass_after_their_pending_file_is_accepted(open_released_project):
    project, _ = open_released_project("project_files")
    project.run("accept", "snapshots/hours.txt.snaptui-new", "--yes")
    files = project.read_files()
    pytest_command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider"]
    subprocess.run(pytest_command, cwd=project.root, env=os.environ | {"CI": "1"}, check=True)
    assert project.read_files() == files


@pytest.mark.parametrize("reinstall", [False, True])
@pytest.mark.parametrize(
    "name", ["hook_new_file", "hook_new_directory", "hook_in_shell_script", "hook_before_other_script"]
)
def test_installed_hook_stops_a_commit_and_uninstalls(open_released_project, name, reinstall):
    project, expected = open_released_project(name)
    if reinstall:
        project.run("hook", "install")
    project.write({"a.golden": "n: 2\n"})
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commit = subprocess.run(["git", "commit", "-am", "next"], cwd=project.root, env=environment, capture_output=True)
    assert commit.returncode == 1 and "n: 1 → 2" in commit.stderr.decode()

    project.run("hook", "uninstall")
    hooks = {file.name: file.read_text() for file in (project.root / expected["hooks_directory"]).glob("*")}
    assert hooks == ({"pre-commit": expected["original_hook"]} if expected["original_hook"] else {})
    assert not (project.root / ".githooks").exists() and b"snaptui" not in project.read(".git/config")
