"""Adding snaptui's delimited block to a hook script, and removing it to restore the original bytes."""

import os
import re
from pathlib import Path

from snaptui.core.errors import SnaptuiError
from snaptui.storage.state import write_atomically

# A block contains no path, because a hook script may be committed. The local git config has the interpreter's path.
INTERPRETER_SETTING = "snaptui.python"
HOOK_COMMAND = "snaptui hook run"

# The label in parentheses specifies what uninstalling removes. Installed hooks contain the delimiters and the labels,
# so they must not change.
_BLOCK = re.compile(rb"(?ms)^# >>> snaptui \((?P<label>[a-z ]+)\) >>>\r?\n.*?^# <<< snaptui <<<\r?\n")
LABEL_INSERTED, LABEL_NEW_FILE, _LABEL_NEW_DIRECTORY = "these lines", "whole file", "whole file and folder"

# On Windows the pre-commit framework parses the shebang itself, and /bin/sh does not exist.
_SHEBANG = b"#!/usr/bin/env sh\n"
# Earlier versions wrote `#!/bin/sh`.
_GENERATED_SHEBANG = re.compile(rb"#!(?:/bin/|/usr/bin/env )sh\r?\n")
_SHELL_SHEBANG = re.compile(rb"#![^\n]*\b(?:ba|da|z|k|a)?sh\b[^\n]*\n")
# A script that dispatches on its own file name breaks if it is renamed to _BACKUP_NAME.
_SCRIPT_NAME_REFERENCE = re.compile(rb"basename|\$\{0##|argv\[0\]|\$0\b")
_BACKUP_NAME = "pre-commit.before-snaptui"
_RUN_BACKUP_COMMAND = (
    f'if [ -x "$(dirname "$0")/{_BACKUP_NAME}" ]; then exec "$(dirname "$0")/{_BACKUP_NAME}" "$@"; fi\n'
)


def format_commands(option: str) -> str:
    """Return the shell commands that run `snaptui hook run` with `option`, and exit if it fails."""
    command = f"{HOOK_COMMAND} {option}".rstrip()
    return f"""\
snaptui_python=$(git config --get {INTERPRETER_SETTING} || true)
if [ -x "$snaptui_python" ]; then "$snaptui_python" -P -m {command} || exit $?
elif command -v snaptui >/dev/null 2>&1; then {command} || exit $?
else echo 'pre-commit: snaptui was not found. Install it, then run: snaptui hook install' >&2; exit 1; fi
"""


def format_block(label: str, text: str) -> bytes:
    return f"# >>> snaptui ({label}) >>>\n{text}# <<< snaptui <<<\n".encode()


def read_if_exists(file: Path) -> bytes:
    """Return the content of `file`, or empty bytes if it does not exist."""
    return file.read_bytes() if file.is_file() else b""


def has_block(file: Path) -> bool:
    return not file.is_symlink() and _BLOCK.search(read_if_exists(file)) is not None


def can_add_block(file: Path) -> bool:
    """Return whether `file` is absent, or is an executable shell script."""
    if not os.path.lexists(file):
        return True
    return not file.is_symlink() and bool(_SHELL_SHEBANG.match(read_if_exists(file))) and os.access(file, os.X_OK)


def add_block(file: Path, commands: str, *, is_sourced: bool = False) -> str:
    """Make `file` run `commands` first, and return a message. A script that `is_sourced` needs no shebang."""
    content = read_if_exists(file)
    try:
        if not os.path.lexists(file):
            _write_script(
                file, format_block(LABEL_NEW_FILE if file.parent.exists() else _LABEL_NEW_DIRECTORY, commands)
            )
            return f"Wrote {file}."
        if can_add_block(file) or (is_sourced and not file.is_symlink()):
            # The block goes first, because the script may end in exit or exec.
            start = shebang.end() if (shebang := _SHELL_SHEBANG.match(content)) else 0
            write_atomically(file, content[:start] + format_block(LABEL_INSERTED, commands) + content[start:])
            return f"Added snaptui to {file}."
        backup = file.with_name(_BACKUP_NAME)
        if is_sourced:
            raise create_manual_install_error(file, "it is a symlink that another script sources")
        if os.path.lexists(backup):
            raise create_manual_install_error(file, f"{backup.name} already exists")
        if _SCRIPT_NAME_REFERENCE.search(re.sub(rb'dirname (-- )?"?\$0', b"", content)):
            raise create_manual_install_error(file, "it cannot be edited in place, and it reads its own file name")
        file.rename(backup)
        try:
            _write_script(file, format_block(LABEL_NEW_FILE, commands + _RUN_BACKUP_COMMAND))
        except OSError:
            backup.replace(file)
            raise
    except OSError as error:
        raise create_manual_install_error(file, error.strerror or "it cannot be written") from None
    return f"Wrote {file}. The previous hook was renamed to {backup.name}, and runs after snaptui."


def _write_script(file: Path, block: bytes) -> None:
    write_atomically(file, _SHEBANG + block)
    file.chmod(0o755)


def create_manual_install_error(file: Path, reason: str) -> SnaptuiError:
    return SnaptuiError(
        f"{file} was not modified: {reason}. Add this line to it:\n\n{HOOK_COMMAND} --review || exit $?"
    )


def remove_block(file: Path) -> None:
    """Remove the block from `file`, then the file and its directory if snaptui created them and they are empty."""
    content = file.read_bytes()
    label = next(_BLOCK.finditer(content))["label"].decode()
    remainder, backup = _BLOCK.sub(b"", content), file.with_name(_BACKUP_NAME)
    runs_backup = _RUN_BACKUP_COMMAND.encode() in content and os.path.lexists(backup)
    if label == LABEL_INSERTED or (remainder and not _GENERATED_SHEBANG.fullmatch(remainder)):
        write_atomically(file, remainder + (_RUN_BACKUP_COMMAND.encode() if runs_backup else b""))
    elif runs_backup:
        backup.replace(file)
    else:
        file.unlink()
        if label == _LABEL_NEW_DIRECTORY and not any(file.parent.iterdir()):
            file.parent.rmdir()
