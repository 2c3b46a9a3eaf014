"""Labels from a vision-language model (VLM). They are appended to the measured findings and never replace one."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any

from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from snaptui.analysis.image import pixels
from snaptui.core.box import Box
from snaptui.core.categories import IMAGE_CATEGORIES, Category, parse_category
from snaptui.core.errors import ModelRequestError
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, Finding, Verdict
from snaptui.core.text import truncate

type QueryModel = Callable[[str, Sequence[bytes], dict[str, Any]], str]
"""Takes a prompt, PNG images and a JSON schema, and returns the model's reply."""

_MAX_IMAGE_SIDE_PIXELS = 896
_MIN_CROP_SIDE_PIXELS = 448
_CROP_MARGIN_PIXELS = 32
_SEPARATOR_HEIGHT_PIXELS = 8
_MAX_CROP_COUNT = 4
_MAX_ELEMENT_COUNT = 6
_CATEGORY_REGEX = rf"^({'|'.join(IMAGE_CATEGORIES)}|UNKNOWN_[A-Z_]{{1,30}})$"

# Text separates the images because some models merge adjacent images of equal size.
_PROMPT = """You review a failed screenshot test of a user interface.
REFERENCE: [img]
NEW: [img]
DIFFERENCE, with changed pixels in red: [img]
Each image may be several crops of one screen, with grey bars between them.
Say what changed from REFERENCE to NEW. Name the cause, not what it pushed aside. The categories are:
COLOR_CHANGE: only colors differ
PADDING_CHANGE: spacing differs and the order is kept
LAYOUT_CHANGE: elements are reordered or resized
TEXT_CHANGE: words or numbers differ
CONTENT_CHANGE: a picture is swapped, or an element is added or removed
SEMANTIC_CHANGE: a toggle, selection or other state differs
ANIMATION_PHASE: caught in the middle of an animation
ANIMATION_CHANGE: an animation's timing differs
FONT_CHANGE: the typeface, weight or size of text differs
NOISE: only rasterization or encoding differs
If none fits, use UNKNOWN_ and a short reason in capitals.
Reply in JSON with "categories", "semantic_difference" (0 for no change in meaning, to 1), "affected_elements" and a
one-sentence "explanation"."""


class Reply(BaseModel):
    categories: list[Annotated[str, Field(pattern=_CATEGORY_REGEX)]] = Field(min_length=1, max_length=4)
    semantic_difference: float = Field(allow_inf_nan=False)
    affected_elements: list[Annotated[str, Field(max_length=60)]] = Field(max_length=_MAX_ELEMENT_COUNT)
    explanation: str = Field(max_length=300)


def _build_reply_schema() -> dict[str, Any]:
    schema = Reply.model_json_schema()
    # Ollama enforces an enum but not numeric bounds.
    schema["properties"]["semantic_difference"] = {"type": "number", "enum": [step / 10 for step in range(11)]}
    return schema


def apply_vlm_labels(analysis: Analysis, old: bytes, new: bytes, query_model: QueryModel) -> Analysis:
    """Return `analysis` extended with the model's labels, score and explanation for the images `old` and `new`."""
    reply = _parse_reply(query_model(_PROMPT, _build_prompt_images(analysis, old, new), _build_reply_schema()))
    explanation = re.sub(r"\s+", " ", reply.explanation).strip()
    labels = [
        Finding(
            parse_category(category),
            truncate(explanation, 120) or category.lower(),
            Verdict.UNSURE,
            source="vlm",
            vlm_category=None if category in Category else category,
            kind=FindingKind.VLM_LABEL,
        )
        for category in dict.fromkeys(reply.categories)
    ]
    return replace(
        analysis,
        findings=(*analysis.findings, *labels),
        scores=replace(analysis.scores, semantic_diff=reply.semantic_difference),
        explanation=explanation,
        elements=tuple(dict.fromkeys(reply.affected_elements)),
        next_stage=None,
    )


def _parse_reply(text: str) -> Reply:
    try:
        reply = Reply.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
    else:
        if 0 <= reply.semantic_difference <= 1:
            return reply
        problem = "the semantic difference is not between 0 and 1"
    raise ModelRequestError(f"The vision model's reply was unusable ({truncate(problem, 60)}). Try a larger model.")


def _build_prompt_images(analysis: Analysis, old: bytes, new: bytes) -> list[bytes]:
    """Return PNGs of the old, new and difference images, cropped to the findings of `analysis`."""
    old_image, new_image = pixels.decode_image(old), pixels.decode_image(new)
    size = pixels.get_common_size(old_image, new_image)
    crop_boxes = _select_crop_boxes(analysis, Box(0, 0, *size))
    images = [pixels.flatten_alpha(pixels.pad_image(image, size)) for image in (old_image, new_image)]
    images.append(pixels.render_difference(new_image, pixels.compute_difference_magnitude(old_image, new_image)))
    return [_encode_thumbnail(_stack_vertically([image.crop(box.edges) for box in crop_boxes])) for image in images]


def _select_crop_boxes(analysis: Analysis, canvas: Box) -> list[Box]:
    """Return boxes around the findings, because models downscale a whole screen until its text is illegible."""
    boxes = [finding.box for finding in analysis.findings if finding.box] or [canvas]
    single_crop = _expand_to_crop(Box.union(boxes), canvas, min_height=_MIN_CROP_SIDE_PIXELS)
    short_boxes = [box for box in boxes if box.height <= _MAX_IMAGE_SIDE_PIXELS // 2]
    if max(single_crop.width, single_crop.height) <= _MAX_IMAGE_SIDE_PIXELS or not short_boxes:
        return [single_crop]
    # UNKNOWN regions have priority: the model's label is the only explanation that they can get.
    unknown_boxes = {finding.box for finding in analysis.findings if finding.category == Category.UNKNOWN}
    selected_boxes = sorted(dict.fromkeys(short_boxes), key=lambda box: box not in unknown_boxes)[:_MAX_CROP_COUNT]
    min_height = _MAX_IMAGE_SIDE_PIXELS // (_MAX_CROP_COUNT + 1)
    return [_expand_to_crop(box, canvas, min_height) for box in sorted(selected_boxes, key=lambda box: box.y)]


def _expand_to_crop(box: Box, canvas: Box, min_height: int) -> Box:
    """Return `box` with a margin, enlarged to the minimum crop size and shifted to lie within `canvas`."""
    width = min(canvas.width, max(_MIN_CROP_SIDE_PIXELS, box.width + 2 * _CROP_MARGIN_PIXELS))
    height = min(canvas.height, max(min_height, box.height + 2 * _CROP_MARGIN_PIXELS))
    x = min(max(0, (box.x + box.right - width) // 2), canvas.width - width)
    y = min(max(0, (box.y + box.bottom - height) // 2), canvas.height - height)
    return Box(x, y, width, height)


def _stack_vertically(crops: Sequence[Image.Image]) -> Image.Image:
    height = sum(crop.height for crop in crops) + _SEPARATOR_HEIGHT_PIXELS * (len(crops) - 1)
    image, top = Image.new("RGB", (max(crop.width for crop in crops), height), "gray"), 0
    for crop in crops:
        image.paste(crop, (0, top))
        top += crop.height + _SEPARATOR_HEIGHT_PIXELS
    return image


def _encode_thumbnail(image: Image.Image) -> bytes:
    thumbnail, buffer = image.copy(), io.BytesIO()
    thumbnail.thumbnail((_MAX_IMAGE_SIDE_PIXELS, _MAX_IMAGE_SIDE_PIXELS))
    thumbnail.save(buffer, "PNG")  # WebP crashes Ollama's runner.
    return buffer.getvalue()
