"""testthat: `# test name`, then its indented snapshots. Snapshots are unnamed, so each test is one entry."""

import re

from snaptui.formats.document import Format


def _extract_value(entry: str) -> str:
    body = entry.lstrip("\n").partition("\n")[2].removeprefix("\n")
    return "\n".join(line.removeprefix("    ") for line in body.split("\n"))


TESTTHAT = Format(
    name="testthat",
    # A Markdown file in a test's own directory under `_snaps` is a single snapshot, which has no indented body.
    is_match=lambda path, data: (
        bool(re.search(r"(?i)(^|/)_snaps/.*\.md$", path)) and bool(re.match(rb"# .*\n\r?\n    ", data))
    ),
    header_regex=re.compile(rb""),
    entry_regex=re.compile(
        rb"(?:\r?\n)++# (?P<key>[^\r\n]*+)(?:(?:\r?\n)++(?:    |---(?![^\r\n]))(?:[^\r\n]|\r(?!\n))*+)*+"
    ),
    extract_value=_extract_value,
    omitted_newline_count=2,
)
