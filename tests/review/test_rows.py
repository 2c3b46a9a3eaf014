"""The content, section and order of rows."""

from dataclasses import replace

from pattern_helpers import (
    find_row,
    format_card,
    format_settings,
    list_rows,
    list_summaries,
    open_queue,
    write_overlapping_sweeps,
    write_sweep_with_notice,
)
from support import draw_image

from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, Finding
from snaptui.review.counts import compute_totals
from snaptui.review.items import ReviewItem
from snaptui.review.order import sort_rows
from snaptui.review.rows import Member, PatternRow, Section

CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"


def test_unique_row_precedes_patterns_and_smaller_pattern_precedes_larger_one(project):
    updates = [["retries"]] * 4 + [["region"]] * 2 + [["timeout"]]
    project.commit_and_modify(
        {f"snapshots/{index}.json": format_settings("a") for index in range(7)},
        {f"snapshots/{index}.json": format_settings("a", *keys) for index, keys in enumerate(updates)},
    )
    assert list_summaries(project) == [(1, "timeout: 30 → 45"), (2, "region: east → west"), (4, "retries: 3 → 5")]


def test_summary_of_exception_states_its_own_edit_and_the_absent_one(project):
    write_sweep_with_notice(project).write({"snapshots/7.html": format_card(7).replace("Product 7", "Product 8")})
    own_edit, absent_edit = list_rows(project)[0].summary.split("; ")
    assert "7 → " in own_edit and absent_edit.startswith("lacks ") and absent_edit.endswith('+ loading="lazy"')


def test_change_with_conflict_markers_joins_no_pattern_and_states_them_first(project):
    paths = [f"{index}.golden" for index in range(4)]
    new_files = dict.fromkeys(paths, "n: 2\n") | dict.fromkeys(paths[:2], f"n: 2\n{CONFLICT}")
    project.commit_and_modify(dict.fromkeys(paths, "n: 1\n"), new_files)
    *conflict_rows, pattern = list_rows(project)
    assert [row.representative.rank_findings()[0].kind for row in conflict_rows] == [FindingKind.MERGE_CONFLICT] * 2
    assert [member.item.change.path for member in pattern.members] == paths[2:]


def test_image_finding_ranks_first_unless_others_differ_from_it_only_in_digits(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "2"})
    [change] = project.open_review().changes.values()

    def create_row(name, old, new):
        # All summaries are equal, to verify that they are not compared.
        finding = Finding(
            Category.TEXT_CHANGE, "a", old=old, new=new, fingerprint=name, kind=FindingKind.TOKENS_CHANGED
        )
        item = ReviewItem(replace(change, id=name), Analysis("image", (finding,), ()))
        return PatternRow(name, "unique", Section.REVIEW, [Member.create(item, (), ())])

    rows = [*(create_row(name, f"v{index}", "v9") for index, name in enumerate("abcd")), create_row("role", "a", "b")]
    assert sort_rows(rows, {})[0].key == "role"


def test_changed_facts_are_counted_by_old_and_new_value(project):
    new_files = {"a.golden": "n: 5\n", "b.golden": "n: 5\n", "c.golden": "n: 7\n"}
    project.commit_and_modify(dict.fromkeys(new_files, "n: 3\n"), new_files)
    assert compute_totals(open_queue(project)[1]).changed_fact_count == 2


def test_unique_row_states_edit_that_has_no_row_of_its_own(project):
    project.commit_and_modify({"a.golden": "n: 1\nm: 1\n"}, {"a.golden": "n: 2\r\nm: 1\r\n"})
    [row] = list_rows(project)
    assert [finding.category for finding in row.members[0].findings] == [Category.NUMBER_CHANGE, Category.METADATA]


def test_pattern_states_edit_that_has_no_row_of_its_own(project):
    new_files = {"a.golden": "n: 2\nm: 1\n", "b.golden": "n: 2\r\nm: 1\r\n"}
    project.commit_and_modify(dict.fromkeys(new_files, "n: 1\nm: 1\n"), new_files)
    [row] = list_rows(project)
    assert dict(row.list_properties())["also"] == "line endings"


def test_ignore_folds_only_the_pattern_of_its_category(project):
    rows = list_rows(write_overlapping_sweeps(project), ignored_categories=["NUMBER_CHANGE"])
    assert [(row.section, row.summary) for row in rows] == [
        (Section.REVIEW, "region: east → west"),
        (Section.IGNORED, "retries: 3 → 5"),
    ]


def test_pattern_is_not_folded_if_ignore_rule_covers_only_some_members(project):
    rule = '[[ignore]]\ncategory = "number"\npaths = ["snapshots/retries/"]\nreason = "a counter"\n'
    write_overlapping_sweeps(project).write({".snaptui.toml": rule})
    assert find_row(list_rows(project), "retries").section is Section.REVIEW


def test_ignore_does_not_fold_missing_edit_of_snapshot_whose_own_edits_are_ignored(project):
    write_sweep_with_notice(project).write({"snapshots/7.html": format_card(7).replace("Product 7", "Product 8")})
    row = list_rows(project, ignored_categories=["NUMBER_CHANGE"])[0]
    assert (row.kind, row.section, row.title) == ("exception", Section.REVIEW, "snapshots/7.html")
    assert row.members[0].item.is_ignored


def test_equal_image_changes_share_a_row_and_another_one_does_not(project):
    new_files = {f"goldens/{index}.png": draw_image("$99.00" if index < 3 else "Sold") for index in range(4)}
    project.commit_and_modify(dict.fromkeys(new_files, draw_image()), new_files)
    unique_row, recurring_row = list_rows(project)
    assert (unique_row.title, len(recurring_row.members)) == ("goldens/3.png", 3)
    project.run("accept", recurring_row.id, "--yes")
    assert project.list_staged_paths() == list(new_files)[:3]
