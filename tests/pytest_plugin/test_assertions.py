"""`assert_matches` and `assert_structure`, called directly."""

import json
import os

import pytest
from plugin_support import ARTICLE

from snaptui.core.errors import SnaptuiError
from snaptui.pytest_plugin.fixture import Mode, SemanticSnapshot, SessionState


@pytest.fixture
def make_snapshot(tmp_path, text_models):
    """Each call simulates a new pytest session that uses the same snapshot directory."""

    def create_snapshot_fixture():
        session = SessionState(tmp_path, tmp_path / f"registry-{os.urandom(4).hex()}", Mode.CHECK, is_ci=False)
        session.models.text = text_models
        return SemanticSnapshot(session, tmp_path / "snapshots", "test")

    return create_snapshot_fixture


@pytest.mark.parametrize("name", ["../out", "a/b", "a\\b", "/etc/x", "..", "", ".hidden", "a\0", "a.received", None])
def test_name_that_is_not_a_plain_file_name_is_refused(make_snapshot, tmp_path, name):
    with pytest.raises(SnaptuiError, match="cannot name a golden"):
        make_snapshot().assert_matches(name, "x")
    assert not (tmp_path / "snapshots").exists()


@pytest.mark.models
def test_ignore_allows_only_its_category_and_threshold_fails_a_rewording(make_snapshot):
    make_snapshot().assert_matches("a", "Please restart the router within 3 days.")
    make_snapshot().assert_matches("a", "Please reboot the router within 5 days.", ignore=["number"])
    with pytest.raises(AssertionError, match='meaning: negation in "Please do not restart'):
        make_snapshot().assert_matches("a", "Please do not restart the router within 5 days.", ignore=["number"])
    with pytest.raises(AssertionError, match="below the threshold"):
        make_snapshot().assert_matches("a", "Please reboot the router within 3 days.", threshold=0.999)


@pytest.mark.models
def test_reformatted_golden_passes_and_value_of_another_type_fails(make_snapshot, tmp_path):
    make_snapshot().assert_matches("a", {"b": [1, "é"], "a": None})
    (tmp_path / "snapshots/a.json").write_text('\ufeff{"b":[1,"\\u00e9"],\r\n"a":null}', encoding="utf-8")
    make_snapshot().assert_matches("a", {"b": [1, "é"], "a": None})
    for _ in "recording", "passing":
        make_snapshot().assert_matches("counts", {2: "a", 10: "b"})
    with pytest.raises(AssertionError, match=r'structure: \+ "text"'):
        make_snapshot().assert_matches("a", "text")
    with pytest.raises(SnaptuiError, match="JSON-like"):
        make_snapshot().assert_matches("a", {1, 2})


@pytest.mark.models
def test_embedding_golden_is_compared_and_its_pending_file_keeps_the_format(make_snapshot, tmp_path):
    golden = tmp_path / "snapshots/a.json"
    golden.parent.mkdir()
    golden.write_text(
        json.dumps({"model": "another", "response": "Please restart the router.", "embedding": [1.0, 0.0]})
    )
    make_snapshot().assert_matches("a", "Please reboot the router.", threshold=0.8)
    with pytest.raises(AssertionError, match="meaning"):
        make_snapshot().assert_matches("a", "Please do not restart the router.")
    pending = json.loads((tmp_path / "snapshots/a.json.snaptui-new").read_text())
    assert (pending["response"], len(pending["embedding"])) == ("Please do not restart the router.", 384)
    assert pending["model"].endswith("all-MiniLM-L6-v2")


@pytest.mark.parametrize(
    ("old", "new", "expected_failure", "tolerance"),
    [
        ("[a, b, c]", "[x, y]", None, {}),
        ("## Two", "Two", None, {}),
        ("First.", "First.\n\n## New\n\n```\ny\n```", None, {}),
        ("More words here. " * 58, "", None, {}),
        ("[a, b, c]", "[a]", "tags 3 → 1", {"tags": 2}),
        ("## T", "T", "h2 3 → 1", {"headings": 2}),
        ("```\nx\n```", "x", "code blocks 1 → 0", {"code_blocks": 1}),
        ("More words here. " * 59, "", "body −1,003 characters", {"shrink": 1004}),
        (
            "More words here. " * 80,
            "More words here. " * 80 + "I hope this helps!",
            "gained a sign-off",
            {"closing": True},
        ),
        ("title: A\n", "", "title missing", None),
        (ARTICLE[: ARTICLE.index("## One")], "", "front matter missing", None),
    ],
    ids=range(11),
)
def test_structure_change_fails_unless_within_tolerance(make_snapshot, tmp_path, old, new, expected_failure, tolerance):
    make_snapshot().assert_structure("a", ARTICLE)
    new_article = ARTICLE.replace(old, new)
    if expected_failure:
        with pytest.raises(AssertionError, match=f"^structure: {expected_failure}"):
            make_snapshot().assert_structure("a", new_article)
    if tolerance is not None:
        make_snapshot().assert_structure("a", new_article, **tolerance)
        (tmp_path / ".snaptui.toml").write_text(
            "[structure]\n" + "".join(f"{key} = {json.dumps(value)}" for key, value in tolerance.items())
        )
        make_snapshot().assert_structure("a", new_article)
