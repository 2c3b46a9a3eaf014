"""Edits that differ only in a value that the baseline determines."""

import itertools
import re
from collections.abc import Iterator

from snaptui.analysis.text.diff.alignment import compute_hunks
from snaptui.analysis.text.diff.differences import DifferenceKind
from snaptui.analysis.text.diff.structure import split_key
from snaptui.analysis.text.diff.tokens import UNSIGNED_NUMBER_REGEX
from snaptui.analysis.text.rules.candidate import Candidate
from snaptui.analysis.text.rules.word_index import WORD, WordIndex
from snaptui.core.edits import Rule

_MAX_CARRY_OVER_CHARACTERS = 200
_MAX_COPY_WORDS = 60
_MAX_COPY_RULES = 12
_SUBWORD = re.compile(rf"{UNSIGNED_NUMBER_REGEX}|[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|.", re.DOTALL)
_CLASS_NAMES = re.compile(r"(?:\b\w++-)?\{class\}(?: (?:\w++-)?\{class\})*")
_SELECTOR_SUFFIX = re.compile(r"(?<=^\.\{class\}).*(?=\{$)")
_DIGITS = re.compile(r"\d+")


def match_carried_value(candidate: Candidate) -> Iterator[Rule]:
    """A part of the old token is kept, as in `$12` → `12 USD` or `active_power` → `power`."""
    if not (candidate.old and candidate.new) or len(candidate.old + candidate.new) > _MAX_CARRY_OVER_CHARACTERS:
        return
    if re.fullmatch(r"-?\d+", candidate.old) and candidate.new == f"{candidate.old}.0":
        yield candidate.create_rule("{n}", "{n}.0")
        return
    old, new = _SUBWORD.findall(candidate.old), _SUBWORD.findall(candidate.new)
    if len(old) == len(new) == 1:
        return
    old_template = new_template = ""
    position = 0
    for hunk in (*compute_hunks(old, new), None):
        kept = "".join(old[position : hunk.old_start if hunk else None])
        if any(map(str.isalnum, kept)):
            kept = "{n}" if kept.lstrip("-")[:1].isdigit() and kept[-1].isdigit() else "{…}"
        old_template += kept + ("".join(hunk.slice_old(old)) if hunk else "")
        new_template += kept + ("".join(hunk.slice_new(new)) if hunk else "")
        position = hunk.old_end if hunk else position
    if old_template != candidate.old:
        yield candidate.create_rule(old_template, new_template)


def match_copied_value(candidate: Candidate, word_index: WordIndex, offset: int) -> Iterator[Rule]:
    """A value in the edit at `offset` also occurs at a fixed location. Letter case and separators may differ."""
    text = f"{candidate.old}\0{candidate.new}"
    matches = list(itertools.islice(WORD.finditer(text), _MAX_COPY_WORDS))
    words = [match[0].lower() for match in matches]
    rules: dict[str, Rule] = {}
    for index, match in enumerate(matches):
        if len(match[0]) < 2 or words[index] in words[:index] or len(rules) >= _MAX_COPY_RULES:
            continue
        if not word_index.has_word(words[index]):
            continue
        # Removed text cannot introduce a wrong value, so it may be copied from any occurrence of a label.
        is_fixed = match.start() > len(candidate.old)
        for source in word_index.find_sources(words[index:], offset, is_fixed=is_fixed):
            value = text[match.start() : matches[index + source.word_count - 1].end()]
            if "\0" not in value and (is_fixed or value not in candidate.new):
                placeholder = f"{{{WORD.findall(source.label)[-1]}}}"
                old, new = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", placeholder, text).split("\0", 1)
                rule = candidate.create_rule(_mask_numbers(old, new), new, source.label, source.anchor)
                rules[rule.key] = rule
    yield from rules.values()


def match_any_old_value(candidate: Candidate) -> Iterator[Rule]:
    """What is discarded varies: the value of a removed key, or the numbers and generated classes in removed text."""
    old, new = candidate.old, candidate.new
    key, value_offset = split_key(old.partition("\n")[0])
    if candidate.kind is DifferenceKind.BLOCK and key and not key.startswith("<") and old[value_offset:]:
        yield candidate.create_rule(f"{old[:value_offset]}{{…}}", "")
    elif not candidate.is_generic and (template := _CLASS_NAMES.sub("{class names}", _mask_numbers(old, new))) != old:
        yield candidate.create_rule(template, new)


def match_added_block(candidate: Candidate) -> Iterator[Rule]:
    """Blocks with the same first line are added, such as the rules of a style sheet."""
    header, _, body = candidate.new.partition("\n")
    if candidate.kind is DifferenceKind.BLOCK and body:
        yield candidate.create_rule("", f"{_SELECTOR_SUFFIX.sub(' ', header)} …")._replace(has_free_value=True)


def _mask_numbers(old: str, new: str) -> str:
    """Return `old` with a placeholder for each number, unless `new` has a number that may depend on one."""
    return old if re.search(r"\b\d", new) else _DIGITS.sub("{n}", old)
