"""Code, data and terminal output: the category and summary of each edit."""

import io

import pytest
from rich.console import Console
from support import analyze_pair, get_findings

from snaptui.core.findings import Verdict


@pytest.mark.parametrize(
    ("old", "new", "category", "summary"),
    [
        ('  "retries": 3,', '  "retries": 5,', "NUMBER_CHANGE", "retries: 3 → 5"),
        ("<n>3</n>", "<n>-3</n>", "NUMBER_CHANGE", "<n> 3 → -3"),
        ("ports:\n  - 80", "ports:\n  - 81", "NUMBER_CHANGE", "ports[0]: 80 → 81"),
        ("at=2026-01-02", "at=2026-01-03", "DATE_CHANGE", "at: 2026-01-02 → 2026-01-03"),
        (
            "see https://a.example/x",
            "see https://a.example/y",
            "LINK_CHANGE",
            "https://a.example/x → https://a.example/y",
        ),
        ("sha 3fa85f6", "sha 9bc01d2", "ID_CHANGE", "3fa85f6 → 9bc01d2"),
        ("color: #1a73e8ff", "color: #d93025ff", "VALUE_CHANGE", "color: #1a73e8ff → #d93025ff"),
        ("sku: B1234567", "sku: B7654321", "VALUE_CHANGE", "sku: B1234567 → B7654321"),
        ("bg: ff0000aa", "bg: 00ff00aa", "VALUE_CHANGE", "bg: ff0000aa → 00ff00aa"),
        ("total 1234567", "total 7654321", "NUMBER_CHANGE", "1234567 → 7654321"),
        ('<a class="btn">', '<a class="btn btn-primary">', "VALUE_CHANGE", "class: + btn-primary"),
        ('<a class="btn wide">', '<a class="btn">', "VALUE_CHANGE", "class: − wide"),
        ('<a class="btn">', '<a class="btn" disabled>', "STRUCTURE_CHANGE", "<a> + disabled"),
        ('<a id="x" class="on">', '<a id="x" class="off">', "VALUE_CHANGE", 'class: "on" → "off"'),
        ("<p>Hello</p>", "<p>Hello there</p>", "VALUE_CHANGE", "<p> + there"),
        ("on: true", "on: false", "VALUE_CHANGE", "on: true → false"),
        ("x = 3 apples", "x = 5 pears", "VALUE_CHANGE", "x: 3 apples → 5 pears"),
        ("a\nb", "a\nnew\nb", "STRUCTURE_CHANGE", "+ new"),
        ("if x:\n  y", "if x:\n    y", "WHITESPACE", "indentation: + 2 spaces"),
        ("a b", "a\xa0b", "WHITESPACE", "spacing: 1 space → <U+00A0>"),
        ("ab c", "ab\u200b c", "OTHER", "+ <U+200B>"),
        ("\x1b[31mok\x1b[0m", "\x1b[32mok\x1b[0m", "COLOR_CHANGE", "style red → green"),
        ("\x1b[31mok\x1b[0m", "\x1b[8;31mok\x1b[0m", "VALUE_CHANGE", "style red → conceal red (illegible)"),
        ("p {\n  margin: 0;\n}", "p {\n  margin-top: 0;\n}", "STRUCTURE_CHANGE", "renamed margin → margin-top"),
        ("p{margin:0}", "p{margin-top:0}", "OTHER", "margin → margin-top"),
        ('<a class="btn">', '<a class="ds-btn">', "VALUE_CHANGE", 'class: "btn" → "ds-btn"'),
        ("<h1>Title</h1>", "<h2>Title</h2>", "OTHER", "h1 → h2"),
        ('<input\n  disabled=""\n/>', "<input />", "STRUCTURE_CHANGE", '<input> − disabled=""'),
        ("a: x", "a: 'x'", "VALUE_CHANGE", "a: x → 'x'"),
        ("Foo { a: Some(1), b: 2 }", "Foo { a: None, b: 2 }", "VALUE_CHANGE", "a: Some(1) → None"),
        (
            "Foo {\n  a: Some(\n    1,\n  ),\n}",
            "Foo {\n  a: None,\n}",
            "VALUE_CHANGE",
            "a: Some( 1, ) → None (3 lines)",
        ),
        ("| 1 |   |", "|   | 1 |", "OTHER", "| 1 | → |   | 1"),
        ("id,100,200", "id,100,201", "NUMBER_CHANGE", "200 → 201"),
        ("x = 'a b'", "x = 'a  b'", "WHITESPACE", "x: a·b → a··b"),
        ("a\n\n\nb", "a\nb", "WHITESPACE", "− 2 blank lines"),
        ("a\n\tb", "a\n  b", "WHITESPACE", "indentation: 1 tab → 2 spaces"),
        ("合計 3件", "合計 5件", "NUMBER_CHANGE", "3 → 5"),
    ],
)
def test_edit_outside_prose_is_changed_with_category_and_summary(old, new, category, summary):
    analysis = analyze_pair(old, new)
    assert (analysis.verdict, get_findings(analysis)) == (Verdict.CHANGED, [(category, summary)])


def render_terminal_svg(markup, title="App"):
    console = Console(record=True, width=30, file=io.StringIO(), force_terminal=True)
    console.print(markup)
    return console.export_svg(title=title)


def test_terminal_svg_is_compared_by_text_and_style():
    old = render_terminal_svg("[red]Total[/] 4 [blue]items[/] 日本")
    renumbered = old.replace("-r1", "-r91").replace("-r2", "-r1").replace("terminal-", "terminal-7")
    assert analyze_pair(old, renumbered, "a.svg").verdict == Verdict.COSMETIC
    new_number = render_terminal_svg("[red]Total[/] 5 [blue]items[/] 日本")
    assert get_findings(analyze_pair(old, new_number, "a.svg")) == [("NUMBER_CHANGE", "4 → 5")]
    new_color = render_terminal_svg("[green]Total[/] 4 [blue]items[/] 日本")
    assert [finding.category for finding in analyze_pair(old, new_color, "a.svg").findings] == ["COLOR_CHANGE"]
    new_title = render_terminal_svg("[red]Total[/] 4 [blue]items[/] 日本", title="Other")
    new_shape = old.replace("</svg>", "<circle r='99'/></svg>")
    for new in new_title, new_shape:
        assert analyze_pair(old, new, "a.svg").verdict == Verdict.CHANGED


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("<a" + " " * 100_000 + "{}>", id="spaces_in_tag"),
        pytest.param('("a": "' + '\\"' * 50_000 + "{}", id="unclosed_string"),
        pytest.param("a" * 100_000 + "{}", id="long_word"),
        pytest.param('class="' + "Styled" * 20_000 + '" {}', id="long_class_name"),
        pytest.param('("a": ' * 2000 + "{}" + ")" * 2000, id="nested_fields"),
        pytest.param(
            "".join(f"{' ' * depth}a:\n" for depth in range(1200)) + " " * 1200 + "{0}\n{0}", id="nested_lines"
        ),
    ],
)
def test_extremely_long_or_nested_text_is_analyzed(text):
    assert analyze_pair(text.format("x"), text.format("y")).verdict == Verdict.CHANGED


def test_summary_shows_a_difference_at_the_truncation_limit():
    old, new = ("a" * 59 + letter + "b" * 9 for letter in "XY")
    [(_, summary)] = get_findings(analyze_pair(old, new))
    assert "X" in summary and "Y" in summary


def test_unit_with_a_turkish_capital_letter_does_not_crash_the_analysis():
    assert get_findings(analyze_pair("The bottle holds 5 LİTRE of water.", "The bottle holds 6 LİTRE of water."))
