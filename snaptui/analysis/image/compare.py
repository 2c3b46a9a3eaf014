"""The DIFF stage for images: compares two encoded images without a model."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from snaptui.analysis.image import pixels
from snaptui.analysis.image.arrays import Array, Mask, compute_difference_mask, get_image_box
from snaptui.analysis.image.classification.classify import classify_differences
from snaptui.analysis.image.classification.region_change import RegionChange, exclude_categories
from snaptui.analysis.image.classification.unexplained_pixels import describe_changed_pixels
from snaptui.core.box import Box
from snaptui.core.categories import Category
from snaptui.core.changes import compute_fingerprint
from snaptui.core.edits import Edit, create_snapshot_edit
from snaptui.core.errors import SnaptuiError
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, Finding, Scores, Stage, Verdict, create_unexplained_analysis

_MAX_FINDINGS_PER_CATEGORY = 50
_OLD_NAME, _NEW_NAME = "the baseline", "the new image"


def compare_images(old: bytes, new: bytes, equal_lines: Sequence[tuple[Box, Box]] = ()) -> Analysis:
    """`equal_lines` has the old and new box of each line of text that is known to differ only in rasterization."""
    pair_fingerprint = compute_fingerprint(hashlib.sha256(old).hexdigest(), hashlib.sha256(new).hexdigest())
    try:
        old_image, new_image = _decode_images(old, new)
        file_findings = [*_compare_color_encoding(old, new), *_compare_animations(old, new)]
    except SnaptuiError as error:
        return create_unexplained_analysis("image", str(error), pair_fingerprint)
    old_pixels, new_pixels = np.asarray(old_image), np.asarray(new_image)
    is_identical = np.array_equal(old_pixels, new_pixels)
    rounded_away = None
    if _has_transparency(old_pixels) or _has_transparency(new_pixels):
        old_pixels, new_pixels = pixels.premultiply_alpha(old_image), pixels.premultiply_alpha(new_image)
        if old_image.size == new_image.size:
            changed = pixels.find_changed_pixels(old_image, new_image)
            # Premultiplication can round away a change in the color of a nearly transparent pixel.
            is_identical, rounded_away = not changed.any(), changed & ~compute_difference_mask(old_pixels, new_pixels)
    is_lossy = pixels.is_lossy(old) or pixels.is_lossy(new)
    changes = [] if is_identical else classify_differences(old_pixels, new_pixels, equal_lines, is_lossy=is_lossy)
    if rounded_away is not None and not exclude_categories(changes, Category.UNKNOWN):
        changes += describe_changed_pixels(rounded_away, old_pixels, new_pixels)

    findings = [*_create_findings(changes, get_image_box(new_pixels)), *file_findings]
    # A finding without an identity must not group this pair with any other pair.
    findings = [replace(finding, fingerprint=finding.fingerprint or pair_fingerprint) for finding in findings]
    next_stage: Stage | None = Stage.OCR if any(finding.pending_ocr_sides for finding in findings) else Stage.VLM
    if not findings:
        changed_mask = None if is_identical else pixels.find_changed_pixels(old_image, new_image)
        findings, next_stage = [_create_noise_finding(changed_mask)], None
    edits = (create_image_edit(pair_fingerprint, findings),)
    scores = Scores(pixel_diff=0.0 if is_identical else _compute_pixel_diff(old_pixels, new_pixels))
    return Analysis("image", tuple(findings), edits, scores, next_stage=next_stage)


def create_image_edit(pair_fingerprint: str, findings: Sequence[Finding]) -> Edit:
    """Return one edit for the whole image. It recurs in the images whose findings have the same fingerprints."""
    fingerprints = sorted({finding.fingerprint for finding in findings if finding.fingerprint})
    location = "".join(sorted({finding.elements_key for finding in findings}))
    return create_snapshot_edit(pair_fingerprint, compute_fingerprint(fingerprints))._replace(location=location)


def _decode_images(old: bytes, new: bytes) -> list[Image.Image]:
    """Raise one SnaptuiError that names every image that cannot be decoded."""
    images, messages = [], []
    for data, name in (old, _OLD_NAME), (new, _NEW_NAME):
        try:
            images.append(pixels.decode_image(data, name))
        except SnaptuiError as error:
            messages.append(str(error))
    if messages:
        raise SnaptuiError("; ".join(messages))
    return images


def _has_transparency(image: Array) -> bool:
    return bool(cv2.extractChannel(image, 3).min() < 255)


def _compute_pixel_diff(old: Array, new: Array) -> float:
    """Return the mean absolute RGB difference, from 0 to 1, on a white canvas that contains both images."""
    canvas = Box.union([get_image_box(old), get_image_box(new)])

    def place_on_white(image: Array) -> Array:
        if (box := get_image_box(image)) != canvas:
            image = np.pad(image, ((0, canvas.height - box.height), (0, canvas.width - box.width), (0, 0)))
        return image + (255 - image[..., 3:]) if _has_transparency(image) else image

    return float(cv2.norm(place_on_white(old), place_on_white(new), cv2.NORM_L1) / (255 * 3 * canvas.area))


def _create_noise_finding(changed: Mask | None) -> Finding:
    """`changed` is None if the decoded images are identical."""
    if changed is None:
        kind, summary, box = FindingKind.REENCODED, "the same pixels, encoded another way", None
    else:
        kind, summary = FindingKind.RERASTERIZED, "the same shapes, rasterized another way"
        box = Box.union(pixels.find_changed_regions(changed))
    return Finding(
        Category.NOISE, summary, Verdict.COSMETIC, box=box, fingerprint=compute_fingerprint(kind.value), kind=kind
    )


def _create_findings(changes: Sequence[RegionChange], canvas: Box) -> Iterator[Finding]:
    """Yield the findings by category, with one finding for all changes above the limit of a category."""
    for category in dict.fromkeys(change.category for change in changes):
        members = [change for change in changes if change.category == category]
        for change in members[:_MAX_FINDINGS_PER_CATEGORY]:
            yield Finding(
                category,
                change.summary,
                old=change.old_value,
                new=change.new_value,
                box=_clamp_box(change.box, canvas),
                fingerprint=compute_fingerprint(category, change.identity) if change.identity else None,
                values=change.values,
                elements_key=change.elements_key,
                old_box=change.old_box,
                pending_ocr_sides=change.text_sides,
                kind=change.kind,
            )
        if overflow := members[_MAX_FINDINGS_PER_CATEGORY:]:
            yield Finding(
                # OCR does not check these lines, so a font change could hide different words.
                Category.UNKNOWN if category == Category.FONT_CHANGE else category,
                f"and {len(overflow):,} more",
                box=_clamp_box(Box.union([change.box for change in overflow]), canvas),
                kind=FindingKind.FINDINGS_TRUNCATED,
            )


def _clamp_box(box: Box, canvas: Box) -> Box:
    """Clip `box` to `canvas`. A box that is outside `canvas` becomes one pixel thick at the nearest edge."""
    left, top = min(max(0, box.x), canvas.width - 1), min(max(0, box.y), canvas.height - 1)
    right, bottom = min(box.right, canvas.width), min(box.bottom, canvas.height)
    return Box(left, top, max(1, right - left), max(1, bottom - top))


def _compare_color_encoding(old: bytes, new: bytes) -> Iterator[Finding]:
    """Yield the differences that decoding to 8-bit pixels discards."""
    with pixels.open_image(old) as old_image, pixels.open_image(new) as new_image:
        if old_image.info.get("icc_profile") != new_image.info.get("icc_profile"):
            summary = "the color profile changed"
            yield Finding(Category.COLOR_CHANGE, summary, values=(summary,), kind=FindingKind.COLOR_PROFILE_CHANGED)
        if old_image.mode == new_image.mode == "I;16" and old_image.tobytes() != new_image.tobytes():
            yield Finding(Category.UNKNOWN, "16-bit values changed", kind=FindingKind.UNEXPLAINED_PIXELS)


def _compare_animations(old: bytes, new: bytes) -> Iterator[Finding]:
    """Yield the differences in timing, and the first difference after the first frame."""
    with pixels.open_image(old) as old_image, pixels.open_image(new) as new_image:
        if not any(getattr(image, "is_animated", False) for image in (old_image, new_image)):
            return
        is_retimed = old_image.info.get("loop") != new_image.info.get("loop")
    changed_frame_number = None
    old_frames, new_frames = pixels.iterate_frames(old, _OLD_NAME), pixels.iterate_frames(new, _NEW_NAME)
    frame_pairs = itertools.zip_longest(old_frames, new_frames, fillvalue=(None, None))
    for frame_number, ((old_frame, old_duration), (new_frame, new_duration)) in enumerate(frame_pairs, 1):
        is_retimed |= old_duration != new_duration
        if changed_frame_number or frame_number == 1:
            continue
        if old_frame is None or new_frame is None or pixels.find_changed_pixels(old_frame, new_frame).any():
            changed_frame_number = frame_number
    if is_retimed:
        summary = "the number or timing of frames changed"
        yield Finding(Category.ANIMATION_CHANGE, summary, kind=FindingKind.ANIMATION_RETIMED)
    if changed_frame_number:
        yield Finding(
            Category.UNKNOWN, f"frame {changed_frame_number} differs", kind=FindingKind.ANIMATION_FRAME_CHANGED
        )
