"""One cause is one finding: a new pixel density, a removed or added row, a new font or new hinting."""

from dataclasses import replace

import pytest
from mock_screens import BASE_SCREEN, Canvas, Screen, analyze_images, contains_point, create_price_edit
from PIL import Image, ImageDraw
from support import encode_image

from snaptui.analysis.image.ocr import apply_ocr
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Stage, Verdict
from snaptui.models.ocr import LineReader

MENU_ROWS = (
    ("Copy selection", "Ctrl+C"),
    ("Split the table", "Ctrl+Minus"),
    ("Merge selected rows", "Shift+M"),
    ("Merge row above", "Backspace"),
    ("Merge row below", "Delete"),
    ("Total due 463 dollars", "Enter"),
    ("Find and replace", "Ctrl+Home"),
)
SHORTER_MENU_ROWS = MENU_ROWS[:2] + MENU_ROWS[3:]
EDITED_MENU_ROWS = tuple((label.replace("463", "468"), key) for label, key in MENU_ROWS)


@pytest.fixture(scope="module")
def analyze_with_ocr():
    reader = LineReader()

    def analyze(old, new):
        analysis = analyze_images(old, new)
        return apply_ocr(analysis, old, new, reader.read_lines) if analysis.next_stage == Stage.OCR else analysis

    return analyze


def render_menu(rows=MENU_ROWS, *, scale=1, font_size=16, is_hinted=False, color="#24292f"):
    """Return a PNG of `rows`. `is_hinted` snaps each glyph to the pixel grid, without changing its advance."""
    unhinted_factor = 6
    factor = scale if is_hinted else unhinted_factor
    image = Image.new("RGB", (400 * factor, 260 * factor), "white")
    draw = ImageDraw.Draw(image)
    for index, row in enumerate(rows):
        for left, text in zip((16, 270), row, strict=True):
            for glyph in text:
                position = round(left * factor), (30 + 32 * index) * factor
                draw.text(position, glyph, color, font_size=font_size * factor, anchor="ls")
                left += draw.textlength(glyph, font_size=font_size * unhinted_factor) / unhinted_factor
    return encode_image(image.reduce(factor // scale))


def list_kinds(analysis):
    return [finding.kind for finding in analysis.findings]


def list_summaries(analysis):
    return [finding.summary for finding in analysis.findings]


# Pixel density


@pytest.mark.parametrize(
    ("old_scale", "new_scale", "expected_values"),
    [(1, 2, ("1×", "2×")), (2, 1, ("2×", "1×")), (1, 3, ("1×", "3×")), (2, 3, ("1×", "1.5×")), (3, 2, ("1.5×", "1×"))],
)
def test_new_pixel_density_is_one_finding(old_scale, new_scale, expected_values):
    [finding] = analyze_images(Screen(scale=old_scale), Screen(scale=new_scale)).findings
    assert (finding.kind, (finding.old, finding.new)) == (FindingKind.DENSITY_CHANGED, expected_values)


def test_density_fingerprint_depends_only_on_the_ratio():
    def get_fingerprint(screen, scale):
        return analyze_images(screen, replace(screen, scale=scale)).findings[0].fingerprint

    dark_screen = Screen(theme="dark", title="Checkout")
    assert get_fingerprint(BASE_SCREEN, 2) == get_fingerprint(dark_screen, 2) != get_fingerprint(BASE_SCREEN, 3)


@pytest.mark.parametrize(
    ("edit", "expected_category"),
    [
        (create_price_edit("$19.99"), "TEXT_CHANGE"),
        ({"icon": "check"}, "CONTENT_CHANGE"),
        ({"has_divider": False}, "CONTENT_CHANGE"),
        ({"is_toggle_on": True}, "SEMANTIC_CHANGE"),
        ({"accent_color": "#d93025"}, "COLOR_CHANGE"),
        ({"row_height": 38}, "PADDING_CHANGE"),
    ],
)
def test_edit_is_reported_under_a_new_pixel_density(edit, expected_category):
    density_finding, *findings = analyze_images(BASE_SCREEN, Screen(scale=2, **edit)).findings
    assert density_finding.kind == FindingKind.DENSITY_CHANGED
    assert {finding.category for finding in findings} == {expected_category}


def test_boxes_under_a_new_pixel_density_are_in_the_pixels_of_each_image():
    _, finding = analyze_images(BASE_SCREEN, Screen(scale=2, icon="check")).findings
    assert contains_point(finding.old_box, 268, 30) and contains_point(finding.box, 2 * 268, 2 * 30)


def test_text_color_is_compared_under_a_new_pixel_density():
    analysis = analyze_images(render_menu(is_hinted=True), render_menu(scale=2, is_hinted=True, color="#d93025"))
    assert FindingKind.COLOR_CHANGED in list_kinds(analysis)


def test_larger_viewport_with_content_of_the_same_size_is_not_a_new_pixel_density():
    old = BASE_SCREEN.render()
    new = Image.new("RGB", (2 * old.width, 2 * old.height), old.getpixel((0, 0)))
    new.paste(old)
    assert list_kinds(analyze_images(encode_image(old), encode_image(new))) == [FindingKind.CANVAS_RESIZED]


@pytest.mark.ocr
@pytest.mark.parametrize(("rows", "expected_summaries"), [(MENU_ROWS, []), (EDITED_MENU_ROWS, ['"463" → "468"'])])
def test_ocr_reads_the_lines_under_a_new_pixel_density(analyze_with_ocr, rows, expected_summaries):
    analysis = analyze_with_ocr(render_menu(is_hinted=True), render_menu(rows, scale=2, is_hinted=True))
    assert list_summaries(analysis) == ["pixel density 1× → 2× (size 400×260 → 800×520)", *expected_summaries]


# Shapes


def test_graphic_that_grows_more_than_its_canvas_is_resized_and_not_a_new_pixel_density():
    def render_triangle(size, margin):
        image = Image.new("RGB", (size, size), "white")
        ImageDraw.Draw(image).regular_polygon((size / 2, size / 2, size / 2 - margin), 3, fill="navy")
        return encode_image(image)

    assert list_kinds(analyze_images(render_triangle(60, 3), render_triangle(150, 3))) == [FindingKind.ELEMENT_RESIZED]


@pytest.mark.parametrize("radii", [(45, 0), (0, 45)])
def test_circle_and_square_in_the_same_position_are_one_replacement(radii):
    def render_shape(radius):
        canvas = Canvas(160, 130, "white")
        canvas.draw_box(30, 20, 90, 90, "navy", radius)
        return encode_image(canvas.to_image())

    assert list_summaries(analyze_images(*map(render_shape, radii))) == ["shape changed"]


# Rows


@pytest.mark.parametrize("removed_count", [1, 2])
def test_consecutive_rows_are_one_finding_in_both_directions(removed_count):
    longer, shorter = render_menu(), render_menu(MENU_ROWS[:2] + MENU_ROWS[2 + removed_count :])
    [removal], [addition] = analyze_images(longer, shorter).findings, analyze_images(shorter, longer).findings
    assert (removal.kind, addition.kind) == (FindingKind.ELEMENT_REMOVED, FindingKind.ELEMENT_ADDED)
    assert removal.old_box == addition.box
    assert contains_point(addition.box, 20, 90) and contains_point(addition.box, 280, 90)


def test_different_removed_rows_have_different_fingerprints():
    first, second = (
        analyze_images(render_menu(), render_menu(MENU_ROWS[:index] + MENU_ROWS[index + 1 :])).findings
        for index in (3, 4)
    )
    assert first[0].fingerprint != second[0].fingerprint


def test_edit_below_a_removed_row_is_reported():
    analysis = analyze_images(render_menu(), render_menu(EDITED_MENU_ROWS[:2] + EDITED_MENU_ROWS[3:]))
    assert [finding.category for finding in analysis.findings] == ["CONTENT_CHANGE", "TEXT_CHANGE"]


def test_row_that_moved_is_not_reported_as_removed():
    analysis = analyze_images(render_menu(), render_menu((*SHORTER_MENU_ROWS, MENU_ROWS[2])))
    assert list_kinds(analysis) == [FindingKind.ELEMENTS_REORDERED]


@pytest.mark.ocr
@pytest.mark.parametrize("options", [{}, {"is_hinted": True}, {"font_size": 18}], ids=["alone", "hinting", "font"])
def test_removed_row_is_the_first_finding_and_has_its_text(analyze_with_ocr, options):
    analysis = analyze_with_ocr(render_menu(), render_menu(SHORTER_MENU_ROWS, **options))
    assert analysis.findings[0].summary == '"Merge selected rows Shift+M" removed'
    assert FindingKind.TEXT_CHANGED not in list_kinds(analysis)


# Fonts and hinting


@pytest.mark.ocr
@pytest.mark.parametrize(("rows", "expected_summaries"), [(MENU_ROWS, []), (EDITED_MENU_ROWS, ['"463" → "468"'])])
def test_new_font_is_one_finding_after_any_text_change(analyze_with_ocr, rows, expected_summaries):
    analysis = analyze_with_ocr(render_menu(), render_menu(rows, font_size=18))
    assert list_summaries(analysis) == [*expected_summaries, "14 lines of text in another size or face"]


def test_new_hinting_of_many_lines_is_not_a_font_change():
    analysis = analyze_images(render_menu(font_size=19), render_menu(font_size=19, is_hinted=True))
    assert {finding.category for finding in analysis.findings} == {"TEXT_CHANGE"}


@pytest.mark.ocr
def test_new_hinting_of_many_lines_is_cosmetic_unless_a_letter_changed(analyze_with_ocr):
    rows = *MENU_ROWS[:2], ("Find and replace", "Enter")
    edited_rows = *MENU_ROWS[:2], ("Fund and replace", "Enter")
    old = render_menu(rows, font_size=22)
    assert analyze_with_ocr(old, render_menu(rows, font_size=22, is_hinted=True)).verdict == Verdict.COSMETIC
    edited = analyze_with_ocr(old, render_menu(edited_rows, font_size=22, is_hinted=True))
    assert list_summaries(edited) == ['"Find" → "Fund"']


@pytest.mark.ocr
def test_lines_that_differ_too_much_to_be_cleared_as_hinting_are_one_finding(analyze_with_ocr):
    analysis = analyze_with_ocr(render_menu(font_size=19), render_menu(font_size=19, is_hinted=True))
    assert list_kinds(analysis) == [FindingKind.GLYPHS_CHANGED]
