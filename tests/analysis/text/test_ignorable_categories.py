"""A change has only an ignorable category if a user who ignores that category could have expected it."""

import pytest
from support import analyze_pair

from snaptui.core.categories import Category

UUID_A = "6f1c2a9e-1b2c-4d3e-8f4a-5b6c7d8e9f01"
UUID_B = "a07e4c11-9d8c-4b7a-a695-84d3c2b1a0f9"
UUID_C = "0b9d3e22-7777-4b7a-a695-84d3c2b1a0aa"
NIL_UUID = "00000000-0000-0000-0000-000000000000"
RED_TEXT = "\x1b[31mError\x1b[0m"
ID_TEMPLATES = ["user: {}\nowner: {}", "The user is {} today. The order belongs to {} now."]


def list_categories(old, new):
    return {finding.category for finding in analyze_pair(old, new).findings}


@pytest.mark.parametrize(
    ("category", "old", "new"),
    [
        (Category.NUMBER_CHANGE, "total: 5", "total: -5.5"),
        (Category.NUMBER_CHANGE, "took 5ms", "took 17ms"),
        (Category.NUMBER_CHANGE, "total 999", "total 1,000"),
        (Category.NUMBER_CHANGE, "[1,100,200]", "[1,101,200]"),
        (Category.NUMBER_CHANGE, "| 5 ms   | a |", "| 500 ms | a |"),
        (Category.COLOR_CHANGE, RED_TEXT, "\x1b[35mError\x1b[0m"),
        (Category.WHITESPACE, '{"a":1,"b":[2]}', '{\n  "a": 1,\n  "b": [\n    2\n  ]\n}'),
    ],
)
def test_expected_change_has_only_its_category(category, old, new):
    assert list_categories(old, new) == {category}


@pytest.mark.parametrize(
    ("category", "old", "new"),
    [
        *(
            (Category.NUMBER_CHANGE, "total: 5", f"total: {value}")
            for value in ("NaN", ".inf", "null", '"6"', "[6]", "6%")
        ),
        (Category.NUMBER_CHANGE, "[1,100,200]", "[1,100]"),
        (Category.NUMBER_CHANGE, "f(1,2)", "f(1,100,200)"),
        (Category.NUMBER_CHANGE, "price: $5", "price: €6"),
        (Category.NUMBER_CHANGE, "a: 1  # keep", "a: 5  # drop"),
        (Category.NUMBER_CHANGE, "The total is 5 today.", "The total is NaN today."),
        (Category.NUMBER_CHANGE, "\x1b[31m5\x1b[0m", "\x1b[8m6\x1b[0m"),
        (Category.COLOR_CHANGE, RED_TEXT, "\x1b[31;41mError\x1b[0m"),
        (Category.COLOR_CHANGE, RED_TEXT, "\x1b[31;8mError\x1b[0m"),
        (Category.COLOR_CHANGE, RED_TEXT, "\x1b[32;9mError\x1b[0m"),
        (Category.WHITESPACE, "a\tb\t\tc", "a\t\tb\tc"),
        (Category.WHITESPACE, "1 2", "12"),
        (Category.WHITESPACE, "- a:\n    b: 1", "- a:\n  b: 1"),
        (Category.WHITESPACE, "a:\n  b:\n    c: 1", "a:\n    b:\n    c: 1"),
        (Category.WHITESPACE, "if x:\n  a()\n  b()", "if x:\n  a()\nb()"),
        (Category.WHITESPACE, "a:\n  b: 1\nc: 2", "a:\n  b: 1\n  c: 2"),
    ],
)
def test_unexpected_change_has_another_category(category, old, new):
    assert list_categories(old, new) - {category}


@pytest.mark.parametrize("template", ID_TEMPLATES)
def test_one_to_one_renaming_is_only_an_id_change(template):
    assert list_categories(template.format(UUID_A, UUID_A), template.format(UUID_B, UUID_B)) == {Category.ID_CHANGE}


@pytest.mark.parametrize("template", ID_TEMPLATES)
@pytest.mark.parametrize(
    ("old_ids", "new_ids"),
    [
        pytest.param((UUID_A, UUID_A), (UUID_B, UUID_C), id="split"),
        pytest.param((UUID_A, UUID_A), (UUID_A, UUID_B), id="one_occurrence_renamed"),
        pytest.param((UUID_A, UUID_B), (UUID_C, UUID_C), id="merged"),
        pytest.param((UUID_A, UUID_B), (UUID_B, UUID_A), id="swapped"),
        pytest.param((UUID_A, UUID_A), (NIL_UUID, NIL_UUID), id="nil"),
        pytest.param((UUID_A, UUID_A), ("3fa85f6", "3fa85f6"), id="other_shape"),
    ],
)
def test_broken_reference_or_id_of_another_shape_is_not_an_id_change(template, old_ids, new_ids):
    assert Category.ID_CHANGE not in list_categories(template.format(*old_ids), template.format(*new_ids))
