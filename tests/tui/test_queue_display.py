"""The queue and the footer of the running app."""

import string

import pytest
from reviewer_samples import UNRELATED_PATH, write_sample_changes


@pytest.fixture
def sample_project(project):
    return write_sample_changes(project)


async def test_unique_rows_precede_patterns_in_aligned_columns(sample_project):
    async with sample_project.open_reviewer(size=(80, 24)) as app:
        assert app.get_pane_lines("queue") == [
            "▶ ● 1  outlier  price: 40 → 48",
            "  ● 1  mode     mode: fast → slow",
            "  ▸ 7  retries: 3 → 5",
        ]


async def test_first_click_selects_pattern_and_second_click_unfolds_it(sample_project):
    async with sample_project.open_reviewer() as app:
        for _ in range(2):
            await app.pilot.click("#queue", offset=(8, 3))
            await app.wait_until_idle()
        assert app.selected_row == "▾ 7 retries: 3 → 5" and "● bulk_05" in app.queue_rows


@pytest.mark.parametrize("size", [(80, 24), (120, 30), (180, 45)])
async def test_long_name_and_summary_are_complete_while_the_queue_has_free_lines(project, size):
    name = "compiler__javascript__tests__assignments__matching_assignment"
    key = "connection_pool_maximum_idle_timeout_seconds"
    project.commit_and_modify({f"{name}.golden": f"{key}: 30\n"}, {f"{name}.golden": f"{key}: 45\n"})
    async with project.open_reviewer(size=size) as app:
        assert "".join(app.queue_rows).replace(" ", "") == f"●1{name}{key}:30→45"


async def test_footer_shows_only_enabled_keys(sample_project):
    sample_project.run_git("branch", "start")
    async with sample_project.open_reviewer(base="start") as app:
        await app.wait_until(lambda: "a accept" in app.screen_text)
        assert "r reject" not in app.screen_text and "open" not in app.screen_text
        await app.press("G")
        await app.wait_until(lambda: "⏎ open" in app.screen_text)
        await app.press("question_mark")
        assert "Undo the last decision" in app.screen_text
        await app.press("j", "j")
        assert "Mean color difference" in app.screen_text


async def test_empty_queue_lists_searched_locations(project):
    async with project.open_reviewer(size=(80, 24)) as app:
        assert "__snapshots__" in app.screen_text and "include = [" in app.screen_text
        await app.press("a", "R", "j", "space", "enter", "s", "z", "n", "d", "x", "o", "i", "h")
        assert "nothing to undo" in app.screen_text


async def test_regression_is_selected_first_when_every_timestamp_changed(project):
    old, new = (
        {f"user_{index}.golden": f"at: 2026-0{month}-1{index}\nrole: user\n" for index in range(5)} for month in (1, 2)
    )
    project.commit_and_modify(old, new | {"user_3.golden": new["user_3.golden"].replace("user", "admin")})
    async with project.open_reviewer() as app:
        assert "user_3" in app.selected_row and "role: user → admin" in app.selected_row


async def test_summary_gets_second_line_when_it_does_not_fit(project):
    old = {f"checkout_form_of_guest_{index:02}.golden": f"via: standard_{index:02}\n" for index in range(26)}
    new = {path: f"via: {letter * 8}\n" for path, letter in zip(old, string.ascii_lowercase, strict=True)}
    project.commit_and_modify(old, new)
    async with project.open_reviewer(size=(120, 24)) as app:
        await app.press("G")
        name_row, summary_row = app.queue_rows[-2:]
        assert name_row == app.selected_row and summary_row.startswith(f"via: standard_{name_row[-2:]} → ")
        previous_name = app.queue_rows[-4].split()[-1]
        await app.pilot.click("#queue", offset=(10, len(app.queue_rows) - 2))
        await app.wait_until_idle()
        assert app.selected_row.endswith(previous_name) and f"{previous_name}.golden" in app.screen_text


async def test_narrow_footer_omits_whole_keys_and_keeps_quit(sample_project):
    sample_project.run_git("add", "-A")
    async with sample_project.open_reviewer(size=(80, 24), staged=True) as app:
        await app.wait_until(lambda: "e leave out" in app.screen_text)
        assert app.screen_text.rstrip().endswith("s skip  i ignore  z undo  ? help  q quit")
        await app.pilot.resize_terminal(120, 24)
        await app.wait_until(lambda: "/ filter  ? help  q quit  d view" in app.screen_text, timeout_seconds=30)


async def test_staged_label_is_shown_only_without_staged_option(sample_project):
    sample_project.run_git("add", "-A")
    sample_project.write({UNRELATED_PATH: "mode: off\n"})
    for staged in True, False:
        async with sample_project.open_reviewer(staged=staged) as app:
            assert ("staged: mode: fast → slow" in app.screen_text) != staged
