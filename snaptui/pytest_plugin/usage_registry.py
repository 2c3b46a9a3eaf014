"""Records which test used which golden in a pytest run. The registry is a directory, so that xdist workers share it."""

import json
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from snaptui.core.changes import compute_fingerprint
from snaptui.core.errors import SnaptuiError
from snaptui.core.text import format_count, make_printable
from snaptui.pytest_plugin.storage import GOLDEN_SUFFIXES, get_pending_file


@dataclass(frozen=True, slots=True)
class _Usage:
    golden_path: str
    test_id: str
    content_fingerprint: str
    was_missing: bool


def _read_usage(file: Path) -> _Usage:
    return _Usage(**json.loads(file.read_text()))


def register_usage(registry: Path, golden: Path, test_id: str, content: str, *, is_repeated_in_test: bool) -> None:
    """Record the first use of `golden`. Raise SnaptuiError if it was already used with other `content`.

    A rerun of the same test may change the content. `is_repeated_in_test` marks a second use within one execution.
    """
    registry.mkdir(mode=0o700, exist_ok=True)
    # Names that differ only in case are the same file on Windows and on most macOS volumes.
    usage_file = registry / f"{compute_fingerprint(str(golden.with_suffix('')).casefold())}.json"
    fingerprint = compute_fingerprint(content)
    with FileLock(registry / "lock"):
        if not usage_file.exists():
            usage_file.write_text(json.dumps(asdict(_Usage(str(golden), test_id, fingerprint, not golden.exists()))))
        first_usage = _read_usage(usage_file)
    if first_usage.content_fingerprint != fingerprint and (first_usage.test_id != test_id or is_repeated_in_test):
        raise SnaptuiError(
            f"{first_usage.test_id} has already used the name {golden.stem!r} for another value. "
            "Give each value its own name. In a parametrized test, include the parameter in the name."
        )


def format_summary(
    registry: Path, root: Path, *, is_full_run: bool, directories_with_skips: Collection[Path]
) -> Iterator[str]:
    """Yield the counts of new and pending goldens and, if `is_full_run`, the paths of unused goldens."""
    usages = [_read_usage(file) for file in registry.glob("*.json")]
    used_goldens = {Path(usage.golden_path) for usage in usages}
    if recorded_count := sum(usage.was_missing and Path(usage.golden_path).exists() for usage in usages):
        yield f"recorded {format_count(recorded_count, 'new golden')}."
    if pending_count := sum(get_pending_file(golden).exists() for golden in used_goldens):
        yield f"{format_count(pending_count, 'snapshot is', 'snapshots are')} waiting for review. Run `snaptui`."
    if not is_full_run:
        return
    # A golden that looks unused may belong to a skipped test.
    directories = {golden.parent for golden in used_goldens if golden.parent.parent not in directories_with_skips}
    for file in sorted(file for directory in directories for file in directory.glob("*")):
        if file.suffix in GOLDEN_SUFFIXES and file not in used_goldens:
            yield f"no test used {make_printable(str(file.relative_to(root) if file.is_relative_to(root) else file))}"
