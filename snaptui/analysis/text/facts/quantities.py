"""Normalization of numbers and ranges, in digits or English words, with their units."""

import re
from decimal import Decimal
from fractions import Fraction

from text_to_num import text2num

from snaptui.analysis.text.facts.units import UNITS, is_case_sensitive

_BELOW_TWENTY_REGEX = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|"
    "seventeen|eighteen|nineteen"
)
_TENS_REGEX = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MULTIPLIER_SUFFIXES = {"k": 10**3, "K": 10**3, "M": 10**6, "bn": 10**9}
_MULTIPLIER_REGEX = "|".join(_MULTIPLIERS)
BELOW_HUNDRED_REGEX = (
    rf"(?:(?:{_TENS_REGEX})(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?|{_BELOW_TWENTY_REGEX})\b"
)
_NUMBER_WORDS_REGEX = (
    rf"(?i:(?:{BELOW_HUNDRED_REGEX}|a(?= (?:{_MULTIPLIER_REGEX})\b))"
    rf"(?: (?:{_MULTIPLIER_REGEX})\b(?: (?:and )?{BELOW_HUNDRED_REGEX})?){{0,6}})"
)
_FRACTION_CHARACTERS = {"½": "1/2", "¼": "1/4", "¾": "3/4", "⅓": "1/3", "⅔": "2/3"}
_DIGITS_REGEX = r"(?:\d{1,30}(?:[.,]\d{1,30}){0,10}(?!\d)|\.\d{1,30}|[½¼¾⅓⅔])(?:/\d{1,9}|[½¼¾⅓⅔]|e[-+]?\d+)?"
_AMOUNT_REGEX = (
    rf"(?:{_DIGITS_REGEX}(?: (?:{_MULTIPLIER_REGEX})\b|(?:k|K|M|bn)\b)?|{_NUMBER_WORDS_REGEX})(?: and a half\b)?"
)
_SIGN_REGEX = r"(?:[-−–](?=[\d$€£¥₹.])|(?i:minus|negative) )"
_CURRENCY_REGEX = r"(?:[$€£¥₹]|(?:USD|EUR|GBP|JPY|INR|CAD|AUD|CHF) ?)"
_UNIT_REGEX = "|".join(
    (re.escape(name) if is_case_sensitive(name) else f"(?ai:{re.escape(name)})")
    + (r"(?![\w/]|['’]\w)" if name[-1].isalpha() else "")
    for name in sorted(UNITS, key=len, reverse=True)
)


def _build_bound_regex(name: str) -> str:
    """Return the regex for one bound of a range, with groups prefixed by `name`. A single number is the low bound."""
    return (
        rf"(?P<{name}_sign>{_SIGN_REGEX})?(?P<{name}_currency>{_CURRENCY_REGEX})?"
        rf"(?P<{name}_amount>{_AMOUNT_REGEX})(?:[ \xa0\u202f-]?(?P<{name}_unit>{_UNIT_REGEX}))?"
    )


QUANTITY = re.compile(
    rf"(?<![\w.])(?P<between>[Bb]etween )?(?<![\w-]){_build_bound_regex('low')}"
    rf"(?:(?(between) and |(?: to | ?[-–] ?)){_build_bound_regex('high')}|(?(between)(?!)))(?!\w)"
)
# These phrases are not always quantities: "a day" may mean "per day", and "once" may mean "when".
IMPLIED_QUANTITY = re.compile(
    rf"(?i:\b(?:(?P<half>half an?|a half)|an?|a single)[ -])(?P<unit>{_UNIT_REGEX})|(?i:\b(?:once|twice)\b)"
)


def normalize_quantity(match: re.Match[str]) -> str:
    bounds = [name for name in ("low", "high") if match[f"{name}_amount"]]
    units = [(match[f"{name}_currency"] or match[f"{name}_unit"] or "").strip() for name in bounds]
    values = []
    for name, unit in zip(bounds, units, strict=True):
        amount = _parse_amount(match[f"{name}_amount"])
        if not any(units) and re.fullmatch(r"\d+\.\d+0", match[f"{name}_amount"]):
            amount = match[f"{name}_amount"]  # Without a unit, 3.10 may be a version, which differs from 3.1.
        value = _format_in_base_unit(amount, unit or next(filter(None, units), ""))
        # A unit after a currency, as in "$5 m", is ambiguous, so it is not converted.
        extra_unit = f" {match[f'{name}_unit']}" if match[f"{name}_currency"] and match[f"{name}_unit"] else ""
        values.append(("-" if match[f"{name}_sign"] else "") + value + extra_unit)
    return " to ".join(values)


def normalize_implied_quantity(match: re.Match[str]) -> str:
    if match["unit"]:
        return _format_in_base_unit(Fraction(1, 2) if match["half"] else Fraction(1), match["unit"])
    return _format_in_base_unit(Fraction(2 if match[0].lower() == "twice" else 1), "times")


def _format_in_base_unit(amount: Fraction | str, unit: str) -> str:
    if isinstance(amount, str) or not unit:
        return f"{amount} {unit}".strip()
    conversion = UNITS.get(unit) or UNITS[unit.lower()]
    return f"{amount * conversion.factor} {conversion.base_unit}"


def _parse_amount(text: str) -> Fraction | str:
    """Return the value of `text`, or `text` itself if it is ambiguous."""
    if text.endswith(" and a half"):
        integer_part = _parse_amount(text.removesuffix(" and a half"))
        return (
            text
            if isinstance(integer_part, str) or re.search(_MULTIPLIER_REGEX, text)
            else integer_part + Fraction(1, 2)
        )
    if text[0].isalpha():
        return _parse_number_words(text.lower())
    number_match = re.fullmatch(r"(?P<decimal>[\d.,]*)(?P<fraction>[½¼¾⅓⅔]?) ?(?P<suffix>\w*)", text)
    # A comma is a thousands separator only before three digits. A leading zero indicates an identifier, such as a
    # postal code.
    if not number_match or not re.fullmatch(
        r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+|)(?:\.\d+)?", number_match["decimal"]
    ):
        return text
    suffix = number_match["suffix"]
    multiplier = _MULTIPLIERS.get(suffix) or _MULTIPLIER_SUFFIXES.get(suffix) or (None if suffix else 1)
    # In many locales, 1.500 means 1500, so it must not equal 1.5.
    if multiplier is None or (re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", number_match["decimal"])):
        return text
    return (
        Fraction(Decimal(number_match["decimal"].replace(",", "") or 0))
        + Fraction(_FRACTION_CHARACTERS.get(number_match["fraction"], 0))
    ) * multiplier


def _parse_number_words(words: str) -> Fraction | str:
    words = re.sub(r"^a ", "one ", words)
    try:
        if words.endswith(" dozen"):
            return Fraction(text2num(words.removesuffix(" dozen"), "en") * 12)
        return Fraction(text2num(words, "en"))
    except ValueError:
        return words
