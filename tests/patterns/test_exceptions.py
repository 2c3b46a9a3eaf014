"""One snapshot that deviates from the others is an exception, and is ranked first."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pattern_support import discover, get_own_row, list_rows, name_pairs
from support import analyze_pair

PRODUCTS = ["Lamp", "Chair", "Shelf", "Tent", "Stove", "Kettle"]


def format_card(name, alt=None):
    attribute = f'    alt="{alt}"\n' if alt else ""
    return f'<div>\n  <img\n{attribute}    src="card.png"\n  />\n  <h3>\n    {name}\n  </h3>\n</div>'


def format_jobs(*retry_counts):
    return json.dumps(
        {"jobs": [{"name": f"job {index}", "retries": count} for index, count in enumerate(retry_counts)]}, indent=2
    )


CARDS = [(format_card(name), format_card(name, name)) for name in PRODUCTS]
PRICES = [(f"Total\n${index}.50\n", f"Total\n{index}.50 USD\n") for index in range(1, 7)]
RETRIES = [(format_jobs(3, 3), format_jobs(5, 3))] * 5
CALLS = [("start\nrun()\nend", "start\nlog()\nrun()\nend")] * 5
SIGNED = [("schema: 1\nid: x", "schema: 2\nid: x\nsigned: yes")] * 5
INDENTED = [(f"if {name}:\n  run()\nend", f"if {name}:\n    run()\nend") for name in "abcde"]


@pytest.mark.parametrize(
    ("sweep", "deviant", "deviation_kind"),
    [
        pytest.param(CARDS, (format_card("Axe"),) * 2, "missing", id="unchanged"),
        pytest.param(CARDS, (format_card("Axe"), format_card("Saw")), "missing", id="missing_beside_another_edit"),
        pytest.param(PRICES, ("Total\n$99.00\n",) * 2, "missing", id="old_number_format"),
        pytest.param(CARDS, (format_card("Axe"), format_card("Axe", "undefined")), "value", id="value_not_copied"),
        pytest.param(CARDS, (format_card("Axe"), format_card("Axe", "card")), "value", id="copied_from_elsewhere"),
        pytest.param(PRICES, ("Total\n$0.00\n", "Total\n4.99 USD\n"), "value", id="value_not_carried_over"),
        pytest.param(RETRIES, (format_jobs(3, 3), format_jobs(3, 5)), "location", id="other_list_item"),
        pytest.param(RETRIES, (format_jobs(3, 3), format_jobs(5, 5)), "location", id="extra_list_item"),
        pytest.param(CALLS, ("start\nrun()\nend", "start\nlog()\nlog()\nrun()\nend"), "count", id="inserted_twice"),
        pytest.param(SIGNED, ("schema: 1\nid: y", "schema: 2\nid: y"), "companion", id="without_companion"),
        pytest.param(INDENTED, ("if f:\n  run()\n\nend", "if f:\n    run()\nend"), "value", id="other_whitespace"),
    ],
)
def test_deviant_is_the_only_exception(sweep, deviant, deviation_kind):
    patterns = discover(name_pairs(sweep) | {"deviant": deviant})
    row = get_own_row(patterns, "deviant")
    assert [pattern for pattern in patterns if pattern.kind != "recurring"] == [row]
    assert row.kind == "exception" and deviation_kind in {deviation.kind for deviation in row.deviations}


@pytest.mark.parametrize("sweep", [CARDS, PRICES, RETRIES, CALLS, SIGNED, INDENTED])
def test_sweep_without_deviant_is_one_row(sweep):
    assert list_rows(discover(name_pairs(sweep))) == [("recurring", sorted(name_pairs(sweep)))]


def test_missing_edit_names_the_line_that_lacks_it():
    unchanged = "heading\n\n" + format_card("Axe")
    [deviation] = get_own_row(discover(name_pairs(CARDS) | {"deviant": (unchanged, unchanged)}), "deviant").deviations
    assert unchanged.split("\n")[deviation.line - 1].strip() in ("<img", 'src="card.png"')


def test_old_text_that_several_snapshots_keep_is_no_exception():
    unchanged = {name: (format_card(name),) * 2 for name in ("Axe", "Saw")}
    assert [pattern.kind for pattern in discover(name_pairs(CARDS) | unchanged)] == ["recurring"]


def test_unrelated_edit_in_a_conforming_snapshot_is_more_suspicious_than_a_rewrite():
    def format_order(schema, price=10):
        return f"schema: {schema}\ncurrency: EUR\nprice: {price}\nstate: open"

    pairs = name_pairs([(format_order(1), format_order(2))] * 6) | {
        "rewritten": ("title: Old\nsize: 1\nmode: a", "title: New\nsize: 2\nmode: b"),
        "regressed": (format_order(1), format_order(2, price=0)),
    }
    own_rows = [pattern for pattern in discover(pairs) if pattern.kind != "recurring"]
    assert list(max(own_rows, key=lambda pattern: pattern.suspicion).occurrences) == ["regressed"]


LINES = st.lists(st.sampled_from(["a: 1", "a: 2", "b: x", "b: y", "c:", "  d: 3", "  d: 5", "run()", ""]), max_size=5)
PAIRS = st.lists(st.tuples(LINES.map("\n".join), LINES.map("\n".join)), min_size=1, max_size=4)


@given(PAIRS, st.lists(st.integers(1, 6), min_size=4, max_size=4))
def test_every_edit_with_a_rule_is_in_exactly_one_pattern(pairs, repetitions):
    named = name_pairs(pair for pair, count in zip(pairs, repetitions, strict=False) for _ in range(count))
    expected = [
        (name, index)
        for name, (old, new) in named.items()
        for index, edit in enumerate(analyze_pair(old, new).edits)
        if edit.rules
    ]
    patterns = discover(named)
    actual = [
        (name, index) for pattern in patterns for name, indexes in pattern.occurrences.items() for index in indexes
    ]
    assert sorted(actual) == sorted(expected)
    assert all((len(pattern.occurrences) > 1) == (pattern.kind == "recurring") for pattern in patterns)


@given(st.integers(5, 30), st.data())
def test_one_snapshot_that_edits_another_key_is_always_separated(count, data):
    keys = ["cache", "auth", "mail", "queue"]
    common, other = data.draw(st.permutations(keys))[:2]

    def format_settings(*disabled):
        return json.dumps({key: {"state": "stopped" if key in disabled else "running"} for key in keys}, indent=2)

    disabled = data.draw(st.sampled_from([(other,), (common, other), ()]))
    pairs = name_pairs([(format_settings(), format_settings(common))] * count)
    patterns = discover(pairs | {"deviant": (format_settings(), format_settings(*disabled))})
    assert get_own_row(patterns, "deviant").kind == "exception"


def test_unrelated_edit_beside_a_sweep_is_not_an_exception():
    def format_settings(region, timeout):
        return json.dumps({"region": region, "timeout": timeout}, indent=2)

    sweep = [(format_settings("east", 30), format_settings("west", 30))] * 6
    numbers = [(f"limit: {index}", f"limit: {index + 7}") for index in range(10, 14)]
    patterns = discover(name_pairs([(format_settings("east", 30), format_settings("west", 45)), *sweep, *numbers]))
    assert not get_own_row(patterns, "case0").deviations


def test_equal_number_under_another_key_does_not_lack_the_edit():
    pairs = [[json.dumps({"id": index, "retries": count}, indent=2) for count in (3, 5)] for index in range(8)]
    assert [pattern.kind for pattern in discover(name_pairs(pairs))] == ["recurring"]


@pytest.mark.parametrize("key", ["n", "maximum_number_of_retries_before_failure"])
def test_missing_edit_has_the_line_of_the_old_text(key):
    old, new = (f"first_long_field: 1\n{key}: {count}\nb: 2\n" for count in (3, 5))
    [deviation] = get_own_row(discover(name_pairs([(old, old), *[(old, new)] * 5])), "case0").deviations
    assert deviation.line == 2
