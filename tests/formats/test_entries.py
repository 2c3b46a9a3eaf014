from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import LAYOUTS, entry_sets
from support import format_jest

from snaptui.formats.document import BOM, FormatError, parse_document, serialize_document, splice_entries
from snaptui.formats.registry import FORMATS, detect_format

parametrize_layouts = pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.name)

ENCODING_VARIANTS = {
    "clean": lambda data: data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: BOM + data,
    "no final newline": lambda data: data.rstrip(b"\n"),
}


def test_every_format_has_a_test_layout():
    assert {layout.format for layout in LAYOUTS} == FORMATS.keys()


@parametrize_layouts
@given(entries=entry_sets(min_size=1), variant=st.sampled_from(sorted(ENCODING_VARIANTS)))
def test_parsing_finds_all_entries_and_serializing_restores_the_bytes(layout, entries, variant):
    data = ENCODING_VARIANTS[variant](layout.serialize(entries))
    format = detect_format(layout.path, [data])
    assert format.name == layout.format
    document = parse_document(format, data)
    assert serialize_document(document) == data
    values = {
        key: format.extract_value(entry.decode().replace("\r\n", "\n")) for key, entry in document.entries.items()
    }
    assert values == {layout.format_key(name): value for name, value in entries.items()}


@parametrize_layouts
@given(entries=entry_sets(min_size=1), data=st.data())
def test_corrupt_file_raises_format_error_or_round_trips(layout, entries, data):
    content = bytearray(layout.serialize(entries))
    for _ in range(data.draw(st.integers(1, 3))):
        offset = data.draw(st.integers(0, len(content)))
        content[offset : offset + data.draw(st.integers(0, 8))] = data.draw(
            st.sampled_from([b"", b"`", b"\n", b"\r", b"\xff", b"#"])
        )
    with suppress(FormatError):
        document = parse_document(FORMATS[layout.format], bytes(content))
        assert serialize_document(document) == content
        for entry in document.entries.values():
            assert isinstance(document.format.extract_value(entry.decode(errors="replace").replace("\r\n", "\n")), str)


@parametrize_layouts
@given(old=entry_sets(min_size=1), new=entry_sets(min_size=1), data=st.data())
def test_spliced_entries_are_in_the_order_that_the_framework_writes(layout, old, new, data):
    format = FORMATS[layout.format]
    spliced_names = data.draw(st.sets(st.sampled_from(sorted(old | new))))
    expected = {name: value for name, value in old.items() if name not in spliced_names} | {
        name: new[name] for name in spliced_names if name in new
    }
    result = splice_entries(
        parse_document(format, layout.serialize(old)),
        parse_document(format, layout.serialize(new)),
        list(map(layout.format_key, spliced_names)),
    )
    assert result.entries == (parse_document(format, layout.serialize(expected)).entries if expected else {})
    if format.sort_key and expected:
        assert serialize_document(result) == layout.serialize(expected)


def test_jest_keys_sort_naturally():
    keys = ["a 1", "a 2", "a 10", "a: hint 1", "a_b 1", "a-b 1", "a1 1", "aB 1", "ab 1"]
    assert sorted(set(keys), key=FORMATS["jest"].sort_key) == keys


def test_jest_keys_are_unescaped_and_values_are_not_evaluated(project):
    key = r"a \`b\` \${c} \\ 1"
    project.commit_and_modify(
        {"a.snap": format_jest({key: "1"})}, {"a.snap": format_jest({key: "${require('fs').writeFileSync('ran', '')}"})}
    )
    assert [change["entry"] for change in project.check()] == ["a `b` ${c} \\ 1"]
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("appended_text", "reason"),
    [
        ("\n<<<<<<< HEAD\n", "line 7 does not start a complete entry"),
        ("\nexports[`a 1`] = `3`;\n", "duplicate entry key: a 1"),
    ],
)
def test_unparsable_file_is_one_change_with_the_parse_error_as_its_note(project, appended_text, reason):
    project.commit_and_modify(
        {"a.snap": format_jest({"a 1": "1", "b 1": "1"})},
        {"a.snap": format_jest({"a 1": "2", "b 1": "2"}) + appended_text},
    )
    [change] = project.check()
    assert (change["entry"], change["verdict"]) == (None, "changed")
    assert reason in change["note"]


def test_changed_header_and_entry_order_are_one_cosmetic_change(project):
    project.commit_and_modify(
        {"a.snap": format_jest({"a 1": "1", "b 1": "2"})},
        {"a.snap": format_jest({"b 1": "2", "a 1": "1"}, "// Jest Snapshot v1")},
    )
    [change] = project.check()
    assert (change["entry"], change["verdict"]) == (None, "cosmetic")
    project.decide("accept")
    assert project.read_staged("a.snap") == project.read("a.snap")


def test_string_replaced_by_equal_number_is_changed(project):
    project.commit_and_modify({"a.snap": format_jest({"a 1": '"5"'})}, {"a.snap": format_jest({"a 1": "5"})})
    assert [change["verdict"] for change in project.check()] == ["changed"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.snap", format_jest({"a 1": '"Return it within %d days."'})),
        ("a.ambr", "# serializer version: 1\n# name: a\n  'Return it within %d days.'\n# ---\n"),
        (
            "a.ambr",
            "# serializer version: 1\n# name: a\n  '''\n  Hello there.\n  Return it within %d days.\n  '''\n# ---\n",
        ),
    ],
)
def test_quoted_string_is_analyzed_as_prose(project, path, content):
    project.commit_and_modify({path: content % 45}, {path: content % 10})
    assert [finding["summary"] for finding in project.check()[0]["findings"]] == ["45 days → 10 days"]


def test_carriage_return_in_a_value_and_non_insta_front_matter_are_content(project):
    old = {
        "a.ambr": "# serializer version: 1\n# name: a\n  '''\n  OK\r\n  '''\n# ---\n",
        "b.md.snap": "---\nsource: a\nprice: 4\n---\n",
    }
    project.commit_and_modify(old, {path: text.replace("\r", "").replace("4", "5") for path, text in old.items()})
    assert [change["verdict"] for change in project.check()] == ["changed", "changed"]
