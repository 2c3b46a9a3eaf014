"""The grid of image rows."""

import itertools
from contextlib import closing

import pytest
from PIL import Image, ImageDraw
from support import draw_image, encode_image
from textual.geometry import Region, Size

from snaptui.tui.grid_layout import get_image_area
from snaptui.tui.rendering.grid_tiles import create_graphics_style, render_grid

WIDE_SIZE = 160, 46


def write_prices(project, count):
    old, new = (
        {f"goldens/p{index:02}.png": draw_image(f"${base + 7 * index}") for index in range(count)} for base in (10, 300)
    )
    project.commit_and_modify(old, new)
    return project


def list_staged_names(project):
    return project.run_git("diff", "--cached", "--name-only").decode().replace("goldens/", "").split()


def get_current_name(app):
    return app.app.screen.query_one(".current").tile.row.members[0].item.change.path.removeprefix("goldens/")


async def test_one_key_accepts_the_screen_except_the_deselected_tile(project):
    async with write_prices(project, 4).open_reviewer(size=WIDE_SIZE) as app:
        await app.press("v", "right", "space")
        assert "4 of 4 rows" in app.screen_text and "3 images selected" in app.screen_text
        deselected_name = get_current_name(app)
        await app.press("a")
        assert {*list_staged_names(project), deselected_name} == {f"p0{index}.png" for index in range(4)}
        assert deselected_name not in list_staged_names(project) and deselected_name in app.selected_row


async def test_key_decides_only_the_displayed_rows_and_undo_shows_them_again(project):
    async with write_prices(project, 3).open_reviewer(size=(80, 24)) as app:
        await app.press("v")
        first_name = get_current_name(app)
        await app.press("a")
        assert list_staged_names(project) == [first_name] and "1 of 2 rows" in app.screen_text
        await app.press("z")
        assert not list_staged_names(project) and "1 of 3 rows" in app.screen_text


async def test_key_that_is_typed_before_the_tiles_appear_decides_nothing(project):
    async with write_prices(project, 2).open_reviewer(size=WIDE_SIZE) as app:
        app.app._guard._clock = lambda: 10**9  # The reaction time never elapses.
        await app.pilot.press("v", "a")
        await app.wait_until(lambda: "Nothing was decided" in app.screen_text)
        assert not list_staged_names(project)


async def test_enter_opens_the_row_without_deciding_it(project):
    async with write_prices(project, 4).open_reviewer(size=WIDE_SIZE) as app:
        await app.press("v", "down")
        name = get_current_name(app)
        await app.press("enter")
        assert name in app.selected_row and not list_staged_names(project)


async def test_rewritten_image_is_not_accepted_from_its_old_tile(project):
    async with write_prices(project, 1).open_reviewer(size=WIDE_SIZE) as app:
        await app.press("v")
        project.write({"goldens/p00.png": draw_image("$999")})
        await app.press("a")
        assert not list_staged_names(project)


async def test_row_that_does_not_fit_starts_deselected(project):
    project.commit_and_modify(
        *({"goldens/a.png": draw_image(color=color, size=(2000, 1500))} for color in ("red", "tan"))
    )
    async with project.open_reviewer(size=(80, 24)) as app:
        await app.press("v")
        assert "too large to show" in app.screen_text and "0 images selected" in app.screen_text
        await app.press("a")
        assert not list_staged_names(project)


@pytest.mark.parametrize(("pane_size", "expected_count"), [(Size(192, 52), 12), (Size(80, 22), 4), (Size(30, 8), 1)])
def test_tiles_and_crops_do_not_overlap_and_stay_within_the_pane(project, pane_size, expected_count):
    with closing(write_prices(project, 14).open_review()) as review:
        review.start_analysis(())
        review.wait_for_analysis()
        style = create_graphics_style(Size(10, 20))
        tiles = [item.tile for item in render_grid(review, review.build_queue().rows, pane_size, style, (0, 0, 0))]
    assert len(tiles) == expected_count
    layouts = [(pane_size, [tile.region for tile in tiles])] + [
        (get_image_area(tile.region, style), [Region(*crop.position, *crop.size) for crop in tile.crops])
        for tile in tiles
    ]
    for size, regions in layouts:
        assert regions and all(size.region.contains_region(region) for region in regions)
        assert not any(first.overlaps(second) for first, second in itertools.combinations(regions, 2))


async def test_deselecting_a_tile_also_deselects_the_tiles_that_omit_its_edit(project):
    def draw_screen(price, code):
        image = Image.new("RGB", (200, 300), "white")
        for y, text in (20, price), (220, code):
            ImageDraw.Draw(image).text((20, y), text, "black", font_size=24)
        return encode_image(image)

    old = {f"goldens/{name}.png": draw_screen("$10", "A1") for name in "ab"}
    new = {"goldens/a.png": draw_screen("$20", "A2"), "goldens/b.png": draw_screen("$20", "A3")}
    project.commit_and_modify(old, new)
    async with project.open_reviewer(size=WIDE_SIZE) as app:
        await app.press("v")
        assert "2 images selected" in app.screen_text and "and 1 edit of earlier tiles" in app.screen_text
        await app.press("space")
        assert "0 images selected" in app.screen_text
