"""The verdict COSMETIC is given only to differences that cannot change a value."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import analyze_pair, format_jest, get_findings

from snaptui.core.findings import Verdict

VECTOR = [0.1, 0.2, 0.3]


def format_embedding_golden(vector, model="encoder"):
    return json.dumps({"model": model, "response": "ok", "embedding": vector})


@pytest.mark.parametrize(
    "new",
    [
        *map(
            format_embedding_golden,
            [[], [0, 0, 0], [0.1, None, 0.3], [0.1, float("nan"), 0.3], [0.1, 0.2], [0.3, 0.2, 0.1]],
        ),
        format_embedding_golden([], model="other"),
        format_embedding_golden(VECTOR, model="other"),
    ],
)
def test_unexplained_change_of_an_embedding_golden_is_changed(new):
    assert analyze_pair(format_embedding_golden(VECTOR), new, "a.json").verdict == Verdict.CHANGED


@pytest.mark.parametrize(
    "new", [format_embedding_golden([0.1000001, 0.2, 0.3]), format_embedding_golden([0.5, 0.6], model="other")]
)
def test_rounding_or_a_new_embedding_model_is_cosmetic(new):
    assert analyze_pair(format_embedding_golden(VECTOR), new, "a.json").verdict == Verdict.COSMETIC


@pytest.mark.parametrize(
    ("field", "verdict"),
    [
        ("info:\n  args:\n    - {}\n", Verdict.CHANGED),
        ("info:\n- {}\n", Verdict.CHANGED),
        ("info:\n  stdin: |\n    first\n\n    {}\n", Verdict.CHANGED),
        ("description: {}\n", Verdict.CHANGED),
        ("extension: {}\n", Verdict.CHANGED),
        ("expression: {}\n", Verdict.COSMETIC),
        ("input_file: {}\n", Verdict.COSMETIC),
    ],
)
def test_insta_header_change_is_cosmetic_only_for_source_location_fields(field, verdict):
    old, new = (f"---\nsource: a.rs\n{field.format(value)}assertion_line: 4\n---\nok\n" for value in ("one", "two"))
    assert analyze_pair(old, new, "a.snap").verdict == verdict


@given(st.lists(st.tuples(*[st.sampled_from(["\n", "\r\n"])] * 2), min_size=1, max_size=6))
def test_line_endings_are_cosmetic_only_if_the_whole_file_was_converted(line_endings):
    old_ends, new_ends = zip(*line_endings, strict=True)
    old, new = ("".join(f"line{end}" for end in ends) for ends in (old_ends, new_ends))
    if old != new:
        is_conversion = len(set(old_ends)) == len(set(new_ends)) == 1
        assert (analyze_pair(old, new).verdict == Verdict.COSMETIC) == is_conversion


def test_removed_carriage_return_is_reported_with_line_number():
    assert get_findings(analyze_pair("a\r\nb\r\nc\r\n", "a\r\nb\nc\r\n")) == [
        ("VALUE_CHANGE", "line endings: CRLF → LF on line 2")
    ]


def test_removed_carriage_return_in_entry_of_crlf_file_is_changed(project):
    old = format_jest({"a": "\none\ntwo\n"}).replace("\n", "\r\n")
    project.commit_and_modify({"a.snap": old}, {"a.snap": old.replace("one\r", "one")})
    assert [change["verdict"] for change in project.check()] == ["changed"]


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("a\n", "\ufeffa\n", "BOM: none → present"),
        ("a\nb\n", "a\r\nb\r\n", "line endings: LF → CRLF"),
        ("---\nsource: a.rs\n---\n1\n", "---\nsource: b.rs\n---\n1\n", "insta header: source: a.rs → b.rs"),
    ],
)
def test_metadata_change_is_cosmetic_unless_content_also_changes(old, new, summary):
    analysis = analyze_pair(old, new, "a.snap")
    assert (analysis.verdict, get_findings(analysis)) == (Verdict.COSMETIC, [("METADATA", summary)])
    assert analyze_pair(old, new + "x", "a.snap").verdict == Verdict.CHANGED


def test_embedding_golden_reports_response_change_and_vector_as_metadata():
    old, new = (
        json.dumps({"model": model, "response": f"It takes {days} days.", "embedding": [days / 7] * 384}, indent=2)
        for model, days in (("mini", 3), ("mpnet", 5))
    )
    assert get_findings(analyze_pair(old, new, "a.json")) == [
        ("NUMBER_CHANGE", "3 days → 5 days"),
        ("METADATA", "embedding model: mini → mpnet"),
        ("METADATA", "embedding: other values"),
    ]
