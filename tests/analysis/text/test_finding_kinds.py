"""Each text finding has the kind that describes it."""

import pytest
from support import analyze_pair

from snaptui.core.finding_kind import FindingKind

CONFLICT = "<<<<<<< ours\nx\n=======\ny\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("old", "new", "path", "expected"),
    [
        (None, "x", "a.txt", FindingKind.SNAPSHOT_ADDED),
        ("x", None, "a.txt", FindingKind.SNAPSHOT_REMOVED),
        (None, CONFLICT, "a.txt", FindingKind.MERGE_CONFLICT),
        ("x\n", CONFLICT, "a.txt", FindingKind.MERGE_CONFLICT),
        (b"\xff", b"\xfe", "a.bin", FindingKind.NOT_ANALYZED),
        ("x\n", "x\r\n", "a.txt", FindingKind.METADATA_CHANGED),
        ("x = 1", "x = 2", "a.txt", FindingKind.TOKENS_CHANGED),
        ("x", "x\ny", "a.txt", FindingKind.LINES_ADDED),
        ("x\ny", "x", "a.txt", FindingKind.LINES_REMOVED),
        ("[1]", "[2]", "a.json", FindingKind.TOKENS_CHANGED),
        ("[1]", "[1, 2]", "a.json", FindingKind.LINES_ADDED),
        ("[1, 2]", "[1]", "a.json", FindingKind.LINES_REMOVED),
        ("user_id: 1", "user_ids: 1", "a.yaml", FindingKind.KEY_RENAMED),
        ("sha 3fa85f6", "sha 9bc01d2", "a.txt", FindingKind.VALUE_CHANGED),
        ("3fa85f6 3fa85f6", "9bc01d2 7de45a1", "a.txt", FindingKind.REFERENCE_BROKEN),
        ("ok", "\x1b[1mok", "a.txt", FindingKind.STYLE_CHANGED),
        ("[1]", '["1"]', "a.json", FindingKind.TYPE_CHANGED),
        ("a: 1\nb: 2", "b: 2\na: 1", "a.yaml", FindingKind.BLOCKS_REORDERED),
        ("# Title", "## Title", "a.md", FindingKind.OUTLINE_CHANGED),
        ("It costs $5.", "It costs $6.", "a.txt", FindingKind.FACT_CHANGED),
        ("It costs less.", "It costs $6 less.", "a.txt", FindingKind.FACT_ADDED),
        ("It costs $6 less.", "It costs less.", "a.txt", FindingKind.FACT_REMOVED),
        ("It is free.", "It is not free.", "a.txt", FindingKind.SENTENCE_CHANGED),
        ("It is free.", "It is free. It is fast.", "a.txt", FindingKind.SENTENCE_ADDED),
        ("It is free. It is fast.", "It is free.", "a.txt", FindingKind.SENTENCE_REMOVED),
        ("Stop the pump. Open the valve.", "Open the valve. Stop the pump.", "a.txt", FindingKind.SENTENCES_REORDERED),
    ],
)
def test_first_finding_has_expected_kind(old, new, path, expected):
    assert analyze_pair(old, new, path).findings[0].kind == expected
