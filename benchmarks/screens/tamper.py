"""Inject one small edit into each screenshot and count the misses: `python tamper.py ROUND_COUNT IMAGE...`.

An edit alone must not be classified as noise. Together with a recoloring or shift of the whole screen, it must still be
reported when color and padding are ignored.
"""

import io
import random
import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from snaptui.analysis.image import pixels
from snaptui.analysis.image.compare import compare_images
from snaptui.core.box import Box
from snaptui.core.categories import Category

IGNORED_CATEGORIES = {Category.COLOR_CHANGE, Category.PADDING_CHANGE, Category.NOISE}
# Each case is a bulk change and a local edit.
CASES = [
    *(("none", edit) for edit in ("erase", "mirror", "tint", "shift")),
    *((bulk_change, edit) for bulk_change in ("invert", "shift") for edit in ("erase", "mirror", "none")),
]
MAX_MIRROR_CORRELATION = 0.75


def encode_png(image: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def get_region(image: np.ndarray, box: Box) -> np.ndarray:
    """Return a writable view of `box` in `image`."""
    return image[box.y : box.bottom, box.x : box.right]


def find_small_elements(image: np.ndarray) -> list[Box]:
    """Return the boxes of glyphs, words and icons on a uniform background, without using snaptui's segmentation."""
    edges = cv2.dilate(cv2.Canny(image, 60, 120), np.ones((2, 2), np.uint8))
    _, _, component_stats, _ = cv2.connectedComponentsWithStats(edges)
    boxes = []
    for x, y, width, height, _ in component_stats[1:].tolist():  # Component 0 is the background.
        left, top = max(0, x - 1), max(0, y - 1)
        box = Box(left, top, x + width + 2 - left, y + height + 1 - top)
        region = get_region(image, box)
        perimeter = np.concatenate([region[0], region[-1], region[:, 0], region[:, -1]])
        if 5 <= height <= 60 and 4 <= width <= 90 and not np.ptp(perimeter, axis=0).any():
            boxes.append(box)
    return boxes


def apply_edit(region: np.ndarray, edit: str) -> np.ndarray | None:
    """Return an edited copy of `region`, or None if `edit` is "mirror" and the region is nearly symmetric."""
    background = region[0, 0].astype(int)
    if edit == "mirror":
        mirrored = region[::-1]
        contrast, mirrored_contrast = (
            np.abs(image - background).max(axis=2).astype(np.float32) for image in (region, mirrored)
        )
        overlap = max(float((contrast * np.roll(mirrored_contrast, dy, axis=0)).sum()) for dy in range(-2, 3))
        return mirrored if overlap / (contrast * contrast).sum() < MAX_MIRROR_CORRELATION else None
    result_by_edit = {
        "none": region,
        "erase": np.full_like(region, background),
        "tint": background + (region - background) * 0.92,
        "shift": np.roll(region, 1, axis=1),
    }
    return result_by_edit[edit].round().astype(np.uint8)


def apply_bulk_change(image: np.ndarray, bulk_change: str) -> np.ndarray:
    if bulk_change == "invert":
        return (245 - image * np.array([0.9, 0.88, 0.82])).round().astype(np.uint8)
    return np.pad(image, ((6, 0), (3, 0), (0, 0)), "edge") if bulk_change == "shift" else image


def main(round_count: int, paths: list[Path]) -> None:
    total_counts: Counter[tuple[str, str]] = Counter()
    failure_counts: Counter[tuple[str, str]] = Counter()
    for path in paths:
        image = np.asarray(pixels.flatten_alpha(pixels.decode_image(path.read_bytes())))
        if not (boxes := find_small_elements(image)):
            continue
        old_png, rng = encode_png(image), random.Random(path.name)
        for bulk_change, edit in CASES * round_count:
            box, new_image = rng.choice(boxes), image.copy()
            if (edited_region := apply_edit(get_region(image, box), edit)) is None:
                continue
            get_region(new_image, box)[:] = edited_region
            analysis = compare_images(old_png, encode_png(apply_bulk_change(new_image, bulk_change)))
            categories = {finding.category for finding in analysis.findings}
            is_ignored = categories <= ({Category.NOISE} if bulk_change == "none" else IGNORED_CATEGORIES)
            total_counts[bulk_change, edit] += 1
            if is_ignored != (edit == "none"):
                failure_counts[bulk_change, edit] += 1
                print(f"{path.name}: {bulk_change=}, {edit=}, {box}, reported as {sorted(categories)}")
    for case in CASES:
        bulk_change, edit = case
        failure = "false positives" if edit == "none" else "missed"
        print(f"{bulk_change=}, {edit=}: {failure_counts[case]} of {total_counts[case]} {failure}")


if __name__ == "__main__":
    main(int(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])
