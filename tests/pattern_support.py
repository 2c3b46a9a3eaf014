"""Pattern discovery on texts, without a repository."""

from support import analyze_pair

from snaptui.patterns.discovery import find_patterns
from snaptui.patterns.search import search_texts


def discover(pairs, path="snapshots/case.txt"):
    """`pairs` maps names to an old and a new text. A pair of equal texts is an unchanged snapshot."""
    edits = {name: analyze_pair(old, new, path).edits for name, (old, new) in pairs.items() if old != new}
    texts = [(name, new) for name, (_, new) in pairs.items()]
    return find_patterns(edits, lambda queries: search_texts(queries, texts))


def name_pairs(pairs):
    return {f"case{index}": pair for index, pair in enumerate(pairs)}


def list_rows(patterns):
    """Return the kind and the sorted snapshot names of each pattern."""
    return sorted((pattern.kind, sorted(pattern.occurrences)) for pattern in patterns)


def get_own_row(patterns, name):
    [row] = [pattern for pattern in patterns if pattern.kind != "recurring" and name in pattern.occurrences]
    return row
