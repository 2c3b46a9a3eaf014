"""Whole screens of the running app, compared with the ANSI goldens in `screens/`.

After an intended change, rewrite the goldens, and then review them with `snaptui` or `cat`:

    SNAPTUI_UPDATE_SCREENS=1 pytest tests/tui/test_screenshots.py
"""

import os
from pathlib import Path

import pytest
from reviewer_samples import BULK_PATHS, write_card_changes, write_sample_changes
from rich.color import ColorSystem
from rich.segment import Segment
from rich.text import Text

SCREENS_DIRECTORY = Path(__file__).parent / "screens"
SIZES = pytest.mark.parametrize("size", [(80, 24), (140, 30)], ids=["80x24", "140x30"])


@pytest.fixture(autouse=True)
def fixed_terminal(monkeypatch):
    """The palette depends on the color system, which Rich detects from these variables."""
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLORTERM", "truecolor")


def render_ansi_screen(app):
    def render_segment(segment):
        return segment.style.render(segment.text, color_system=ColorSystem.TRUECOLOR) if segment.style else segment.text

    def remove_metadata(segment):
        return Segment(segment.text, segment.style and segment.style.clear_meta_and_links())

    lines = (Segment.simplify(map(remove_metadata, strip)) for strip in app.app.screen._compositor.render_strips())
    return "".join("".join(map(render_segment, line)) + "\n" for line in lines)


async def assert_screen_matches(app, name, footer_text):
    """`footer_text` is awaited first, because the footer is redrawn after the app is idle."""
    app.app.theme = "textual-dark"
    await app.wait_until_idle()
    await app.wait_until(lambda: footer_text in app.screen_text.splitlines()[-1])
    actual = render_ansi_screen(app)
    golden_file = SCREENS_DIRECTORY / f"{name}_{app.app.size.width}x{app.app.size.height}.golden"
    if os.environ.get("SNAPTUI_UPDATE_SCREENS"):
        golden_file.write_bytes(actual.encode())
    expected = golden_file.read_text(encoding="utf-8")
    assert Text.from_ansi(actual).plain == Text.from_ansi(expected).plain  # Its failure is easier to read.
    assert actual == expected


@SIZES
async def test_first_screen_shows_exception_above_its_pattern(project, size):
    async with write_card_changes(project).open_reviewer(size=size) as app:
        assert app.selected_row.startswith("! 1 Card > sold out") and app.queue_rows[-1] == '▸ 7 + alt="{h2}"'
        await assert_screen_matches(app, "exception", "q quit")


@SIZES
async def test_pattern_screen_shows_second_example_with_values(project, size):
    async with write_card_changes(project).open_reviewer(size=size) as app:
        await app.press("j", "n")
        assert app.focused_lines == ['+ alt="Chair"']
        await assert_screen_matches(app, "pattern", "n next")


async def test_unique_row_screen_dims_the_accepted_edit_after_restart(project):
    async with write_sample_changes(project).open_reviewer() as app:
        await app.press("G", "a")
    async with project.open_reviewer(size=(80, 24)) as app:
        assert project.list_staged_paths() == BULK_PATHS and "outlier" in app.selected_row
        await assert_screen_matches(app, "accepted_edit", "d view")
