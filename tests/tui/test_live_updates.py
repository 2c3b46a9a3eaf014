"""The running app while goldens are rewritten and analysis results arrive."""

from contextlib import closing

import pytest
from reviewer_samples import BULK_PATHS, OUTLIER_PATH, REWORDINGS, UNRELATED_PATH, write_sample_changes
from support import AppDriver
from textual import events

from snaptui.tui.app import ReviewerApp


@pytest.fixture
def sample_project(project):
    return write_sample_changes(project)


async def test_first_decision_is_refused_after_selected_golden_is_rewritten(sample_project):
    async with sample_project.open_reviewer() as app:
        sample_project.write({OUTLIER_PATH: "retries: 5\nprice: 99\n", "snapshots/late.golden": "late"})
        await app.wait_until(lambda: "late" in app.screen_text and "40 → 99" in app.screen_text)
        await app.press("a")
        assert "Nothing was decided" in app.screen_text and sample_project.list_staged_paths() == []
        await app.press("a")
        assert "Approved the edits in outlier.golden" in app.screen_text
        await app.press("A", "y")
    assert sample_project.read_staged(OUTLIER_PATH) == b"retries: 5\nprice: 99\n"


async def test_decision_excludes_member_that_joined_pattern_after_selection(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("G")
        sample_project.write({OUTLIER_PATH: "retries: 5\nprice: 40\n"})
        await app.wait_until(lambda: app.selected_row == "▸ 6 +1 new retries: 3 → 5")
        await app.press("a")
    assert sample_project.list_staged_paths() == BULK_PATHS


@pytest.mark.models
async def test_selection_stays_on_its_change_while_models_load(project):
    project.commit({})
    async with project.open_reviewer(models=True) as app:
        texts = [
            {f"snapshots/faq_{index}.txt": pair[side] for index, pair in enumerate(REWORDINGS[:3])} for side in (0, 1)
        ]
        project.commit_and_modify(*texts)
        await app.wait_until(
            lambda: (
                "ANALYSING (3)" in app.screen_text and "REWORDED" not in app.screen_text and "OTHER" in app.screen_text
            )
        )
        await app.pilot.press("g", "j", "j")
        assert "… 1 faq_1" in app.selected_row
        await app.wait_until_idle()
        assert "REWORDED (3)" in app.screen_text and "≈ 1 faq_1" in app.selected_row


async def test_decision_is_refused_after_marked_golden_is_rewritten(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("space")
        sample_project.write({OUTLIER_PATH: "retries: 5\nprice: 99\n"})
        await app.wait_until(lambda: "40 → 99" in app.screen_text)
        await app.press("a")
        assert "Nothing was decided" in app.screen_text and sample_project.list_staged_paths() == []


async def test_key_typed_ahead_of_refusal_is_blocked_until_reaction_time_elapses(sample_project):
    current_time = 0.0
    with closing(sample_project.open_review()) as review:
        app = ReviewerApp(review, use_models=False, clock=lambda: current_time)
        async with app.run_test(size=(140, 40)) as pilot:
            driver = AppDriver(app, pilot)
            await driver.wait_until_idle()
            sample_project.write({OUTLIER_PATH: "never shown"})
            await pilot.press("a", "a")
            assert "Nothing was decided" in driver.screen_text and sample_project.list_staged_paths() == []
            current_time += 1
            await driver.press("a")
    assert sample_project.read_staged(OUTLIER_PATH) == b"never shown"


async def test_selection_stays_on_top_row_only_until_first_key(sample_project):
    async with sample_project.open_reviewer() as app:
        sample_project.write({OUTLIER_PATH: "retries: 5\nprice: 40\n"})
        await app.wait_until(lambda: app.selected_row == "● 1 mode mode: fast → slow")
        sample_project.write({OUTLIER_PATH: "retries: 5\nprice: 48\n"})
        await app.wait_until(lambda: app.selected_row == "● 1 outlier price: 40 → 48")
        sample_project.write({OUTLIER_PATH: "retries: 5\nprice: 40\n"})
        await app.wait_until(lambda: app.queue_rows[:2] == ["● 1 mode mode: fast → slow", "▸ 7 retries: 3 → 5"])
        await app.press("g")
        sample_project.write({OUTLIER_PATH: "retries: 5\nprice: 48\n"})
        await app.wait_until(lambda: app.queue_rows[0] == "● 1 outlier price: 40 → 48")
        assert app.selected_row == "● 1 mode mode: fast → slow"


async def test_decision_is_refused_after_selected_row_absorbs_the_edit_of_a_dissolved_pattern(sample_project):
    async with sample_project.open_reviewer() as app:
        await app.press("g")
        sample_project.run_git("checkout", "--", *BULK_PATHS)
        await app.wait_until(lambda: len(app.queue_rows) == 2)
        await app.press("a")
        assert "Nothing was decided" in app.screen_text and sample_project.list_staged_paths() == []
        await app.press("a")
    assert sample_project.list_staged_paths() == [OUTLIER_PATH]


async def test_keys_typed_ahead_act_in_order(sample_project):
    async with sample_project.open_reviewer() as app:
        # Unlike the pilot, this does not wait for one key to be handled before it sends the next.
        for character in "/mode\ra/\x1br":
            key = {"/": "slash", "\r": "enter", "\x1b": "escape"}.get(character, character)
            app.app.post_message(events.Key(key, character))
        await app.wait_until(lambda: "Rejected outlier.golden" in app.screen_text, timeout_seconds=30)
    assert sample_project.list_staged_paths() == [UNRELATED_PATH]


async def test_goldens_deferred_by_partial_scan_are_read_after_first_frame(project):
    paths = [f"snapshots/{index:03}.golden" for index in range(250)]
    project.commit_and_modify(dict.fromkeys(paths, "retries: 3\n"), dict.fromkeys(paths, "retries: 5\n"))
    async with project.open_reviewer(eager=False) as app:
        assert "250 changes, 1 decision" in app.screen_text and app.selected_row == "▸ 250 retries: 3 → 5"
