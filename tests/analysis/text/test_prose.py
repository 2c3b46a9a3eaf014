"""Detection of prose, and the sentence changes that are found without a model."""

import pytest
from support import analyze_pair, get_findings

from snaptui.core.findings import Verdict


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("Tea is $3 and coffee is $4.", "Tea is $4 and coffee is $3.", "$3 and $4 swapped"),
        (
            "It opened in 1901. It closed in 1950.",
            "It opened in 1950. It closed in 1901.",
            "1901 and 1950 swapped",
        ),
        ("Trains run from Lyon to Turin.", "Trains run from Turin to Lyon.", "Lyon and Turin swapped"),
        ("You can pay later.", "You cannot pay later.", "can → cannot"),
        ("It ships today.", "It does not ship today.", "ships → does not ship"),
        ("Stop the pump. Open the valve.", "Open the valve. Stop the pump.", "steps reordered"),
        ("1. Mix it well.\n2. Bake it slowly.", "1. Bake it slowly.\n2. Mix it well.", "steps reordered"),
        ("It is free. It is fast.", "It is free.", '− "It is fast."'),
        ("The fee is waived.", "I'm sorry, but I can't help with that.", "refuses"),
    ],
)
def test_swap_negation_reordering_omission_and_refusal_are_changed_without_models(old, new, summary):
    analysis = analyze_pair(old, new)
    assert analysis.verdict == Verdict.CHANGED
    assert summary in analysis.findings[0].summary


def test_sentences_exchanged_between_sections_are_a_reordering_and_are_compared_as_edits():
    template = "## Safe\n\nIt is {}.\n\n## Not\n\nIt is {}."
    analysis = analyze_pair(template.format("cold", "hot"), template.format("hot", "cold"))
    assert analysis.verdict == Verdict.CHANGED
    assert get_findings(analysis) == [
        ("STRUCTURE_CHANGE", "reordered"),
        ("OTHER", "cold → hot"),
        ("OTHER", "hot → cold"),
    ]


def test_reordered_enumeration_of_names_is_not_reported_as_swap():
    assert analyze_pair("We take Visa, Amex and Diners.", "We take Amex, Visa and Diners.").verdict == Verdict.UNSURE


@pytest.mark.parametrize(
    "text",
    [
        "<p>\n  The shop is %s today.\n</p>",
        "Usage: tool [OPTIONS]\n\nThe shop is %s today.\n",
        "\x1b[1mThe shop is %s today.\x1b[0m\n",
        "Some words about it come first.\n\n```\nThe shop is %s today.\n```\n",
        "# The shop is %s today.\nx = f(1)\n",
    ],
)
def test_sentences_in_code_and_terminal_output_are_not_prose(text):
    analysis = analyze_pair(text % "closed", text % "shut")
    assert (analysis.verdict, analysis.next_stage) == (Verdict.CHANGED, None)
