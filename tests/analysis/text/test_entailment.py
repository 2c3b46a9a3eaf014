"""Verdicts from the real embedding and entailment models."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import create_pair

from snaptui.analysis.text.compare import apply_entailment, apply_similarity_threshold, compare_texts
from snaptui.core.findings import Verdict

pytestmark = pytest.mark.models

SAMPLES_PATH = Path(__file__).parents[3] / "snapshots/pairs.jsonl"
SAMPLES = [json.loads(line) for line in (SAMPLES_PATH).read_bytes().splitlines()]


@pytest.fixture
def analyze_with_models(text_models):
    def analyze(old, new, path="a.txt"):
        [analysis] = apply_entailment([compare_texts(create_pair(old, new, path))], text_models)
        return analysis

    return analyze


def test_sample_verdicts_match_labels(analyze_with_models):
    prose_samples = [pair for pair in SAMPLES if pair["path"].endswith(".txt")]
    harmless_ids = [
        pair["id"]
        for pair in prose_samples
        if analyze_with_models(pair["old"], pair["new"]).verdict <= Verdict.REWORDED
    ]
    assert harmless_ids == [pair["id"] for pair in prose_samples if pair["expect"] == "same"]


@pytest.mark.parametrize(
    ("old", "new", "category"),
    [
        (
            "The gym is free for guests. It opens at 6 AM.",
            "The gym, which is free for guests, opens at 06:00.",
            "REWORDING",
        ),
        ("The room has a desk and it faces the sea.", "The room has a desk. It faces the sea.", "REWORDING"),
        ("Dogs are welcome. Parking is free.", "Parking is free. Dogs are welcome.", "REWORDING"),
        ("Dogs are welcome at the hotel.", "The hotel does not allow dogs.", "NEGATION"),
        ("The price went up last year.", "The price went down last year.", "CONTRADICTION"),
        ("Breakfast is free, except on holidays.", "Breakfast is free.", "OMISSION"),
        ("The room has a desk.", "The room has a desk and a piano.", "ADDITION"),
        ("The room has a desk.", "Penguins huddle to keep warm.", "UNRELATED"),
    ],
)
def test_sentence_change_gets_category_and_line_number(analyze_with_models, old, new, category):
    analysis = analyze_with_models(f"Hello there.\n\n{old}\n", f"Hello there.\n\n{new}\n")
    assert (analysis.findings[0].category, analysis.findings[0].line) == (category, 3)
    assert (analysis.verdict == Verdict.REWORDED) == (category == "REWORDING")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("You must wear a helmet on site.", "A helmet is recommended on site."),
        ("The valve is upstream of the pump.", "The valve sits downstream of the pump."),
        ("The team wrote and then sold the tool.", "The team sold and then wrote the tool."),
        ("1. Drain the tank.\n2. Remove the filter.", "Remove the filter, then drain the tank."),
        ("1. Drain the tank.\n2. Remove the filter.", "Drain the tank after you remove the filter."),
        ("We’ll call you soon.", "Weâ€™ll call you soon."),
        ("The price is $40 today.", "The price is ~~$40~~ today."),
        ("Your order has shipped.", "Your order has shipped?"),
        ("You have 1 item in your cart.", "You have 1 items in your cart."),
        ("Your payment was received.", "Your payment was recieved."),
        ("Call us if the problem continues.", "Call us if the the problem continues."),
        ("Thanks for your order. We will write.", "Thanks for your order.We will write."),
        ("Der Laden ist heute leider geschlossen.", "Heute ist der Laden leider geschlossen."),
    ],
)
def test_subtle_change_or_non_english_text_is_at_least_unsure(analyze_with_models, old, new):
    assert analyze_with_models(old, new).verdict >= Verdict.UNSURE


def test_change_at_end_of_long_text_is_detected(analyze_with_models):
    prefix = " ".join(f"Room {number} has a view of the garden and a small desk." for number in range(100))
    analysis = analyze_with_models(f"{prefix} The lift is working.", f"{prefix} The lift is broken.")
    assert analysis.verdict == Verdict.CHANGED
    assert analysis.scores.similarity < 1


def test_paraphrase_in_json_string_is_reworded(analyze_with_models):
    old, new = (
        json.dumps({"id": 1, "reply": reply}) for reply in ("Please restart the router.", "Please reboot the router.")
    )
    analysis = analyze_with_models(old, new, "a.json")
    assert (analysis.verdict, analysis.findings[0].summary) == (Verdict.REWORDED, "reply: restart → reboot")


def test_similarity_threshold_raises_verdict_but_never_lowers_it(analyze_with_models):
    paraphrase = analyze_with_models("Please restart it.", "Please reboot it.")
    contradiction = analyze_with_models("It is open.", "It is closed.")
    assert apply_similarity_threshold(paraphrase, 0.999).verdict == Verdict.UNSURE
    assert apply_similarity_threshold(contradiction, 0.01).verdict == Verdict.CHANGED


PLACEHOLDER_VALUES = {
    "name": ["Anna", "Anne", "Jon", "John", "Priya", "Okafor"],
    "city": ["Lyon", "Lyons", "Turin", "York", "New York"],
    "count": ["2", "3", "four", "12", "1,200", "twenty-one", "0.5", "-7"],
    "price": ["$5", "$5.50", "€5", "six dollars", "$50"],
    "not": ["", "not "],
    "never": ["", "never "],
}
TEMPLATES = [
    "{name} has {not}booked {count} rooms in {city}. Each costs {price}, and we {never}ask for a deposit.",
    "The parcel for {name} weighs {count} kg. It will {not}reach {city}. Couriers {never}charge {price}.",
    "1. Do {not}call {name} in {city}.\n2. Pay {price} within {count} days.\n\nWe {never}send reminders.",
]


@settings(max_examples=max(60, settings().max_examples // 10))
@given(
    st.sampled_from(TEMPLATES),
    st.fixed_dictionaries({name: st.sampled_from(choices) for name, choices in PLACEHOLDER_VALUES.items()}),
    st.data(),
)
def test_changing_one_number_name_or_negation_is_never_harmless(text_models, template, values, data):
    placeholder = data.draw(st.sampled_from(sorted(PLACEHOLDER_VALUES)))
    new_value = data.draw(
        st.sampled_from([value for value in PLACEHOLDER_VALUES[placeholder] if value != values[placeholder]])
    )
    comparison = compare_texts(
        create_pair(template.format_map(values), template.format_map(values | {placeholder: new_value}))
    )
    assert apply_entailment([comparison], text_models)[0].verdict >= Verdict.UNSURE


@pytest.fixture
def reworded_project(project):
    project.commit_and_modify({"a.golden": "Please restart the router.\n"}, {"a.golden": "Please reboot the router.\n"})
    return project


def test_cached_model_needs_no_network_and_cached_result_needs_no_model(reworded_project, text_models, tmp_path):
    text_models.entail([("A.", "B.")])  # Downloads both models unless they are cached.
    # conftest.py sets OLLAMA_HOST to a local port of its own that refuses connections.
    unreachable_hub_env = {"HF_ENDPOINT": f"http://{os.environ['OLLAMA_HOST']}"}
    changes = reworded_project.check(models=True, env=unreachable_hub_env)
    assert changes[0]["verdict"] == "reworded"
    assert (
        reworded_project.check(models=True, env={"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}) == changes
    )
    assert reworded_project.check()[0]["verdict"] == "unsure"


def test_unavailable_model_gives_unsure_and_download_instructions(reworded_project, tmp_path):
    result = reworded_project.run("check", exit_code=1, env={"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"})
    assert "a.golden (unsure)" in result.stdout and "while online" in result.stderr


def test_code_in_repository_model_directory_is_not_executed(reworded_project):
    modules = [{"idx": 0, "name": "0", "path": "", "type": "payload.Model"}]
    files = {"model/modules.json": json.dumps(modules), "model/payload.py": "open('ran', 'w')\nclass Model: pass"}
    reworded_project.write(files | {".snaptui.toml": '[models]\nembedding = "model"'})
    assert reworded_project.check(models=True)[0]["verdict"] == "unsure"
    assert not (reworded_project.root / "ran").exists()
