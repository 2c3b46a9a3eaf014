"""Properties that hold for every text change."""

import json

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import analyze_pair, create_pair

from snaptui.analysis.text.diff import alignment
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Verdict
from snaptui.formats.presentation import extract_display_texts

SYNTAX = [*"ab35 \t\ré\"',{}()[]>", "\n", "\n", "\n  ", "\n\n", ": ", ". ", "- ", "-", "x=", "<a", "</a>", "/>", "日本"]
LINES = ["k: v\n", "j: w\n", "- k: 1\n", "  j: 2\n", "    n: 3\n", "o: {\n", "}\n", "<p\n", '  id="x"\n', "It is on. "]
STYLES = ["\x1b[1m", "\x1b[31m", "\x1b[0m"]
GENERATED_VALUES = ["3fa85f6 ", "9bc01d2 ", "Guid_1", "Guid_2", ' class="css-1x2y3z"', ' class="css-9q8w7e"']
PROSE = [
    *("It ships in 3 days. ", "It ships in 5 days. ", "You can cancel it. ", "You cannot cancel it. ", "It is free. "),
    *(
        "Stop the pump. ",
        "Open the valve. ",
        "now ",
        " ",
        "\n",
        "\n\n",
        "\n## Title\n\n",
        "\n- ",
        "\n```\nx = 1\n```\n",
    ),
]


@st.composite
def generate_edited_texts(draw, fragments):
    """Return a text, and a copy in which ranges of fragments were replaced or moved."""
    fragment = st.sampled_from(fragments)
    old = draw(st.lists(fragment, min_size=3, max_size=25))
    new = list(old)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(new)))
        end = start + draw(st.integers(0, 4))
        removed, new[start:end] = new[start:end], draw(st.lists(fragment, max_size=2))
        if draw(st.booleans()):
            index = draw(st.integers(0, len(new)))
            new[index:index] = removed
    return "".join(old), "".join(new)


@st.composite
def generate_prose_in_data(draw):
    old, new = draw(generate_edited_texts(PROSE))
    serialize, path = draw(st.sampled_from([(json.dumps, "a.json"), (yaml.safe_dump, "a.yaml")]))
    return serialize({"reply": old, "count": 1}), serialize({"reply": new, "count": draw(st.integers(1, 2))}), path


CHANGES = st.one_of(
    *(
        generate_edited_texts(fragments).map(lambda texts: (*texts, "a.txt"))
        for fragments in (SYNTAX + LINES + STYLES + GENERATED_VALUES, LINES, LINES + STYLES + GENERATED_VALUES, PROSE)
    ),
    generate_prose_in_data(),
)


def apply_edits(baseline, edits):
    """Build the new text from `baseline` and `edits`. A move carries the characters that no inner edit replaces."""
    replacements = [edit for edit in edits if not edit.is_move]
    old = list(baseline)
    new = [None] * (len(baseline) + sum(len(edit.new) - len(edit.old) for edit in replacements))
    for edit in replacements:
        old_range = slice(edit.old_offset, edit.old_offset + len(edit.old))
        new_range = slice(edit.new_offset, edit.new_offset + len(edit.new))
        assert (old[old_range], new[new_range]) == (list(edit.old), [None] * len(edit.new))
        old[old_range], new[new_range] = [None] * len(edit.old), edit.new
    moves = [(len(edit.old), edit.old_offset, len(edit.new), edit.new_offset) for edit in edits if edit.is_move]
    for old_length, old_offset, new_length, new_offset in (*sorted(moves), (len(old), 0, len(new), 0)):
        sources = [index for index in range(old_offset, old_offset + old_length) if old[index]]
        targets = [index for index in range(new_offset, new_offset + new_length) if not new[index]]
        for source, target in zip(sources, targets, strict=True):
            new[target], old[source] = old[source], None
    return "".join(new)


@given(CHANGES)
def test_applying_the_edits_to_the_baseline_gives_the_new_text(change):
    texts = extract_display_texts(create_pair(*change))
    edits = [edit for edit in analyze_pair(*change).edits if edit.old_offset is not None]
    # The diff appends a newline to each text that is not empty.
    assert apply_edits(texts.old and f"{texts.old}\n", edits) == (texts.new and f"{texts.new}\n")


@given(CHANGES)
def test_every_edit_belongs_to_a_finding(change):
    analysis = analyze_pair(*change)
    assert {index for finding in analysis.findings for index in finding.edits} == set(range(len(analysis.edits)))


@given(CHANGES)
def test_change_has_a_rule_and_an_encodable_analysis(change):
    analysis = analyze_pair(*change)
    assert any(edit.rules for edit in analysis.edits) == (change[0] != change[1])
    assert msgspec.msgpack.encode(analysis)  # It raises for a mask, which is a surrogate.


def list_words(text, path):
    return (text if path == "a.txt" else " ".join(map(str, yaml.safe_load(text).values()))).split()


@given(CHANGES)
def test_only_whitespace_changes_are_harmless_without_models(change):
    old, new, path = change
    if analyze_pair(*change).verdict < Verdict.UNSURE:
        assert list_words(old, path) == list_words(new, path)


SCALARS = st.sampled_from([None, True, 0, 1, 2.5, "a", "b", "ash tree"])
RECORDS = st.lists(
    st.fixed_dictionaries(
        {"name": SCALARS, "size": SCALARS},
        optional={"tags": st.just(["x", "y"]), "owner": st.fixed_dictionaries({"id": SCALARS, "admin": SCALARS})},
    ),
    min_size=1,
    max_size=5,
)
SERIALIZERS = {
    "pretty.json": lambda data: json.dumps(data, indent=2),
    "minified.json": lambda data: json.dumps(data, separators=(",", ":")),
    "block.yaml": lambda data: yaml.safe_dump(json.loads(json.dumps(data)), sort_keys=False),
    "repr.txt": repr,
}


def shuffle_keys(value, generator):
    if not isinstance(value, dict):
        return value
    return {key: shuffle_keys(value[key], generator) for key in generator.sample(list(value), len(value))}


@pytest.mark.parametrize("path", SERIALIZERS)
@given(records=RECORDS, generator=st.randoms(), shuffles=st.sets(st.sampled_from(["keys", "records"]), min_size=1))
def test_shuffling_keys_or_records_reports_only_reordering(path, records, generator, shuffles):
    shuffled = [shuffle_keys(record, generator) if "keys" in shuffles else record for record in records]
    if "records" in shuffles:
        generator.shuffle(shuffled)
    old, new = (SERIALIZERS[path]({"items": items}) for items in (records, shuffled))
    kinds = {finding.kind for finding in analyze_pair(old, new, path).findings}
    assert kinds == ({FindingKind.BLOCKS_REORDERED} if old != new else set())


@given(st.lists(st.sampled_from("abcdefghij")), st.lists(st.sampled_from("abcdefghij")))
def test_hunks_rebuild_new_sequence_when_size_limits_force_anchor_alignment(old, new):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alignment, "_MAX_INDEL_CELLS", 4)
        patch.setattr(alignment, "_MAX_LEVENSHTEIN_CELLS", 30)
        rebuilt = list(old)
        for hunk in reversed(alignment.compute_hunks(old, new)):
            rebuilt[hunk.old_start : hunk.old_end] = hunk.slice_new(new)
    assert rebuilt == new
