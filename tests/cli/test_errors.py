"""Invalid arguments, configs and environments."""

import pytest
from support import Project


@pytest.mark.parametrize(
    ("args", "expected_message"),
    [
        ([], "needs a terminal"),
        (["chek"], "neither a file, a directory nor a command"),
        (["check", "/"], "outside the repository"),
        (["check", "--base", "nowhere"], "nowhere is not a commit"),
        (["check", "--ignore", "colr"], "Choose from"),
        (["check", "--ignore", "other"], "cannot be ignored"),
        (["check", "--ignore", "unknown_blur"], "cannot be ignored"),
        (["accept"], "Specify what to accept"),
        (["reject", "", "--yes"], "No change matches"),
        (["undo"], "nothing to undo"),
        (["demo", "."], "not an empty directory"),
    ],
)
def test_invalid_arguments_exit_with_2_and_name_the_cause(three_verdict_project, args, expected_message):
    assert expected_message in three_verdict_project.run(*args, exit_code=2).stderr


@pytest.mark.parametrize(
    ("config", "expected_message"),
    [
        ("include = [", "Invalid value"),
        ("inclde = []", "unknown key inclde"),
        ('include = "a"', "include must be a list"),
        ('[models]\nhost = "example.com"', "unknown key models.host"),
        ('[models]\nvision = "big:cloud"', "off this machine"),
        ('[[ignore]]\ncategory = "color"\npaths = ["*"]', "no reason"),
        ('[keys]\nacept = "y"', "keys.acept"),
        ('[keys]\naccept = "y, Enter"', "never decide"),
        ("include = []".encode("utf-16"), "not UTF-8"),
    ],
)
def test_invalid_config_exits_with_2_and_names_the_file_and_cause(project, config, expected_message):
    project.write({".snaptui.toml": config})
    stderr = project.run("check", exit_code=2).stderr
    assert expected_message in stderr and ".snaptui.toml" in stderr


def test_invalid_pyproject_is_an_error_only_if_it_mentions_snaptui(project):
    project.write({"pyproject.toml": "[broken"})
    assert "include = " in project.run("check").stdout
    project.write({"pyproject.toml": "[tool.snaptui"})
    assert "pyproject.toml" in project.run("check", exit_code=2).stderr


def test_directory_outside_a_repository_is_an_error(tmp_path):
    assert "not in a git working tree" in Project(tmp_path).run("check", exit_code=2).stderr


def test_missing_git_executable_is_an_error(project):
    assert "git was not found" in project.run("check", exit_code=2, env={"PATH": ""}).stderr


@pytest.mark.parametrize("command", [["check"], ["accept", "--all", "--yes"]])
@pytest.mark.parametrize("revision", ["", " "])
def test_empty_base_is_an_error_that_names_the_option(project, command, revision):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "2"})
    assert "--base is empty" in project.run(*command, "--base", revision, exit_code=2).stderr
