"""Extraction of facts from a sentence. A fact is compared by its normalized value, and displayed as written."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from snaptui.analysis.text.diff.generated_values import HASH_REGEX
from snaptui.analysis.text.diff.tokens import URL_REGEX, UUID_REGEX
from snaptui.analysis.text.facts import dates, quantities
from snaptui.analysis.text.wording import FUNCTION_WORDS
from snaptui.core.categories import Category

_CAPITALIZED_WORD = re.compile(r"(?<![\w'’])[^\W\d_a-z]\w*(?:['’](?!s\b|ll\b|d\b|re\b|ve\b|m\b|t\b)\w+)?")
_SENTENCE_START = re.compile(r"""(?:^|[.!?:] |["“‘(\[])[\W\d]*$""")
_GERMAN_FUNCTION_WORD = re.compile(
    r"\b(?:[Dd](?:er|ie|as|en|em)|und|nicht|ist|sind|[Ee]ine?[mnrs]?|[Ss]ie|[Ww]ir|[Ff]ür|mit|zu[mr]?)\b"
)
_ENGLISH_FUNCTION_WORD = re.compile(r"(?i)\b(?:the|a|and|is|are|were|of|to|for|with|by|you|we)\b")
# What a template renders for a missing value.
_MISSING_VALUE = re.compile(
    r"(?<![\w./-])(?:[#$€£¥₹]?(?:undefined|null|NaN)|(?<=[\w,] )None|Invalid Date|\[object Object\])(?![\w-]|\.\w)%?"
)


@dataclass(frozen=True, slots=True)
class Fact:
    category: Category
    """The category of a finding about this fact."""
    value: str
    text: str
    start: int
    end: int
    label: str
    """`text` followed by the noun that it counts, if any: `3 files`."""
    is_ambiguous: bool
    """True if it may be an ordinary word, such as "one" in "no one". It is never reported as added or removed."""

    @property
    def is_missing_value(self) -> bool:
        return self.category == Category.VALUE_CHANGE


def _get_matched_text(match: re.Match[str]) -> str:
    return match[0]


# Each rule is a category, a pattern and the function that normalizes its match. Earlier rules take precedence.
_EXTRACTION_RULES: list[tuple[Category, re.Pattern[str], Callable[[re.Match[str]], str]]] = [
    (Category.NAME_CHANGE, re.compile(r"`[^`]+`"), lambda match: match[0].strip("`")),
    (Category.LINK_CHANGE, re.compile(rf"{URL_REGEX}|(?<=\]\()[^()\s]+(?=\))|\bwww\.[\w./-]*\w"), _get_matched_text),
    (Category.LINK_CHANGE, re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+"), _get_matched_text),
    (Category.ID_CHANGE, re.compile(rf"\b{UUID_REGEX}|{HASH_REGEX}"), _get_matched_text),
    (Category.VALUE_CHANGE, _MISSING_VALUE, _get_matched_text),
    # Order numbers and ticket ids, whose digits would otherwise be parsed as a quantity.
    (Category.NAME_CHANGE, re.compile(r"\b[A-Z]{1,10}-\d[\w-]*|(?<!\w)#\w+"), _get_matched_text),
    *((Category.DATE_CHANGE, pattern, normalize) for pattern, normalize in dates.DATE_RULES),
    # Versions, then telephone numbers and other grouped digits, which have no numeric value.
    (
        Category.NUMBER_CHANGE,
        re.compile(r"\bv\d+(?:\.\d+)*\b|(?<![\w.])\d++(?:\.\d+){2,}\b|(?<=[Vv]ersion )\d+(?:\.\d+)*\b"),
        lambda match: f"version {match[0].removeprefix('v')}",
    ),
    (Category.NUMBER_CHANGE, re.compile(r"(?<![\w-])\+?\d++(?:-\d+){2,}\b"), _get_matched_text),
    (Category.NUMBER_CHANGE, quantities.QUANTITY, quantities.normalize_quantity),
    (Category.NUMBER_CHANGE, quantities.IMPLIED_QUANTITY, quantities.normalize_implied_quantity),
    (Category.NUMBER_CHANGE, re.compile(r"(?<![\w.])\d[\w.]*(?<!\.)"), _get_matched_text),
    (
        Category.NAME_CHANGE,
        # Flags, paths, dotted names, snake_case, camelCase, and codes that mix letters with digits.
        re.compile(
            r"(?<![\w\0-])--?[a-z][\w-]*|(?<![\w/])~?/[\w./-]*\w|\b\w{2,}+(?:\.[a-z]\w+)+"
            r"|\b(?=[^\W_]\w*?[_\d]\w|\w+\d|[a-z]+[A-Z])\w+"
        ),
        _get_matched_text,
    ),
]


def find_proper_nouns(sentences: Iterable[str]) -> set[str]:
    """Return the words in `sentences` that are capitalized for a reason other than starting a sentence."""
    proper_nouns = set()
    for sentence in sentences:
        if _GERMAN_FUNCTION_WORD.search(sentence) and not _ENGLISH_FUNCTION_WORD.search(sentence):
            continue  # German capitalizes every noun.
        for match in _CAPITALIZED_WORD.finditer(sentence):
            word = match[0]
            is_first_word = _SENTENCE_START.search(sentence[max(0, match.start() - 20) : match.start()])
            has_inner_capital = word[1:] != word[1:].lower()
            if word[0].isupper() and word != "I" and (not is_first_word or has_inner_capital):
                proper_nouns.add(word)
    return proper_nouns


def find_facts(sentence: str, proper_nouns: Collection[str]) -> list[Fact]:
    """Return the facts in `sentence`, in order. A capitalized word is a name only if it is in `proper_nouns`."""
    facts: list[Fact] = []
    masked = sentence  # Matches are overwritten with NUL, which hides them from later rules and preserves offsets.
    for category, pattern, normalize in _EXTRACTION_RULES:
        if matches := list(pattern.finditer(masked)):
            facts += (_create_fact(category, normalize(match), match, sentence) for match in matches)
            masked = pattern.sub(lambda match: "\0" * len(match[0]), masked)
    names = (match for match in _CAPITALIZED_WORD.finditer(masked) if match[0] in proper_nouns)
    facts += (_create_fact(Category.NAME_CHANGE, match[0], match, sentence) for match in names)
    return sorted(facts, key=lambda fact: fact.start)


def _create_fact(category: Category, value: str, match: re.Match[str], sentence: str) -> Fact:
    start, end = match.span()
    text = label = sentence[start:end]
    if match.re is quantities.QUANTITY and not (match["low_unit"] or match["high_unit"] or match["low_currency"]):
        noun = re.match(r" ([a-z]+)\b", sentence[end : end + 30])
        is_year = re.fullmatch(r"1[5-9]\d\d|20\d\d", text)
        if noun and noun[1] not in FUNCTION_WORDS and not is_year:
            label += noun[0]
    is_step_number = sentence[:start].lower() == "step " and sentence[end:].startswith(":")
    is_implied = match.re is quantities.IMPLIED_QUANTITY and text.lower() != "twice"
    return Fact(category, value, text, start, end, label, is_step_number or is_implied or text.lower() == "one")
