"""Each rule joins the changes that it describes, and rejects a near miss."""

import textwrap

import pytest
from support import analyze_pair

UUID_A = "6f1c2a9e-1b2c-4d3e-8f4a-5b6c7d8e9f01"
UUID_B = "a07e4c11-9d8c-4b7a-a695-84d3c2b1a0f9"
UUID_C = "0b9d3e22-7777-4b7a-a695-84d3c2b1a0aa"


def format_card(name, alt=None):
    attribute = f'    alt="{alt}"\n' if alt else ""
    return f'<div>\n  <img\n{attribute}    src="a.png"\n  />\n  <h3>{name}</h3>\n  <p>Sale</p>\n</div>'


def list_common_rules(*changes):
    """Return the summaries of the rules that hold for every edit of every change, apart from separators."""
    rule_sets = [set(edit.rules) for change in changes for edit in analyze_pair(*change).edits if edit.rules]
    return {rule.summary for rule in set.intersection(*rule_sets)}


# For each rule: its summary, two changes that it describes, and near misses.
RULES = {
    "same_tokens": (
        "Foo → Bar",
        [("use Foo now", "use Bar now"), ("f(Foo, 1)", "f(Bar, 1)")],
        [("use Foo now", "use Baz now"), ("use Food now", "use Bard now"), ("Foo", "\x1b[31mBar\x1b[0m")],
    ),
    "same_key_path": (
        "dev.verify: true → false",
        [
            ("dev:\n  verify: true", "dev:\n  verify: false"),
            ("a: 1\ndev:\n  verify: true", "a: 1\ndev:\n  verify: false"),
        ],
        [("prod:\n  verify: true", "prod:\n  verify: false"), ("dev:\n  debug: true", "dev:\n  debug: false")],
    ),
    "number_with_unit": (
        "keep: 3 → 5",
        [("keep 3 days", "keep 5 days"), ("we keep 3 days here", "we keep 5 days here")],
        [("keep 3 GB", "keep 5 GB"), ("wait 3 days", "wait 5 days")],
    ),
    "number_shift": (
        "line: {n} → {n} + 2",
        [("line 10", "line 12"), ("line 99: error", "line 101: error")],
        [("line 10", "line 13"), ("line 12", "line 10"), ("column 10", "column 12")],
    ),
    "float_jitter": (
        "floats differ in their last digits",
        [("x: 0.30000000000000004", "x: 0.3"), ("y: 1.2345678e20", "y: 1.2345679e20")],
        [("x: 0.300000", "x: 0.300100"), ("x: 9.99", "x: 9.98"), ("t: 1700000000.123456", "t: 1700000900.123456")],
    ),
    "integer_as_float": ("{n} → {n}.0", [("a: 5", "a: 5.0"), ("b: -7", "b: -7.0")], [("a: 5", "a: 6.0")]),
    "carried_number": (
        "${n} → {n} USD",
        [("<b>$12.50</b>", "<b>12.50 USD</b>"), ("<b>$3</b>", "<b>3 USD</b>")],
        [("<b>$0.00</b>", "<b>4.99 USD</b>"), ("<b>$3</b>", "<b>3 EUR</b>")],
    ),
    "carried_word": (
        "active_{…} → {…}",
        [("active_power: 1", "power: 1"), ("active_voltage: 2", "voltage: 2")],
        [("active_power: 1", "powers: 1")],
    ),
    "enclosed_value": (
        "{…} → Some({…})",
        [("a: left", "a: Some(left)"), ("b: right", "b: Some(right)")],
        [("a: left", "a: Some(right)")],
    ),
    "copied_value": (
        '+ alt="{h3}"',
        [(format_card(name), format_card(name, alt=name)) for name in ("Head lamp", "Chair")],
        [(format_card("Chair"), format_card("Chair", alt=alt)) for alt in ("undefined", "Sale")],
    ),
    "removed_key": (
        "− token: {…}",
        [("a: 1\ntoken: x1", "a: 1"), ("token: other\nb: 2", "b: 2")],
        [("a: 1\ntokens: x1", "a: 1"), ("a: 1", "a: 1\ntoken: x1")],
    ),
    "added_block": (
        "+ @media print { …",
        [("a", f"a\n@media print {{\n  top: {top};\n}}") for top in (0, 1)],
        [("a", "a\n@media screen {\n  top: 0;\n}")],
    ),
    "generated_values": (
        "generated names and ids, renamed one-to-one",
        [
            (f"id {UUID_A} ref {UUID_A}", f"id {UUID_B} ref {UUID_B}"),
            ('<a class="css-1x2y3z">', '<a class="css-9q8w7e">'),
        ],
        [
            (f"id {UUID_A} ref {UUID_A}", f"id {UUID_B} ref {UUID_C}"),
            (f"id {UUID_A} ref {UUID_C}", f"id {UUID_B} ref {UUID_B}"),
            (f"payer {UUID_A} payee {UUID_B}", f"payer {UUID_B} payee {UUID_A}"),
            ("sha 3fa85f6", "sha 9bc01d2e4"),
            ('<a class="css-1x2y3z hljs">', '<a class="css-1x2y3z xterm">'),
            ('<a class="StyledButton-lg">', '<a class="StyledButton-sm">'),
        ],
    ),
    "whitespace": (
        "whitespace and line breaks",
        [("f {\n  a(1,2)\n}", "f {\n    a(1, 2)\n}"), ("one two\nthree\n───", "one\ntwo three\n─────")],
        [
            ('x = "a b"', 'x = "a  b"'),
            ("x = 'a b'", "x = 'a  b'"),
            (".a .b {", ".a.b {"),
            ("<b>a</b> <i>b</i>", "<b>a</b><i>b</i>"),
            ("a b", "a\xa0b"),
            ("a\tb\t\tc", "a\t\tb\tc"),
            ("root\n  a\n  b", "root\n  a\n    b"),
            ("a:\n  b: 1\nc: 2", "a:\n  b: 1\n  c: 2"),
            ("let x = y\n    ^", "let x = y\n        ^"),
            ("━━━━ 10%", "━━━━━━━━ 10%"),
        ],
    ),
    "special_spaces": (
        "no-break or other non-ASCII spaces",
        [("a b", "a\xa0b"), ("1  m", "1\u202fm")],
        [("a b", "a  b")],
    ),
    "serializer_notation": (
        "serializer notation",
        [
            ('Object {\n  "a": Array [],\n}', '{\n  "a": [],\n}'),
            ("""f("a", "<a b=\\"c\\">")""", """f('a', "<a b="c">")"""),
        ],
        [
            ('a: "Object {x}"', 'a: "{x}"'),
            ("a: Object", "a: "),
            ("a: Map {}", "a: {}"),
            ("it's", 'it"s'),
            ('echo "$name"', "echo '$name'"),
        ],
    ),
    "sorted_keys": (
        "keys sorted",
        [("b: 1\na: 2", "a: 2\nb: 1"), ('{"z": 1, "y": 2}', '{"y": 2, "z": 1}')],
        [("a: 2\nb: 1", "b: 1\na: 2"), ("- b: 1\n- a: 2", "- a: 2\n- b: 1"), ("b: x\na: y\nb: z", "a: y\nb: x\nb: z")],
    ),
    "reordered_list": (
        "tags reordered",
        [("tags:\n  - a\n  - b", "tags:\n  - b\n  - a"), ("tags: [x, y, z]", "tags: [z, x, y]")],
        [("steps:\n  - a\n  - b", "steps:\n  - b\n  - a")],
    ),
    "equivalent_escapes": (
        "other ANSI escapes for the same cells",
        [("\x1b[1m\x1b[31ma\x1b[0m", "\x1b[1;31ma\x1b[m"), ("\x1b[32ma b\x1b[0m", "\x1b[32ma\x1b[0m \x1b[32mb\x1b[0m")],
        [("\x1b[1;31ma\x1b[0m", "\x1b[31ma\x1b[0m"), ("\x1b[31ma\x1b[0m", "\x1b[31ma")],
    ),
    "same_style_change": (
        "style red → green",
        [(f"\x1b[31m{text}\x1b[0m", f"\x1b[32m{text}\x1b[0m") for text in ("ok", "done")],
        [("\x1b[31mok\x1b[0m", "\x1b[34mok\x1b[0m")],
    ),
    "styles_added": (
        "ANSI styles added to plain text",
        [("ok", "\x1b[32mok\x1b[0m"), ("title", "\x1b[1mtitle\x1b[0m")],
        [("ok", "\x1b[8mok\x1b[0m"), ("ok", "\x1b[31;41mok\x1b[0m"), ("\x1b[32mok\x1b[0m", "ok")],
    ),
    "harmless_metadata": (
        "headers, line endings and encoding",
        [("a\nb\n", "a\r\nb\r\n"), ("a", "\ufeffa")],
        [("a\nb\n", "a\r\nb\n")],
    ),
    "new_snapshot_type": (
        "new snapshots: Error { kind: …",
        [(None, "Error { kind: A }"), (None, "Error { kind: B, line: 2 }")],
        [(None, "Value { kind: A }")],
    ),
}


@pytest.mark.parametrize("name", RULES)
def test_rule_holds_for_every_edit_of_its_changes(name):
    summary, changes, _ = RULES[name]
    assert summary in list_common_rules(*changes)


@pytest.mark.parametrize(("name", "near_miss"), [(name, change) for name, rule in RULES.items() for change in rule[2]])
def test_rule_does_not_hold_for_a_near_miss(name, near_miss):
    summary, changes, _ = RULES[name]
    assert summary not in list_common_rules(*changes, near_miss)


def test_nesting_rule_holds_only_for_the_same_line():
    def indent_key(key):
        lines = f"{key}:\n  x: 1\n  y: 2\n"
        return f"a:\n  b: 1\n{lines}", f"a:\n  b: 1\n{textwrap.indent(lines, '  ')}"

    first, second = ({edit.rules[0].summary for edit in analyze_pair(*indent_key(key)).edits} for key in "cd")
    assert (first - second, second - first) == ({"nesting changed at c:"}, {"nesting changed at d:"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{\n  "a": 1\n}', '{\n  "a": 1,\n  "b": 2\n}'),
        ("| a   | b |", "| abc | b |"),
        ("| a x   | b |", "| abc x | b |"),
        ("- name: a\n  size: 1", "- id: 7\n  name: a\n  size: 1"),
        ('"a": {}', '"a": {\n  "x": 1\n}'),
    ],
)
def test_separator_that_follows_from_an_edit_has_no_rule(old, new):
    assert sum(bool(edit.rules) for edit in analyze_pair(old, new).edits) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{\n  "a": 1,\n  "b": 2\n}', '{\n  "a": 1\n  "b": 3\n}'),
        ("foo x 5     |", "bar x     5 |"),
        ("- a: 1\n- b: 2", "- a: 1\n  b: 2"),
        ('r: "It is free. "', 'r: "It is free."'),
    ],
)
def test_separator_that_no_edit_requires_has_a_rule(old, new):
    assert all(edit.rules for edit in analyze_pair(old, new).edits)
