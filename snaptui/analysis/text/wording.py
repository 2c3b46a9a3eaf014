"""Rule-based checks of English wording, and summaries of edited sentences. No check here can clear a change."""

import re
from collections.abc import Mapping

from rapidfuzz import fuzz, process

from snaptui.analysis.text.diff.alignment import compute_hunks
from snaptui.analysis.text.diff.summaries import format_transition
from snaptui.analysis.text.diff.tokens import tokenize
from snaptui.core.text import truncate

_MAX_NEGATION_SHIFT_WORDS = 2
_MAX_EDIT_SUMMARY_CHARACTERS = 70
_MAX_QUOTE_CHARACTERS = 90

FUNCTION_WORDS = frozenset(
    """a about after all also an and any are as at be because been before being both but by can could did do does each
    for from had has have he her his how if in into is it its may might more most must no nor not of on once one only
    or other our out over per she should so some such than that the their them then there these they this those to
    under until up was we were what when where which while who will with within would you your""".split()
)
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not"}
_NEGATORS = frozenset("not no never none neither nor nothing nobody nowhere without".split())
# Words that negating a sentence adds or removes: "ships" → "does not ship", "a fee" → "no fee".
_NEGATION_AUXILIARIES = frozenset("do does did a an any some longer with either or also".split())
_REFUSAL = re.compile(
    r"""(?ix) \b(?: I | we ) (?:'m | 're | \s+am | \s+are | \s+was)? \s+ (?:really\s+|just\s+)?
      (?: can not | cannot | can't | won't | will\ not | unable | not\ able | not\ allowed | not\ permitted
        | (?:do\ not|don't)\ (?:know|have\ (?:access|enough|any|that|the\ information)) | must\ decline )
    | \bnot\ something\ (?:I|we)\ can\b | \bas\ an\ AI\b"""
)
_CLOSING_PHRASES = {
    "sign-off": re.compile(
        r"""(?imx) ^\W* (?: (?:best|kind|warm|warmest)\ (?:regards|wishes)
        | regards | sincerely | cheers | best | yours\ \w+ ) [,!.]? \W*$
        | \b(?: thanks | thank\ you )\ for\ (?:reading|following|your\ (?:time|attention))\b[^.!?\n]*.?
        | (?:^|(?<=[.!?]\ ))\W* (?: happy\ \w+ing | good\ luck | stay\ tuned
        | until\ next\ time | see\ you | enjoy(?=\W*$) )\b[^.!?\n]*.?
        | \b(?:I\ )?hope\ (?:this|that|it|you)\b[^.!?\n]*.?"""
    ),
    "closing offer": re.compile(
        r"""(?ix) \b(?: let\ (?:me|us)\ know | feel\ free\ to | (?:do\ not|don't)\ hesitate | would\ you\ like\ me\ to
        | (?:do\ you\ )?want\ me\ to | is\ there\ anything\ else | if\ you(?:'d|\ would)\ like,\ I
        | if\ you\ have\ (?:any\ )?(?:more\ |other\ |further\ )?questions | leave\ a\ comment )\b[^.!?\n]*.?"""
    ),
    "closing summary": re.compile(
        r"""(?imx) (?:^|(?<=[.!?]\ ))\W* (?: in\ (?:conclusion|summary|short|closing)
        | to\ (?:sum\ up|summari[sz]e|wrap\ up|conclude)
        | all\ in\ all | overall, | ultimately, | that's\ (?:it|all) | and\ there\ you\ have\ it )[^.!?\n]*.?"""
    ),
}
_BACK_REFERENCE = re.compile(
    r"(?i)(?:it|its|this|that|these|those|they|their|he|she|his|her|both|neither|such|so|but|however|otherwise|"
    r"instead|then|if (?:so|not|it|that|this|they))\b"
)
_SEQUENCE_WORD = re.compile(
    r"(?i)(?:first(?:ly)?|second(?:ly)?|third(?:ly)?|then|next|finally|lastly|after that|afterwards|step \w+(?=:))\b"
)
_NON_IMPERATIVE_START = re.compile(
    r"(?i)(?:the|a|an|this|that|these|those|my|our|your|his|her|its|their|i|we|you|he|she|it|they|there|all|any|each|"
    r"every|some|no|both|most|many|if|when|while|after|before|once|because|although|since|for|in|on|at|by|with|from|"
    r"to|as|never|always|do not|don.t|\w*[^s]s|\w+ing|\w+ed|\W.*|\d.*)\b"
)
_SUBJECT_AND_VERB = re.compile(
    r"\S+ (?:\w+ed|\w+[^s]s) (?:the|a|an|it|your|our|to|at|in|on|for|from|with|by|\d)\b"
    r"|(?:\S+ ){1,4}(?:is|are|was|were|has|have|had|can|cannot|will|may|must|should|does)(?:n't)?\b"
)


def _split_words(sentence: str) -> list[str]:
    text = sentence.lower().replace("’", "'")
    text = re.sub("|".join(_CONTRACTIONS), lambda match: _CONTRACTIONS[match[0]], text).replace("n't", " not")
    return re.findall(r"\w+", text)


def stem_word(word: str) -> str:
    return re.sub(r"(?<=\w\w)(?:ing|es|ed|(?<!s)s|e)$", "", word)


def list_stems(sentence: str) -> list[str]:
    """Return the stems of the content words in `sentence`."""
    return [stem_word(word) for word in _split_words(sentence) if word not in FUNCTION_WORDS]


def count_negations(sentence: str) -> int:
    return sum(word in _NEGATORS for word in _split_words(sentence))


def _separate_negations(sentence: str) -> tuple[list[str], list[int]]:
    """Return the stems of `sentence` without its negations, and the index in those stems of each negation."""
    stems: list[str] = []
    negation_indexes = []
    for word in _split_words(sentence):
        if word in _NEGATORS:
            negation_indexes.append(len(stems))
        elif word not in _NEGATION_AUXILIARIES:
            stems.append(stem_word("have" if word == "has" else word))
    return stems, negation_indexes


def is_negation_only_change(old: str, new: str) -> bool:
    """Return whether the only difference is a negation that was added, removed or moved to another clause."""
    old_stems, old_indexes = _separate_negations(old)
    new_stems, new_indexes = _separate_negations(new)
    shifts = (abs(old_index - new_index) for old_index, new_index in zip(old_indexes, new_indexes, strict=False))
    is_moved = max(shifts, default=0) > _MAX_NEGATION_SHIFT_WORDS
    return old_stems == new_stems and (len(old_indexes) != len(new_indexes) or is_moved)


def is_negated_antonym(old: str, new: str) -> bool:
    """Return whether a negation was added or removed and exactly one word was replaced: "safe", "not dangerous"."""
    old_stems, new_stems = (set(list_stems(text)) - _NEGATORS for text in (old, new))
    is_one_word_replaced = len(old_stems - new_stems) == len(new_stems - old_stems) == 1
    return is_one_word_replaced and count_negations(old) != count_negations(new)


def is_refusal(text: str) -> bool:
    return _REFUSAL.search(text.replace("’", "'")) is not None


def find_closing_phrases(text: str) -> dict[str, str]:
    """Return the first phrase of each type in `text`, such as `{"sign-off": "Happy coding!"}`."""
    text = text.replace("’", "'")
    return {name: match[0].strip() for name, pattern in _CLOSING_PHRASES.items() if (match := pattern.search(text))}


def has_leading_back_reference(sentence: str) -> bool:
    return _BACK_REFERENCE.match(sentence) is not None


def is_procedure_step(sentence: str, list_marker: str) -> bool:
    """Return whether `sentence` is a numbered item, starts with a word such as "then", or is an imperative."""
    if list_marker.strip()[:1].isdigit() or _SEQUENCE_WORD.match(sentence):
        return True
    # The excluded function words also occur in other languages. A short sentence may have none at all.
    has_english_word = not FUNCTION_WORDS.isdisjoint(
        set(_split_words(sentence)) - {"an", "in", "so", "also", "a", "no"}
    )
    can_be_english = has_english_word or len(sentence.split()) < 5
    return can_be_english and not _NON_IMPERATIVE_START.match(sentence) and not _SUBJECT_AND_VERB.match(sentence)


def strip_sequence_adverb(sentence: str) -> str:
    """Remove a leading "First," or "Then". The order of steps is checked separately, so the model need not see it."""
    prefix = re.match(rf"{_SEQUENCE_WORD.pattern}[,:]? (?=\w)", sentence)
    if not prefix or not (prefix[0].endswith((", ", ": ")) or prefix[0].lower() == "then "):
        return sentence
    rest = sentence[prefix.end() :]
    return rest[0].upper() + rest[1:]


def find_most_similar(sentence: str, candidates: Mapping[int, str]) -> int:
    """Return the key of the candidate that is most similar to `sentence`, ignoring word order and case."""
    match = process.extractOne(sentence, candidates, scorer=fuzz.token_sort_ratio, processor=str.lower)
    assert match is not None
    _, _, key = match
    return int(key)


def summarize_edit(old: str, new: str, original_new: str | None = None) -> str:
    """Return the differing span of two sentences if it is short. Otherwise quote `original_new`, or else `new`."""
    old_tokens, new_tokens = tokenize(old), tokenize(new)
    if hunks := compute_hunks(old_tokens, new_tokens):
        old_start, old_end = hunks[0].old_start, hunks[-1].old_end
        new_start, new_end = hunks[0].new_start, hunks[-1].new_end
        if old_start == old_end or new_start == new_end:  # For an insertion or deletion, include the preceding word.
            old_start, new_start = max(0, old_start - 2), max(0, new_start - 2)
        old_span = "".join(old_tokens[old_start:old_end]).strip()
        new_span = "".join(new_tokens[new_start:new_end]).strip()
        if len(old_span) + len(new_span) <= _MAX_EDIT_SUMMARY_CHARACTERS and old_span != new_span:
            return format_transition(old_span, new_span)
    return quote_sentence(original_new or new)


def quote_sentence(sentence: str) -> str:
    return f'"{truncate(sentence, _MAX_QUOTE_CHARACTERS)}"'
