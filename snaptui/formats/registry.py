"""The formats that store many entries in one file."""

from collections.abc import Collection

from snaptui.formats.document import BOM, Format
from snaptui.formats.go_snaps import GO_SNAPS
from snaptui.formats.jest import BUN, JEST
from snaptui.formats.syrupy import SYRUPY
from snaptui.formats.testthat import TESTTHAT

FORMATS = {format.name: format for format in (BUN, JEST, SYRUPY, GO_SNAPS, TESTTHAT)}

# Only files with these suffixes are read before the first screen is displayed.
_ENTRY_FILE_SUFFIXES = (".snap", ".ambr", ".md")


def may_contain_entries(path: str) -> bool:
    return path.lower().endswith(_ENTRY_FILE_SUFFIXES)


def detect_format(path: str, versions: Collection[bytes]) -> Format | None:
    """Return the first format that matches any of the file's `versions`. Several formats share a suffix."""
    for format in FORMATS.values():
        if any(format.is_match(path, data.removeprefix(BOM)) for data in versions):
            return format
    return None
