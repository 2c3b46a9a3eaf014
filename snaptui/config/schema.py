"""The optional config: `.snaptui.toml`, or `[tool.snaptui]` in `pyproject.toml`.

The field names of the dataclasses are the TOML keys, so renaming one breaks existing config files.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from snaptui.core.categories import parse_ignorable_category
from snaptui.core.errors import SnaptuiError

CONFIG_FILE = ".snaptui.toml"
PYPROJECT_FILE = "pyproject.toml"

# The actions that `[keys]` can remap. The reviewer binds each of them.
DECISION_ACTION_NAMES = ("accept", "reject", "accept_all", "reject_all", "leave_out")
OTHER_ACTION_NAMES = tuple(
    """skip ignore undo filter help quit open view next_finding previous_finding mark clear down up first last unfold
    fold scroll_down scroll_up pan_left pan_right page_down page_up zoom_in zoom_out flip context full_screen
    open_outside label theme grid""".split()
)

type Table = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ModelSettings:
    embedding: str = "sentence-transformers/all-MiniLM-L6-v2"
    entailment: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    similarity_threshold: float = 0.0
    vision: str = ""
    """If empty, a pulled model is selected."""
    vision_temperature: float = 0.1
    vision_timeout: float = 180.0
    """In seconds."""


@dataclass(frozen=True, slots=True)
class StructureTolerances:
    """The differences from the golden that `assert_structure` allows in generated Markdown."""

    tags: int = 1
    """The maximum change in the number of front matter tags."""
    headings: int = 1
    """The maximum number of removed level 2 headings."""
    code_blocks: int = 0
    """The maximum number of removed code blocks."""
    shrink: int = 1000
    """The decrease in length, in characters, at which the assertion fails."""
    closing: bool = False
    """Whether the text may end with a kind of closing sentence that the golden lacks."""


@dataclass(frozen=True, slots=True)
class IgnoreRule:
    category: str
    paths: tuple[str, ...] = ("*",)
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Config:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allow_unattended: bool = True
    models: ModelSettings = ModelSettings()
    structure: StructureTolerances = StructureTolerances()
    ignore: tuple[IgnoreRule, ...] = ()
    keys: tuple[tuple[str, str], ...] = ()
    """Pairs of an action name and its comma-separated keys."""
    source: Path | None = None
    """The file that the config was loaded from. This field is not a TOML key."""


@cache
def compile_globs(globs: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a predicate that matches repository-relative paths against `globs`, in `.gitignore` syntax."""
    if not globs:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(globs).match_file


def load_config(root: Path) -> Config:
    for file, key_path in (root / CONFIG_FILE, ()), (root / PYPROJECT_FILE, ("tool", "snaptui")):
        try:
            table = _read_table(file, key_path)
            if table is not None:
                return _parse_config(table, file)
        except UnicodeDecodeError:
            raise SnaptuiError(f"{file} is not UTF-8. Save it as UTF-8.") from None
        except (OSError, ValueError, SnaptuiError) as error:
            raise SnaptuiError(f"{file}: {str(error).rstrip('.')}. Correct the file and run snaptui again.") from None
    return Config()


def _read_table(file: Path, key_path: Sequence[str]) -> Table | None:
    """Return the table at `key_path` in the TOML `file`, or None if either is missing."""
    if not file.exists():
        return None
    data = file.read_bytes()
    if key_path and b"snaptui" not in data:  # The hook loads the config on every commit, so avoid importing tomllib.
        return None
    import tomllib

    table = tomllib.loads(data.decode("utf-8-sig"))
    for key in key_path:
        if key not in table:
            return None
        table = _require_type(table[key], dict, key)
    return table


def _parse_config(table: Table, source: Path) -> Config:
    _reject_unknown_keys(table, {field.name for field in fields(Config)} - {"source"}, "")
    return Config(
        include=_parse_globs(table.get("include", []), "include"),
        exclude=_parse_globs(table.get("exclude", []), "exclude"),
        allow_unattended=_require_type(table.get("allow_unattended", True), bool, "allow_unattended"),
        models=_parse_model_settings(table.get("models", {})),
        structure=_parse_section(table.get("structure", {}), "structure", StructureTolerances),
        keys=_parse_key_bindings(table.get("keys", {})),
        ignore=tuple(map(_parse_ignore_rule, _require_type(table.get("ignore", []), list, "ignore"))),
        source=source,
    )


def _parse_section[Section: (ModelSettings, StructureTolerances)](
    table: Table, name: str, section_class: type[Section]
) -> Section:
    types = {field.name: type(field.default) for field in fields(section_class)}
    _reject_unknown_keys(_require_type(table, dict, name), types, f"{name}.")
    return section_class(**{key: _require_type(value, types[key], f"{name}.{key}") for key, value in table.items()})


def _parse_model_settings(table: Table) -> ModelSettings:
    models = _parse_section(table, "models", ModelSettings)
    if not 0 <= models.similarity_threshold <= 1:
        raise ValueError(f"models.similarity_threshold must be from 0 to 1, not {models.similarity_threshold}")
    # The negated comparisons also reject NaN.
    if not models.vision_timeout > 0:
        raise ValueError(f"models.vision_timeout must be above 0, not {models.vision_timeout}")
    if not models.vision_temperature >= 0:
        raise ValueError(f"models.vision_temperature must be at least 0, not {models.vision_temperature}")
    if is_cloud_model(models.vision):
        raise ValueError(f"models.vision is {models.vision!r}, which would send screenshots off this machine")
    return replace(models, vision=models.vision.strip())


def is_cloud_model(name: str) -> bool:
    """Return whether Ollama would forward requests for the model `name` to its cloud, by the same rule as Ollama."""
    _, colon, tag = name.rpartition(":")
    tag = tag.strip().lower()
    return bool(colon) and (tag == "cloud" or (tag.endswith("-cloud") and "/" not in tag))


def _parse_key_bindings(table: Table) -> tuple[tuple[str, str], ...]:
    _reject_unknown_keys(_require_type(table, dict, "keys"), {*DECISION_ACTION_NAMES, *OTHER_ACTION_NAMES}, "keys.")
    for action, value in table.items():
        keys = _require_type(value, str, f"keys.{action}").lower().replace(" ", "").split(",")
        if action in DECISION_ACTION_NAMES and {"enter", "escape"}.intersection(keys):
            raise ValueError(f"keys.{action} is {value!r}, but Enter and Esc never decide a change")
    return tuple(table.items())


def _parse_ignore_rule(table: Table) -> IgnoreRule:
    required_keys = [field.name for field in fields(IgnoreRule)]
    _reject_unknown_keys(_require_type(table, dict, "ignore"), required_keys, "ignore.")
    if missing_keys := [key for key in required_keys if not table.get(key)]:
        raise ValueError(f"an [[ignore]] table has no {missing_keys[0]} (required: category, paths, reason)")
    return IgnoreRule(
        parse_ignorable_category(_require_type(table["category"], str, "ignore.category")),
        _parse_globs(table["paths"], "ignore.paths"),
        _require_type(table["reason"], str, "ignore.reason"),
    )


def _parse_globs(value: object, name: str) -> tuple[str, ...]:
    globs = tuple(_require_type(glob, str, f"each glob in {name}") for glob in _require_type(value, list, name))
    compile_globs(globs)  # A malformed glob raises here, where `load_config` adds the file name to the message.
    return globs


_TYPE_DESCRIPTIONS = {
    bool: "true or false",
    str: "a string",
    float: "a number",
    int: "an integer",
    list: "a list",
    dict: "a table",
}


def _require_type(value: Any, expected_type: type, name: str) -> Any:
    """Return `value`, or raise ValueError if it is not of `expected_type`. An int is a valid float."""
    if type(value) is not expected_type and (expected_type, type(value)) != (float, int):
        raise ValueError(f"{name} must be {_TYPE_DESCRIPTIONS[expected_type]}, not {value!r}")
    return value


def _reject_unknown_keys(table: Table, known_keys: Collection[str], prefix: str) -> None:
    if unknown_keys := [key for key in table if key not in known_keys]:
        raise ValueError(f"unknown key {prefix}{unknown_keys[0]} (known: {', '.join(sorted(known_keys))})")
