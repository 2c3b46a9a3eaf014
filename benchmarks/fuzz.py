"""Fuzz one parser with atheris (`pip install atheris`), checking for crashes, hangs and altered bytes.

python benchmarks/fuzz.py jest|syrupy|go-snaps|testthat|whole-files [SECONDS]
"""

import io
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
from rich.console import Console

with atheris.instrument_imports(include=["snaptui"]):
    from snaptui.analysis.diff import analyze_diff
    from snaptui.core.changes import WHOLE_FILE, Part
    from snaptui.formats import insta, terminal_svg  # noqa: F401 - imported here so that atheris instruments them
    from snaptui.formats.document import FormatError, parse_document, serialize_document, splice_entries
    from snaptui.formats.presentation import SnapshotPair, extract_display_texts
    from snaptui.formats.registry import FORMATS

SIDE_SEPARATOR = b"\n=====\n"
"""Separates the old from the new content in a fuzz input."""


def create_terminal_svg() -> bytes:
    console = Console(record=True, width=8, file=io.StringIO())
    console.print("[red on blue]a[/] 1")
    return console.export_svg().encode()


SEED_INPUTS_BY_TARGET = {
    "jest": [
        b'// Jest Snapshot v1\n\nexports[`a \\` 1`] = `"x"`;\n\nexports[`b 1`] = `\n{\n}\n`;\n',
        b"exports[`a`] = `\\x41`;",
    ],
    "syrupy": [
        b"# serializer version: 1\n# name: a\n  '''\n  x\n  '''\n# ---\n# name: b\n  1\n# ---\n",
        b"# name: a\n  1\n---\n",
    ],
    "go-snaps": [b"\n[TestA - 1]\nx\n/-/-/-/\n---\n\n[TestB - 1]\ny\n---\n"],
    "testthat": [b"# a\n\n    x\n\n---\n\n    y\n\n# b\n\n    z\n\n"],
    "whole-files": [
        b"---\nsource: a.rs\nassertion_line: 3\nexpression: x\n---\nIt costs $4 on 3 March, at 2 PM.\n",
        b'{"model": "m", "response": "Wait two and a half hours.", "embedding": [1]}',
        b"---\ntags: [a]\n---\n## A\n\n1. Mix 1/2 cup.\n2. Wait between 3 and 5 days.\n",
        b"a: &x [1, {b: 'It is on.'}]\nc: *x # d\n",
        create_terminal_svg(),
    ],
}


def fuzz_entry_format(format_name: str, data: bytes) -> None:
    format = FORMATS[format_name]
    old, _, new = data.partition(SIDE_SEPARATOR)
    with suppress(FormatError):
        old_document, new_document = parse_document(format, old), parse_document(format, new)
        assert (serialize_document(old_document), serialize_document(new_document)) == (old, new)
        assert (
            splice_entries(old_document, new_document, [*old_document.entries, *new_document.entries]).entries
            == new_document.entries
        )
        for key, old_entry in old_document.entries.items():
            with suppress(UnicodeDecodeError):
                extract_display_texts(
                    SnapshotPair("a", format_name, Part("entry", key), old_entry, new_document.entries.get(key))
                )


def fuzz_whole_files(_: str, data: bytes) -> None:
    old, _, new = data.partition(SIDE_SEPARATOR)
    assert b"assertion_line" in new or insta.promote_content(new) == new
    for path in "a.snap", "a.svg", "a.json", "a.yaml", "a.md":
        analysis = analyze_diff(SnapshotPair(path, None, WHOLE_FILE, old, new))
        assert bool(analysis.findings) == (old != new)


if __name__ == "__main__":
    target, duration_seconds = sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "600"
    with tempfile.TemporaryDirectory() as corpus_directory:
        for seed_index, seed in enumerate(SEED_INPUTS_BY_TARGET[target]):
            for variant_index, new in enumerate((seed, seed.replace(b"\n", b"\r\n"))):
                Path(corpus_directory, f"{seed_index}-{variant_index}").write_bytes(seed + SIDE_SEPARATOR + new)
        fuzz_target = fuzz_whole_files if target == "whole-files" else fuzz_entry_format
        atheris.Setup(
            [sys.argv[0], corpus_directory, f"-max_total_time={duration_seconds}", "-timeout=10"],
            lambda data: fuzz_target(target, data),
        )
        atheris.Fuzz()
