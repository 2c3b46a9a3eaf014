"""Locates a Hugging Face model on disk, or downloads it. A model that is on disk causes no network request."""

import io
from pathlib import Path
from typing import Any

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from tqdm.asyncio import tqdm_asyncio

from snaptui.core.errors import ModelUnavailableError
from snaptui.core.text import get_first_line
from snaptui.models import ProgressCallback

# Under pytest, the user's code may have imported the library before its environment variable was set.
constants.HF_HUB_DISABLE_TELEMETRY = True

# Pickles and Python files are not downloaded, because loading them executes code.
_FILE_FILTERS: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*"],
}
_MIN_REPORTED_DOWNLOAD_BYTES = 5e6


def fetch_model(name: str, on_progress: ProgressCallback) -> Path:
    """Return the directory of the model `name` (a Hugging Face id or a directory), downloading it if necessary."""
    try:
        return find_local_model(name) or _download_model(name, on_progress)
    except Exception as error:  # The errors of huggingface_hub and of its HTTP library have no common base class.
        raise ModelUnavailableError(
            f"Cannot download the model {name}. Check its name, and run `snaptui doctor --download` while online. "
            f"({get_first_line(error)})"
        ) from error


def find_local_model(name: str) -> Path | None:
    if Path(name).is_dir():
        return Path(name)
    try:
        directory = Path(snapshot_download(name, local_files_only=True, **_FILE_FILTERS))
    except LocalEntryNotFoundError:
        return None
    # After an interrupted download, the directory contains only the small files.
    return directory if any(directory.glob("*.safetensors")) and any(directory.glob("tokenizer*")) else None


def _download_model(name: str, on_progress: ProgressCallback) -> Path:
    label = f"Downloading {name.rpartition('/')[2]}"

    class CallbackProgressBar(tqdm_asyncio):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            options.update(file=io.StringIO(), disable=False, mininterval=0.5)
            super().__init__(*args, **options)

        def display(self, *_: Any, **__: Any) -> None:
            if self.unit == "B" and self.total and self.total > _MIN_REPORTED_DOWNLOAD_BYTES:
                on_progress(f"{label}: {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB")

    on_progress(label)
    return Path(snapshot_download(name, tqdm_class=CallbackProgressBar, **_FILE_FILTERS))
