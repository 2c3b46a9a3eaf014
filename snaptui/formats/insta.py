"""insta: a YAML header between two `---` lines, then the snapshot."""

import re

_HEADER_PATTERN = r"\A---\r?\n(?:(?:[a-z_]+:|[ -]|\r?(?=\n))[^\n]*\n)*?---(?:\r?\n|\Z)"
_HEADER_KEYS = set(
    "source assertion_line description expression info input_file extension snapshot_kind created creator".split()
)
_LOCATION_FIELD = re.compile(r"(?:source|assertion_line|expression|input_file|created|creator):|snapshot_kind: text\b")


def split_header(text: str) -> tuple[str, str]:
    """Return the insta header of `text`, which is empty if there is none, and the snapshot."""
    match = re.match(_HEADER_PATTERN, text)
    keys = set(re.findall(r"(?m)^(\w+):", match[0])) if match else set()
    # Front matter with other keys is part of the snapshot.
    if match is None or not keys & {"source", "expression"} or not keys <= _HEADER_KEYS:
        return "", text
    return match[0], text[match.end() :]


def split_header_fields(header: str) -> tuple[str, str]:
    """Return the fields of `header` that only locate the assertion, and those that can contain test input."""
    fields = re.findall(r"(?m)^\w+:.*\n(?:(?:[ \t]|-(?!--\r?$)|\r?$).*\n)*", header)
    location_fields = [field for field in fields if _LOCATION_FIELD.match(field)]
    return "".join(location_fields), "".join(field for field in fields if field not in location_fields)


def promote_content(pending_data: bytes) -> bytes:
    """Return `pending_data` without its `assertion_line` field, as `cargo insta accept` writes it."""
    header = re.match(_HEADER_PATTERN.encode(), pending_data)
    if header is None:
        return pending_data
    return re.sub(rb"(?m)^assertion_line: \d+\r?\n", b"", header[0], count=1) + pending_data[header.end() :]


def is_binary_header(data: bytes) -> bool:
    """Return whether `data` is only a header, whose binary snapshot is in a sidecar file."""
    if b"snapshot_kind: binary" not in data:
        return False
    _, body = split_header(data.decode(errors="replace"))
    return not body.strip()


def get_header_path(sidecar_path: str) -> str | None:
    """Return `name.snap` for a binary snapshot such as `name.snap.png`, and None for any other path."""
    match = re.fullmatch(r"(?is)(.*\.snap)\.[^/]+", sidecar_path)
    return match[1] if match else None


def is_inline_pending(path: str) -> bool:
    return path.endswith(".pending-snap")
