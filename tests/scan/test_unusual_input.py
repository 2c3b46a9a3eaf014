"""Oversized files, unusual encodings and unusual repository layouts."""

import pytest
from PIL import Image
from support import (
    Project,
    draw_image,
    encode_image,
    format_jest,
    has_program,
)

needs_prlimit = pytest.mark.skipif(not has_program("prlimit"), reason="prlimit, from util-linux, sets the limit")


def create_decompression_bomb():
    return encode_image(Image.new("1", (12_000, 12_000)))


@pytest.mark.parametrize(
    ("path", "create_old", "create_new"),
    [
        ("a.snap", lambda: format_jest({"a": 1}), lambda: format_jest({"a": "x" * 65_000_000})),
        ("a.txt", lambda: "x" * 65_000_000, lambda: "x"),
        ("a.png", draw_image, create_decompression_bomb),
    ],
    ids=["text", "baseline", "pixels"],
)
@needs_prlimit
def test_golden_over_a_limit_is_reported_as_changed_and_can_be_accepted(project, path, create_old, create_new):
    project.commit_and_modify({f"goldens/{path}": create_old()}, {f"goldens/{path}": create_new()})
    memory_limit_prefix = ["prlimit", f"--as={2 * 10**9}"]
    [change] = project.check(prefix=memory_limit_prefix)
    assert change["verdict"] == "changed" and "too large" in change["findings"][0]["summary"]
    project.run("accept", "--all", "--yes", prefix=memory_limit_prefix)
    assert project.run_git("diff") == b""


@pytest.mark.parametrize(("path", "old"), [("goldens/a.json", "[]"), ("goldens/a.yaml", "a: 1")])
@needs_prlimit
def test_deeply_nested_golden_is_compared_within_the_memory_limit_and_can_be_accepted(project, path, old):
    project.commit_and_modify({path: old}, {path: "[" * 100_000 + "]" * 100_000})
    memory_limit_prefix = ["prlimit", f"--as={2 * 10**9}"]
    [change] = project.check(prefix=memory_limit_prefix)
    assert change["verdict"] == "changed" and any("[[[[" in finding["summary"] for finding in change["findings"])
    project.run("accept", "--all", "--yes", prefix=memory_limit_prefix)
    assert project.run_git("diff") == b""


@pytest.mark.parametrize("decision", ["accept", "reject"])
def test_oversized_pending_file_is_named_and_can_be_decided(project, decision):
    project.commit_and_modify({"a.snap": "1"}, {"a.snap.new": b"x" * 65_000_000})
    assert "a.snap.new has 65 MB, and the limit is 64 MB" in project.check()[0]["findings"][0]["summary"]
    project.decide(decision)
    assert (
        len(project.read("a.snap")) == len(project.read_staged("a.snap")) == (65_000_000 if decision == "accept" else 1)
    )


def test_nested_yaml_aliases_are_not_expanded_exponentially(project):
    levels = "".join(f"l{level + 1}: &l{level + 1} [{', '.join([f'*l{level}'] * 9)}]\n" for level in range(40))
    project.commit_and_modify({"goldens/a.yaml": f"l0: &l0 1\n{levels}"}, {"goldens/a.yaml": f"l0: &l0 2\n{levels}"})
    [finding] = project.check()[0]["findings"]
    assert finding["summary"].replace("&l0 ", "") == "l0: 1 → 2"


@pytest.mark.parametrize(
    "transform",
    [
        str,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        str.rstrip,
        lambda text: "\0\n" + text,
    ],
    ids=["clean", "bom", "crlf", "no final newline", "nul"],
)
def test_bom_line_endings_and_nul_do_not_affect_the_findings(project, transform):
    text = "Le café ferme à 日本.\n\nIt costs ${}.\n"
    project.commit_and_modify(
        {"goldens/A.TXT": transform(text.format(4))}, {"goldens/A.TXT": transform(text.format(5))}
    )
    assert [(finding["category"], finding["summary"]) for finding in project.check()[0]["findings"]] == [
        ("NUMBER_CHANGE", "$4 → $5")
    ]


def test_decisions_ignore_submodules_and_paths_outside_a_sparse_checkout(project, tmp_path):
    submodule = Project.create(tmp_path / "inner")
    submodule.commit({"a.golden": "1"})
    project.run_git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(submodule.root), "in/snapshots")
    project.commit({"in/a.golden": "1", "out/b.golden": "1"})
    project.run_git("sparse-checkout", "set", "--sparse-index", "in")
    project.write({"in/a.golden": "2", "in/snapshots/a.golden": "2"})
    before = project.get_state()
    assert [change["path"] for change in project.check()] == ["in/a.golden"]
    for decision in "accept", "reject":
        project.decide(decision)
        assert b"out/" not in project.run_git("status", "--porcelain")
        project.undo()
        assert project.get_state() == before


@pytest.mark.parametrize("argument", ["TESTS", "tests/CAFE\u0301", "Tests/café/A.golden"])
def test_path_argument_matches_in_any_spelling_if_case_is_ignored(project, argument):
    project.run_git("config", "core.ignoreCase", "true")
    project.commit_and_modify(
        {"tests/café/a.golden": "1", "b.golden": "1"}, {"tests/café/a.golden": "2", "b.golden": "2"}
    )
    assert [change["path"] for change in project.check(argument)] == ["tests/café/a.golden"]
    project.run("accept", argument, "--yes")
    assert project.list_staged_paths() == ["tests/café/a.golden"]
