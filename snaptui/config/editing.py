"""Editing the config file while preserving its comments, layout, BOM and line endings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from snaptui.config.schema import CONFIG_FILE, PYPROJECT_FILE, Config, IgnoreRule
from snaptui.storage.state import refuse_symlink, write_atomically

_BOM = "\ufeff"


def get_config_file(root: Path, config: Config) -> Path:
    return config.source or root / CONFIG_FILE


@contextmanager
def _edit_config_table(file: Path) -> Iterator[Any]:
    """Yield snaptui's table in `file`, and write the file when the block exits."""
    refuse_symlink(file)
    text = file.read_bytes().decode() if file.exists() else ""
    document: Any = tomlkit.parse(text.removeprefix(_BOM).replace("\r\n", "\n"))
    yield document["tool"]["snaptui"] if file.name == PYPROJECT_FILE else document
    edited_text = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
    write_atomically(file, edited_text.encode("utf-8-sig" if text.startswith(_BOM) else "utf-8"))


def save_ignore_rule(file: Path, rule: IgnoreRule) -> None:
    with _edit_config_table(file) as table:
        rules = table.setdefault("ignore", tomlkit.aot())
        rules.append({"category": rule.category, "paths": list(rule.paths), "reason": rule.reason})


def save_similarity_threshold(file: Path, threshold: float) -> None:
    with _edit_config_table(file) as table:
        table.setdefault("models", tomlkit.table())["similarity_threshold"] = threshold
