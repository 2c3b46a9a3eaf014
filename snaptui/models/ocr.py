"""Recognizes single lines of text with RapidOCR, whose package includes its model."""

import hashlib
import sys
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from snaptui.core.errors import ModelUnavailableError
from snaptui.core.text import get_first_line

if TYPE_CHECKING:
    from PIL import Image

_RAPIDOCR_PARAMETERS = {
    "Global.log_level": "critical",
    "Global.use_preprocess_img": False,
    "Rec.rec_img_shape": [3, 48, 96],  # Shorter lines are padded to this width. The default is 320.
    # One line is too small to parallelize, and idle threads would spin on the cores that the diff workers use.
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}


def find_install_problem() -> str | None:
    """Return why OCR is unavailable, or None if its packages are installed."""
    if all(map(find_spec, ("rapidocr", "onnxruntime"))):
        return None
    if sys.version_info >= (3, 15):
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        return f"OCR is unavailable on Python {version}, which onnxruntime does not support. Use Python 3.14 for OCR."
    return "OCR needs rapidocr and onnxruntime, which are not installed. Reinstall snaptui."


class LineReader:
    def __init__(self) -> None:
        # The same label often changes on many screenshots, so results are cached by image width and pixel hash.
        self._cache: dict[tuple[int, bytes], tuple[str, float]] = {}

    def read_lines(self, lines: Sequence[Image.Image]) -> list[tuple[str, float]]:
        """Return the text of each image in `lines`, and its confidence from 0 to 1."""
        return list(map(self._read_line, lines))

    def _read_line(self, line: Image.Image) -> tuple[str, float]:
        key = line.width, hashlib.sha256(line.tobytes()).digest()
        if key not in self._cache:
            result = self._engine(line, use_det=False, use_cls=False)
            self._cache[key] = (result.txts[0], float(result.scores[0])) if result.txts else ("", 0.0)
        return self._cache[key]

    @cached_property
    def _engine(self) -> Any:
        if problem := find_install_problem():
            raise ModelUnavailableError(f"Text in screenshots was not read. {problem}")
        try:
            import onnxruntime
            from PIL import Image
            from rapidocr import RapidOCR

            onnxruntime.disable_telemetry_events()  # Windows' TraceLogging ignores ORT_DISABLE_TELEMETRY.
            engine = RapidOCR(params=_RAPIDOCR_PARAMETERS)
            engine(Image.new("RGB", (48, 48)), use_det=False, use_cls=False)  # The first call loads the model.
        except Exception as error:  # The errors of RapidOCR and of ONNX Runtime have no common base class.
            raise ModelUnavailableError(
                f"Text in screenshots was not read: OCR failed to load ({get_first_line(error)}). Reinstall snaptui."
            ) from error
        return engine
