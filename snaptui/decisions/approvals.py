"""The keys of past decisions. All worktrees of a repository share them.

approvals.json has the accepted changes. history.json has the recent edit approvals and rejections, which only shape
the queue: without them, more needs review.
"""

from collections.abc import Collection, Iterable
from pathlib import Path

from snaptui.core.changes import Change, compute_approval_key, compute_fingerprint
from snaptui.git.repo import Repo
from snaptui.storage.state import CorruptStateError, get_state_directory, read_versioned_json, write_versioned_json

_EDIT_KEY_PREFIX = "edit-"
_REJECTION_KEY_PREFIX = "rejected-"
_KEY_SEGMENT_CHARACTERS = 14
_MAX_EARLIER_HISTORY_KEYS = 200_000


def format_base_approval_key(key: str) -> str:
    """Return the key that marks a change as seen under `--base`. It is distinct, so it does not approve a commit."""
    return f"seen-{key}"


def format_rejection_key(change: Change) -> str:
    return _REJECTION_KEY_PREFIX + change.approval_key


def _compute_baseline_key(change: Change) -> str:
    """Identify the snapshot of `change` and its baseline, whatever the new version is."""
    return compute_approval_key(change.path, change.part, change.old, change.old)


def compute_edit_key_prefix(change: Change, *, is_seen_only: bool = False) -> str:
    """Return the prefix of all edit approvals for the baseline of `change`. `is_seen_only` is True under `--base`."""
    baseline_key = _compute_baseline_key(change)[:_KEY_SEGMENT_CHARACTERS]
    return _EDIT_KEY_PREFIX + (format_base_approval_key(baseline_key) if is_seen_only else baseline_key)


def compute_edit_key(prefix: str, *identity: object) -> str:
    return f"{prefix}-{compute_fingerprint(*identity)[:_KEY_SEGMENT_CHARACTERS]}"


def select_edit_keys(keys: Iterable[str], changes: Iterable[Change]) -> set[str]:
    """Return those of `keys` that approve an edit to the baseline of one of `changes`."""
    prefixes = set(map(compute_edit_key_prefix, changes))
    return {key for key in keys if key.rpartition("-")[0] in prefixes} if prefixes else set()


def compute_restoration_key(change: Change, head_commit: str | None) -> str:
    """Return the key which records that a reject restored the baseline of `change` before the next commit."""
    return _REJECTION_KEY_PREFIX + compute_fingerprint(_compute_baseline_key(change), head_commit)


def _read_keys(file: Path) -> list[str]:
    """A corrupt `file` has no keys. That is fail-safe: the changes must be reviewed again."""
    try:
        keys = (read_versioned_json(file) or {}).get("keys")
    except CorruptStateError:
        return []
    return [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []


def read_approvals(repo: Repo) -> set[str]:
    return set(_read_keys(get_state_directory(repo) / "approvals.json"))


def read_history(repo: Repo) -> set[str]:
    return set(_read_keys(get_state_directory(repo) / "history.json"))


def update_approvals(repo: Repo, add: Collection[str], remove: Collection[str]) -> None:
    """Add and remove keys, each in the file for its type."""
    added, removed = set(add), set(remove)
    history_keys = {key for key in added | removed if key.startswith((_EDIT_KEY_PREFIX, _REJECTION_KEY_PREFIX))}
    if history_keys:
        file = get_state_directory(repo) / "history.json"
        earlier_keys = [key for key in _read_keys(file) if key not in history_keys][-_MAX_EARLIER_HISTORY_KEYS:]
        write_versioned_json(file, {"keys": [*earlier_keys, *sorted(history_keys - removed)]})
    if (added | removed) - history_keys:
        keys = (read_approvals(repo) | added) - history_keys - removed
        write_versioned_json(get_state_directory(repo) / "approvals.json", {"keys": sorted(keys)})
