"""Reads and writes the goldens and pending files of the pytest plugin."""

import json
import re
import sys
from pathlib import Path

from snaptui.config.schema import Config
from snaptui.core.errors import SnaptuiError
from snaptui.formats.discovery import is_golden
from snaptui.formats.embedding_golden import parse_embedding_golden
from snaptui.formats.pending import PLUGIN_PENDING_SUFFIX, may_be_pending
from snaptui.formats.presentation import normalize_bom_and_line_endings
from snaptui.storage.state import refuse_symlink, write_atomically

GOLDEN_SUFFIXES = (".txt", ".json", ".md")

_PORTABLE_FILE_NAME = re.compile(r'[^\x00-\x1f/\\:*?"<>|.][^\x00-\x1f/\\:*?"<>|]{0,150}')
# Windows reserves these names for devices, with any file extension.
_WINDOWS_DEVICE_NAME = re.compile(r"(?i)(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *\.")


def get_golden_file(directory: Path, name: str, suffix: str) -> Path:
    """Return the path of the golden `name`. An existing file with any of GOLDEN_SUFFIXES takes precedence.

    A value whose type has changed is therefore compared with the existing golden, and not recorded as a new one.
    """
    if (
        not (isinstance(name, str) and _PORTABLE_FILE_NAME.fullmatch(name))
        or (sys.platform == "win32" and _WINDOWS_DEVICE_NAME.match(name + suffix))
        or may_be_pending(f"{name}{suffix}")
        or not is_golden(directory, f"snapshots/{name}{suffix}", Config())
    ):
        raise SnaptuiError(f"{name!r} cannot name a golden. Use a plain file name, such as opening_hours.")
    candidates = [directory / f"{name}{candidate_suffix}" for candidate_suffix in (suffix, *GOLDEN_SUFFIXES)]
    return next((file for file in candidates if file.exists()), candidates[0])


def get_pending_file(golden: Path) -> Path:
    return golden.with_name(golden.name + PLUGIN_PENDING_SUFFIX)


def serialize_value(value: object, *, as_json: bool) -> str:
    try:
        if isinstance(value, str) and not as_json:
            text = value
        else:  # The round trip converts keys to strings, so that they sort as they do in a golden that is read back.
            text = json.dumps(json.loads(json.dumps(value)), indent=2, ensure_ascii=False, sort_keys=True)
        text.encode()
    except (TypeError, ValueError) as error:
        raise SnaptuiError(f"A snapshot must be text or JSON-like data: {error}.") from None
    return normalize_bom_and_line_endings(text).removesuffix("\n") + "\n"


def read_golden(file: Path) -> str | None:
    """Return the golden normalized by `serialize_value`, which undoes reformatting, or None if it does not exist."""
    try:
        text = normalize_bom_and_line_endings(file.read_bytes().decode())
        if file.suffix == ".json" and parse_embedding_golden(text) is None:
            return serialize_value(json.loads(text), as_json=True)
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise SnaptuiError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except ValueError as error:
        raise SnaptuiError(f"{file} is not JSON ({error}). Fix it, or delete it to record it again.") from None
    return serialize_value(text, as_json=False)


def write_snapshot(file: Path, text: str) -> None:
    refuse_symlink(file)
    write_atomically(file, text.encode())


def delete_pending_file(golden: Path) -> None:
    get_pending_file(golden).unlink(missing_ok=True)
