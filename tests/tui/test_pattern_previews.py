"""How the running app displays a pattern: its examples, its exceptions, and the edits of other rows."""

import string

import pytest
from reviewer_samples import write_card_changes, write_sample_changes
from support import format_jest

DETAIL_PANE_IDS = "pattern", "meaning", "facts", "categories"


def list_visible_detail_panes(app):
    return [pane_id for pane_id in DETAIL_PANE_IDS if app.get_pane_lines(pane_id)]


@pytest.mark.parametrize("size", [(80, 24), (180, 45)])
async def test_pattern_lists_its_values_and_locations_with_counts(project, size):
    async with write_card_changes(project).open_reviewer(size=size) as app:
        await app.press("j")
        text = " ".join(" ".join(app.get_pane_lines("pattern")).split())
        assert text.startswith("values ") and 'Head lamp" ×3' in text and 'Chair" ×2' in text
        assert "locations " in text and text.endswith("img ×7")
        assert "7 edits in 7 snapshots" in app.screen_text


async def test_long_value_list_keeps_the_rarest_value_and_leaves_a_line_for_locations(project):
    limits = [*(index // 2 * 1000 for index in range(2, 16)), 99000]
    old, new = (
        {f"case_{index:02}.golden": f"limit: {limit + shift}\n" for index, limit in enumerate(limits)}
        for shift in (0, 7)
    )
    project.commit_and_modify(old, new)
    async with project.open_reviewer(size=(80, 24)) as app:
        *value_lines, location_line = app.get_pane_lines("pattern")
        assert " ".join(" ".join(value_lines).split()).endswith("…, 99000 → 99007")
        assert location_line == "locations  limit ×15"


async def test_next_and_previous_step_through_distinct_examples_and_wrap(project):
    async with write_card_changes(project).open_reviewer(size=(80, 24)) as app:
        await app.press("j")
        examples = [app.focused_lines]
        for key in "nnnnp":
            await app.press(key)
            examples.append(app.focused_lines)
        names = "Head lamp", "Chair", "Shelf", "Tent", "Head lamp", "Tent"
        assert examples == [[f'+ alt="{name}"'] for name in names]
        assert "Card > item 6  4/4" in app.screen_text


async def test_each_example_is_scrolled_into_view_within_one_large_hunk(project):
    def create_files(version, last_value):
        lines = "".join(f"row_{index}: {version}\n" for index in range(40))
        return {f"{name}.golden": f"{lines}last: {last_value}\n" for name in "ab"}

    project.commit_and_modify(create_files("draft", "on"), create_files("final", "off"))
    async with project.open_reviewer(size=(80, 24)) as app:
        assert app.focused_lines == ["- row_0: draft", "+ row_0: final"]
        await app.press("p")
        assert app.focused_lines == ["- last: on", "+ last: off"]


async def test_edits_of_other_rows_and_accepted_edits_are_dimmed_and_labeled(project):
    async with write_sample_changes(project).open_reviewer(size=(80, 24)) as app:
        muted_color = app.get_style("(other row)").color
        assert "+ retries: 5 (other row)" in app.screen_text and app.focused_lines == ["- price: 40", "+ price: 48"]
        assert app.get_style("retries: 5 (").color == muted_color != app.get_style("price: 48").color
        await app.press("G", "a")
        assert "+ retries: 5 (accepted)" in app.screen_text and app.get_style("retries: 5 (").color == muted_color


@pytest.mark.parametrize("has_other_edit", [False, True], ids=["unchanged snapshot", "changed snapshot"])
async def test_exception_shows_the_line_that_lacks_the_edit(project, has_other_edit):
    padding = "".join(f"{letter}: on\n" for letter in string.ascii_lowercase)
    old, new = (
        {f"client_{index}.golden": f"{padding}connection_retry_limit: {count}\n{padding}" for index in range(7)}
        for count in (3, 5)
    )
    deviant = old["client_4.golden"]
    project.commit_and_modify(old, new | {"client_4.golden": deviant + "debug: on\n" * has_other_edit})
    async with project.open_reviewer(size=(80, 24)) as app:
        assert app.selected_row.startswith("! 1 client_4")
        await app.press(*["n"] * has_other_edit)
        assert app.focused_lines == ["! connection_retry_limit: 3 (lacks connection_retry_limit: 3 → 5)"]
        assert app.get_pane_lines("pattern")[0].startswith("6 other snapshots")
        assert ("(unchanged)" in app.screen_text) != has_other_edit


async def test_new_entry_is_shown_as_a_diff_from_its_nearest_sibling(project):
    user = '\n{\n  "email": "ann@example.com",\n  "name": "Ann",\n  "role": "%s",\n}\n'
    entries = {"greeting 1": '"Hello"', "user member 1": user % "member"}
    project.commit_and_modify(
        {"a.test.ts.snap": format_jest(entries)},
        {"a.test.ts.snap": format_jest(entries | {"user admin 1": user % "admin"})},
    )
    async with project.open_reviewer(size=(80, 24)) as app:
        assert "new, as a diff from user member" in app.screen_text
        assert [line.split()[-1] for line in app.get_pane_lines("diff") if " + " in line] == ['"admin",']
        await app.press("d")
        assert sum(" + " in line for line in app.get_pane_lines("diff")) == 5


async def test_new_entry_that_equals_its_sibling_is_shown_whole(project):
    entries = {"first 1": '\n{\n  "name": "Ann",\n}\n'}
    project.commit_and_modify(
        {"a.test.ts.snap": format_jest(entries)},
        {"a.test.ts.snap": format_jest(entries | {"second 1": entries["first 1"]})},
    )
    async with project.open_reviewer(size=(80, 24)) as app:
        assert "new, identical to first" in app.screen_text
        assert app.get_pane_lines("diff") == ["1   {", '2     "name": "Ann",', "3   }"]


async def test_removed_entries_are_one_list_and_next_shows_their_content(project):
    entries = {"ant 1": '"six legs"', "bee 1": "42", "cat 1": "\n[\n  true,\n]\n"}
    project.commit_and_modify(
        {"a.test.ts.snap": format_jest(entries | {"kept 1": "1"})}, {"a.test.ts.snap": format_jest({"kept 1": "1"})}
    )
    async with project.open_reviewer(size=(80, 24)) as app:
        assert app.get_pane_lines("diff") == ["a.test.ts.snap", "- ant 1", "- bee 1", "- cat 1"]
        await app.press("n")
        assert "(removed)  1/3" in app.screen_text
        contents = set()
        for _ in entries:
            contents.add(app.get_pane_lines("diff")[0].partition("- ")[2])
            await app.press("n")
        assert contents == {"six legs", "42", "["}


async def test_moved_block_is_labeled_once_on_each_side(project):
    block, rest = (
        "server:\n  host: example.com\n  port: 8080\n",
        "".join(f"key_{index}: {index}\n" for index in range(6)),
    )
    project.commit_and_modify({"a.golden": block + rest}, {"a.golden": rest + block})
    async with project.open_reviewer(size=(100, 30)) as app:
        assert app.focused_lines == ["- server: (moved away)", "+ server: (moved here)"]
        assert app.screen_text.count("(moved") == 2


async def test_ansi_golden_keeps_its_colors_and_points_at_a_restyled_line(project):
    output = "build\n\x1b[%dmFAILED\x1b[0m lint\n"
    project.commit_and_modify({"a.golden": output % 31}, {"a.golden": output % 32})
    async with project.open_reviewer(size=(80, 24)) as app:
        assert app.focused_lines == ["- FAILED lint", "+ FAILED lint"]
        lines = app.screen_text.splitlines()
        old_style, new_style = (
            app.app.screen.get_style_at(line.index("FAILED"), y)
            for y, line in enumerate(lines)
            if "FAILED lint" in line
        )
        assert old_style.color != new_style.color


async def test_panes_without_content_give_their_space_to_the_diff(project):
    async with write_card_changes(project).open_reviewer(size=(80, 24)) as app:
        assert list_visible_detail_panes(app) == ["pattern"]
        await app.press("j")
        assert list_visible_detail_panes(app) == ["pattern", "categories"]
        main_pane, details = app.app.query_one("#main"), app.app.query_one("#details")
        assert details.size.height == len(app.get_pane_lines("pattern")) + 2
        assert main_pane.region.bottom == details.region.y
