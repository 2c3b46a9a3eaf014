"""Checks for small changes that entailment models confidently miss. A guard can only turn REWORDED into UNSURE."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from snaptui.analysis.text.context_window import (
    TermContext,
    compute_context_window,
    is_swap,
    is_unordered_enumeration,
)
from snaptui.analysis.text.diff.alignment import compute_hunks
from snaptui.analysis.text.wording import FUNCTION_WORDS, is_procedure_step, stem_word
from snaptui.core.text import count_common_prefix

# Scales of obligation, frequency, quantity and bounds. Each level of a scale lists near-synonyms.
_SCALE_REGEXES = [
    [
        r"must|(?:ha(?:ve|s)|needs?|got) to|requir\w+|mandatory|compulsory|oblig\w+|shall",
        r"should|ought to|recommend\w*|advis\w+|suggest\w*|encourag\w+",
        r"may|might|can|could|optional\w*|allowed|permitted",
    ],
    [r"always|every time", r"usually|normally|typically|generally|often", r"sometimes|occasionally", r"rarely|seldom"],
    [r"all|every|each", r"most|majority", r"some|several", r"few"],
    [r"at least|or more|minimum|no (?:less|fewer) than", r"at most|up to|or (?:less|fewer)|maximum|no more than"],
]
_SCALES = [[re.compile(rf"(?i)\b(?:{level})\b") for level in scale] for scale in _SCALE_REGEXES]
# Anything but letters, digits and ordinary punctuation. Ã and Â indicate UTF-8 that was decoded as Latin-1.
_SYMBOL = re.compile(r"""[^\w\s.,;:!'"`‘’“”()/&*，。、；：–—-]|_|[ÃÂ]""")
_REPEATED_WORD_OR_MISSING_SPACE = re.compile(r"(?i:\b([a-z]+) \1\b)|[a-z]{2}[.,!?][A-Z][a-z]+")
_DERIVATIONAL_SUFFIX = re.compile(r"\w?(?:[aeiou]?[ts]ion|ment|[ai]bl|ness|[ae]nc|[ae]nt|al+y|ely|ity|ful|ous|at|iv)")
_LONG_WORD = re.compile(r"[^\W\d_]{3,}")

_MIN_TYPO_WORD_CHARACTERS = 4
_MIN_ROOT_CHARACTERS = 4
_MIN_SWAP_OVERLAP_WEIGHT = 6
_MAX_COMPARED_WORDS = 300  # Bounds the guards that compare every pair of words.


def run_guards(old_sentences: Sequence[str], new_sentences: Sequence[str]) -> Iterator[str]:
    """Yield a summary of each difference that may change the meaning."""
    old, new = " ".join(old_sentences), " ".join(new_sentences)
    yield from _find_symbol_changes(old, new)
    yield from _find_typos(old, new)
    yield from _find_scale_changes(old, new)
    yield from _find_same_root_antonyms(old, new)
    yield from _find_compound_antonyms(old, new)
    yield from _find_swapped_words(old_sentences, new_sentences)
    yield from _find_leading_name_changes(old_sentences, new_sentences)


def _find_symbol_changes(old: str, new: str) -> Iterator[str]:
    """Models ignore strikethrough markup, question marks and mojibake."""
    old_symbols, new_symbols = set(_SYMBOL.findall(old)), set(_SYMBOL.findall(new))
    if old_symbols != new_symbols:
        removed, added = "".join(sorted(old_symbols - new_symbols)), "".join(sorted(new_symbols - old_symbols))
        yield f"symbols: {removed or 'none'} → {added or 'none'}"


def _find_typos(old: str, new: str) -> Iterator[str]:
    """Models ignore typos, but users notice them."""
    yield from (f"+ {match[0]}" for match in _REPEATED_WORD_OR_MISSING_SPACE.finditer(new) if match[0] not in old)
    old_words, new_words = (re.findall(r"[^\W\d_]+", text.lower()) for text in (old, new))
    replacements = [
        (old_words[hunk.old_start], new_words[hunk.new_start])
        for hunk in compute_hunks(old_words, new_words)
        if len(hunk.old_indexes) == len(hunk.new_indexes) == 1
    ]
    # Alongside other edits, a one-letter difference is usually an inflection that they require.
    is_only_edit = len(old_words) == len(new_words) and len(replacements) == 1
    for old_word, new_word in replacements:
        is_typo = sorted(old_word) == sorted(new_word) or (is_only_edit and OSA.distance(old_word, new_word) == 1)
        if is_typo and len(old_word) >= _MIN_TYPO_WORD_CHARACTERS:
            yield f"{old_word} → {new_word}"


def _find_scale_changes(old: str, new: str) -> Iterator[str]:
    for scale in _SCALES:
        matches = [(level.findall(old), level.findall(new)) for level in scale]
        removed = [old_matches[0] for old_matches, new_matches in matches if len(old_matches) > len(new_matches)]
        added = [new_matches[0] for old_matches, new_matches in matches if len(new_matches) > len(old_matches)]
        if removed and added:
            yield f"{removed[0]} → {added[0]}"


def _find_same_root_antonyms(old: str, new: str) -> Iterator[str]:
    """Two words with different prefixes on the same root are usually antonyms: upstream and downstream."""
    old_words, new_words = (
        {stem_word(word): word for word in _LONG_WORD.findall(text.lower()) if word not in FUNCTION_WORDS}
        for text in (old, new)
    )
    removed_stems = sorted(old_words.keys() - new_words.keys())[:_MAX_COMPARED_WORDS]
    added_stems = sorted(new_words.keys() - old_words.keys())[:_MAX_COMPARED_WORDS]
    for old_stem, new_stem in itertools.product(removed_stems, added_stems):
        root = old_stem[len(old_stem) - count_common_prefix(old_stem[::-1], new_stem[::-1]) :]
        is_root = len(root) >= _MIN_ROOT_CHARACTERS and not _DERIVATIONAL_SUFFIX.fullmatch(root)
        if is_root and root not in (old_stem, new_stem):
            yield f"{old_words[old_stem]} → {new_words[new_stem]}"


def _find_compound_antonyms(old: str, new: str) -> Iterator[str]:
    """Hyphenated compounds with the same second word are usually antonyms: part-time and full-time."""
    old_compounds, new_compounds = (set(re.findall(r"\b([a-z]+)-([a-z]+)\b", text.lower())) for text in (old, new))
    kept_compounds = old_compounds & new_compounds
    for (old_modifier, old_head), (new_modifier, new_head) in itertools.product(
        sorted(old_compounds)[:_MAX_COMPARED_WORDS], sorted(new_compounds)[:_MAX_COMPARED_WORDS]
    ):
        is_kept = {(old_modifier, old_head), (new_modifier, new_head)} <= kept_compounds
        if old_head == new_head and not is_kept:
            yield f"{old_modifier}-{old_head} → {new_modifier}-{new_head}"


def _find_leading_name_changes(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Fact extraction misses a name at the start of a sentence, where every word is capitalized."""
    old_first_words = {rest: word for word, _, rest in (sentence.partition(" ") for sentence in old)}
    for sentence in new:
        new_word, _, rest = sentence.partition(" ")
        old_word = old_first_words.get(rest, new_word)
        if not rest or old_word == new_word:
            continue
        words = old_word, new_word
        can_be_names = all(word.istitle() and word.lower().strip(",") not in FUNCTION_WORDS for word in words)
        is_plural = all(word.endswith("s") for word in words)
        if can_be_names and not is_plural and not is_procedure_step(sentence, ""):
            yield f"{old_word} → {new_word}"


def _index_unique_content_words(sentences: Sequence[str]) -> dict[str, re.Match[str]]:
    """Return the content words whose stem occurs once in `sentences`, by stem. A match's `string` is its sentence."""
    words = [
        (stem_word(match[0].lower()), match)
        for sentence in sentences
        for match in _LONG_WORD.finditer(sentence)
        if match[0].lower() not in FUNCTION_WORDS
    ]
    stem_counts = Counter(stem for stem, _ in words)
    return {stem: match for stem, match in words if stem_counts[stem] == 1}


def _find_swapped_words(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    old_words, new_words = _index_unique_content_words(old), _index_unique_content_words(new)
    contexts = {
        stem: TermContext(
            compute_context_window(old_word.string, *old_word.span()),
            compute_context_window(new_word.string, *new_word.span()),
        )
        for stem, old_word in old_words.items()
        if (new_word := new_words.get(stem))
    }
    moved_stems = [stem for stem, context in contexts.items() if context.old != context.new]
    for first_stem, second_stem in itertools.combinations(moved_stems[:_MAX_COMPARED_WORDS], 2):
        if not is_swap(contexts[first_stem], contexts[second_stem], _MIN_SWAP_OVERLAP_WEIGHT):
            continue
        first, second = old_words[first_stem], old_words[second_stem]
        sentence = first.string
        separators = re.sub(r", [^,]+(?=,| and | or )", "", sentence[first.end() : second.start()])
        if sentence != second.string or not is_unordered_enumeration(separators, sentence[second.end() :]):
            yield f"{first[0]} and {second[0]} swapped"
