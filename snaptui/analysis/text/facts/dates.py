"""Normalization of dates, times and weekdays. A date such as `03/04` is ambiguous, so it is compared as written."""

import re
from collections.abc import Callable

from text_to_num import text2num

from snaptui.analysis.text.facts.quantities import BELOW_HUNDRED_REGEX

_MONTHS = "January February March April May June July August September October November December".split()
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()

_MONTH_REGEX = rf"(?P<month>{'|'.join(_MONTHS)}|(?:{'|'.join(name[:3] for name in _MONTHS)}|Sept)(?:\.(?= \d))?)(?!\w)"
_DAY_REGEX = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\w:]|[.,]\d)"
_OPTIONAL_YEAR_REGEX = r"(?: ?,? (?P<year>[12]\d{3})\b)?"
_MERIDIEM_REGEX = r" ?(?P<meridiem>[AaPp])(?:[Mm]\b|\.[Mm]\b(?:\.(?=[ ,;)]+[^A-Z\s]|[,;)]))?)"
_PART_OF_DAY_REGEX = r"(?: o'clock)? (?:in the (?P<part>morning|afternoon|evening))"


def _normalize_date(match: re.Match[str]) -> str:
    groups = match.groupdict()
    month = groups["month"]
    month_number = int(month) if month.isdigit() else [name[:3] for name in _MONTHS].index(month[:3]) + 1
    return f"{groups.get('year') or ''}-{month_number}-{int(groups['day']) if groups.get('day') else ''}"


def _normalize_12_hour_time(match: re.Match[str]) -> str:
    hour = int(match["hour"]) if match["hour"].isdigit() else text2num(match["hour"].lower(), "en")
    if not 1 <= hour <= 12:
        return match[0]
    is_pm = match["meridiem"].lower() == "p" if match["meridiem"] else match["part"] != "morning"
    return f"{hour % 12 + (12 if is_pm else 0):02}:{match['minute'] or '00'}"


def _normalize_clock_time(match: re.Match[str]) -> str:
    # 02:30 and 14:30 are unambiguous, but 2:30 may be AM or PM. The suffix marks it for can_be_same_time.
    return match[0] if len(match["hour"]) == 2 else f"{match[0]} o'clock"


def can_be_same_time(first: str, second: str) -> bool:
    """Return whether two normalized values are equal if AM or PM is guessed, as for 9:00 and 9 PM."""
    times = [re.fullmatch(r"(?P<hour>\d+):(?P<minute>\d\d)(?: o'clock)?", value) for value in (first, second)]
    distinct_times = {(int(time["hour"]) % 12, time["minute"]) for time in times if time}
    return all(times) and len(distinct_times) == 1 and "o'clock" in first + second


def _normalize_weekday(match: re.Match[str]) -> str:
    return next(name for name in _WEEKDAYS if name.startswith(match[0][:3].title()))


# Each rule is a pattern and the function that normalizes its match. Earlier rules take precedence.
DATE_RULES: list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]] = [
    (re.compile(r"\b\d{4}-\d\d-\d\dT[\d:.]*\d(?:Z|[+-]\d\d:?\d\d)?"), lambda match: match[0]),
    (re.compile(r"\b(?P<year>\d{4})-(?P<month>0\d|1[0-2])-(?P<day>[0-3]\d)\b"), _normalize_date),
    (re.compile(r"\b(?:\d\d?/\d\d?/\d{2,4}|\d\d?\.\d\d?\.\d{4}|0\d/\d\d|\d\d/0\d)\b"), lambda match: match[0]),
    (re.compile(rf"(?<![\w.,:])(?:the )?{_DAY_REGEX} (?:of )?{_MONTH_REGEX}{_OPTIONAL_YEAR_REGEX}"), _normalize_date),
    (re.compile(rf"\b{_MONTH_REGEX} (?:the )?{_DAY_REGEX}{_OPTIONAL_YEAR_REGEX}"), _normalize_date),
    (re.compile(rf"\b{_MONTH_REGEX},? (?:of )?(?P<year>[12]\d{{3}})\b"), _normalize_date),
    (
        re.compile(rf"\b(?P<month>{'|'.join(name for name in _MONTHS if name != 'May')}|(?<=[a-z,] )May)\b"),
        _normalize_date,
    ),
    (
        re.compile(
            rf"(?<![\w:.])(?P<hour>\d\d?|(?i:{BELOW_HUNDRED_REGEX}))(?:[:.](?P<minute>\d\d))?"
            rf"(?:{_MERIDIEM_REGEX}|{_PART_OF_DAY_REGEX})"
        ),
        _normalize_12_hour_time,
    ),
    (re.compile(r"(?<![\w:])(?P<hour>[0-2]?\d):[0-5]\d(?::[0-5]\d)?(?!\w)"), _normalize_clock_time),
    (re.compile(r"(?i)\b(?:12 )?(?:noon|midday)\b"), lambda _: "12:00"),
    (re.compile(r"(?i)\b(?:12 )?midnight\b"), lambda _: "00:00"),
    (
        re.compile(rf"\b(?:(?i:{'|'.join(_WEEKDAYS)})s?|Mon|Tues?|Wed|Thu(?:rs?)?|Fri|(?<=[-–\w,])Sat)\b"),
        _normalize_weekday,
    ),
    (re.compile(r"(?i)\b(?:yesterday|tomorrow)\b"), lambda match: match[0].lower()),
]
