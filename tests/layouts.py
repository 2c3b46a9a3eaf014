"""Serializers for each framework's entry format. They share no code with the parsers that they test."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from hypothesis import strategies as st

_TEST_NAMES = ["alpha", "beta", "case 2", "case 10", "Delta", "é[x]", "zeta `q`"]
# These include every format's delimiters and escapes.
_VALUE_LINES = [
    "plain",
    "n: 1",
    "n: 2",
    "",
    "  indented ",
    "---",
    "# ---",
    "# name: x",
    "# title",
    "`;",
    "${x}",
    "\\",
    "é\u2028\f",
    "exports[`x 1`] = `y`;",
    "[TestX - 1]",
]


def entry_sets(min_size=0):
    """Return a Hypothesis strategy for mappings of test name to snapshot value."""
    values = st.lists(st.sampled_from(_VALUE_LINES), max_size=4).map(lambda lines: "\n".join(["first", *lines, "last"]))
    return st.dictionaries(st.sampled_from(_TEST_NAMES), values, min_size=min_size, max_size=5)


@dataclass(frozen=True, slots=True)
class Layout:
    name: str
    format: str
    path: str
    format_key: Callable
    """Converts a test name to the framework's entry key."""
    render: Callable

    def serialize(self, entries):
        return self.render({self.format_key(name): value for name, value in entries.items()}).encode()


def _create_jest_renderer(header, *, is_sorted):
    def escape(text):
        return re.sub(r"`|\\|\$\{", lambda match: "\\" + match[0], text)

    def render(entries):
        keys = (
            sorted(entries, key=lambda key: re.sub(r"\d+", lambda match: match[0].zfill(5), key))
            if is_sorted
            else entries
        )
        return header + "\n".join(f"exports[`{escape(key)}`] = `\n{escape(entries[key])}\n`;\n" for key in keys)

    return render


def _indent_lines(value, indent):
    return "".join(f"{indent}{line}\n" for line in value.split("\n"))


def _create_syrupy_renderer(header, terminator):
    return lambda entries: (
        header + "".join(f"# name: {key}\n{_indent_lines(entries[key], '  ')}{terminator}\n" for key in sorted(entries))
    )


def _render_go_snaps(entries):
    return "".join(f"\n[{key}]\n{re.sub('(?m)^---$', '/-/-/-/', value)}\n---\n" for key, value in entries.items())


def _render_testthat(entries):
    return "".join(f"# {key}\n\n{_indent_lines(value, '    ')}\n" for key, value in entries.items())


_JEST_HEADER, _BUN_HEADER = (f"// {name} Snapshot v1, https://example.com\n\n" for name in ("Jest", "Bun"))
LAYOUTS = [
    Layout("jest", "jest", "a.snap", "{} 1".format, _create_jest_renderer(_JEST_HEADER, is_sorted=True)),
    Layout("old jest", "jest", "a.snap", "{} 1".format, _create_jest_renderer("", is_sorted=True)),
    Layout("bun", "bun", "a.snap", "{} 1".format, _create_jest_renderer(_BUN_HEADER, is_sorted=False)),
    Layout("syrupy", "syrupy", "a.ambr", str, _create_syrupy_renderer("# serializer version: 1\n", "# ---")),
    Layout("old syrupy", "syrupy", "a.ambr", str, _create_syrupy_renderer("", "---")),
    Layout("go-snaps", "go-snaps", "a.snap", "Test{} - 1".format, _render_go_snaps),
    Layout("testthat", "testthat", "_snaps/a.md", str, _render_testthat),
]
