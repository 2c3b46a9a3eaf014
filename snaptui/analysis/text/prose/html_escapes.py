"""Changes of HTML escapes in prose. A model treats `&#39;` as an apostrophe, but a user sees a rendering bug."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from snaptui.analysis.text.diff.summaries import format_transition
from snaptui.analysis.text.types import Sentence
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Finding

_ESCAPE = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")


def _decode_escape(escape: re.Match[str]) -> str:
    """Return the escaped character, or the matched text if it is not a valid escape, as in `R&Dept;`."""
    character = html.unescape(f"&{escape[1]};")
    return character if len(character) == 1 else escape[0]


def unescape_sentences(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [
        replace(sentence, text=_ESCAPE.sub(_decode_escape, sentence.text)) if "&" in sentence.text else sentence
        for sentence in sentences
    ]


def find_escape_changes(old: Sequence[Sentence], new: Sequence[Sentence]) -> Iterator[Finding]:
    """Yield a finding for each character whose escaping changed, and for each escape that only `new` has."""
    texts = [" ".join(sentence.text for sentence in sentences) for sentences in (old, new)]
    decoded = dict.fromkeys(_decode_escape(escape) for text in texts for escape in _ESCAPE.finditer(text))
    for character in (text for text in decoded if len(text) == 1):
        old_counts, new_counts = (_count_encodings(character, text) for text in texts)
        removed, added = next(iter(old_counts - new_counts), ""), next(iter(new_counts - old_counts), "")
        is_new_escape = added != character and added not in old_counts
        if added and (removed or is_new_escape):
            line = next((sentence for sentence in new if added in sentence.text), new[-1]).line_number
            summary, kind = format_transition(removed, added), FindingKind.TOKENS_CHANGED
            yield Finding(Category.VALUE_CHANGE, summary, old=removed or None, new=added, line=line, kind=kind)


def _count_encodings(character: str, text: str) -> Counter[str]:
    """Count each escape of `character` in `text`, and its literal occurrences."""
    counts = Counter(escape[0] for escape in _ESCAPE.finditer(text) if _decode_escape(escape) == character)
    counts[character] = _ESCAPE.sub("", text).count(character)
    return counts
