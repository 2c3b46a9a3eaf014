"""`snaptui check`."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("path", "failing_levels"),
    [("number.golden", {"any", "unsure", "changed"}), ("words.golden", {"any", "unsure"}), ("bom.golden", {"any"})],
)
def test_exit_code_is_1_when_a_verdict_reaches_the_fail_on_level(three_verdict_project, path, failing_levels):
    for level in "any", "unsure", "changed", "never":
        three_verdict_project.run(
            "check", path, "--no-models", "--fail-on", level, exit_code=int(level in failing_levels)
        )


def test_check_modifies_nothing_and_lists_the_most_severe_change_first(three_verdict_project):
    state_before, index_before = three_verdict_project.get_state(), three_verdict_project.read(".git/index")
    report = three_verdict_project.run("check", "--no-models", "--ignore", "metadata", exit_code=1).stdout
    assert report.index("n: 1 → 2") < report.index("closed → shut") < report.index("BOM")
    assert three_verdict_project.read(".git/index") == index_before  # First, because `state` refreshes the index.
    assert three_verdict_project.get_state() == state_before


def test_ignored_category_neither_accepts_a_change_nor_hides_other_categories(project):
    project.commit_and_modify(
        {"a.golden": "n: 1\nx: a\n", "b.golden": "n: 1\nx: a\n"},
        {"a.golden": "n: 2\nx: a\n", "b.golden": "n: 2\nx: b\n"},
    )
    number_only, number_and_value = project.check("--ignore", "Number")
    assert (number_only["ignored"], number_only["accepted"], number_and_value["ignored"]) == (True, False, False)
    assert [finding["ignored"] for finding in number_and_value["findings"]] == [True, False]
    project.run("check", "a.golden", "--ignore", "number_change")
    assert project.list_staged_paths() == []


def test_commit_clears_temporary_ignores_but_not_config_rules(project):
    rule = '[[ignore]]\ncategory = "number"\npaths = ["a.*"]\nreason = "a counter"\n'
    project.commit_and_modify(
        {"a.golden": "1", "b.golden": "1", ".snaptui.toml": rule}, {"a.golden": "2", "b.golden": "2"}
    )
    project.open_review().set_ignored_categories({"NUMBER_CHANGE"})
    assert [change["ignored"] for change in project.check()] == [True, True]
    project.run_git("commit", "-q", "--allow-empty", "-m", "next")
    assert [change["ignored"] for change in project.check()] == [True, False]


def test_code_in_the_repository_is_never_imported(project):
    project.commit_and_modify({"a.golden": "1", "rapidfuzz.py": "open('ran', 'w')"}, {"a.golden": "2"})
    assert project.check(env={"PYTHONSAFEPATH": "1"})[0]["findings"][0]["summary"] == "1 → 2"
    assert not (project.root / "ran").exists()


def test_check_imports_neither_textual_nor_model_libraries_in_the_parent_process(three_verdict_project):
    script = """if True:
        import atexit, sys
        atexit.register(lambda: print({"textual", "torch", "numpy", "ollama"} & sys.modules.keys()))
        from snaptui.cli.main import main
        main()"""
    result = subprocess.run(
        [sys.executable, "-c", script, "check", "--no-models"],
        cwd=three_verdict_project.root,
        capture_output=True,
        text=True,
    )
    assert result.stdout.endswith("set()\n")
