"""With the real Vitest: review a sweep that has one regression, fix the code, and commit through the hook."""

import json
import os
import subprocess

from hook_support import commit_without_terminal
from support import needs_posix

SNAPSHOT_PATH = "__snapshots__/cart.test.js.snap"
TESTS = """
import { render } from "./cart.js";
for (const name of ["Axe", "Boots", "Chair", "Compass", "Kettle", "Lamp", "Rope", "Tent"]) {
  test(name, () => expect(render(name)).toMatchSnapshot());
}
"""


def format_source(fields):
    return f"export const render = (name) => ({{ name, price: 10 * name.length, {fields} }});\n"


def update_snapshots(project, frameworks_directory, fields):
    project.write({"cart.js": format_source(fields)})
    command = [frameworks_directory / "node_modules/.bin/vitest", "run", "--globals", "--update"]
    env = {name: value for name, value in os.environ.items() if name != "CI"}
    subprocess.run(command, cwd=project.root, env=env, capture_output=True, check=True, timeout=300)


def list_patterns(project):
    report = project.run("check", "--no-models", "--format", "json", "--fail-on", "never").stdout
    return json.loads(report)["patterns"]


@needs_posix
def test_fixed_regression_returns_in_one_row_and_commit_then_passes_the_hook(project, frameworks_directory):
    project.write({"package.json": '{"type": "module"}', "cart.test.js": TESTS, ".gitignore": "node_modules\n"})
    update_snapshots(project, frameworks_directory, "taxed: true")
    project.commit({})
    project.run("hook", "install")

    update_snapshots(project, frameworks_directory, 'currency: "USD", taxed: name !== "Lamp"')
    regression, sweep = list_patterns(project)
    assert (regression["location"]["entry"], len(regression["changes"])) == ("Lamp 1", 1)
    assert "taxed: true → false" in regression["summary"]
    assert "USD" in sweep["summary"] and len(sweep["changes"]) == 8

    project.run("accept", sweep["id"], "--yes")
    assert project.read_staged(SNAPSHOT_PATH).count(b"USD") == 7
    blocked_commit = commit_without_terminal(project, "--all")
    assert blocked_commit.returncode == 1 and "taxed: true → false" in blocked_commit.stderr
    project.run("reject", regression["id"], "--yes")
    assert project.read(SNAPSHOT_PATH) == project.read_staged(SNAPSHOT_PATH)

    update_snapshots(project, frameworks_directory, 'currency: "USD", taxed: true')
    [returned] = list_patterns(project)
    assert (returned["summary"], returned["location"]["entry"]) == ("only edits that you accepted before", "Lamp 1")
    assert commit_without_terminal(project, "--all").returncode == 1
    project.run("accept", returned["id"], "--yes")
    assert commit_without_terminal(project, "--all").returncode == 0
    committed = project.run_git("show", f"HEAD:{SNAPSHOT_PATH}")
    assert committed == project.read(SNAPSHOT_PATH) and committed.count(b"USD") == 8 and b"false" not in committed
