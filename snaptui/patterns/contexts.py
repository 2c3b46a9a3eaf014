"""Edits together with the text around them, in a form that is equal wherever the same code or data occurs."""

import re
from functools import lru_cache

from snaptui.analysis.text.diff.tokens import strip_styles
from snaptui.core.edits import Edit

_DIGITS = re.compile(r"\d+")
_SPACES = re.compile("  +")
_MAX_OLD_CHARACTERS = 400


def normalize_text(text: str) -> str:
    """Remove indentation and padding. The number of lines does not change."""
    text = "\n".join(map(str.strip, strip_styles(text).split("\n")))
    return _SPACES.sub(" ", text) if "  " in text else text


def mask_digits(text: str) -> str:
    return _DIGITS.sub("0", text)


@lru_cache(maxsize=2**14)
def _normalize_fragment(fragment: str) -> str:
    return normalize_text(fragment)


def list_old_forms(edit: Edit) -> dict[str, int]:
    """Map the baseline text of `edit`, with each combination of its contexts, to its number of lines before `edit`."""
    if len(edit.old) > _MAX_OLD_CHARACTERS:
        return {}
    fragments = {before + edit.old + after: before.count("\n") for before in edit.before for after in edit.after}
    return {_normalize_fragment(fragment): line_count for fragment, line_count in fragments.items()}
