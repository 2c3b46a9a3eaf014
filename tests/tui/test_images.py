"""Image views in the reviewer, and terminal graphics protocols."""

import pytest
from mock_screens import BASE_SCREEN, TOGGLE_ON_SCREEN
from support import SNAPTUI_COMMAND

from snaptui.tui.graphics import add_sixel_color_selection, is_kitty_without_placeholders


@pytest.fixture
def toggled_project(project):
    project.commit_and_modify({"goldens/a.png": BASE_SCREEN.encode()}, {"goldens/a.png": TOGGLE_ON_SCREEN.encode()})
    return project


async def test_every_image_view_displays_its_caption_and_the_finding(toggled_project):
    async with toggled_project.open_reviewer() as app:
        for key, expected_caption in [
            ("b", "flip with b: before"),
            ("b", "flip with b: after"),
            ("d", "before in red"),
            ("d", "difference from"),
            ("d", "before, after"),
        ]:
            await app.press(key)
            assert expected_caption in app.screen_text
            assert app.screen_text.count("toggle off → on") >= 2


def test_sixel_color_definition_is_followed_by_a_selection_of_that_color():
    assert add_sixel_color_selection("#3;2;10;20;30!5~#3~") == "#3;2;10;20;30#3!5~#3~"


@pytest.mark.parametrize(
    ("version_reply", "expected"),
    [
        ("\x1bP>|kitty(0.26.5)\x1b\\", True),
        ("\x1bP>|kitty(0.28.0)\x1b\\", False),
        ("\x1bP>|ghostty 1.1\x1b\\", False),
        ("", False),
    ],
    ids=["kitty 0.26", "kitty 0.28", "ghostty", "no reply"],
)
def test_only_kitty_before_0_28_lacks_unicode_placeholders(version_reply, expected):
    assert is_kitty_without_placeholders(version_reply) is expected


def test_late_reply_to_the_graphics_probe_is_not_interpreted_as_key_presses(toggled_project):
    terminal = toggled_project.spawn_on_terminal(*SNAPTUI_COMMAND, "--no-models")
    status_request, status_reply = b"\x1b[5n", "\x1b[0n"
    # The reply contains "a" and "r", which are the keys for accept and reject.
    kitty_error_reply = "\x1b_Gi=1;EINVAL:bad parameter\x1b\\"
    terminal.expect_exact(status_request)
    terminal.send(kitty_error_reply + status_reply)
    terminal.expect_and_send("toggle", "q")
    assert terminal.wait_for_exit() == 0
    assert [change["accepted"] for change in toggled_project.check()] == [False]


async def test_queue_of_images_is_beside_the_main_pane_in_a_narrow_terminal(toggled_project):
    async with toggled_project.open_reviewer(size=(80, 24)) as app:
        assert app.app.query_one("#main").size.height >= 15
        assert "before" in app.screen_text and "after" in app.screen_text and "vision model" not in app.screen_text


async def test_queue_of_texts_shrinks_while_an_image_is_selected(project):
    words = "ant bee cat dog elk fox gnu".split()
    project.commit_and_modify(
        {"goldens/a.png": BASE_SCREEN.encode(), **{f"goldens/{word}.txt": f"{word}: on\n" for word in words}},
        {"goldens/a.png": TOGGLE_ON_SCREEN.encode(), **{f"goldens/{word}.txt": f"{word}: {word}s\n" for word in words}},
    )
    async with project.open_reviewer(size=(80, 24)) as app:
        line_counts = set()
        for _ in range(len(words) + 1):
            line_counts.add(("a.png" in app.selected_row, len(app.queue_rows)))
            await app.press("j")
        assert line_counts == {(True, 3), (False, 6)}
