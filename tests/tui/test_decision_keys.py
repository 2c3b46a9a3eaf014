"""Decisions, undo and ignores, driven by key presses in the running app."""

import pytest
from reviewer_samples import (
    BULK_PATHS,
    OUTLIER_PATH,
    REWORDINGS,
    UNRELATED_PATH,
    write_card_changes,
    write_sample_changes,
)
from support import format_jest

from snaptui.config.schema import IgnoreRule
from snaptui.core.categories import Category

REGRESSIONS = [
    ("Return it within 45 days.", "Return it within 10 days."),
    ("You can get a refund.", "You cannot get a refund."),
    ("The pool is open in winter.", "The pool is closed in winter."),
]


@pytest.fixture
def sample_project(project):
    return write_sample_changes(project)


@pytest.mark.models
@pytest.mark.parametrize("is_single_file", [True, False], ids=["one Vitest file", "sixty files"])
async def test_sixty_changes_are_decided_with_five_keys(project, is_single_file):
    def create_files(version_index, regression_version_index):
        values = {
            f"config {index:02}": f'\n{{\n  "id": {index},\n  "retries": {(3, 5)[version_index]},\n}}\n'
            for index in range(50)
        }
        texts = {f"faq {index}": pair[version_index] for index, pair in enumerate(REWORDINGS)}
        texts |= {f"terms {index}": pair[regression_version_index] for index, pair in enumerate(REGRESSIONS)}
        if is_single_file:
            quoted_texts = {name: f'"{text}"' for name, text in texts.items()}
            return {
                "a.test.ts.snap": format_jest({f"{name} 1": value for name, value in (values | quoted_texts).items()})
            }
        return {f"snapshots/{name}.txt": value for name, value in (values | texts).items()}

    project.commit_and_modify(create_files(0, 0), create_files(1, 1))
    async with project.open_reviewer(size=(80, 24), models=True) as app:
        rows = ["terms" if "terms" in row else row for row in app.queue_rows]
        assert rows == ["terms", "terms", "terms", "▸ 50 retries: 3 → 5", "▸ REWORDED (7)"], app.screen_text
        await app.press("r", "r", "r", "a", "a")
        assert "57 staged, 3 rejected, 0 left" in app.screen_text
    for path, content in create_files(1, 0).items():
        assert project.read(path) == project.read_staged(path) == content.encode()


async def test_undo_restores_state_after_accept_reject_and_skip(sample_project):
    initial_state = sample_project.get_state()
    async with sample_project.open_reviewer() as app:
        await app.press("r", "s", "a")
        assert sample_project.read(OUTLIER_PATH) == b"retries: 3\nprice: 40\n"
        assert sample_project.list_staged_paths() == BULK_PATHS
        assert app.selected_row == "» 1 mode mode: fast → slow"
        await app.press("z")
        assert "Undid: accept 6 changes" in app.screen_text and app.selected_row == "▸ 6 retries: 3 → 5"
        await app.press("u")
        assert app.selected_row == "● 1 outlier price: 40 → 48"
    assert sample_project.get_state() == initial_state


async def test_enter_and_escape_never_decide(sample_project):
    initial_state = sample_project.get_state()
    async with sample_project.open_reviewer() as app:
        await app.press("enter", "escape", "G", "enter", "enter", "A", "enter")
        assert "Accept 8 changes?" in app.screen_text and "8 changed" in app.screen_text
        await app.press("escape", "R")
        assert "Reject 8 changes?" in app.screen_text
        await app.press("n")
    assert sample_project.get_state() == initial_state


async def test_reject_all_applies_to_filtered_changes_and_counts_deletions(sample_project):
    sample_project.write({"snapshots/bulk_new.golden": "new"})
    async with sample_project.open_reviewer() as app:
        await app.press("slash", *"bulk_", "enter", "R")
        assert "Reject 7 changes?" in app.screen_text and "deletes 1 new snapshot" in app.screen_text
        await app.press("y")
    assert [change["path"] for change in sample_project.check()] == [UNRELATED_PATH, OUTLIER_PATH]


async def test_letters_typed_into_filter_decide_nothing(sample_project):
    initial_state = sample_project.get_state()
    async with sample_project.open_reviewer() as app:
        await app.pilot.press("slash", *"arAyqz", "escape")
        assert "outlier" in app.selected_row
    assert sample_project.get_state() == initial_state


async def test_marked_rows_are_decided_together(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("space", "j", "space", "k")
        assert "7 marked" in app.screen_text and [row[0] for row in app.queue_rows] == ["*", "●", "*"]
        await app.press("a")
    assert sample_project.list_staged_paths() == [*BULK_PATHS, OUTLIER_PATH]


async def test_change_is_staged_only_after_all_its_rows_are_accepted(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("G", "a")
        assert sample_project.list_staged_paths() == BULK_PATHS and "outlier" in app.selected_row
        assert app.queue_rows[-1] == "▸ DECIDED (7) 1 only in part"
        await app.press("a")
    assert sample_project.list_staged_paths() == [*BULK_PATHS, OUTLIER_PATH]


async def test_edit_approval_survives_restart_and_is_undone(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("a")
    async with sample_project.open_reviewer() as app:
        assert sample_project.list_staged_paths() == [] and not any("outlier" in row for row in app.queue_rows)
        await app.press("z")
        assert app.selected_row == "● 1 outlier price: 40 → 48"


async def test_accepting_listed_change_stages_it_with_the_edits_of_its_other_rows(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("G", "enter", "G")
        assert app.selected_row == "● outlier in 1 more row" and "(other row)" not in app.screen_text
        await app.press("a")
    assert sample_project.list_staged_paths() == [OUTLIER_PATH]


async def test_accepting_one_member_leaves_the_others_in_their_pattern(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("G", "enter", "j", "a")
        assert sample_project.list_staged_paths() == ["snapshots/bulk_00.golden"]
        assert "▾ 6 retries: 3 → 5" in app.queue_rows and app.selected_row == "● bulk_01"
        await app.press("z")
        assert "▾ 7 retries: 3 → 5" in app.queue_rows and app.selected_row == "● bulk_00"


async def test_reject_lists_discarded_edits_of_several_snapshots_and_waits_for_confirmation(sample_project):
    sample_project.write({BULK_PATHS[0]: "retries: 5\nprice: free\n"})
    initial_state = sample_project.get_state()
    async with sample_project.open_reviewer(size=(80, 24)) as app:
        await app.press("G", "r")
        for expected_text in "Reject 7 changes?", "also discards", "1 × price: 40 → 48", "10 → free":
            assert expected_text in app.screen_text
        await app.press("enter", "n")
        assert sample_project.get_state() == initial_state
        await app.press("r", "y")
    assert [change["path"] for change in sample_project.check()] == [UNRELATED_PATH]


async def test_row_says_that_the_same_bytes_were_rejected_before(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("j", "r")
        sample_project.write({UNRELATED_PATH: "mode: slow\n"})
        await app.wait_until(lambda: "rejected before: mode: fast → slow" in app.screen_text)


async def test_notice_cannot_be_rejected_and_accept_dismisses_it(project):
    initial_state = write_card_changes(project).get_state()
    async with project.open_reviewer() as app:
        await app.press("r")
        assert "has not changed" in app.screen_text.splitlines()[0] and "sold out" in app.selected_row
        await app.press("a")
        assert "Dismissed 1 notice" in app.screen_text and app.selected_row == '▸ 7 + alt="{h2}"'
    assert project.get_state() == initial_state


async def test_accept_all_stages_every_change_after_confirmation(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("A", "y")
        assert "8 staged, 0 rejected, 0 left" in app.screen_text
    assert len(sample_project.list_staged_paths()) == 8


async def test_ignore_dialog_counts_categories_and_folds_without_deciding(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("i")
        assert "NUMBER_CHANGE          7" in app.screen_text and "VALUE_CHANGE           1" in app.screen_text
        await app.press("space", "enter")
        assert "IGNORED (7)  number" in app.screen_text
        assert sample_project.list_staged_paths() == []
        await app.press("G", "a")
    assert len(sample_project.list_staged_paths()) == 7


async def test_ignore_rule_is_saved_in_config_with_reason(sample_project):
    sample_project.write(
        {"pyproject.toml": "# comment\r\n[tool.snaptui]\r\nexclude = []\r\n\r\n[tool.other]\r\nx = 1\r\n"}
    )
    async with sample_project.open_reviewer() as app:
        await app.press("i", "s", "enter", *"rare", "enter")
        assert "IGNORED (7)" in app.screen_text
    assert sample_project.open_review().config.ignore == (IgnoreRule(Category.NUMBER_CHANGE, ("/snapshots/",), "rare"),)
    assert sample_project.read("pyproject.toml").startswith(b"# comment\r\n")


async def test_rejected_change_is_still_viewable(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("r", "G", "enter", "j")
        assert "✗ 1 outlier" in app.selected_row and "+ price: 48" in app.screen_text


async def test_remapped_key_decides_and_command_palette_undoes(sample_project):
    sample_project.write({".snaptui.toml": '[keys]\naccept = "y"'})
    async with sample_project.open_reviewer() as app:
        await app.press("a", "j", "y")
        assert sample_project.list_staged_paths() == [UNRELATED_PATH] and "y accept" in app.screen_text
        await app.press("ctrl+p", *"undo")
        await app.wait_until(
            lambda: "Undo the last decision" in app.screen_text and "Choose a theme" not in app.screen_text
        )
        await app.press("enter")
        await app.wait_until(lambda: "Undid" in app.screen_text, timeout_seconds=30)
    assert sample_project.list_staged_paths() == []


async def test_confirmation_of_accept_all_counts_notices_separately(project):
    async with write_card_changes(project).open_reviewer() as app:
        await app.press("A")
        assert "Accept 7 changes and dismiss 1 notice?" in app.screen_text
