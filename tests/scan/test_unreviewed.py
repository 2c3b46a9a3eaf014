"""No changed file that may contain snapshots is skipped silently."""

import json

import pytest
from support import (
    UNPRIVILEGED_PREFIX,
    draw_image,
    needs_posix,
)

SOURCE_PATH = "testdata/golden/client.go"


def get_report(project, *arguments):
    return json.loads(project.run("check", "--no-models", "--format=json", "--fail-on=never", *arguments).stdout)


def list_paths(records):
    return [record["path"] for record in records]


@pytest.fixture
def source_project(project):
    project.commit_and_modify({SOURCE_PATH: "limit = 1\n", "app.go": "1"}, {SOURCE_PATH: "limit = 2\n", "app.go": "2"})
    return project


@pytest.mark.parametrize("output_format", ["text", "json", "markdown", "github"])
def test_every_report_lists_possible_source_and_exits_with_zero(source_project, output_format):
    output = source_project.run("check", "--no-models", "--fail-on=any", f"--format={output_format}").stdout
    assert SOURCE_PATH in output and "may be source code" in output and "app.go" not in output


def test_hook_lists_a_staged_unreviewed_file_and_passes(source_project):
    assert source_project.run("hook", "run").stderr == ""
    source_project.run_git("add", "-A")
    assert SOURCE_PATH in source_project.run("hook", "run").stderr


def test_doctor_lists_an_unreviewed_file(source_project):
    assert SOURCE_PATH in source_project.run("doctor").stdout


async def test_reviewer_counts_and_names_an_unreviewed_file(source_project):
    async with source_project.open_reviewer() as app:
        await app.wait_until(
            lambda: "1 unreviewed" in app.screen_text and SOURCE_PATH in app.screen_text, timeout_seconds=30
        )


def test_decisions_do_not_modify_an_unreviewed_file(source_project):
    before = source_project.get_state()
    for decision in "accept", "reject":
        assert SOURCE_PATH in source_project.run(decision, "--all", "--yes").stderr
        assert "may be source code" in source_project.run(decision, SOURCE_PATH, "--yes", exit_code=2).stderr
    assert source_project.get_state() == before


@pytest.mark.parametrize(("key", "expected_changes"), [("include", [SOURCE_PATH]), ("exclude", [])])
def test_config_removes_a_file_from_the_unreviewed_list(source_project, key, expected_changes):
    source_project.write({".snaptui.toml": f'{key} = ["testdata/**"]'})
    report = get_report(source_project)
    assert (list_paths(report["changes"]), report["unreviewed"]) == (expected_changes, [])


def test_image_named_like_an_artifact_is_unreviewed_until_it_is_tracked(project):
    path = "goldens/unified-diff.png"
    project.commit_and_modify({}, {path: draw_image()})
    assert list_paths(get_report(project)["unreviewed"]) == [path]
    project.run_git("add", "-A")
    project.run("hook", "run", exit_code=1)
    project.commit_and_modify({}, {path: draw_image("$1")})
    assert list_paths(get_report(project)["changes"]) == [path]


def test_screenshot_that_markdown_links_to_is_unreviewed(project):
    project.commit_and_modify({"README.md": "![a](screenshots/a.png)"}, {"screenshots/a.png": draw_image()})
    assert list_paths(get_report(project)["unreviewed"]) == ["screenshots/a.png"]


@needs_posix
@pytest.mark.parametrize("mode", [0o000, 0o400, 0o100], ids=oct)
def test_unreadable_directory_is_an_error_unless_excluded_or_out_of_scope(project, mode):
    project.commit_and_modify({"snapshots/locked é/a.txt": "1", "b.golden": "1"}, {"snapshots/locked é/a.txt": "2"})
    (project.root / "snapshots/locked é").chmod(mode)
    try:
        for command in ["check"], ["check", "snapshots/locked é/a.txt"], ["accept", "--all", "--yes"]:
            assert (
                "directory snapshots/locked é/" in project.run(*command, exit_code=2, prefix=UNPRIVILEGED_PREFIX).stderr
            )
        project.run("check", "b.golden", prefix=UNPRIVILEGED_PREFIX)
        project.write({".snaptui.toml": 'exclude = ["locked é/"]'})
        project.run("check", prefix=UNPRIVILEGED_PREFIX)
    finally:
        (project.root / "snapshots/locked é").chmod(0o755)
