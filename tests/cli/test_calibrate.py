"""`snaptui calibrate`, and the similarity threshold that it writes."""

import json
import re
from pathlib import Path

import pytest

SNAPSHOT_RESPONSE_PAIRS = [
    {"kind": "paraphrase", "snapshot": "Please restart the router.", "response": "Please reboot the router."},
    {"kind": "paraphrase", "snapshot": "We close at 5 PM.", "response": "We close at 17:00."},
    {"kind": "negation", "snapshot": "You can pay by card.", "response": "You cannot pay by card."},
    {"kind": "mislabelled", "snapshot": "The shop is closed today.", "response": "Today the shop is closed."},
]


@pytest.mark.models
def test_report_compares_snaptui_with_cosine_similarity_and_write_saves_the_threshold(project, run_with_shared_models):
    project.write(
        {
            "pairs.JSON": "\ufeff" + json.dumps(SNAPSHOT_RESPONSE_PAIRS, indent=1).replace("\n", "\r\n"),
            ".snaptui.toml": "# existing comment\n",
        }
    )
    result = run_with_shared_models("calibrate", "pairs.JSON", "--write")
    assert re.search(r"same digits +2 of 2 \(100.0%\) +1 of 2 ", result.stdout)
    assert re.search(r"snaptui +1 of 2 \(50.0%\) +2 of 2 ", result.stdout)
    assert re.search(r"MISSED +item 4 \(mislabelled\)", result.stdout) and "Too few pairs" in result.stderr
    min_similarity = float(re.search(r"paraphrase +harmless +2 +([\d.]+)", result.stdout)[1])
    assert min_similarity - 0.061 <= project.open_review().config.models.similarity_threshold <= min_similarity - 0.049
    assert project.read(".snaptui.toml").startswith(b"# existing comment\n")


@pytest.mark.models
def test_higher_threshold_changes_a_cached_verdict_to_unsure(project, run_with_shared_models):
    project.commit_and_modify({"a.golden": "Please restart the router."}, {"a.golden": "Please reboot the router."})
    assert run_with_shared_models("check").stdout.startswith("REWORDED (1)")
    project.write({".snaptui.toml": "[models]\nsimilarity_threshold = 0.999"})
    assert "a.golden (unsure)" in run_with_shared_models("check").stdout


@pytest.mark.models
async def test_label_key_adds_the_selected_change_to_the_default_pairs_file(project, run_with_shared_models):
    project.commit_and_modify({"a.golden": "It takes 3 days.\n"}, {"a.golden": "It takes 5 days.\n"})
    async with project.open_reviewer() as app:
        await app.press("c", "c")  # Open the label dialog, then select "real change".
    assert project.list_staged_paths() == []
    assert re.search(r"snaptui +0 of 1 ", run_with_shared_models("calibrate").stdout)


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (None, "No such file"),
        ("", "contains no pairs"),
        ('{"old": "a", "new": "b", "expect": "same"}\n\n{oops', "line 3: not JSON"),
        ('{"old": "a", "new": "b", "expect": "maybe"}', "line 1: a pair needs"),
        ("[1]", "item 1: each pair must be"),
        ("[]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_invalid_pairs_file_exits_with_2_and_names_the_cause(project, content, expected_message):
    project.write({} if content is None else {"pairs.jsonl": content})
    assert expected_message in project.run("calibrate", "pairs.jsonl", exit_code=2).stderr


def test_image_pairs_are_reported_with_classification_metrics(project):
    samples = Path(__file__).parents[2] / "screenshots/pairs"
    result = project.run("calibrate", str(samples))
    assert re.search(r"F1 +1 +- +1\n", result.stdout) and "ignore compliance" in result.stdout
    assert result.stderr.count("No Ollama") == 1
    project.write({"labels.jsonl": '{"old": "a.png", "new": "b.png", "categories": ["color"]}'})
    assert "line 1: there is no image" in project.run("calibrate", ".", exit_code=2).stderr


def test_unavailable_text_model_exits_with_2_and_says_how_to_download_it(project, tmp_path):
    project.write({"pairs.json": json.dumps(SNAPSHOT_RESPONSE_PAIRS)})
    offline_environment = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert "doctor --download" in project.run("calibrate", "pairs.json", exit_code=2, env=offline_environment).stderr
