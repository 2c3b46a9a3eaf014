"""The plugin in pytest subprocesses."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from plugin_support import ARTICLE
from support import Project

TEST_MODULE = """
import json, os, pytest
VALUES = json.loads(os.environ["VALUES"])
@pytest.mark.parametrize("name", VALUES)
def test_bot(semantic_snapshot, name):
    (semantic_snapshot.assert_structure if name == "article" else semantic_snapshot.assert_matches)(name, VALUES[name])
"""
BASELINE_VALUES = {
    "hours": "We open at 9 AM.",
    "order": {"id": 1, "note": "Please restart the router."},
    "article": ARTICLE,
}
REWORDED_VALUES = {
    "hours": "We open at 09:00.",
    "order": {"note": "Please reboot the router.", "id": 1},
    "article": ARTICLE.replace("First", "Other"),
}
REGRESSED_VALUES = BASELINE_VALUES | {"hours": "We open at 11 AM.", "article": ARTICLE.replace("tags: [a, b, c]\n", "")}


def run_pytest(project, values, *flags, exit_code=0, env=None):
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest", *flags],
        cwd=project.root,
        env={key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
        | {"CI": "", "VALUES": json.dumps(values), "PYTHONDONTWRITEBYTECODE": "1"}
        | (env or {}),
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == exit_code, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture
def plugin_project(project):
    project.write({"tests/test_bot.py": TEST_MODULE})
    return project


def list_snapshot_files(project):
    return sorted(file.name for file in (project.root / "tests/snapshots").iterdir())


@pytest.mark.models
@pytest.mark.parametrize("flags", [[], ["-n2"]], ids=["serial", "xdist"])
def test_rewording_passes_and_regression_fails_until_it_is_accepted(plugin_project, flags, tmp_path):
    assert "recorded 3 new goldens" in run_pytest(plugin_project, BASELINE_VALUES, *flags)
    assert plugin_project.read("tests/snapshots/hours.txt") == b"We open at 9 AM.\n"
    plugin_project.commit({})
    run_pytest(plugin_project, REWORDED_VALUES, *flags)
    assert plugin_project.run_git("status", "--porcelain") == b""

    output = run_pytest(plugin_project, REGRESSED_VALUES, *flags, exit_code=1)
    assert re.search(
        r"(?s)AssertionError: facts: 9 AM → 11 AM\n.*similarity 0\..*We open at 9 AM.*We open at 11 AM", output
    )
    assert "structure: tags missing" in output and "2 snapshots are waiting for review. Run `snaptui`." in output
    assert [change["findings"][0]["summary"] for change in plugin_project.check()] == ["tags missing", "9 AM → 11 AM"]

    plugin_project.run("accept", "tests/snapshots/hours.txt", "--yes")
    offline_environment = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert "snaptui:" not in run_pytest(
        plugin_project, REGRESSED_VALUES | {"article": ARTICLE}, *flags, env=offline_environment
    )
    assert list_snapshot_files(plugin_project) == ["article.md", "hours.txt", "order.json"]
    assert "while online" in run_pytest(plugin_project, REWORDED_VALUES, *flags, exit_code=1, env=offline_environment)


@pytest.mark.models
def test_commands_in_the_switching_models_guide_work(plugin_project):
    guide = (
        (Path(__file__).parents[2] / "docs/pytest.md")
        .read_text(encoding="utf-8")
        .partition("## Switch to another language model")[2]
    )
    record_command, propose_command, review_command, ci_command = re.findall(r"(?m)^   (pytest.*|snaptui.*)$", guide)
    run_pytest(plugin_project, BASELINE_VALUES, *record_command.split()[1:])
    plugin_project.commit({})
    new_model_values = REWORDED_VALUES | {"hours": "We open at 11 AM."}
    assert "3 snapshots are waiting" in run_pytest(plugin_project, new_model_values, *propose_command.split()[1:])
    terminal = plugin_project.spawn_on_terminal(sys.executable, "-m", *review_command.split())
    terminal.expect_and_send("9 AM → 11 AM", "A")
    terminal.expect_and_send("Accept 3 changes?", "y")
    terminal.expect_and_send("All decided", "q")
    assert terminal.wait_for_exit() == 0
    run_pytest(plugin_project, new_model_values, *ci_command.split()[1:], env={"CI": "true"})


def test_ci_records_no_golden_and_update_is_refused_in_ci_or_by_config(plugin_project):
    assert "none is recorded in CI" in run_pytest(plugin_project, BASELINE_VALUES, exit_code=1, env={"CI": "true"})
    assert all(name.endswith(".snaptui-new") for name in list_snapshot_files(plugin_project))
    assert "refused in CI" in run_pytest(
        plugin_project, BASELINE_VALUES, "--snaptui-update", exit_code=4, env={"CI": "true"}
    )
    run_pytest(plugin_project, BASELINE_VALUES)
    plugin_project.commit({})
    run_pytest(plugin_project, REGRESSED_VALUES, "--snaptui-update")
    assert plugin_project.read("tests/snapshots/hours.txt") == b"We open at 11 AM.\n"
    plugin_project.run_git("add", "-A")
    plugin_project.run("hook", "run", exit_code=1)
    plugin_project.write({".snaptui.toml": "allow_unattended = false"})
    assert "forbids unattended" in run_pytest(plugin_project, BASELINE_VALUES, "--snaptui-update", exit_code=4)


def test_unused_goldens_are_reported_after_a_full_run_even_outside_git(tmp_path):
    project = Project(tmp_path)
    project.write({"tests/test_bot.py": TEST_MODULE})
    run_pytest(project, BASELINE_VALUES)
    assert "no test used" not in run_pytest(project, BASELINE_VALUES, "-k", "hours")
    assert re.findall(
        "no test used (.*)", run_pytest(project, {"hours": BASELINE_VALUES["hours"], "article": ARTICLE})
    ) == ["tests/snapshots/order.json"]


@pytest.mark.parametrize("flags", [[], ["-n2"]], ids=["serial", "xdist"])
def test_same_name_with_different_values_is_an_error(plugin_project, flags):
    plugin_project.write({"tests/test_bot.py": TEST_MODULE.replace("(name, VALUES", "('shared', VALUES")})
    assert "already used the name 'shared'" in run_pytest(plugin_project, {"a": "one", "b": "two"}, *flags, exit_code=1)


def test_run_without_the_fixture_imports_only_the_hooks_module(project):
    expected_modules = {"snaptui", "snaptui.pytest_plugin", "snaptui.pytest_plugin.hooks"}
    test_source = (
        f"import sys\ndef test(): assert {{m for m in sys.modules if m.startswith('snaptui')}} == {expected_modules}"
    )
    project.write({"test_a.py": test_source})
    assert "1 passed" in run_pytest(project, {})
