"""Image decoding and per-pixel differences."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageOps, ImageSequence

from snaptui.core.box import Box
from snaptui.core.errors import SnaptuiError

type Mask = NDArray[np.bool_]

MAX_PIXEL_COUNT = 120_000_000
# Pillow decodes some other formats by running external programs.
_ALLOWED_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
_INITIAL_REGION_GAP_PIXELS = 16
_MAX_REGION_COUNT = 12
_HIGHLIGHT_COLOR = (220, 0, 40)

Image.MAX_IMAGE_PIXELS = MAX_PIXEL_COUNT
warnings.simplefilter("error", Image.DecompressionBombWarning)


@contextmanager
def open_image(data: bytes, name: str = "the image") -> Iterator[Image.Image]:
    """Open `data` with Pillow. If decoding fails, raise a SnaptuiError whose message starts with `name`."""
    try:
        with Image.open(io.BytesIO(data), formats=_ALLOWED_FORMATS) as image:
            yield image
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise SnaptuiError(f"{name} is too large to analyze: over {MAX_PIXEL_COUNT // 10**6} megapixels") from None
    except OSError, SyntaxError, ValueError, EOFError:
        raise SnaptuiError(f"{name} {_describe_corruption(data)}") from None


def _describe_corruption(data: bytes) -> str:
    if not data:
        return "is an empty file"
    # The PNG signature contains a CRLF and an LF, so a conversion in either direction alters it.
    if re.match(rb"\x89PNG\r*\n\x1a\r*\n", data) and not data.startswith(b"\x89PNG\r\n\x1a\n"):
        return "is corrupt: line ending conversion altered its bytes. Add `*.png binary` to .gitattributes"
    if re.match(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|BM", data):
        return "is corrupt or truncated"
    return f"is not a PNG, JPEG, WebP, GIF or BMP file: it starts with {data[:24].decode(errors='replace')!r}"


def find_image_problem(data: bytes) -> str | None:
    """Return a message if `data` cannot be decoded or is a blank still image, else None."""
    try:
        image = decode_image(data)
    except SnaptuiError as error:
        return str(error)
    with open_image(data) as original:
        if getattr(original, "is_animated", False):
            return None
    if image.getchannel("A").getbbox() is None:
        return "the image is blank: fully transparent"
    if image.getcolors(maxcolors=1):
        return f"the image is blank: every pixel is #{image.crop((0, 0, 1, 1)).tobytes()[:3].hex()}"
    return None


def _convert_to_rgba(frame: Image.Image) -> Image.Image:
    if frame.mode.startswith("I"):  # `convert` would clip 16-bit grayscale instead of scaling it.
        frame = Image.fromarray((np.asarray(frame) >> 8).astype(np.uint8))
    image = frame.convert("RGBA")
    ImageOps.exif_transpose(image, in_place=True)
    return image


def decode_image(data: bytes, name: str = "the image") -> Image.Image:
    """Return the first frame of `data` as RGBA, with its EXIF orientation applied."""
    with open_image(data, name) as image:
        return _convert_to_rgba(image)


def is_lossy(data: bytes) -> bool:
    with open_image(data) as image:
        # VP8L is the chunk type of lossless WebP.
        return image.format in ("JPEG", "MPO") or (image.format == "WEBP" and b"VP8L" not in data[:1024])


def premultiply_alpha(image: Image.Image) -> NDArray[np.uint8]:
    """Return premultiplied RGBA, in which edges blend with a transparent background as with an opaque one."""
    return np.asarray(image.convert("RGBa"))


def iterate_frames(data: bytes, name: str) -> Iterator[tuple[Image.Image, float]]:
    """Yield each frame as RGBA, with its duration in milliseconds."""
    with open_image(data, name) as image:
        for frame in ImageSequence.Iterator(image):
            yield _convert_to_rgba(frame), frame.info.get("duration", 0)


def pad_image(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Extend `image` to `size` with transparent pixels on the right and at the bottom."""
    return image if image.size == size else image.crop((0, 0, *size))


def get_common_size(*images: Image.Image) -> tuple[int, int]:
    """Return the largest width and the largest height among `images`."""
    return max(image.width for image in images), max(image.height for image in images)


def flatten_alpha(image: Image.Image, background: str = "white") -> Image.Image:
    """Composite the RGBA `image` over the color `background`, and return RGB."""
    if image.getchannel("A").getextrema()[0] == 255:
        return image.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, background), image).convert("RGB")


def find_changed_pixels(old: Image.Image, new: Image.Image) -> Mask:
    """Return a mask of the pixels that differ between two RGBA images, padded to their common size."""
    size = get_common_size(old, new)
    old_pixels, new_pixels = (np.asarray(pad_image(image, size)) for image in (old, new))
    changed: Mask = old_pixels.view(np.uint32)[..., 0] != new_pixels.view(np.uint32)[..., 0]
    # Encoders store arbitrary RGB values in fully transparent pixels.
    changed &= (old_pixels[..., 3] | new_pixels[..., 3]) != 0
    return changed


def find_changed_regions(mask: Mask) -> list[Box]:
    """Return at most _MAX_REGION_COUNT boxes that together cover every set pixel of `mask`."""
    max_gap = _INITIAL_REGION_GAP_PIXELS
    while len(boxes := list(_split_into_regions(mask, max_gap))) > _MAX_REGION_COUNT:
        max_gap *= 2
    return boxes


def _split_into_regions(mask: Mask, max_gap: int) -> Iterator[Box]:
    """Split `mask` at vertical gaps over `max_gap` pixels, then at horizontal gaps over three times that."""
    for top, bottom in _find_runs(mask.any(axis=1), max_gap):
        for left, right in _find_runs(mask[top:bottom].any(axis=0), 3 * max_gap):
            rows = np.flatnonzero(mask[top:bottom, left:right].any(axis=1))
            yield Box(left, top + int(rows[0]), right - left, int(rows[-1] - rows[0]) + 1)


def _find_runs(flags: ArrayLike, max_gap: int) -> list[tuple[int, int]]:
    """Return the half-open index range of each run of true `flags` that are at most `max_gap` apart."""
    indexes = np.flatnonzero(flags)
    runs = np.split(indexes, np.flatnonzero(np.diff(indexes) > max_gap) + 1) if indexes.size else []
    return [(int(run[0]), int(run[-1]) + 1) for run in runs]


def compute_difference_magnitude(old: Image.Image, new: Image.Image) -> NDArray[np.uint8]:
    """Return, for each pixel, the largest absolute difference in any channel."""
    changed, size = find_changed_pixels(old, new), get_common_size(old, new)
    old_values, new_values = (np.asarray(pad_image(image, size))[changed].astype(np.int16) for image in (old, new))
    magnitude = np.zeros(changed.shape, np.uint8)
    magnitude[changed] = np.abs(old_values - new_values).max(axis=1, initial=0)
    return magnitude


def render_difference(new: Image.Image, magnitude: NDArray[np.uint8]) -> Image.Image:
    """Return `new` in light gray, with a red overlay whose opacity increases with `magnitude`."""
    opacity = Image.fromarray(magnitude).point(lambda level: level and min(255, 80 + 2 * level))
    grayscale = flatten_alpha(pad_image(new, opacity.size)).convert("L")
    image = grayscale.point(lambda level: 180 + level * 75 // 255).convert("RGB")
    image.paste(_HIGHLIGHT_COLOR, mask=opacity)
    return image
