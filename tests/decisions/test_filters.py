"""Decisions on files that git converts: line endings, encodings, clean and smudge filters, and Git LFS."""

import shutil

import pytest
from decision_helpers import match_entry
from support import (
    draw_image,
    format_jest,
    has_program,
    needs_posix,
)

from snaptui.core.errors import SnaptuiError


@pytest.fixture
def filtered_project(project):
    project.run_git("config", "filter.scrub.clean", "sed -e s/LOCAL// -e s/HOME/@/")
    project.run_git("config", "filter.scrub.smudge", "sed s/@/HOME/")
    project.write({".gitattributes": "*.snap filter=scrub\n*.md filter=scrub\n"})
    return project


@needs_posix
def test_reject_keeps_unfiltered_bytes_of_other_entries_and_smudges_its_own(filtered_project):
    def format_file(first_value):
        return format_jest(
            {"a": first_value, "bLOCAL": "2LOCAL", "c": "sameLOCAL"}, header="// Jest Snapshot v1, LOCAL"
        )

    filtered_project.commit_and_modify(
        {"a.snap": format_file("1 HOME").replace("2", "1")}, {"a.snap": format_file("2")}
    )
    before = filtered_project.get_state()
    filtered_project.decide("reject", match_entry("a"))
    assert filtered_project.read("a.snap").decode() == format_file("1 HOME")
    assert [change["entry"] for change in filtered_project.check()] == ["b"]
    filtered_project.undo()
    assert filtered_project.get_state() == before


@needs_posix
def test_accepting_one_pending_entry_keeps_unfiltered_bytes_in_both_files(filtered_project):
    template = "# one\n\n    {}\n\n# two\n\n    {}\n\n"
    filtered_project.commit_and_modify(
        {"_snaps/a.md": template.format(1, "1LOCAL")}, {"_snaps/a.new.md": template.format("2LOCAL", 2)}
    )
    filtered_project.decide("accept", match_entry("one"))
    assert filtered_project.read("_snaps/a.md").decode() == template.format("2LOCAL", "1LOCAL")
    assert filtered_project.read("_snaps/a.new.md").decode() == template.format("2LOCAL", 2)
    assert filtered_project.read_staged("_snaps/a.md").decode() == template.format(2, 1)


@needs_posix
@pytest.mark.parametrize("sibling", ["2LOCAL", "1LOCAL"], ids=["changed sibling", "unchanged sibling"])
def test_reject_keeps_lines_that_the_clean_filter_deletes(filtered_project, sibling):
    def format_file(value):
        return format_jest({"a": value, "b": sibling}) + "# a local note\n"

    filtered_project.run_git("config", "filter.scrub.clean", "sed -e /^#/d -e s/LOCAL//")
    filtered_project.commit_and_modify({"a.snap": format_jest({"a": 1, "b": 1})}, {"a.snap": format_file(2)})
    filtered_project.decide("reject", lambda change: change.part.entry == "a")
    assert filtered_project.read("a.snap").decode() == format_file(1)


@needs_posix
def test_reject_is_refused_if_no_merge_keeps_the_filtered_lines(filtered_project):
    filtered_project.run_git("config", "filter.scrub.clean", "sed /^#/d")
    content = format_jest({"a": 2}) + "# a note on the next line\n"
    filtered_project.commit_and_modify({"a.snap": format_jest({"a": 1})}, {"a.snap": content})
    with pytest.raises(SnaptuiError, match="filter would alter"):
        filtered_project.decide("reject")
    assert filtered_project.read("a.snap").decode() == content


@pytest.mark.parametrize(
    ("attributes", "encode"),
    [
        ("text eol=lf", lambda text: text.replace("\n", "\r\n").encode()),
        ("working-tree-encoding=UTF-16LE", lambda text: text.encode("utf-16-le")),
    ],
    ids=["CRLF", "UTF-16"],
)
def test_reject_keeps_line_endings_and_encoding_that_git_converts(project, attributes, encode):
    project.write({".gitattributes": f"*.snap {attributes}\n"})
    project.commit_and_modify(
        {"a.snap": encode(format_jest({"a": 1, "b": 1}))}, {"a.snap": encode(format_jest({"a": 2, "b": 2}))}
    )
    project.decide("reject", match_entry("a"))
    assert project.read("a.snap") == encode(format_jest({"a": 1, "b": 2}))


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_autocrlf_normalizes_the_index_and_keeps_line_endings_on_disk(project, line_ending):
    project.run_git("config", "core.autocrlf", "true")
    old, new, mixed = (format_jest({"a": a, "b": b}).replace("\n", line_ending) for a, b in ("11", "22", "12"))
    project.commit_and_modify({"a.snap": old}, {"a.snap": new})
    assert [change["entry"] for change in project.check()] == ["a", "b"]
    project.decide("reject", match_entry("a"))
    project.decide("accept", match_entry("b"))
    assert (project.read("a.snap").decode(), project.read_staged("a.snap").decode()) == (mixed, mixed.replace("\r", ""))


@pytest.fixture
def lfs_project(project):
    if not has_program("git-lfs"):
        pytest.skip("git-lfs is not installed")
    project.run_git("lfs", "install", "--local")
    project.commit({".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text\n", "goldens/a.png": draw_image("1")})
    project.write({"goldens/a.png": draw_image("2")})
    return project


def test_lfs_golden_is_analyzed_by_content_and_staged_as_a_pointer(lfs_project):
    [change] = lfs_project.check()
    assert change["kind"] == "image" and change["scores"]["pixel_diff"] > 0
    lfs_project.decide("accept")
    assert lfs_project.read_staged("goldens/a.png").startswith(b"version https://git-lfs")
    lfs_project.decide("reject")
    assert lfs_project.read("goldens/a.png") == draw_image("1")
    lfs_project.undo()
    assert lfs_project.read("goldens/a.png") == draw_image("2")


def test_reject_keeps_the_working_file_if_the_lfs_baseline_is_missing(lfs_project):
    shutil.rmtree(lfs_project.root / ".git/lfs/objects")
    assert "git lfs fetch" in lfs_project.check()[0]["findings"][0]["summary"]
    lfs_project.run("reject", "--all", "--yes", exit_code=2)
    assert lfs_project.read("goldens/a.png") == draw_image("2")


def test_accept_fails_if_the_lfs_filter_is_not_configured(project):
    project.commit_and_modify({".gitattributes": "*.png filter=lfs\n"}, {"goldens/a.png": draw_image()})
    assert "git lfs install" in project.run("accept", "--all", "--yes", exit_code=2).stderr
    assert project.list_staged_paths() == []
