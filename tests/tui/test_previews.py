"""The main pane and the detail panes of the running app."""

import pytest
from reviewer_samples import write_sample_changes
from support import SNAPTUI_COMMAND, draw_image


@pytest.fixture
def sample_project(project):
    return write_sample_changes(project)


@pytest.mark.models
async def test_detail_panes_show_scores_and_facts(project):
    text = "Return it within {} days. The fee is $4.90.\n"
    project.commit_and_modify({"snapshots/a.txt": text.format(45)}, {"snapshots/a.txt": text.format(10)})
    async with project.open_reviewer(models=True) as app:
        for expected_text in "similarity 0.9", "entailment 0.0", "45 days → 10 days", "$4.90  kept", "NUMBER_CHANGE":
            assert expected_text in app.screen_text


@pytest.mark.parametrize(("size", "view"), [((80, 24), "unified"), ((200, 60), "side by side")])
async def test_long_diff_folds_context_and_scrolls_to_findings(project, size, view):
    old = "".join(f"row_{index}: {index}\n" for index in range(20_000))
    new = old.replace("row_700: 700", "row_700: 1").replace("row_19000: 19000", "row_19000: 2 ")
    project.commit_and_modify({"a.golden": old}, {"a.golden": new})
    async with project.open_reviewer(size=size) as app:
        assert view in app.screen_text and "697 unchanged lines" in app.screen_text
        await app.press("x", "n", "n")
        assert "row_19000: 2·" in app.screen_text and "unchanged" not in app.screen_text
        await app.press("pagedown", "pagedown")
        assert "row_19000: 2·" not in app.screen_text


async def test_edit_in_middle_of_long_line_is_visible(project):
    line = "word " * 3000 + "%s " + "word " * 3000
    project.commit_and_modify({"a.golden": line % "before"}, {"a.golden": line % "afterwards"})
    async with project.open_reviewer() as app:
        old_row, new_row = app.focused_lines
        assert "before" in old_row and "afterwards" in new_row


async def test_markup_and_control_characters_are_displayed_literally(project):
    path = "snapshots/[red]x[/][@click=app.quit].txt"
    project.commit_and_modify(
        {path: "\x1b[31m[bold]a[/bold]\x1b[0m\n"}, {path: "\x1b[31m[/]b\x1b]0;title\x07\x1b[2J\x1b[0m\u202e\n"}
    )
    async with project.open_reviewer() as app:
        assert path in app.screen_text and "[/]b␛]0;title␇␛[2J" in app.screen_text and "␛[31m" not in app.screen_text
        await app.press("d", "d")
        assert "␛[31m[/]b" in app.screen_text
        await app.press("a")
        assert not {"\x1b", "\x07", "\u202e"} & set(app.screen_text)


async def test_carriage_returns_are_visible(project):
    project.commit_and_modify({"a.golden": "one\ntwo\n"}, {"a.golden": "one\r\ntwo\r\n"})
    async with project.open_reviewer() as app:
        await app.press("enter", "j")
        assert "one␍" in app.screen_text


@pytest.mark.models
async def test_images_are_rendered_with_hint_when_ollama_is_unavailable(project):
    project.commit_and_modify(
        {"goldens/a.png": draw_image("$64.50"), "goldens/b.png": draw_image()},
        {"goldens/a.png": draw_image("$64.80"), "goldens/b.png": b"bad"},
    )
    async with project.open_reviewer(models=True) as app:
        for expected_text in "before 200x80", "after 200x80", "difference", "▀", "No Ollama", "(measured)":
            assert expected_text in app.screen_text
        assert (
            "pixels differ by" in app.screen_text
            and "% on average" in app.screen_text
            and "meaning not rated" in app.screen_text
        )
        await app.press("d", "plus", "L", "x", "n")
        assert "before 200x80" not in app.screen_text
        await app.press("a")
        assert "is not a PNG" in app.screen_text
        await app.press("r")
    assert (project.read_staged("goldens/a.png"), project.read("goldens/b.png")) == (draw_image("$64.80"), draw_image())


async def test_svg_has_text_diff_and_image_view(project):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><circle cx="9" cy="9" r="%d"/></svg>'
    project.commit_and_modify({"goldens/a.svg": svg % 4}, {"goldens/a.svg": svg % 8})
    async with project.open_reviewer() as app:
        assert 'r="8"' in app.screen_text
        await app.press("d")
        assert "difference" in app.screen_text and "▀" in app.screen_text


def test_external_viewer_passes_both_versions_to_difftool(sample_project):
    sample_project.run_git("config", "diff.tool", "custom")
    sample_project.run_git(
        "config", "difftool.custom.cmd", 'echo "tool received $(tail -qn1 "$LOCAL" "$REMOTE" | xargs)"'
    )
    terminal = sample_project.spawn_on_terminal(*SNAPTUI_COMMAND, "--no-models")
    terminal.expect_and_send("40 → 48", "o")
    terminal.expect_and_send("tool received price: 40 price: 48")
    terminal.expect_and_send("Queue", "q")
    assert terminal.wait_for_exit() == 0
