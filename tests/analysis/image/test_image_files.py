"""File-level properties of images: encoding, size, animation, corruption and blankness."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mock_screens import analyze_images, contains_point, detect_categories, get_boxes
from PIL import Image, ImageCms
from support import draw_image, encode_image, get_findings

from snaptui.analysis.image.pixels import decode_image
from snaptui.core.findings import Verdict


def test_pixel_diff_score_is_the_mean_absolute_rgb_difference():
    old, new = Image.new("RGB", (10, 10), "black"), Image.new("RGB", (10, 10), "black")
    new.paste((255, 51, 0), (0, 0, 10, 5))
    # Half of the pixels differ, by 1, 0.2 and 0 in their three channels.
    assert analyze_images(encode_image(old), encode_image(new)).scores.pixel_diff == pytest.approx((1 + 0.2) / 3 / 2)


@pytest.mark.parametrize("options", [{"compress_level": 0}, {"format": "WEBP", "lossless": True}], ids=["PNG", "WebP"])
def test_equal_pixels_with_a_different_encoding_are_noise(options):
    analysis = analyze_images(draw_image(), draw_image(**options))
    assert [finding.category for finding in analysis.findings] == ["NOISE"]
    assert (analysis.verdict, analysis.scores.pixel_diff) == (Verdict.COSMETIC, 0)


@given(st.sets(st.tuples(st.integers(0, 399), st.integers(0, 299)), min_size=1, max_size=40), st.integers(0, 3))
def test_every_changed_pixel_is_inside_the_box_of_a_finding(points, changed_channel):
    old = Image.new("RGBA", (400, 300), (9, 9, 9, 9))
    new = old.copy()
    for point in points:
        new.putpixel(point, tuple(10 if channel == changed_channel else 9 for channel in range(4)))
    analysis = analyze_images(encode_image(old), encode_image(new))
    assert analysis.verdict == Verdict.CHANGED
    assert all(any(contains_point(box, *point) for box in get_boxes(analysis)) for point in points)


def test_size_change_is_reported_with_boxes_inside_the_new_image():
    analysis = analyze_images(draw_image(size=(200, 120)), draw_image(size=(200, 80)))
    assert get_findings(analysis) == [("LAYOUT_CHANGE", "size 200×120 → 200×80")]
    assert all(box.bottom <= 80 for box in get_boxes(analysis))


def test_added_color_profile_is_a_color_change():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert detect_categories(draw_image(), draw_image(icc_profile=profile)) == {"COLOR_CHANGE"}


def test_change_in_the_low_byte_of_16_bit_pixels_is_reported():
    old, new = (encode_image(Image.new("I;16", (8, 8), value)) for value in (0x8000, 0x8001))
    assert detect_categories(old, new) == {"UNKNOWN"}


def encode_animation(last_frame_color="blue", frame_duration_ms=100):
    first_frame, *other_frames = (Image.new("RGB", (8, 8), color) for color in ("red", "green", last_frame_color))
    return encode_image(first_frame, save_all=True, append_images=other_frames, duration=frame_duration_ms)


def test_change_in_a_later_animation_frame_is_reported():
    analysis = analyze_images(encode_animation(), encode_animation(last_frame_color="black"))
    assert get_findings(analysis) == [("UNKNOWN", "frame 3 differs")]


def test_change_in_frame_duration_is_an_animation_change():
    analysis = analyze_images(encode_animation(), encode_animation(frame_duration_ms=500))
    assert [finding.category for finding in analysis.findings] == ["ANIMATION_CHANGE"]


@pytest.mark.parametrize(
    ("corrupt_data", "expected_cause"),
    [
        (b"", "is an empty file"),
        (b"<html>404</html>", "is not a PNG, JPEG, WebP, GIF or BMP file: it starts with '<html>404</html>'"),
        (draw_image()[:200], "is corrupt or truncated"),
        (draw_image().replace(b"\r\n", b"\n"), "is corrupt: line ending conversion"),
        (draw_image().replace(b"\n", b"\r\n"), "is corrupt: line ending conversion"),
        (draw_image().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"), "is corrupt: line ending conversion"),
    ],
    ids=["empty", "not an image", "truncated", "CRLF to LF", "LF to CRLF", "both conversions"],
)
def test_error_names_the_corrupt_side_and_the_cause(corrupt_data, expected_cause):
    for old, new, expected_prefix in [
        (draw_image(), corrupt_data, "the new image"),
        (corrupt_data, draw_image(), "the baseline"),
        (None, corrupt_data, "added, but the image"),
    ]:
        [finding] = analyze_images(old, new).findings
        assert finding.verdict == Verdict.CHANGED
        assert finding.summary.startswith(f"{expected_prefix} {expected_cause}")


@pytest.mark.parametrize(
    ("image", "expected_summary"),
    [
        (Image.new("RGB", (40, 40), "white"), "added, but the image is blank: every pixel is #ffffff"),
        (Image.new("RGBA", (40, 40), (9, 9, 9, 0)), "added, but the image is blank: fully transparent"),
        (decode_image(draw_image()), "added"),
    ],
)
def test_added_image_is_reported_as_blank_only_if_it_is_uniform_or_transparent(image, expected_summary):
    [finding] = analyze_images(None, encode_image(image)).findings
    assert finding.summary == expected_summary
