"""The Markdown and GitHub reports, and the escaping of all reports."""

import json
import re

import pytest
from markdown_it import MarkdownIt
from support import Project, format_jest

MARKUP = "@everyone <img src=x> [a](https://a.example) ` `` #1 :tada:"
WORKFLOW_COMMANDS = "::add-mask::x ##[error]x %0A \x1b[31m"


@pytest.fixture
def markup_project(project):
    """Paths, entry names and content contain Markdown, HTML and workflow commands."""
    path = "snapshots/@me <b>,a:b\n::error::x`.txt"
    project.commit_and_modify(
        {path: "a: 1\n", "a.snap": format_jest({"::set-output @x": 1})},
        {path: f"a: {MARKUP}\n{WORKFLOW_COMMANDS}\n"},
    )
    project.write({"a.snap": format_jest({"::set-output @x": 2})})
    return project


def get_report(project, output_format, *flags):
    return project.run("check", "--no-models", "--format", output_format, "--fail-on", "never", *flags).stdout


def test_markdown_report_puts_all_snapshot_text_in_code_spans(markup_project):
    tokens = MarkdownIt().parse(get_report(markup_project, "markdown"))
    inline_tokens = [child for token in tokens for child in token.children or ()]
    assert any("@everyone <img src=x>" in child.content for child in inline_tokens if child.type == "code_inline")
    assert not [token for token in (*tokens, *inline_tokens) if token.type.startswith(("html", "link", "image"))]
    assert not re.search(r"[@<#:]\w", "".join(child.content for child in inline_tokens if child.type == "text"))


@pytest.mark.parametrize("output_format", ["text", "json", "markdown", "github"])
def test_workflow_commands_in_snapshots_are_escaped(markup_project, output_format):
    output = get_report(markup_project, output_format)
    commands = [line for line in output.split("\n") if line.lstrip().startswith("::")]
    assert "##[" not in output and "\x1b" not in output
    assert all(re.fullmatch(r"::error file=[^,:]+,line=\d+,title=\w+::(?:[^%]|%25)*", line) for line in commands)
    assert bool(commands) == (output_format == "github")
    assert output_format != "json" or "##[error]" in str(json.loads(output))


def test_large_markdown_report_is_grouped_sorted_and_within_the_comment_limit(project):
    old = {f"snapshots/{index}.txt": f"key_{index}: a\n" for index in range(900)} | {
        f"s{index}.golden": "v: 1\n" for index in range(9)
    }
    new = {
        path: text.replace("a\n", f"b{index}{'b' * 200}\n").replace("v: 1", "v: 2")
        for index, (path, text) in enumerate(old.items())
    }
    project.commit_and_modify(old | {"z.golden": "price: 4\n"}, new | {"z.golden": "price: 5\n"})
    text = get_report(project, "markdown")
    assert len(text.encode()) < 65_536 and "more rows did not fit" in text
    listed_paths = re.findall(r"^- `(.*)`", text, re.MULTILINE)
    queue_paths = [pattern["location"]["path"] for pattern in json.loads(get_report(project, "json"))["patterns"]]
    assert len(listed_paths) > 100 and listed_paths == queue_paths[: len(listed_paths)]
    assert "**9 ×** `v: 1 → 2`" in get_report(project, "markdown", *(f"s{index}.golden" for index in range(9)))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.golden", "one\ntwo\nn: %d\n"),
        ("a.snap", format_jest({"a": "\n{\n  n: 0\n}\n", "b": "\n{\n  a\n  n: %d\n}\n"})),
        ("a.snap", format_jest({"a": "0", "b": '"n: %d"'}).replace("\n", "\r\n")),
        ("a.snap", "---\nsource: a.rs\nexpression: x\n---\nfirst\nn: %d\n"),
        ("a.snap", "\n[TestA - 1]\nzero\n---\n\n[TestB - 1]\nfirst\nn: %d\n---\n"),
        (
            "a.ambr",
            "# serializer version: 1\n# name: a\n  0\n# ---\n# name: b\n  '''\n  first\n  n: %d\n  '''\n# ---\n",
        ),
        ("_snaps/a.md", "# a\n\n    0\n\n# b\n\n    first\n    n: %d\n\n"),
        ("goldens/a.json", '{\n "a": [\n  1,\n  %d\n ]\n}\n'),
    ],
)
def test_github_annotation_points_to_the_changed_line(project, path, content):
    project.commit_and_modify({path: content % 7}, {path: content % 8})
    assert re.findall(r"file=(.*),line=(\d+)", get_report(project, "github")) == [
        (path, str(content[: content.index("%d")].count("\n") + 1))
    ]


def test_fetch_command_suggested_in_a_shallow_clone_fixes_the_error(project, tmp_path):
    project.commit({"a.golden": "1"})
    project.run_git("switch", "-qc", "feature")
    project.commit({"a.golden": "2"})
    project.run_git("clone", "-q", "--depth=1", f"file://{project.root}", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    missing_branch_error = clone.run("check", "--base", "origin/main", exit_code=2).stderr
    clone.run_git("fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    missing_merge_base_error = clone.run("check", "--base", "origin/main", exit_code=2).stderr
    suggested_arguments = re.search(r"`git (.*?)`", missing_merge_base_error)[1]
    assert suggested_arguments in missing_branch_error
    clone.run_git(*suggested_arguments.replace("'", "").split())
    assert len(clone.check("--base", "origin/main")) == 1
