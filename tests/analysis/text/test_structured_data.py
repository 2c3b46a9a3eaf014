"""JSON and YAML are compared by key path."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import analyze_pair, get_findings

from snaptui.core.findings import Verdict

ORDER = {"id": 7, "items": [{"price": 10}, {"price": 20}, {"price": 40, "tags": ["a"]}], "note": "Ships in 3 days."}
ORDER_YAML = "id: 7\nitems:\n  - price: 10\n  - price: 20\n  - price: 40\n    tags: [a]\nnote: Ships in 3 days.\n"


@pytest.mark.parametrize(
    ("path", "text"), [("a.json", json.dumps(ORDER, indent=2)), ("a.golden", json.dumps(ORDER)), ("a.YML", ORDER_YAML)]
)
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("40", "48", ("NUMBER_CHANGE", "items[2].price: 40 → 48")),
        ("7", '"7"', ("STRUCTURE_CHANGE", 'id: 7 → "7" (number → string)')),
        ("3 days", "9 days", ("NUMBER_CHANGE", "note: 3 days → 9 days")),
        ("tags", "labels", ("STRUCTURE_CHANGE", "items[2]: renamed tags → labels")),
    ],
)
def test_data_is_compared_by_key_path(path, text, old, new, expected):
    assert get_findings(analyze_pair(text, text.replace(old, new), path))[0] == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"a": [1]}, {"a": 1}, ["a: [ 1 ] → 1 (3 lines) (list → number)"]),
        ({"a": [1, 2]}, {"a": [1, None]}, ["a[1]: 2 → null (number → null)"]),
        ({"a": {"x": 1}, "b": {}}, {"a": {}, "b": {"x": 1}}, ['a: − "x": 1', 'b: + "x": 1']),
        ({"method": "GET", "z": 1}, {"sha": "Sha_1", "z": 1}, ['− "method": "GET"', '+ "sha": "Sha_1"']),
        ({"active_a": 2, "active_hz": 50}, {"a": 2, "hz": 50}, ["renamed active_a → a", "renamed active_hz → hz"]),
        ({"it's": 1, "b": 2}, {"it's": 3, "b": 2}, ["it's: 1 → 3"]),
        (["3fa85f6", "9bc01d2", "7de45a1"], ["9bc01d2", "7de45a1"], ['− "3fa85f6"']),
    ],
)
def test_json_change_has_only_true_findings(old, new, expected):
    analysis = analyze_pair(json.dumps(old, indent=2), json.dumps(new, indent=2), "a.json")
    assert sorted(finding.summary for finding in analysis.findings) == sorted(expected)


def test_reformatted_json_keeps_the_key_path_of_a_changed_value():
    findings = get_findings(
        analyze_pair('{"a":1,"b":{"c":2}}', json.dumps({"b": {"c": 3}, "a": 1}, indent=2), "a.json")
    )
    assert [finding for finding in findings if finding[0] == "NUMBER_CHANGE"] == [("NUMBER_CHANGE", "b.c: 2 → 3")]


def test_first_key_of_a_yaml_list_item_contains_only_its_own_value():
    template = "- owner:\n    id: {}\n  size: {}\n"
    assert get_findings(analyze_pair(template.format(1, 2), template.format(3, 4), "a.yaml")) == [
        ("NUMBER_CHANGE", "[0].owner.id: 1 → 3"),
        ("NUMBER_CHANGE", "[0].size: 2 → 4"),
    ]


def test_number_replaced_by_a_mapping_is_not_paired_with_a_nested_number():
    assert get_findings(analyze_pair("size: 5\n", "size:\n  unit: cm\n  max: 7\n", "a.yaml")) == [
        ("VALUE_CHANGE", "size: 5 → unit: cm max: 7 (2 lines)")
    ]


def test_removed_string_of_a_list_is_not_a_rewording_of_its_neighbor():
    analysis = analyze_pair('["The box is big.", "The box is large."]', '["The box is big."]', "a.json")
    assert get_findings(analysis) == [("STRUCTURE_CHANGE", '− "The box is large."')]


def test_inserted_list_item_gives_one_finding():
    new = ORDER | {"items": [{"price": 5}, *ORDER["items"]]}
    assert get_findings(analyze_pair(json.dumps(ORDER), json.dumps(new))) == [
        ("STRUCTURE_CHANGE", 'items[0]: + {"price": 5}')
    ]


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ('{"a": 1, "b": 2}', '{"b": 2, "a": 5}', "a.json"),
        ('{"a": 1, "b": 2, "b": 3}', '{"a": 5, "b": 9000, "b": 3, "c": null}', "a.json"),
        ("a: 1  # keep\n", "a: 5  # drop\n", "a.yaml"),
        ("a: 1\nb: &x [1]\nc: &y [2]\nd: *x\n", "a: 5\nb: &x [1]\nc: &y [2]\nd: *y\n", "a.yaml"),
        ('{"a": 1, "b": "It is \\ud83d on."}', '{"a": 5, "b": "It is \\ud83d off."}', "a.json"),
        ("é: 1\nb: x\n", "é: 5\nb: 'x'\n", "a.yaml"),
    ],
)
def test_other_differences_are_reported_alongside_number_change(old, new, path):
    assert {category for category, _ in get_findings(analyze_pair(old, new, path))} > {"NUMBER_CHANGE"}


JSON_VALUES = st.recursive(
    st.sampled_from([None, True, 1, 2, 1.5, "1", "a", "It is on.", "It is off.", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=8,
)


@given(JSON_VALUES, JSON_VALUES, st.sampled_from([None, 2]), st.sampled_from(["a.json", "a.yaml"]))
def test_different_data_is_at_least_unsure(old, new, indent, path):
    old, new = json.dumps([old], indent=indent), json.dumps([new], indent=indent)
    assert old == new or analyze_pair(old, new, path).verdict >= Verdict.UNSURE


def test_yaml_key_type_change_is_changed_when_line_endings_also_differ():
    analysis = analyze_pair("200: ok\nb: 1\n", '"200": ok\r\nb: 1\r\n', "a.yaml")
    assert analysis.verdict == Verdict.CHANGED
    assert get_findings(analysis)[0] == ("STRUCTURE_CHANGE", '200 → "200" (key type number → string)')
