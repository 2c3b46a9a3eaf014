"""The documentation matches the code."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from dataclasses import asdict, fields, replace
from pathlib import Path

import pytest
import yaml
from support import Project, needs_posix

from snaptui.cli.main import snaptui
from snaptui.config.schema import DECISION_ACTION_NAMES, OTHER_ACTION_NAMES, Config, load_config
from snaptui.core.categories import Category
from snaptui.demo.repository import build_demo
from snaptui.tui.keys import BINDINGS_BY_NAME

ROOT = Path(__file__).parent.parent
PAGES = {file: file.read_text(encoding="utf-8") for file in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}
ALL_TEXT = "\n".join(PAGES.values())


def list_code_blocks(language, page_name=None):
    text = PAGES[ROOT / "docs" / page_name] if page_name else ALL_TEXT
    return re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", text)


def list_anchors(file):
    headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(file.resolve(), ""))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_config_reference_lists_every_key_with_its_default(tmp_path):
    defaults = list_code_blocks("toml", "config.md")[0]
    (tmp_path / ".snaptui.toml").write_text(defaults, encoding="utf-8")
    assert replace(load_config(tmp_path), source=None) == Config()
    table = tomllib.loads(defaults)
    assert {*table, "ignore", "source"} == {field.name for field in fields(Config)}
    assert (table["models"], table["structure"]) == (asdict(Config().models), asdict(Config().structure))


@pytest.mark.parametrize("example", list_code_blocks("toml"))
def test_config_example_loads(tmp_path, example):
    (tmp_path / ".snaptui.toml").write_text(example, encoding="utf-8")
    assert load_config(tmp_path).source


def test_every_command_option_key_and_category_is_documented():
    commands = [*snaptui.commands.values(), *snaptui.commands["hook"].commands.values()]
    options = [name for command in commands for option in command.params for name in option.opts if name[0] == "-"]
    documented_words = set(re.findall(r"[\w-]+", PAGES[ROOT / "docs/cli.md"]))
    assert {*snaptui.commands, *snaptui.commands["hook"].commands, *options} <= documented_words
    assert [name for name in (*BINDINGS_BY_NAME, *Category) if f"`{name}`" not in ALL_TEXT] == []


def test_config_accepts_exactly_the_action_names_that_the_reviewer_binds():
    assert {*DECISION_ACTION_NAMES, *OTHER_ACTION_NAMES} == BINDINGS_BY_NAME.keys()


def test_relative_links_have_existing_targets_and_anchors():
    for file, text in PAGES.items():
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            target = file.parent / path if path else file
            assert target.exists() and (not anchor or anchor in list_anchors(target)), (file.name, path, anchor)


def test_source_files_named_in_the_contributor_pages_exist():
    text = PAGES[ROOT / "docs/architecture.md"] + PAGES[ROOT / "docs/development.md"]
    paths = re.findall(r"`(\w+/[\w/]+\.py)`", text)
    assert (
        paths
        and [path for path in paths if not (ROOT / path).exists() and not (ROOT / "snaptui" / path).exists()] == []
    )


def test_json_reference_shows_a_real_report(project):
    project.commit_and_modify({"api.golden": "retries: 3\n"}, {"api.golden": "retries: 5\n"})
    report = project.run("check", "--format=json", exit_code=1).stdout
    assert json.loads(list_code_blocks("json", "json.md")[0]) == json.loads(report)


@pytest.mark.models
@pytest.mark.ocr
def test_walkthrough_shows_real_output(tmp_path):
    project = Project(build_demo(tmp_path / "demo"))
    for block in list_code_blocks("console", "walkthrough.md"):
        for command, expected in re.findall(r"(?ms)^\$ snaptui ([^\n]*)\n(.*?)(?=^\$ |\Z)", block):
            arguments = shlex.split(command)
            # The walkthrough is written for a terminal, where a decision needs no --yes.
            result = project.run(
                *arguments, *(["--yes"] if arguments[0] in ("accept", "reject") else []), exit_code=None
            )
            output_lines = (result.stdout + result.stderr).splitlines()
            assert [line for line in expected.splitlines() if line.strip() != "..." and line not in output_lines] == []


@needs_posix
def test_workflow_reports_without_failing_and_its_last_step_fails(project):
    project.commit({"a.golden": "n: 1"})
    project.run_git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.commit({"a.golden": "n: 2"})
    steps = yaml.safe_load(list_code_blocks("yaml", "ci.md")[0])["jobs"]["snapshots"]["steps"]
    commands = [step["run"] for step in steps if step.get("run", "").startswith("snaptui check")]
    prefix = f"BASE=origin/main GITHUB_STEP_SUMMARY=.git/summary; {shlex.quote(sys.executable)} -m "
    exit_codes = [subprocess.run(prefix + command, shell=True, cwd=project.root).returncode for command in commands]
    assert exit_codes == [0, 0, 1]
    assert "n: 1 → 2" in project.read(".git/summary").decode()
