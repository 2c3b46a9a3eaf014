"""Reads and appends to files of labelled pairs."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snaptui.core.categories import Category, parse_category
from snaptui.core.changes import WHOLE_FILE
from snaptui.core.errors import SnaptuiError
from snaptui.formats.presentation import (
    SnapshotPair,
    detect_content_type,
    extract_display_texts,
    guess_syntax_from_path,
)
from snaptui.storage.state import refuse_symlink

PAIRS_FILE = ".snaptui-pairs.jsonl"

type Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class LabelledTextPair:
    name: str
    kind: str
    """The user's name for the type of change, such as "paraphrase" or "negation"."""
    is_harmless: bool
    old: str
    new: str
    path: str
    """Its suffix selects the parser for `old` and `new`."""

    def to_snapshot_pair(self) -> SnapshotPair:
        old, new = self.old.encode(errors="replace"), self.new.encode(errors="replace")
        return SnapshotPair(self.path, None, WHOLE_FILE, old, new)


@dataclass(frozen=True, slots=True)
class LabelledImagePair:
    name: str
    old_file: Path
    new_file: Path
    categories: list[Category]
    also_plausible: list[Category]

    def read_snapshot_pair(self) -> SnapshotPair:
        return SnapshotPair("pair.png", None, WHOLE_FILE, self.old_file.read_bytes(), self.new_file.read_bytes())


def read_rows(file: Path) -> list[tuple[str, Row]]:
    """Return each object of a JSON array or JSON Lines file, with its location ("item 2" or "line 2")."""
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SnaptuiError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise SnaptuiError(
            f"{file}: {error.strerror}. Pass a file of labelled pairs, or press c in the reviewer to add a pair."
        ) from None
    rows = list(_parse_rows(file, text))
    for location, row in rows:
        if not isinstance(row, dict):
            raise SnaptuiError(f"{file}, {location}: each pair must be a JSON object.")
    if not rows:
        raise SnaptuiError(f"{file} contains no pairs. Press c in the reviewer to add one.")
    return rows


def _parse_rows(file: Path, text: str) -> Iterator[tuple[str, Any]]:
    line_index = 0
    try:
        if text.lstrip().startswith("["):
            yield from ((f"item {number}", row) for number, row in enumerate(json.loads(text), 1))
            return
        for line_index, line in enumerate(text.split("\n")):
            if line.strip():
                yield f"line {line_index + 1}", json.loads(line)
    except json.JSONDecodeError as error:
        raise SnaptuiError(f"{file}, line {line_index + error.lineno}: not JSON ({error.msg}). Correct it.") from None


def parse_text_pair(file: Path, location: str, row: Row) -> LabelledTextPair:
    row = {key.lower(): value for key, value in row.items()}
    kind = str(row.get("kind") or "").strip().lower()
    match row:
        case {"snapshot": str(old), "response": str(new)} if kind:
            is_harmless = kind == "paraphrase"
        case {"old": str(old), "new": str(new), "expect": str(expect)} if expect.strip().lower() in ("same", "changed"):
            is_harmless = expect.strip().lower() == "same"
        case _:
            raise SnaptuiError(
                f'{file}, {location}: a pair needs the strings old, new and expect ("same" or "changed"), '
                "or kind, snapshot and response."
            )
    kind = kind or ("harmless" if is_harmless else "real")
    return LabelledTextPair(str(row.get("id", location)), kind, is_harmless, old, new, str(row.get("path", "pair.txt")))


def parse_image_pair(file: Path, location: str, row: Row) -> LabelledImagePair:
    match {"also_plausible": [], **row}:
        case {"old": str(old), "new": str(new), "categories": [_, *_] as expected, "also_plausible": list(plausible)}:
            old_file, new_file = file.parent / old, file.parent / new
        case _:
            raise SnaptuiError(f"{file}, {location}: an image pair needs the paths old and new, and a categories list.")
    for image_file in old_file, new_file:
        if not image_file.is_file():
            raise SnaptuiError(f"{file}, {location}: there is no image {image_file}. Paths are relative to this file.")
    try:
        categories, also_plausible = ([parse_category(str(name)) for name in names] for names in (expected, plausible))
    except SnaptuiError as error:
        raise SnaptuiError(f"{file}, {location}: {error}") from None
    return LabelledImagePair(str(row.get("id", location)), old_file, new_file, categories, also_plausible)


def add_pair(root: Path, title: str, pair: SnapshotPair, *, is_harmless: bool) -> Path:
    """Append `pair` to PAIRS_FILE in `root`, with `title` as its id. Return that file."""
    if detect_content_type(pair) != "text" or pair.old is None or pair.new is None:
        raise SnaptuiError("Only a modified text snapshot can be added to the labelled pairs.")
    file, texts = root / PAIRS_FILE, extract_display_texts(pair)
    refuse_symlink(file)
    labels = {"kind": "paraphrase", "expect": "same"} if is_harmless else {"kind": "real", "expect": "changed"}
    row = {"id": title, **labels, "old": texts.old, "new": texts.new}
    if texts.syntax == guess_syntax_from_path(pair.path):
        row["path"] = pair.path
    lacks_final_newline = file.exists() and file.read_bytes()[-1:] not in (b"", b"\n")
    with file.open("ab") as stream:
        stream.write((b"\n" if lacks_final_newline else b"") + json.dumps(row).encode() + b"\n")
    return file
