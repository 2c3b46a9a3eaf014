"""The effect of the OCR stage on the output of `snaptui check`."""

import os
from dataclasses import replace

import pytest
from mock_screens import BASE_SCREEN, NEW_PRICE_SCREEN, Screen
from PIL import Image, ImageDraw
from support import encode_image

pytestmark = pytest.mark.ocr


def test_ocr_adds_the_text_to_a_finding_without_changing_its_category_box_or_verdict(project):
    project.commit_and_modify({"goldens/a.png": BASE_SCREEN.encode()}, {"goldens/a.png": NEW_PRICE_SCREEN.encode()})
    for _ in "computed", "cached":
        [change] = project.check(models=True)
        [finding] = change["findings"]
        assert (finding["summary"], finding["old"], finding["new"]) == ('"$64.50" → "$64.80"', "$64.50", "$64.80")
    [change_without_ocr] = project.check()
    [finding_without_ocr] = change_without_ocr["findings"]
    assert finding_without_ocr["category"] == finding["category"] == "TEXT_CHANGE"
    assert (finding_without_ocr["box"], finding_without_ocr["old"]) == (finding["box"], None)
    assert change["verdict"] == change_without_ocr["verdict"] == "changed"


def test_broken_ocr_package_keeps_the_finding_and_suggests_reinstalling(project, tmp_path):
    (tmp_path / "rapidocr.py").write_text("raise ImportError('broken')")
    project.commit_and_modify({"goldens/a.png": BASE_SCREEN.encode()}, {"goldens/a.png": NEW_PRICE_SCREEN.encode()})
    python_path = os.pathsep.join(filter(None, (str(tmp_path), os.environ.get("PYTHONPATH"))))
    [change] = project.check(models=True, env={"PYTHONPATH": python_path})
    assert (change["verdict"], change["findings"][0]["category"]) == ("changed", "TEXT_CHANGE")
    assert "Reinstall snaptui" in change["note"]


def test_font_change_is_ignored_only_if_ocr_confirms_that_the_text_is_equal(project):
    def render_heading(text, font_size):
        image = Image.new("RGB", (300, 60), "white")
        ImageDraw.Draw(image).text((10, 10), text, "black", font_size=font_size)
        return encode_image(image)

    new = {"goldens/font.png": render_heading("Total 1536", 24), "goldens/text.png": render_heading("Total 1586", 24)}
    project.commit_and_modify(dict.fromkeys(new, render_heading("Total 1536", 20)), new)
    assert [change["ignored"] for change in project.check("--ignore", "font", models=True)] == [True, False]
    assert [change["ignored"] for change in project.check("--ignore", "font")] == [False, False]


@pytest.mark.parametrize("edit", [{"accent_color": "#d93025"}, {"button_label": "Buy now"}], ids=["color", "text"])
def test_screens_with_the_same_edit_form_a_group_that_excludes_a_screen_with_an_extra_edit(project, edit):
    old_screens = {
        "a": BASE_SCREEN,
        "b": Screen(scale=2, title="Checkout"),
        "c": Screen(theme="cream"),
        "extra": BASE_SCREEN,
    }
    new_screens = {name: replace(screen, has_badge=name == "extra", **edit) for name, screen in old_screens.items()}
    old_files, new_files = (
        {f"goldens/{name}.png": screen.encode() for name, screen in screens.items()}
        for screens in (old_screens, new_screens)
    )
    project.commit_and_modify(old_files, new_files)
    group_a, group_b, group_c, extra_group = (change["group"] for change in project.check(models=True))
    assert group_a == group_b == group_c != extra_group


def render_line(text, *, is_hinted):
    """Return a PNG of `text`. `is_hinted` snaps each glyph to the pixel grid, without changing its advance."""
    font_size, unhinted_factor = 19, 6
    factor = 1 if is_hinted else unhinted_factor
    image = Image.new("RGB", (400 * factor, 40 * factor), "white")
    draw, left = ImageDraw.Draw(image), 10.0
    for glyph in text:
        draw.text((round(left * factor), 26 * factor), glyph, "#24292f", font_size=font_size * factor, anchor="ls")
        left += draw.textlength(glyph, font_size=font_size * unhinted_factor) / unhinted_factor
    return encode_image(image.reduce(factor))


def test_hinting_change_is_cosmetic_only_if_ocr_confirms_that_the_text_is_equal(project):
    text = "The total due is 463 dollars"
    new = {
        "goldens/digit.png": render_line(text.replace("463", "468"), is_hinted=True),
        "goldens/same.png": render_line(text, is_hinted=True),
    }
    project.commit_and_modify(dict.fromkeys(new, render_line(text, is_hinted=False)), new)
    assert [change["verdict"] for change in project.check()] == ["changed", "changed"]
    assert [change["verdict"] for change in project.check(models=True)] == ["changed", "cosmetic"]
