"""Adding snaptui to lefthook's local config. lefthook rewrites the hook script itself on each install."""

import textwrap
from pathlib import Path

from snaptui.core.errors import SnaptuiError
from snaptui.git.repo import Repo
from snaptui.hook import script
from snaptui.storage.state import refuse_symlink, write_atomically

CONFIG_SNIPPET = f"pre-commit:\n  commands:\n    snaptui:\n      run: {script.HOOK_COMMAND}"

_KEY_PATH: tuple[str, ...] = ("pre-commit", "commands", "snaptui")
_INDENT_COLUMNS = 2


def list_configs(root: Path, name: str) -> list[Path]:
    """Return the config files called `name` ("lefthook" or "lefthook-local"), in lefthook's order of precedence."""
    files = (
        root / f"{prefix}{name}.{suffix}"
        for suffix in ("yml", "yaml", "json", "jsonc", "toml")
        for prefix in ("", ".", ".config/")
    )
    return [file for file in files if file.is_file()]


def get_exclude_file(repo: Repo) -> Path:
    return repo.common_dir / "info/exclude"


def add_command(repo: Repo) -> str:
    """Add the read-only check to the local config, which lefthook merges into the shared one. Return a message."""
    file = next(iter(list_configs(repo.root, "lefthook-local")), repo.root / "lefthook-local.yml")
    refuse_symlink(file)
    if not file.exists():
        write_atomically(file, script.format_block(script.LABEL_NEW_FILE, _format_yaml(_KEY_PATH)))
        exclude_file = get_exclude_file(repo)
        if not script.has_block(exclude_file):
            label = script.LABEL_INSERTED if exclude_file.exists() else script.LABEL_NEW_FILE
            write_atomically(
                exclude_file, script.format_block(label, f"/{file.name}\n") + script.read_if_exists(exclude_file)
            )
    elif file.suffix in (".yml", ".yaml") and (content := _insert_command(file.read_bytes())):
        write_atomically(file, content)
    else:
        raise SnaptuiError(
            f"{file} was not modified: snaptui cannot edit its layout. Add this to it:\n\n{CONFIG_SNIPPET}"
        )
    return f"Added snaptui to {file}."


def _format_yaml(keys: tuple[str, ...]) -> str:
    text = "run: |\n" + textwrap.indent(script.format_commands(""), " " * _INDENT_COLUMNS)
    for key in reversed(keys):
        text = f"{key}:\n{textwrap.indent(text, ' ' * _INDENT_COLUMNS)}"
    return text


def _insert_command(content: bytes) -> bytes | None:
    """Insert the block at the top of the deepest mapping of `_KEY_PATH` that exists. Return None if that is unsafe."""
    import yaml

    try:
        node, keys, line_index, column = yaml.compose(content), _KEY_PATH, 0, 0
        while node is not None:
            if not isinstance(node, yaml.MappingNode) or node.flow_style or not keys:
                return None
            line_index, column = node.value[0][0].start_mark.line, node.value[0][0].start_mark.column
            node = next((value for key, value in node.value if key.value == keys[0]), None)
            keys = keys if node is None else keys[1:]
        lines = content.splitlines(keepends=True)
        block = script.format_block(script.LABEL_INSERTED, textwrap.indent(_format_yaml(keys), " " * column))
        edited_content = b"".join([*lines[:line_index], block, *lines[line_index:]])
        original_config, edited_config = yaml.safe_load(content) or {}, yaml.safe_load(edited_content)
    except yaml.YAMLError:
        return None
    return edited_content if edited_config.keys() == {*original_config, _KEY_PATH[0]} else None
