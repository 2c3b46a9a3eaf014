"""Which edits share a row."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pattern_support import discover, list_rows, name_pairs

UUIDS = [f"{digit * 8}-1111-4222-8333-44444444444a" for digit in "1234"]
HASHES = ["3fa85f6", "9bc01d2"]


def is_one_row(*pairs):
    return [pattern.kind for pattern in discover(name_pairs(pairs))] == ["recurring"]


@pytest.mark.parametrize(
    ("first", "second", "is_shared"),
    [
        (("a: 1\nn: 3", "a: 1\nn: 5"), ("b: 2\nn: 3", "b: 2\nn: 5"), True),
        (("n: 3", "n: 5"), ("m: 3", "m: 5"), False),
        (("cache:\n  n: 3", "cache:\n  n: 5"), ("auth:\n  n: 3", "auth:\n  n: 5"), False),
        (
            ("dev:\n  tls:\n    on: true", "dev:\n  tls:\n    on: false"),
            ("prod:\n  tls:\n    on: true", "prod:\n  tls:\n    on: false"),
            False,
        ),
        (('{"a": {"n": 3}}', '{"a": {"n": 5}}'), ('{"b": {"n": 3}}', '{"b": {"n": 5}}'), False),
        (('{"a": {"x": 1}, "n": 3}', '{"a": {"x": 1}, "n": 5}'), ('{"n": 3}', '{"n": 5}'), True),
        (("a:\n  - 1", "a:\n  - 2"), ("b:\n  - 1", "b:\n  - 2"), False),
        (("| tea | 3 |", "| tea | 5 |"), ("| gin | 3 |", "| gin | 5 |"), False),
        (("Wait 3 days.", "Wait 5 days."), ("Wait 3 years.", "Wait 5 years."), False),
        (("import a from './a.mjs'", "import a from './a.js'"), ("load('b.mjs')", "load('b.js')"), True),
        ((f"id: {UUIDS[0]}", f"id: {UUIDS[1]}"), (f"id: {UUIDS[2]}", f"id: {UUIDS[3]}"), True),
        (
            ('<a class="css-1x2y3z">', '<a class="css-9q8w7e">'),
            ('<b class="css-0a0s0d">', '<b class="css-4r5t6y">'),
            True,
        ),
        (
            ('<a class="sc-x isOpen">', '<a class="sc-x isShut">'),
            ('<a class="sc-x active">', '<a class="sc-x hidden">'),
            False,
        ),
    ],
)
def test_two_changes_share_a_row_only_if_their_edits_mean_the_same(first, second, is_shared):
    assert is_one_row(first, second) == is_shared


def test_adjacent_edits_share_no_row_when_a_different_value_moves_between_keys():
    assert not is_one_row(
        *(
            (f"name: {value}\ntimeout: {HASHES[0]}", f"name: {HASHES[1]}\ntimeout: {value}")
            for value in ("production-eu-west", "development-us-east")
        )
    )


def test_generalization_needs_three_different_edits():
    shifts = [(f"line: {number}", f"line: {number + 2}") for number in (10, 20, 30)]
    assert not is_one_row(*shifts[:2])
    assert is_one_row(*shifts)


def test_rare_edits_stay_apart_from_a_dominant_edit_with_the_same_generalization():
    pairs = [("limit: 10", "limit: 12")] * 20 + [("limit: 1", "limit: 3"), ("limit: 50", "limit: 52")]
    assert sorted(len(pattern.occurrences) for pattern in discover(name_pairs(pairs))) == [1, 1, 20]


def test_added_blocks_share_a_row_only_if_each_of_them_recurs():
    def add_rule(declaration):
        return "p {\n  color: red;\n}\n", f"p {{\n  color: red;\n}}\n@media print {{\n  {declaration};\n}}\n"

    recurring = [add_rule(f"{name}: 0") for name in ("margin", "padding", "top", "left") for _ in range(2)]
    rows = list_rows(discover(name_pairs(recurring) | {"rare": add_rule("display: none")}))
    assert rows == [("recurring", [f"case{index}" for index in range(8)]), ("unique", ["rare"])]


def test_independent_sweeps_have_one_row_each_in_every_combination():
    subsets = [keys for size in (1, 2, 3) for keys in itertools.combinations("abc", size)] * 3
    pairs = [tuple("\n".join(f"{key}: {value}" for key in keys) for value in (1, 9)) for keys in subsets]
    assert [len(pattern.occurrences) for pattern in discover(name_pairs(pairs))] == [12, 12, 12]


def test_small_sweep_has_no_row_if_its_snapshots_have_their_own():
    pairs = [(f"a: 1\n{key}: x", f"a: 2\n{key}: y") for key in ("first", "second")]
    assert list_rows(discover(name_pairs(pairs))) == [("unique", ["case0"]), ("unique", ["case1"])]


def test_added_snapshots_share_a_row_if_identical_and_are_never_ignored(project):
    project.commit_and_modify({}, {"a.golden": "x\n", "b.golden": "x\n", "c.golden": "y\n"})
    original, duplicate, different = project.check("--ignore", "addition")
    assert original["group"] == duplicate["group"] != different["group"]
    assert (original["verdict"], original["ignored"]) == ("changed", False)


def test_removed_snapshots_share_one_row(project):
    names = [f"{name}.golden" for name in "abc"]
    project.commit_and_modify({name: f"output of {name}\n" for name in names}, dict.fromkeys(names))
    assert len({tuple(change["patterns"]) for change in project.check()}) == 1


VALUE_PAIRS = st.tuples(*[st.sampled_from(["3", "5", "true", "null", "apple", "pear"])] * 2)
EDIT_SETS = st.dictionaries(st.sampled_from(["retries", "timeout", "name"]), VALUE_PAIRS, min_size=1, max_size=2)


@given(EDIT_SETS, EDIT_SETS, st.sampled_from(['  "{}": "{}",', "{}: {}", "{}={}"]))
def test_two_changes_are_one_row_exactly_if_their_keys_and_values_are_equal(first_edits, second_edits, line_template):
    def format_pair(edits, heading):
        return tuple(
            "\n".join([heading, *(line_template.format(key, values[side]) for key, values in edits.items())])
            for side in (0, 1)
        )

    first, second = (
        {item for item in edits.items() if len(set(item[1])) == 2} for edits in (first_edits, second_edits)
    )
    is_shared = is_one_row(format_pair(first_edits, "first"), format_pair(second_edits, "second"))
    assert is_shared == (first == second != set())
