"""Every report lists the rows of the queue in its order, each with a summary."""

import json
import re

import pytest
from pattern_helpers import write_sweep_with_notice

SWEEP, NOTE = '+ loading="lazy"', "7 other snapshots with the same text have the edit"


@pytest.fixture
def sweep(project):
    """A notice, a unique change and a pattern."""
    project.commit({"total.golden": "total: 4\n"})
    write_sweep_with_notice(project).write({"total.golden": "total: 5\n"})
    return project


def get_report(project, output_format):
    return project.run("check", "--no-models", "--format", output_format, exit_code=1).stdout


def test_text_report_states_each_row_once_with_its_category(sweep):
    report = get_report(sweep, "text")
    headings = re.findall(r"^  [0-9a-f]{12}  (.*)", report, re.MULTILINE)
    assert sorted(headings[:2]) == ["snapshots/7.html (exception)", "total.golden"]
    assert re.fullmatch(rf"7 × .*{re.escape(SWEEP)}  \[STRUCTURE_CHANGE\]", headings[2])
    assert NOTE in report and "NUMBER_CHANGE  total: 4 → 5" in report
    assert report.endswith("8 changes, 3 decisions: 8 changed. Run `snaptui` to review.\n")


def test_markdown_report_lists_exception_before_pattern(sweep):
    report = get_report(sweep, "markdown")
    assert report.index("- **Exception:** `snapshots/7.html`") < report.index(NOTE) < report.index("- **7 ×** `")


def test_github_report_has_one_annotation_for_each_row(sweep):
    *annotations, pattern, totals = get_report(sweep, "github").splitlines()
    assert [annotation.partition(",")[0] for annotation in sorted(annotations)] == [
        "::error file=total.golden",
        "::warning file=snapshots/7.html",
    ]
    assert pattern.startswith("::error file=snapshots/0.html,line=3,")
    assert pattern.endswith(f"{SWEEP} (and in 6 other snapshots)")
    assert totals == "8 snapshot changes to review."


def test_json_report_links_patterns_and_changes(sweep):
    report = json.loads(get_report(sweep, "json"))
    patterns = {pattern["kind"]: pattern for pattern in report["patterns"]}
    assert (patterns["exception"]["changes"], patterns["exception"]["location"]["path"]) == ([], "snapshots/7.html")
    assert patterns["recurring"]["edit_count"] == len(patterns["recurring"]["changes"]) == 7
    assert {(change["id"], *change["patterns"]) for change in report["changes"]} == {
        (change_id, pattern["id"]) for pattern in report["patterns"] for change_id in pattern["changes"]
    }


def test_hook_message_puts_summary_before_title(sweep):
    sweep.run_git("add", "-A")
    message = sweep.run("hook", "run", exit_code=1).stderr
    assert "It contains 8 snapshot changes" in message
    assert re.search(r"changed +1 × total: 4 → 5  in total.golden\n", message)
    assert re.search(rf"changed +7 × .*{re.escape(SWEEP)}\n", message)
