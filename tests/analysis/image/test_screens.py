"""Classification of edits to a screenshot, alone and combined with a bulk change of color or spacing."""

import json
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from mock_screens import (
    BASE_SCREEN,
    CABLE_ROW,
    ICON_POLYLINES,
    IGNORED_CATEGORIES,
    LAMP_ROW,
    NEW_PRICE_SCREEN,
    PRICE,
    SHIPPING_ROW,
    THEMES,
    TOGGLE_ON_SCREEN,
    Canvas,
    Screen,
    analyze_images,
    contains_point,
    create_price_edit,
    detect_categories,
    get_boxes,
)
from PIL import Image, ImageDraw, ImageFilter
from support import encode_image, get_findings


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize(
    ("edit", "expected_category", "summary_fragment"),
    [
        ({"accent_color": "#d93025"}, "COLOR_CHANGE", "#1a73e8 → #d93025"),
        ({"accent_color": "#1a73e5"}, "COLOR_CHANGE", "#1a73e8 → #1a73e5"),
        ({"border_color": "#d93025"}, "COLOR_CHANGE", "#667085 → #d93025"),
        ({"theme": "dark"}, "COLOR_CHANGE", "#f3f4f6 → #101216, …"),
        ({"row_height": 40}, "PADDING_CHANGE", "moved down"),
        ({"rows": (CABLE_ROW, LAMP_ROW, SHIPPING_ROW)}, "LAYOUT_CHANGE", "reordered"),
        ({"chart_bar_height": 38}, "LAYOUT_CHANGE", "resized"),
        (create_price_edit("$64.80"), "TEXT_CHANGE", "text"),
        ({"title": "Your order so far"}, "TEXT_CHANGE", "text"),
        ({"icon": "check"}, "CONTENT_CHANGE", "icon swapped"),
        ({"rows": (LAMP_ROW, ("Bulb", "$2.25"), CABLE_ROW, SHIPPING_ROW)}, "CONTENT_CHANGE", "added"),
        ({"has_divider": False}, "CONTENT_CHANGE", "line removed"),
        ({"is_toggle_on": True}, "SEMANTIC_CHANGE", "toggle off → on"),
        ({"is_checked": True}, "SEMANTIC_CHANGE", "unchecked → checked"),
        ({"progress_width": 150}, "SEMANTIC_CHANGE", "bar 60% → 75%"),
    ],
)
def test_single_edit_is_reported_with_only_its_own_category(scale, edit, expected_category, summary_fragment):
    old = Screen(scale=scale)
    findings = get_findings(analyze_images(old, replace(old, **edit)))
    assert {category for category, _ in findings} == {expected_category}
    assert any(summary_fragment in summary for _, summary in findings), findings


def test_multiple_edits_each_get_a_finding_with_a_tight_box():
    analysis = analyze_images(BASE_SCREEN, replace(NEW_PRICE_SCREEN, is_toggle_on=True, icon="check"))
    edit_positions = {"TEXT_CHANGE": (245, 64), "CONTENT_CHANGE": (268, 30), "SEMANTIC_CHANGE": (258, 170)}
    assert sorted(finding.category for finding in analysis.findings) == sorted(edit_positions)
    for finding, box in zip(analysis.findings, get_boxes(analysis), strict=True):
        assert contains_point(box, *edit_positions[finding.category]) and box.width < 60


SCREENS = st.builds(
    lambda **fields: Screen(**fields),  # Given the class itself, Hypothesis could generate the other fields too.
    scale=st.sampled_from([1, 2]),
    font_size=st.integers(11, 16),
    theme=st.sampled_from(sorted(THEMES)),
    icon=st.sampled_from(sorted(ICON_POLYLINES)),
    is_toggle_on=st.booleans(),
    is_checked=st.booleans(),
)
BULK_CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "theme": st.sampled_from(sorted(THEMES)),
        "accent_color": st.sampled_from(["#188038", "#7c3aed", "#1a73e0"]),
        "margin": st.integers(8, 22),
        "row_height": st.integers(30, 42),
    },
)
BOOLEAN_FIELDS = "is_toggle_on", "is_checked", "has_divider", "has_badge", "is_title_underlined"


@st.composite
def generate_small_edit(draw, screen):
    index = draw(st.integers(1, len(PRICE) - 1))
    glyph = "," if PRICE[index] == "." else draw(st.sampled_from("0123456789"))
    glyph_edit = create_price_edit(PRICE[:index] + glyph + PRICE[index + 1 :])
    other_edits = [
        create_price_edit(f"-{PRICE}"),
        {"icon": draw(st.sampled_from(sorted(ICON_POLYLINES)))},
        *({name: not getattr(screen, name)} for name in BOOLEAN_FIELDS),
        {"progress_width": draw(st.integers(126, 190))},
        {"slider_offset": draw(st.integers(66, 170))},
    ]
    # The glyph edit has the most variants, so it is sampled five times as often.
    return draw(st.sampled_from([glyph_edit] * 5 + other_edits))


@settings(max_examples=60)
@given(SCREENS, BULK_CHANGES, st.data())
def test_small_edit_is_reported_when_color_and_padding_are_ignored(old, bulk_change, data):
    edit = data.draw(generate_small_edit(old))
    assume(replace(old, **edit) != old)
    control_findings = analyze_images(old, replace(old, **bulk_change)).findings
    findings = analyze_images(old, replace(old, **bulk_change, **edit)).findings
    # A false finding that the bulk change causes without the edit does not count.
    false_findings = {(finding.category, finding.box) for finding in control_findings}
    categories = {finding.category for finding in findings if (finding.category, finding.box) not in false_findings}
    assert categories - IGNORED_CATEGORIES - {"NOISE"}


def test_progress_change_is_reported_when_the_bar_also_moves_and_changes_color():
    new = replace(BASE_SCREEN, margin=8, row_height=30, accent_color="#188038", progress_width=166)
    assert detect_categories(BASE_SCREEN, new) == {"SEMANTIC_CHANGE", "COLOR_CHANGE", "PADDING_CHANGE"}


@pytest.mark.parametrize(
    ("bulk_change", "expected_categories"),
    [
        ({"theme": "dark"}, {"COLOR_CHANGE"}),
        ({"margin": 20}, {"PADDING_CHANGE"}),
        ({"row_height": 38, "accent_color": "#188038"}, {"COLOR_CHANGE", "PADDING_CHANGE"}),
    ],
)
def test_bulk_change_alone_has_only_color_and_padding_findings(bulk_change, expected_categories):
    assert detect_categories(BASE_SCREEN, replace(BASE_SCREEN, **bulk_change)) == expected_categories


def test_swapped_blurred_image_is_a_content_change():
    def render_blurred_circles(*centers):
        image = Image.new("RGB", (300, 300), "#607080")
        for color, center in zip(("#d08040", "#40a060"), centers, strict=True):
            ImageDraw.Draw(image).circle(center, 70, color)
        return encode_image(image.filter(ImageFilter.GaussianBlur(30)))

    old, new = render_blurred_circles((80, 80), (220, 200)), render_blurred_circles((220, 90), (150, 240))
    assert detect_categories(old, new) == {"CONTENT_CHANGE"}


@pytest.mark.parametrize(("format", "options"), [("JPEG", {"quality": 90}), ("WEBP", {"quality": 85}), ("GIF", {})])
def test_changed_digit_is_detected_in_lossy_and_palette_formats(format, options):
    old, new = (screen.encode(format, **options) for screen in (BASE_SCREEN, NEW_PRICE_SCREEN))
    assert detect_categories(old, new) == {"TEXT_CHANGE"}


def test_edit_at_the_bottom_of_a_tall_image_has_its_box_there():
    tile_height, tile_count = 400, 20

    def render_tall_image(last_screen):
        image = Image.new("RGB", (320, tile_height * tile_count))
        for index, tile in enumerate([BASE_SCREEN.render()] * (tile_count - 1) + [last_screen.render()]):
            image.paste(tile, (0, tile_height * index))
        return encode_image(image, compress_level=1)

    analysis = analyze_images(render_tall_image(BASE_SCREEN), render_tall_image(TOGGLE_ON_SCREEN))
    assert get_findings(analysis) == [("SEMANTIC_CHANGE", "toggle off → on")]
    [box] = get_boxes(analysis)
    assert box.y // tile_height == tile_count - 1


def test_common_color_change_on_one_more_element_is_an_exception(project):
    def draw_buttons(label, colors):
        canvas = Canvas(300, 120, "white")
        canvas.draw_text(20, 10, label, "black")
        for index, color in enumerate(colors):
            canvas.draw_box(20 + 140 * index, 40 + 45 * index, 100 - 50 * index, 30, color, 6)
        return encode_image(canvas.to_image())

    blue, purple, labels = "#1a73e8", "#7b1fa2", ("Orders", "Gifts", "Drafts", "Returns", "Reviews", "Help")
    old = {f"goldens/{label}.png": draw_buttons(label, (blue, blue)) for label in labels}
    new = {
        f"goldens/{label}.png": draw_buttons(label, (purple, purple if label == "Gifts" else blue)) for label in labels
    }
    project.commit_and_modify(old, new)
    report = json.loads(project.run("check", "--format", "json", "--no-models", exit_code=1).stdout)
    assert [(row["kind"], len(row["changes"])) for row in report["patterns"]] == [("exception", 1), ("recurring", 5)]
    assert report["patterns"][0]["location"]["path"] == "goldens/Gifts.png"
