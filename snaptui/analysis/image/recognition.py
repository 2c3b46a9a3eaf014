"""Reads the text in the boxes of a finding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from PIL import Image, ImageOps, ImageStat

from snaptui.analysis.image import pixels
from snaptui.analysis.image.segmentation.segment import list_foreground_elements
from snaptui.core.box import Box
from snaptui.core.findings import Finding

type LineRecognizer = Callable[[Sequence[Image.Image]], list[tuple[str, float]]]
"""Returns the text and the confidence, from 0 to 1, for each image of one line."""

MIN_LEGIBLE_CONFIDENCE = 0.6  # Text with less is not reported.
MIN_RELIABLE_CONFIDENCE = 0.9  # Text with less neither groups images nor proves that two lines are equal.
_MAX_LINE_ASPECT_RATIO = 120  # Wider lines are not read.
_MAX_PHRASE_COUNT = 6  # The phrases that are read in an added or removed block.
_PADDING_HEIGHT_DIVISOR = 5  # The padding around a line is its height divided by this.
_MIN_PADDING_PIXELS = 2


@dataclass(frozen=True, slots=True)
class _RecognizedText:
    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class LinePair:
    old: str
    new: str
    confidence: float
    """The lower of the confidences of `old` and `new`."""

    @property
    def is_reliable(self) -> bool:
        return self.confidence >= MIN_RELIABLE_CONFIDENCE

    @property
    def is_equal(self) -> bool:
        return remove_spaces(self.old) == remove_spaces(self.new)


class FindingReader:
    """Reads the findings of the encoded images `old` and `new`. Each box is passed to `read` at most once."""

    def __init__(self, old: bytes, new: bytes, read: LineRecognizer) -> None:
        self.old_image, self.new_image = pixels.decode_image(old), pixels.decode_image(new)
        self.is_lossy = pixels.is_lossy(old) or pixels.is_lossy(new)
        self._read_old = cache(partial(_read_line, read, self.old_image))
        self._read_new = cache(partial(_read_line, read, self.new_image))

    def read_finding(self, finding: Finding) -> LinePair:
        if finding.pending_ocr_sides == "old":
            removed = _read_phrases(self._read_old, self.old_image, finding.old_box)
            return LinePair(removed.text, "", removed.confidence)
        if finding.pending_ocr_sides == "new":
            added = _read_phrases(self._read_new, self.new_image, finding.box)
            return LinePair("", added.text, added.confidence)
        old, new = self._read_old(finding.old_box), self._read_new(finding.box)
        return LinePair(old.text, new.text, min(old.confidence, new.confidence))


def _read_phrases(read_line: Callable[[Box], _RecognizedText], image: Image.Image, box: Box | None) -> _RecognizedText:
    """Read the phrases in `box` separately, because the recognizer supports neither several lines nor wide gaps."""
    if box is None:
        return _RecognizedText("", 0.0)
    elements = list_foreground_elements(pixels.premultiply_alpha(image.crop(box.edges)))
    if len(elements) < 2:
        return read_line(box)
    boxes = [element.box.translate(box.origin) for element in elements if element.is_text]
    # A phrase has at least two glyphs, so a single character is a misread icon.
    phrases = [
        phrase
        for phrase in map(read_line, boxes[:_MAX_PHRASE_COUNT])
        if phrase.confidence >= MIN_LEGIBLE_CONFIDENCE and len(phrase.text) > 1
    ]
    if not phrases:
        return _RecognizedText("", 0.0)
    text = " ".join(phrase.text for phrase in phrases)
    if len(phrases) < len(elements):  # Incomplete text must not identify the change, so it is not reliable.
        return _RecognizedText(f"{text} …", MIN_LEGIBLE_CONFIDENCE)
    return _RecognizedText(text, min(phrase.confidence for phrase in phrases))


def _read_line(read: LineRecognizer, image: Image.Image, box: Box | None) -> _RecognizedText:
    if box is None:
        return _RecognizedText("", 1.0)
    if box.width > _MAX_LINE_ASPECT_RATIO * box.height:
        return _RecognizedText("", 0.0)
    region = image.crop(box.edges)
    # On a transparent background, the text can be light or dark.
    line = max((pixels.flatten_alpha(region, backdrop) for backdrop in ("white", "black")), key=Image.Image.entropy)
    padding = max(_MIN_PADDING_PIXELS, box.height // _PADDING_HEIGHT_DIVISOR)
    text, confidence = read([ImageOps.expand(line, padding, tuple(ImageStat.Stat(line).median))])[0]
    return _RecognizedText(" ".join(text.split()), confidence if text.strip() else 0.0)


def remove_spaces(text: str) -> str:
    return text.replace(" ", "")
