"""Ignored categories: for one run, until the next commit, or by a rule in the config."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from snaptui.config.schema import IgnoreRule, compile_globs
from snaptui.core.categories import Category, is_ignorable
from snaptui.git.repo import Repo
from snaptui.storage.state import (
    CorruptStateError,
    get_worktree_state_directory,
    read_versioned_json,
    write_versioned_json,
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Ignores:
    global_categories: frozenset[Category] = frozenset()
    """The categories that are ignored in every path."""
    rules: tuple[IgnoreRule, ...] = ()

    def get_categories(self, path: str) -> frozenset[Category]:
        """Return the categories that are ignored in `path`."""
        return self.global_categories.union(
            Category(rule.category) for rule in self.rules if compile_globs(rule.paths)(path)
        )


def _get_state_file(repo: Repo) -> Path:
    return get_worktree_state_directory(repo) / "ignored.json"


def read_ignored_categories(repo: Repo) -> frozenset[Category]:
    """Return the categories that are ignored until the next commit. They expire when HEAD moves."""
    try:
        record = read_versioned_json(_get_state_file(repo))
    except CorruptStateError:
        logger.info("Ignoring no categories, because ignored.json is corrupt", exc_info=True)
        return frozenset()
    if record is None or record.get("head") != repo.get_head():
        return frozenset()
    stored_names = record.get("categories", ())
    return frozenset(category for category in Category if category in stored_names and is_ignorable(category))


def write_ignored_categories(repo: Repo, categories: Collection[Category]) -> None:
    write_versioned_json(_get_state_file(repo), {"head": repo.get_head(), "categories": sorted(categories)})
