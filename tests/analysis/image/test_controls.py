"""State changes of UI controls, which differ little from a change of color or spacing."""

from dataclasses import dataclass, replace

import pytest
from mock_screens import Canvas, detect_categories
from PIL import Image, ImageDraw
from support import encode_image


@dataclass(frozen=True, slots=True)
class Style:
    page_color: str = "#ffffff"
    text_color: str = "#1f2328"
    muted_color: str = "#667085"
    line_color: str = "#d5d9de"
    accent_color: str = "#6750a4"
    left: int = 14


DEFAULT_STYLE = Style()
DARK_STYLE = Style(page_color="#15181d", text_color="#e8eaed", muted_color="#9aa3b2", line_color="#3d434f")
LABELS = "Daily", "Weekly", "Yearly"


# Each draw_ function draws one control in `state` 0 or 1.
def draw_colored_tabs(canvas, style, state):
    for index, label in enumerate(LABELS):
        color = style.accent_color if index == state else style.muted_color
        canvas.draw_text(style.left + 80 * index, 60, label, color)


def draw_underlined_tabs(canvas, style, state):
    canvas.draw_box(style.left, 84, 300, 1, style.line_color)
    canvas.draw_box(style.left + 80 * state + 4, 83, 64, 2, style.accent_color)
    for index, label in enumerate(LABELS):
        canvas.draw_text(style.left + 80 * index + 14, 60, label, style.text_color)


def draw_list_with_indicator_bar(canvas, style, state):
    canvas.draw_box(style.left, 56 + 30 * state, 3, 26, style.accent_color)
    for index, label in enumerate(LABELS):
        canvas.draw_text(style.left + 14, 60 + 30 * index, label, style.text_color)


def draw_list_with_check_mark(canvas, style, state):
    canvas.draw_text(style.left + 260, 60 + 30 * state, "x", style.accent_color)
    for index, label in enumerate(LABELS):
        canvas.draw_text(style.left, 60 + 30 * index, label, style.text_color)


def draw_outlined_cards(canvas, style, state):
    for index, label in enumerate(LABELS):
        outline = style.accent_color if index == state else style.line_color
        canvas.draw_box(style.left + 96 * index, 52, 86, 44, None, outline=outline)
        canvas.draw_text(style.left + 96 * index + 14, 64, label, style.text_color)


def draw_step_indicator(canvas, style, state):
    for index in range(4):
        color = style.accent_color if index < 2 + state else style.line_color
        canvas.draw_box(style.left + 66 * index, 70, 60, 5, color)


def draw_rating(canvas, style, state):
    for index in range(5):
        color = style.accent_color if index < 4 + state else style.line_color
        canvas.draw_box(style.left + 22 * index, 60, 16, 16, color, radius=8)


def draw_slider_with_detached_knob(canvas, style, state):
    canvas.draw_box(style.left, 70, 280, 2, style.line_color)
    canvas.draw_box(style.left + 107 + 16 * state, 59, 24, 24, style.page_color, radius=12)
    canvas.draw_box(style.left + 110 + 16 * state, 62, 18, 18, style.accent_color, radius=9)


CONTROLS = [
    draw_colored_tabs,
    draw_underlined_tabs,
    draw_list_with_indicator_bar,
    draw_list_with_check_mark,
    draw_outlined_cards,
    draw_step_indicator,
    draw_rating,
    draw_slider_with_detached_knob,
]


def render_control(draw_control, state, style=DEFAULT_STYLE):
    canvas = Canvas(340, 200, style.page_color)
    canvas.draw_text(style.left, 12, "Choose what to send", style.text_color)
    canvas.draw_text(style.left, 160, "Sent at the end of the day", style.muted_color)
    draw_control(canvas, style, state)
    return encode_image(canvas.to_image())


@pytest.mark.parametrize("draw_control", CONTROLS)
def test_state_change_alone_is_a_semantic_change(draw_control):
    assert detect_categories(render_control(draw_control, 0), render_control(draw_control, 1)) == {"SEMANTIC_CHANGE"}


@pytest.mark.parametrize("draw_control", CONTROLS)
@pytest.mark.parametrize(
    ("new_style", "bulk_category"),
    [
        pytest.param(DARK_STYLE, "COLOR_CHANGE", id="dark"),
        pytest.param(Style(accent_color="#c2410c"), "COLOR_CHANGE", id="accent"),
        pytest.param(Style(left=21), "PADDING_CHANGE", id="padding"),
    ],
)
def test_state_change_is_reported_when_color_and_padding_are_ignored(draw_control, new_style, bulk_category):
    old = render_control(draw_control, 0)
    assert detect_categories(old, render_control(draw_control, 0, new_style)) == {bulk_category}
    categories = detect_categories(old, render_control(draw_control, 1, new_style))
    assert categories - {bulk_category} == {"SEMANTIC_CHANGE"}


def test_saturated_fill_blended_with_the_background_is_an_animation_phase():
    def draw_toast(canvas, style, state):
        canvas.draw_box(style.left, 60, 220, 40, "#b3a8d2" if state else style.accent_color)
        canvas.draw_text(style.left + 14, 70, "Payee added", style.page_color)

    assert detect_categories(render_control(draw_toast, 0), render_control(draw_toast, 1)) == {"ANIMATION_PHASE"}


def render_segmented_control(labels, selected_index, style):
    """Return a PNG of one button per label: circles for single characters, else rounded rectangles."""
    image = Image.new("RGB", (1200, 300), style.page_color)
    draw = ImageDraw.Draw(image)
    width, radius = (90, 45) if len(labels[0]) == 1 else (260, 18)
    draw.text((40, 30), "Choose one of these", style.text_color, font_size=42)
    for index, label in enumerate(labels):
        left = 40 + index * (width + 30)
        is_selected = index == selected_index
        fill, text_color = (style.accent_color, "white") if is_selected else (style.line_color, style.text_color)
        draw.rounded_rectangle((left, 140, left + width, 230), radius, fill)
        draw.text((left + width / 2, 185), label, text_color, font_size=42, anchor="mm")
    return encode_image(image.resize((400, 100), Image.Resampling.BOX))


@pytest.mark.parametrize("labels", [["Single", "Return", "Season"], ["1", "2", "3", "4"]], ids=["words", "digits"])
@pytest.mark.parametrize(
    "theme_change",
    [{"page_color": "#1b1e23", "text_color": "#e4e4e4", "line_color": "#33373e"}, {"accent_color": "#c2255c"}],
    ids=["dark", "accent"],
)
def test_moved_selection_is_a_semantic_change_when_the_theme_also_changes(labels, theme_change):
    old_style = Style(text_color="#222222", line_color="#e9e9e9", accent_color="#0b7285")
    new_style = replace(old_style, **theme_change)
    old = render_segmented_control(labels, 0, old_style)
    assert detect_categories(old, render_segmented_control(labels, 0, new_style)) == {"COLOR_CHANGE"}
    categories = detect_categories(old, render_segmented_control(labels, 1, new_style))
    assert categories - {"COLOR_CHANGE"} == {"SEMANTIC_CHANGE"}
