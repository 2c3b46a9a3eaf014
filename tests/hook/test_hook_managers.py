"""The hook with real installations of pre-commit, prek, lefthook, husky and lint-staged."""

import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import pytest
from hook_support import (
    FINDING_SUMMARY,
    assert_unstaged_changes_are_preserved,
    commit_with_keys,
    commit_without_terminal,
    get_doctor_hook_line,
    read_versions,
    stage_partial_changes,
)
from support import Project, needs_posix

from snaptui.hook.lefthook import CONFIG_SNIPPET

DOCTOR_PROBLEM_STATUS = "--"

pytestmark = needs_posix


SNAPTUI_ROOT = Path(__file__).parents[2]
PRE_COMMIT_CONFIG = "repos:\n- repo: local\n  hooks: [{id: other, name: other, entry: 'true', language: system}]\n"
LEFTHOOK_CONFIG = "pre-commit:\n  jobs:\n    - run: touch .git/ran\n"


@pytest.fixture
def run_manager(project, frameworks_directory, tmp_path):
    """Return a function that runs a hook manager's command and returns the environment that its hooks need."""
    manager_directories = frameworks_directory / "venv/bin", frameworks_directory / "node_modules/.bin"
    path = os.pathsep.join(map(str, [Path(sys.executable).parent, os.environ["PATH"], *manager_directories]))
    env = {"PATH": path, "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"), "PREK_HOME": str(tmp_path / "prek"), "CI": ""}

    def run(*command):
        subprocess.run(command, cwd=project.root, env=os.environ | env, check=True, capture_output=True)
        return env

    return run


def assert_check_is_read_only(project, env):
    project.write({"a.golden": "n: 2\nunstaged\n"})
    before = project.get_state()
    terminal = project.spawn_on_terminal("git", "commit", "-m", "next", env=env)
    terminal.expect_and_send("1 snapshot change")
    assert terminal.wait_for_exit() == 1 and project.get_state() == before
    project.decide("accept", staged=True)
    assert commit_without_terminal(project, env=env).returncode == 0
    assert read_versions(project, "a.golden") == ("n: 2\n", "n: 2\n", "n: 2\nunstaged\n")
    assert_unstaged_changes_are_preserved(project)


def assert_reject_preserves_unstaged_changes(project, env):
    project.write({"a.golden": "n: 2\nunstaged\n"})
    assert commit_with_keys(project, [], "r", env=env) == 0
    assert read_versions(project, "a.golden") == ("n: 1\n", "n: 1\n", "n: 2\nunstaged\n")
    assert_unstaged_changes_are_preserved(project)


def assert_doctor_reports_hook(project, name):
    line = get_doctor_hook_line(project)
    assert line.startswith("ok") and name in line


@pytest.mark.parametrize("program", ["pre-commit", "prek"])
def test_check_is_read_only_as_a_pre_commit_framework_hook(project, run_manager, tmp_path, program):
    hook_repository = Project.create(tmp_path / "hooks")
    hook_repository.commit({".pre-commit-hooks.yaml": (SNAPTUI_ROOT / ".pre-commit-hooks.yaml").read_bytes()})
    revision = hook_repository.run_git("rev-parse", "HEAD").decode().strip()
    config = f"repos:\n- repo: {hook_repository.root}\n  rev: {revision}\n  hooks:\n  - id: snaptui\n"
    project.write({".pre-commit-config.yaml": config})
    stage_partial_changes(project)
    assert get_doctor_hook_line(project).startswith(DOCTOR_PROBLEM_STATUS)
    env = run_manager(program, "install")
    assert_doctor_reports_hook(project, ".pre-commit-config.yaml")
    assert_check_is_read_only(project, env)
    project.run_git("rm", "-qf", "a.golden")
    assert commit_without_terminal(project, env=env).returncode == 1


@pytest.mark.parametrize("program", ["pre-commit", "prek"])
@pytest.mark.parametrize("is_manager_first", [False, True])
def test_reviewer_opens_as_the_legacy_hook_of_the_pre_commit_framework(project, run_manager, program, is_manager_first):
    project.write({".pre-commit-config.yaml": PRE_COMMIT_CONFIG})
    stage_partial_changes(project)
    if is_manager_first:
        run_manager(program, "install")
    project.run("hook", "install")
    env = run_manager(program, "install")
    assert_doctor_reports_hook(project, "pre-commit.legacy")
    assert_reject_preserves_unstaged_changes(project, env)
    project.run("hook", "uninstall")
    assert [file.name for file in (project.root / ".git/hooks").glob("*") if file.suffix != ".sample"] == ["pre-commit"]


@pytest.mark.parametrize("is_manager_first", [False, True])
@pytest.mark.parametrize(
    "local_config",
    [
        None,
        "# Comment\ncolors: false\n",
        "---\npre-commit:\n    parallel: true\n",
        "pre-commit:\r\n  commands:\r\n    existing:\r\n      run: 'true'\r\n",
    ],
    ids=["no local config", "no pre-commit key", "no commands key", "commands"],
)
def test_install_edits_the_local_lefthook_config_and_uninstall_restores_it(
    project, run_manager, local_config, is_manager_first
):
    project.write({"lefthook.yml": LEFTHOOK_CONFIG} | ({"lefthook-local.yml": local_config} if local_config else {}))
    stage_partial_changes(project)
    index, status, files = project.get_state()
    exclude_content = project.read(".git/info/exclude")
    if is_manager_first:
        run_manager("lefthook", "install")
    project.run("hook", "install")
    if local_config is None:  # The new config must be excluded from git.
        assert project.get_state() == (index, status, ANY)
    assert "already" in project.run("hook", "install").stdout
    env = run_manager("lefthook", "install")
    assert_doctor_reports_hook(project, "lefthook-local.yml")
    project.run_git("add", "--update", "*.yml")
    result = commit_without_terminal(project, env=env)
    assert result.returncode == 1 and FINDING_SUMMARY in result.stderr and (project.root / ".git/ran").exists()
    project.run("hook", "uninstall")
    assert (project.read_files(), project.read(".git/info/exclude")) == (files, exclude_content)
    assert commit_without_terminal(project, env=env).returncode == 0


@pytest.mark.parametrize("command", ["lefthook install", "prek install --force", "pre-commit install --overwrite"])
def test_fallback_checks_commits_after_a_manager_replaces_the_hook(project, run_manager, command):
    stage_partial_changes(project)
    project.run("hook", "install")
    project.write({"lefthook.yml": LEFTHOOK_CONFIG, ".pre-commit-config.yaml": PRE_COMMIT_CONFIG})
    project.run_git("add", "lefthook.yml", ".pre-commit-config.yaml")
    env = run_manager(*command.split())
    assert "replaced the pre-commit hook" in get_doctor_hook_line(project)
    assert "no longer runs snaptui" in commit_without_terminal(project, "-a", env=env).stderr
    assert_check_is_read_only(project, env)
    project.run("hook", "install")
    assert get_doctor_hook_line(project).startswith("ok")


def test_hook_runs_when_husky_is_activated_after_install(project, run_manager):
    project.write({"package.json": "{}", ".husky/pre-commit": "true\n"})
    stage_partial_changes(project)
    project.run("hook", "install")
    env = run_manager("husky")
    assert_doctor_reports_hook(project, ".husky/pre-commit")
    assert commit_without_terminal(project, env=env).returncode == 1


def test_hook_survives_husky_reinstall_and_uninstall_restores_the_script(project, run_manager):
    project.write({"package.json": "{}", ".husky/pre-commit": "echo ran > .git/ran\n"})
    stage_partial_changes(project)
    env = run_manager("husky")
    project.run("hook", "install")
    assert sys.executable.encode() not in project.read(".husky/pre-commit")
    run_manager("husky")
    assert_reject_preserves_unstaged_changes(project, env)
    assert project.read(".git/ran") == b"ran\n"
    project.run("hook", "uninstall")
    assert project.read(".husky/pre-commit") == b"echo ran > .git/ran\n"


@pytest.mark.parametrize(
    "flag", ["", " --review"], ids=["documented config", "review flag on lefthook's pseudo-terminal"]
)
def test_check_is_read_only_under_lefthook(project, run_manager, flag):
    assert CONFIG_SNIPPET in (SNAPTUI_ROOT / "docs/hook.md").read_text(encoding="utf-8")
    project.write({"lefthook.yml": CONFIG_SNIPPET + flag})
    stage_partial_changes(project)
    env = run_manager("lefthook", "install")
    assert_doctor_reports_hook(project, "lefthook.yml")
    assert "already" in project.run("hook", "install").stdout
    assert_check_is_read_only(project, env)


def test_check_is_read_only_under_lint_staged(project, run_manager):
    project.write({".lintstagedrc.json": '{"*.golden": "sh -c \'snaptui hook run --review\'"}'})
    stage_partial_changes(project)
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexec lint-staged\n"})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    assert_doctor_reports_hook(project, ".lintstagedrc.json")
    assert_check_is_read_only(project, run_manager("true"))  # `true` is a no-op: only the environment is needed.


def test_commented_out_lefthook_command_does_not_count_as_installed(project):
    project.write({"lefthook.yml": "pre-commit:\n  jobs:\n    - run: 'true'\n    # - run: snaptui hook run\n"})
    assert "Added snaptui to" in project.run("hook", "install").stdout


@pytest.mark.parametrize(("stages", "status"), [("[manual]", DOCTOR_PROBLEM_STATUS), ("[pre-commit]", "ok")])
def test_doctor_counts_a_pre_commit_hook_only_at_the_pre_commit_stage(project, stages, status):
    hook = f"{{id: check, name: check, entry: snaptui hook run, language: system, stages: {stages}}}"
    project.write({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks: [{hook}]\n"})
    project.write({".git/hooks/pre-commit": "#!/bin/sh\n# File generated by prek\n"})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    assert f"{status}  hook" in project.run("doctor").stdout
