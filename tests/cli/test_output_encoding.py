"""Output with the code pages, locales and null device of other platforms."""

import os
import subprocess
import sys

import pytest
from support import (
    SNAPTUI_COMMAND,
)

from snaptui.cli.console import has_terminal

NON_UTF8_ENVIRONMENT = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture
def changed_project(project):
    project.commit_and_modify({"a.golden": "名: 1\n"}, {"a.golden": "名: 2\n"})
    return project


@pytest.mark.parametrize("output_format", ["text", "markdown", "github"])
def test_piped_report_is_utf8_regardless_of_the_code_page(changed_project, output_format):
    script = "import sys; sys.stdout.reconfigure(encoding='cp1252'); from snaptui.cli.main import main; main()"
    command = [sys.executable, "-c", script, "check", "--no-models", "--format", output_format]
    assert "名: 1 → 2".encode() in subprocess.run(command, cwd=changed_project.root, capture_output=True).stdout


def test_characters_outside_pythonioencoding_are_escaped(changed_project):
    report = changed_project.run("check", "--no-models", exit_code=1, env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert r"\u540d: 1 \u2192 2" in report


def test_commands_work_in_a_non_utf8_locale(project):
    config = '# é\n[[ignore]]\ncategory = "id"\npaths = ["*"]\nreason = "名"\n'
    project.commit_and_modify({"é/名.golden": "é: 1\n", ".snaptui.toml": config}, {"é/名.golden": "é: 2\n"})
    before = project.get_state()
    assert "é: 1 → 2" in project.run("check", "--no-models", exit_code=1, env=NON_UTF8_ENVIRONMENT).stdout
    for command in "accept --all --yes", "undo", "reject --all --yes", "log -v", "undo":
        project.run(*command.split(), env=NON_UTF8_ENVIRONMENT)
    assert project.get_state() == before


def test_reviewer_replaces_unencodable_characters_without_escapes(changed_project):
    terminal = changed_project.spawn_on_terminal(*SNAPTUI_COMMAND, "--no-models", env={"PYTHONIOENCODING": "cp1252"})
    terminal.expect_and_send("1 ? 2", "q")
    assert rb"\u" not in terminal.before and terminal.wait_for_exit() == 0


def test_null_device_is_not_a_terminal(monkeypatch):
    with open(os.devnull, "r+", encoding="utf-8") as null_device:
        null_device.isatty = lambda: True
        monkeypatch.setattr(sys, "stdin", null_device)
        monkeypatch.setattr(sys, "stdout", null_device)
        assert not has_terminal()
