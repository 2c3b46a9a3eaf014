"""go-snaps: a blank line, `[TestName - 1]`, the body, `---`."""

import re

from snaptui.formats.document import Format


def _extract_value(entry: str) -> str:
    body = entry.lstrip("\n").split("\n")[1:-1]
    # go-snaps escapes a body line that equals the terminator.
    return "\n".join("---" if line == "/-/-/-/" else line for line in body)


GO_SNAPS = Format(
    name="go-snaps",
    is_match=lambda path, data: path.lower().endswith(".snap") and bool(re.match(rb"\r?\n\[.* - \d+.*\]\r?\n", data)),
    header_regex=re.compile(rb""),
    entry_regex=re.compile(rb"(?:\r?\n)++\[(?P<key>[^\r\n]*)\]\r?\n(?:(?!---(?![^\r\n]))[^\n]*+\n)*+---"),
    extract_value=_extract_value,
    omitted_newline_count=1,
)
