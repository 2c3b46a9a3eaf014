"""Builds the demo repository from the sample snapshots and screenshots."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import snaptui
from snaptui.core.errors import SnaptuiError
from snaptui.decisions.files import write_file
from snaptui.git.repo import commit_all, create_repo

# This request does not use the shared client, so it lacks the edit `"retries": 3 → 5` that all others have.
_EXCEPTION_PATH = "web/src/__snapshots__/checkout.test.ts.snap"
_EXCEPTION_CONTENT = b"""\
// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html

exports[`checkout > pay 1`] = `
{
  "headers": {
    "accept": "application/json",
  },
  "method": "POST",
  "retries": 3,
  "timeout": 8000,
  "url": "/api/checkout",
}
`;
"""


@dataclass(frozen=True, slots=True)
class _Sample:
    path: str
    old: bytes
    new: bytes


def _read_samples() -> Iterator[_Sample]:
    package = Path(snaptui.__file__).parent
    # The samples are inside the package in a wheel, and next to it in a checkout.
    root = package / "samples" if (package / "samples").is_dir() else package.parent
    for row in map(json.loads, (root / "snapshots" / "pairs.jsonl").read_bytes().splitlines()):
        yield _Sample(row["path"], row["old"].encode(), row["new"].encode())
    yield _Sample(_EXCEPTION_PATH, _EXCEPTION_CONTENT, _EXCEPTION_CONTENT)
    images = root / "screenshots" / "pairs"
    for row in map(json.loads, (images / "labels.jsonl").read_bytes().splitlines()):
        yield _Sample(row["path"], (images / row["old"]).read_bytes(), (images / row["new"]).read_bytes())


def build_demo(directory: Path | None) -> Path:
    """Commit the old samples in `directory`, or in a temporary one, then write the new samples. Return the root."""
    root = (directory or Path(tempfile.mkdtemp(prefix="snaptui-demo-"))).resolve()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise SnaptuiError(f"{root} is not an empty directory. Pass a new one, or omit DIR to use a temporary one.")
    samples = list(_read_samples())
    for sample in samples:
        write_file(root / sample.path, sample.old)
    commit_all(create_repo(root), "Record the snapshots")
    for sample in samples:
        write_file(root / sample.path, sample.new)
    return root
