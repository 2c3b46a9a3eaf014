"""With real frameworks: update the snapshots, accept some and reject the others. Only the rejected tests then fail."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

OLD_VALUES = {"a": "one", "b `tick` ${x}": "two\nlines", "c10": "three", "c9": "four", "kept": "same"}
NEW_VALUES = {"a": "one!", "b `tick` ${x}": "two\n\nlines \\ `", "b2": "added", "c10": "3", "c9": "4", "kept": "same"}
GITIGNORE = (
    "node_modules\n__pycache__\n.pytest_cache\n*.received.*\n.approval_tests_temp\nsnapshot_report.html\nreport.json\n"
)

JAVASCRIPT_TESTS = """
for (const [name, value] of Object.entries(JSON.parse(process.env.VALUES))) {
  test(name, () => expect({ name, value }).toMatchSnapshot());
}
"""
PYTHON_PRELUDE = """
import json, os, pytest
VALUES = {name.split()[0]: value for name, value in json.loads(os.environ["VALUES"]).items()}
"""
SYRUPY_TESTS = """
@pytest.mark.parametrize("name", VALUES)
def test_case(name, snapshot):
    assert {"name": name, "value": VALUES[name]} == snapshot
"""
APPROVALTESTS_TESTS = """
from approvaltests import verify
from approvaltests.namer import NamerFactory
from approvaltests.reporters import PythonNativeReporter
@pytest.mark.parametrize("name", VALUES)
def test_case(name):
    verify(VALUES[name], options=NamerFactory.with_parameters(name).with_reporter(PythonNativeReporter()))
"""
TEXTUAL_TESTS = """
from textual.app import App
from textual.widgets import Label
@pytest.mark.parametrize("name", VALUES)
def test_case(name, snap_compare):
    class Screen(App):
        def compose(self):
            yield Label(VALUES[name], markup=False)
    assert snap_compare(Screen(), terminal_size=(30, 5))
"""


def run_framework(project, command, values):
    env = {name: value for name, value in os.environ.items() if not re.match("CI$|PYTEST_", name)} | {
        "VALUES": json.dumps(values)
    }
    return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True, timeout=300).stdout


def reject_two_and_accept_the_rest(project):
    """Reject `b`, which needs escaping, and `c10`, whose position depends on natural sorting. Decide each by id."""
    changes = project.check()
    assert len(changes) == 5
    for change in changes:
        is_regression = re.search(r"(^|[.\[])(b|c10)[ .\]]", change["entry"] or Path(change["path"]).name)
        project.run("reject" if is_regression else "accept", change["id"], "--yes")
    assert project.run_git("diff") == b"" and len(project.check()) == 3


@pytest.mark.parametrize(
    ("runner", "flags", "report_flag"), [("jest", [], "--json"), ("vitest", ["run", "--globals"], "--reporter=json")]
)
def test_only_rejected_javascript_tests_fail(project, frameworks_directory, runner, flags, report_flag):
    command = [frameworks_directory / "node_modules/.bin" / runner, *flags]
    project.write({"package.json": "{}", "a.test.js": JAVASCRIPT_TESTS, ".gitignore": GITIGNORE})
    run_framework(project, [*command, "-u"], OLD_VALUES)
    project.commit({})
    run_framework(project, [*command, "-u"], NEW_VALUES)
    reject_two_and_accept_the_rest(project)

    run_framework(project, [*command, report_flag, "--outputFile=report.json"], NEW_VALUES)
    results = json.loads(project.read("report.json"))["testResults"][0]["assertionResults"]
    assert [test["title"] for test in results if test["status"] == "failed"] == ["b `tick` ${x}", "c10"]
    # The spliced file must equal the file that the framework writes for the same values.
    spliced_content = project.read("__snapshots__/a.test.js.snap")
    project.write({"__snapshots__/a.test.js.snap": None})
    run_framework(project, [*command, "-u"], NEW_VALUES | {name: OLD_VALUES[name] for name in ("b `tick` ${x}", "c10")})
    assert project.read("__snapshots__/a.test.js.snap") == spliced_content


@pytest.mark.parametrize(
    "source",
    [SYRUPY_TESTS, APPROVALTESTS_TESTS, TEXTUAL_TESTS],
    ids=["syrupy", "approvaltests", "pytest-textual-snapshot"],
)
def test_only_rejected_python_tests_fail(project, frameworks_directory, source):
    command = [
        frameworks_directory / ("textual-venv" if source is TEXTUAL_TESTS else "venv") / "bin/pytest",
        "-q",
        "-rf",
        "--tb=no",
    ]
    update_command = [*command, "--snapshot-update"]
    project.write({"test_a.py": PYTHON_PRELUDE + source, ".gitignore": GITIGNORE})
    run_framework(project, update_command, OLD_VALUES)
    project.run("accept", "--all", "--yes")
    project.commit({})
    run_framework(project, update_command, NEW_VALUES)
    reject_two_and_accept_the_rest(project)
    assert re.findall(r"FAILED test_a.py::test_case\[(\w+)\]", run_framework(project, command, NEW_VALUES)) == [
        "b",
        "c10",
    ]
