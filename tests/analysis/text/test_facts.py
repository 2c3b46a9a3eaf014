"""Numbers, dates, names, links, missing values and HTML escapes in prose, compared without a model."""

import unicodedata

import pytest
from support import analyze_pair, get_findings

from snaptui.core.findings import FactChange, Verdict


def analyze_in_sentence(old, new):
    return analyze_pair(f"The note says {old} for now.\n", f"The note says {new} for now.\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("three", "3"),
        ("1,000", "1000"),
        ("14:00", "2 PM"),
        ("2:00 p.m.", "2pm"),
        ("noon", "12 PM"),
        ("3 March", "March 3"),
        ("2026-03-03", "March 3rd, 2026"),
        ("twenty-five", "25"),
        ("1.5 kg", "1,500 g"),
        ("90 minutes", "1.5 hours"),
        ("2 years", "24 months"),
        ("$5", "5 dollars"),
        ("$0.25", "25 cents"),
        ("20%", "20 percent"),
        ("3 to 5 days", "3–5 days"),
        ("between 3 and 5 days", "three to five days"),
        ("200°C", "200 degrees Celsius"),
        ("2 million", "2,000,000"),
        ("half an hour", "30 minutes"),
        ("twice", "two times"),
        ("Monday", "Mon"),
        ("v2.1.0", "2.1.0"),
    ],
)
def test_fact_is_kept_when_only_its_spelling_changes(old, new):
    analysis = analyze_in_sentence(old, new)
    assert (analysis.verdict, [fact.state for fact in analysis.facts]) == (Verdict.UNSURE, ["kept"])


@pytest.mark.parametrize(
    ("category", "old", "new"),
    [
        ("NUMBER_CHANGE", "45 days", "10 days"),
        ("NUMBER_CHANGE", "5 MB", "5 GB"),
        ("NUMBER_CHANGE", "5 MB", "5 Mb"),
        ("NUMBER_CHANGE", "-5", "5"),
        ("NUMBER_CHANGE", "$4.90", "$4.95"),
        ("NUMBER_CHANGE", "$5", "€5"),
        ("NUMBER_CHANGE", "20%", "25%"),
        ("NUMBER_CHANGE", "three", "four"),
        ("NUMBER_CHANGE", "1,234", "1.234"),
        ("NUMBER_CHANGE", "3.10", "3.1"),
        ("NUMBER_CHANGE", "1.000", "1"),
        ("NUMBER_CHANGE", "3 to 5 days", "5 to 7 days"),
        ("NUMBER_CHANGE", "30 days", "1 month"),
        ("NUMBER_CHANGE", "1 GB", "1,000 MB"),
        ("NUMBER_CHANGE", "v1.10", "v1.1"),
        ("NUMBER_CHANGE", "007", "7"),
        ("NUMBER_CHANGE", "once", "twice"),
        ("DATE_CHANGE", "9 AM", "9 PM"),
        ("DATE_CHANGE", "2:30", "15:30"),
        ("DATE_CHANGE", "03/04", "04/03"),
        ("DATE_CHANGE", "03/04/2026", "March 4, 2026"),
        ("DATE_CHANGE", "Monday", "Friday"),
        ("DATE_CHANGE", "3 March", "3 May"),
        ("NAME_CHANGE", "Visa", "Amex"),
        ("NAME_CHANGE", "`load()`", "`loads()`"),
        ("NAME_CHANGE", "max_age", "min_age"),
        ("NAME_CHANGE", "AB-123", "AB-124"),
        ("NAME_CHANGE", "--force", "--dry-run"),
        ("LINK_CHANGE", "https://a.example/x", "https://a.example/y"),
        ("LINK_CHANGE", "help@a.example", "sales@a.example"),
        ("ID_CHANGE", "3fa85f64", "9bc01d27"),
    ],
)
def test_changed_fact_is_reported_as_written(category, old, new):
    assert get_findings(analyze_in_sentence(old, new)) == [(category, f"{old} → {new}")]


def test_facts_are_changed_added_removed_or_kept():
    analysis = analyze_pair(
        "It costs $5 and takes 3 days. Call at 9 AM.\n", "It costs $6 and takes 3 days. Get 10% off.\n"
    )
    assert set(analysis.facts) == {
        FactChange("changed", "$5", "$6"),
        FactChange("kept", "3 days", "3 days"),
        FactChange("removed", "9 AM", None),
        FactChange("added", None, "10%"),
    }


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_accented_name_is_one_fact_in_both_unicode_forms(form):
    analysis = analyze_in_sentence(*(unicodedata.normalize(form, name) for name in ("Chloë", "Zoë")))
    assert get_findings(analysis) == [("NAME_CHANGE", "Chloë → Zoë")]


def test_time_without_am_or_pm_is_unsure():
    analysis = analyze_in_sentence("2:30", "14:30")
    assert (analysis.verdict, get_findings(analysis)) == (Verdict.UNSURE, [("OTHER", "2:30 → 14:30 (AM or PM?)")])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Sam", "undefined"),
        ("Sam", "None"),
        ("Sam", "[object Object]"),
        ("$45.00", "$NaN"),
        ("3 days", "null"),
        ("#123", "#undefined"),
        ("March 3", "Invalid Date"),
        ("undefined", "Sam"),
    ],
)
def test_fact_replaced_by_missing_value_is_one_value_change(old, new):
    analysis = analyze_in_sentence(old, new)
    assert (analysis.verdict, get_findings(analysis)) == (Verdict.CHANGED, [("VALUE_CHANGE", f"{old} → {new}")])


def test_ordinary_word_replaced_by_missing_value_is_changed():
    analysis = analyze_in_sentence("active", "undefined")
    assert (analysis.verdict, get_findings(analysis)[0]) == (Verdict.CHANGED, ("VALUE_CHANGE", "active → undefined"))


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("it's Sam's", "it&#39;s Sam&#39;s", "' → &#39;"),
        ("it&#x27;s", "it's", "&#x27; → '"),
        ("it&#39;s", "it&apos;s", "&#39; → &apos;"),
        ("this & that", "this &amp; that", "& → &amp;"),
        ("this &amp; that", "this &amp;amp; that", "&amp; → &amp;amp;"),
    ],
)
def test_html_escape_change_is_value_change_not_name_change(old, new, summary):
    analysis = analyze_in_sentence(old, new)
    assert (analysis.verdict, get_findings(analysis)) == (Verdict.CHANGED, [("VALUE_CHANGE", summary)])


def test_html_escape_is_evaluated_independently_of_other_edits_in_sentence():
    assert get_findings(analyze_in_sentence("it's 3 days", "it&#39;s 5 days"))[0] == (
        "NUMBER_CHANGE",
        "3 days → 5 days",
    )
    assert get_findings(analyze_in_sentence("it is", "it&apos;s"))[0] == ("VALUE_CHANGE", "+ &apos;")
    assert analyze_in_sentence("it&#39;s", "it is").verdict == Verdict.UNSURE
