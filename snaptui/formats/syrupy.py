"""syrupy's Amber files: `# name: test`, an indented body, `# ---`."""

import re

from snaptui.formats.document import Format


def _extract_value(entry: str) -> str:
    # `splitlines` would also split at a form feed or U+2028, which can occur inside a line.
    body = entry.lstrip("\n").split("\n")[1:-1]
    return "\n".join(line.removeprefix("  ") for line in body)


def _unquote_value(value: str) -> str | None:
    lines = value.split("\n")
    if len(lines) > 2 and lines[0] == lines[-1] == "'''":
        return "\n".join(lines[1:-1])
    return value[1:-1] if re.fullmatch(r"'(?:[^'\\\n]|\\.)*+'|\"(?:[^\"\\\n]|\\.)*+\"", value) else None


SYRUPY = Format(
    name="syrupy",
    is_match=lambda path, data: path.lower().endswith(".ambr") and data.startswith((b"# serializer", b"# name: ")),
    header_regex=re.compile(rb"(?:# serializer version: [^\r\n]*)?"),
    # Before version 2 the terminator was only `---`.
    entry_regex=re.compile(
        rb"(?:\r?\n)++# name: (?P<key>[^\r\n]*+)\r?\n(?:(?:  [^\n]*+|\r?)\n)*+(?:# )?---(?![^\r\n])"
    ),
    extract_value=_extract_value,
    sort_key=str,
    omitted_newline_count=1,
    unquote_value=_unquote_value,
    syntax="python",
)
