"""The differences between two texts, from the pairing of their lines, then of the fields or sentences in a line."""

import bisect
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from snaptui.analysis.text.diff import structure
from snaptui.analysis.text.diff.alignment import DiffHunk
from snaptui.analysis.text.diff.blocks import Pairing, pair_segments
from snaptui.analysis.text.diff.differences import CONTENT_KINDS, Difference, DifferenceKind
from snaptui.analysis.text.diff.inline import SPACING, diff_member, diff_tokens
from snaptui.analysis.text.diff.rewrapping import list_collapsed_hunks, list_rewrapped_hunks
from snaptui.analysis.text.diff.structure import Segments, SegmentType, is_member_key, split_key
from snaptui.analysis.text.diff.tokens import has_sentence

INDENTATION = "indentation"
BLANK_LINES = "blank lines"

_COMMA = "comma"
_TRAILING_WHITESPACE = "trailing whitespace"
_LIST_MARKER = re.compile(r"\s*(?:-\s+)?")
_MAX_CACHED_CHARACTERS = 1000


def diff_lines(old: Segments, new: Segments) -> tuple[list[Difference], list[DiffHunk]]:
    """Return the differences in character offsets, and the hunks of modified, removed and added line indexes."""
    if (indexes := _list_lines_modified_in_place(old, new)) is not None:
        hunks = [DiffHunk(index, index + 1, index, index + 1) for index in indexes]
        return [difference for hunk in hunks for difference in _diff_pair(old, new, hunk)], hunks
    pairing = pair_segments(old, new)
    moved = {index for move in pairing.moves for index in move.old}
    ordered_pairs = sorted(pair for pair in pairing.pairs.items() if pair[0] not in moved)
    rewrapped = list(list_rewrapped_hunks(old, new, pairing, ordered_pairs))
    return list(_diff_segments(old, new, pairing, rewrapped)), list(_list_line_hunks(old, new, ordered_pairs))


def _list_lines_modified_in_place(old: Segments, new: Segments) -> list[int] | None:
    """The fast path for the most common change: return the differing lines if each keeps its index and its key."""
    if len(old.texts) != len(new.texts):
        return None
    indexes = list(itertools.compress(itertools.count(), map(str.__ne__, old.texts, new.texts, strict=True)))
    old_lines, new_lines = [old.texts[index] for index in indexes], [new.texts[index] for index in indexes]
    if len(indexes) == 1 and _is_keyless_replacement(old_lines[0], new_lines[0]):
        return indexes
    if len(indexes) > 1 and not _strip_punctuation(old_lines).isdisjoint(_strip_punctuation(new_lines)):
        return None  # A line may have moved.
    for old_line, new_line in zip(old_lines, new_lines, strict=True):
        key, value_offset = split_key(old_line.strip())
        indentation = len(old_line) - len(old_line.lstrip())
        if not is_member_key(key) or not new_line.startswith(old_line[: indentation + value_offset]):
            return None
    return indexes


def _strip_punctuation(lines: Sequence[str]) -> set[str]:
    return {line.strip(" \t\n,-") for line in lines}


def _is_keyless_replacement(old_line: str, new_line: str) -> bool:
    old, new = old_line.lstrip(), new_line.lstrip()
    has_same_indentation = len(old_line) - len(old) == len(new_line) - len(new)
    return has_same_indentation and bool(old and new) and not (split_key(old)[0] or split_key(new)[0])


def _list_line_hunks(old: Segments, new: Segments, ordered_pairs: Sequence[tuple[int, int]]) -> Iterator[DiffHunk]:
    old_start = new_start = 0
    for old_index, new_index in (*ordered_pairs, (len(old.texts), len(new.texts))):
        if old_start < old_index:
            yield DiffHunk(old_start, old_index, new_start, new_start)
        if new_start < new_index:
            yield DiffHunk(old_index, old_index, new_start, new_index)
        if old_index < len(old.texts) and old.texts[old_index] != new.texts[new_index]:
            yield DiffHunk(old_index, old_index + 1, new_index, new_index + 1)
        old_start, new_start = old_index + 1, new_index + 1


def _diff_segments(
    old: Segments, new: Segments, pairing: Pairing, rewrapped: Sequence[DiffHunk] = ()
) -> Iterator[Difference]:
    old_rewrapped = {index for hunk in rewrapped for index in hunk.old_indexes}
    collapsed = [hunk for hunk in list_collapsed_hunks(old, new, pairing) if hunk.old_start not in old_rewrapped]
    # These map each segment that is not removed or added to the end of its counterpart.
    old_ends = {left: right + 1 for left, right in pairing.pairs.items()}
    new_ends = {right: left + 1 for left, right in pairing.pairs.items()}
    for hunk in (*rewrapped, *collapsed):
        old_ends |= dict.fromkeys(hunk.old_indexes, hunk.new_end)
        new_ends |= dict.fromkeys(hunk.new_indexes, hunk.old_end)
        yield from _diff_rewrapped(old, new, hunk)
    compared = old_rewrapped | {hunk.old_start for hunk in collapsed}
    for left, right in pairing.pairs.items():
        if left in pairing.marker_changes and left not in compared:
            yield from _diff_without_list_marker(old, new, left, right)
        elif old.texts[left] != new.texts[right] and left not in compared:
            differences = _diff_pair(old, new, DiffHunk(left, left + 1, right, right + 1))
            is_reindented = old.contents[left] and any(item.detail == INDENTATION for item in differences)
            if is_reindented and _is_renested(old, new, left, right, old_ends, new_ends):
                differences = list(map(_mark_as_nesting, differences))
            yield from differences
    for move in pairing.moves:
        old_span = old.offsets[move.old.start], old.offsets[move.old.stop]
        new_span = new.offsets[move.new.start], new.offsets[move.new.stop]
        yield Difference(DifferenceKind.MOVE, *old_span, *new_span, new.get_parent_location(move.new.start), move.order)
    yield from _list_removals(old, new, old_ends, [move.old for move in pairing.moves])
    for item in _list_removals(new, old, new_ends, [move.new for move in pairing.moves]):
        yield item._replace(
            old_start=item.new_start, old_end=item.new_end, new_start=item.old_start, new_end=item.old_end
        )


def _is_renested(
    old: Segments, new: Segments, left: int, right: int, old_ends: Mapping[int, int], new_ends: Mapping[int, int]
) -> bool:
    """Return whether the paired segments `left` and `right` have different parents or children, of those kept."""
    old_parent, new_parent = old.get_parent(left), new.get_parent(right)
    are_parents_kept = (old_parent < 0 or old_parent in old_ends) and (new_parent < 0 or new_parent in new_ends)
    old_block, new_block = old.get_block(left), new.get_block(right)
    return (
        (are_parents_kept and old_ends.get(old_parent, 0) != new_parent + 1)
        or old.is_in_first_member(left) != new.is_in_first_member(right)
        or old_ends.get(old_block[-1], 0) > new_block.stop
        or new_ends.get(new_block[-1], 0) > old_block.stop
    )


def _mark_as_nesting(difference: Difference) -> Difference:
    return difference._replace(kind=DifferenceKind.NESTING) if difference.detail == INDENTATION else difference


def _list_removals(
    source: Segments, target: Segments, counterpart_ends: Mapping[int, int], moved: Sequence[range]
) -> Iterator[Difference]:
    """Yield a difference for each block of `source` that has no counterpart in `target`, and for the blanks between."""
    move_edges = {edge for block in moved for edge in (block.start, block.stop)}
    for is_paired, group in itertools.groupby(range(len(source.texts)), counterpart_ends.__contains__):
        if is_paired:
            continue
        indexes = list(group)
        run = range(indexes[0], indexes[-1] + 1)
        target_offset = target.offsets[counterpart_ends.get(run.start - 1, 0)]
        blocks = source.list_blocks(run)
        is_separator = bool(blocks) or run.start in move_edges or run.stop in move_edges
        blank_start = run.start
        for block in (*blocks, range(run.stop, run.stop)):
            if blank_start < block.start:
                kind = DifferenceKind.SEPARATOR if is_separator else DifferenceKind.WHITESPACE
                span = source.offsets[blank_start], source.offsets[block.start], target_offset, target_offset
                yield Difference(kind, *span, (), BLANK_LINES if source.type == "line" else SPACING)
            if block:
                span = source.offsets[block.start], source.offsets[block.stop], target_offset, target_offset
                detail = "without a comma" if _lacks_comma(source, block) else ""
                yield Difference(DifferenceKind.BLOCK, *span, source.get_item_location(block.start), detail)
            blank_start = block.stop


def _lacks_comma(segments: Segments, block: range) -> bool:
    """Return whether the members around `block` are separated by commas, and `block` omits its own."""
    texts = segments.texts
    return (
        block.start > 0
        and texts[block.start - 1].rstrip().endswith(",")
        and not texts[block[-1]].rstrip().endswith((",", "(", "[", "{"))
        and bool(split_key(segments.contents[block.start])[0])
        and not segments.is_last_member(block[-1])
    )


def _diff_rewrapped(old: Segments, new: Segments, hunk: DiffHunk) -> list[Difference]:
    if len(old.list_blocks(hunk.old_indexes)) != 1 or len(new.list_blocks(hunk.new_indexes)) != 1:
        origin = old.offsets[hunk.old_start], new.offsets[hunk.new_start], old.get_parent_location(hunk.old_start)
        differences = _diff_value("".join(hunk.slice_old(old.texts)), "".join(hunk.slice_new(new.texts)))
        return [difference.shift(*origin) for difference in differences]
    differences = _diff_pair(old, new, hunk)
    if not any(item.kind is DifferenceKind.BLOCK or _is_multiline_edit(old, new, item) for item in differences):
        return differences
    # A formatter expands or collapses a block when it gains or loses members.
    return [
        item._replace(kind=DifferenceKind.SEPARATOR) if item.kind is DifferenceKind.WHITESPACE and item.detail else item
        for item in differences
    ]


def _is_multiline_edit(old: Segments, new: Segments, difference: Difference) -> bool:
    sides = (old, difference.old_start, difference.old_end), (new, difference.new_start, difference.new_end)
    return difference.kind in CONTENT_KINDS and any(
        bisect.bisect(segments.offsets, start) < bisect.bisect_left(segments.offsets, end)
        for segments, start, end in sides
    )


def _diff_without_list_marker(old: Segments, new: Segments, left: int, right: int) -> Iterator[Difference]:
    old_text, new_text = (_LIST_MARKER.sub("", text, count=1) for text in (old.texts[left], new.texts[right]))
    old_start, new_start = old.offsets[left + 1] - len(old_text), new.offsets[right + 1] - len(new_text)
    yield Difference(DifferenceKind.SEPARATOR, old.offsets[left], old_start, new.offsets[right], new_start)
    for difference in _diff_segment_texts(old_text, new_text, old.type):
        kind = DifferenceKind.TOKENS if difference.detail == _COMMA else difference.kind
        yield difference._replace(kind=kind).shift(old_start, new_start, new.get_item_location(right))


def _diff_pair(old: Segments, new: Segments, hunk: DiffHunk) -> list[Difference]:
    """Compare two different segments, or two different blocks as if each were one segment."""
    old_text, new_text = "".join(hunk.slice_old(old.texts)), "".join(hunk.slice_new(new.texts))
    is_cached = len(old_text) + len(new_text) < _MAX_CACHED_CHARACTERS
    diff_texts = _diff_segment_texts_cached if is_cached else _diff_segment_texts
    origin = old.offsets[hunk.old_start], new.offsets[hunk.new_start], new.get_item_location(hunk.new_start)
    differences = [difference.shift(*origin) for difference in diff_texts(old_text, new_text, old.type)]
    if differences and differences[-1].detail == _COMMA:
        has_comma = new_text.rstrip().endswith(",")
        is_required = old.is_last_member(hunk.old_end - 1) == has_comma != new.is_last_member(hunk.new_end - 1)
        kind = DifferenceKind.SEPARATOR if is_required else DifferenceKind.TOKENS
        differences[-1] = differences[-1]._replace(kind=kind, detail="")
    return differences


def _diff_segment_texts(old: str, new: str, segment_type: SegmentType) -> list[Difference]:
    """Compare the indentation, the content and the ending of two different segments."""
    (old_start, old_end), (new_start, new_end) = _find_content(old), _find_content(new)
    differences = [item._replace(detail=INDENTATION) for item in diff_tokens(old[:old_start], new[:new_start])]
    old_content, new_content = old[old_start:old_end], new[new_start:new_end]
    if old_content != new_content:
        if segment_type == "sentence":
            content_differences = diff_tokens(old_content, new_content, is_prose=True)
        elif segment_type == "line" and (fields := structure.split_fields(old_content, new_content)):
            content_differences = list(_diff_segments(*fields, pair_segments(*fields)))
        else:
            content_differences = diff_member(old_content, new_content, _diff_value)
        differences += (item.shift(old_start, new_start, ()) for item in content_differences)
    old_ending, new_ending = old[old_end:], new[new_end:]
    if old_ending != new_ending:
        is_comma_change = ("," in old_ending) != ("," in new_ending)
        # The space after the last sentence of a line comes and goes with the next sentence.
        is_separator = segment_type == "sentence" and not is_comma_change and not (old_ending and new_ending)
        kind = DifferenceKind.SEPARATOR if is_separator else DifferenceKind.WHITESPACE
        newline_length = segment_type == "line"
        span = old_end, len(old) - newline_length, new_end, len(new) - newline_length
        differences.append(Difference(kind, *span, (), _COMMA if is_comma_change else _TRAILING_WHITESPACE))
    return _mark_padding(differences) if segment_type == "line" and len(old) == len(new) else differences


def _mark_padding(differences: Sequence[Difference]) -> list[Difference]:
    """In a line that keeps its width, mark the spaces that only compensate for the length of an edit."""

    def get_growth(difference: Difference) -> int:
        return (difference.new_end - difference.new_start) - (difference.old_end - difference.old_start)

    growths = [get_growth(item) for item in differences if item.kind is DifferenceKind.TOKENS]
    shortest, longest = min(growths, default=0), max(growths, default=0)
    return [
        item._replace(kind=DifferenceKind.SEPARATOR)
        if item.detail in (SPACING, _TRAILING_WHITESPACE) and (shortest < 0 if get_growth(item) > 0 else longest > 0)
        else item
        for item in differences
    ]


# The same line often has the same change in thousands of goldens.
_diff_segment_texts_cached = lru_cache(maxsize=4096)(_diff_segment_texts)


def _find_content(text: str) -> tuple[int, int]:
    """Return the range of `text` without surrounding whitespace and a trailing comma."""
    end = len(text.rstrip().removesuffix(","))
    return end - len(text[:end].lstrip()), end


def _diff_value(old: str, new: str) -> list[Difference]:
    if not (has_sentence(old) and has_sentence(new)):
        return diff_tokens(old, new)
    quote_length = int(old[0] == old[-1] == new[0] == new[-1] and old[0] in "\"'")
    old_sentences, new_sentences = (
        structure.split_sentences(text[quote_length : len(text) - quote_length]) for text in (old, new)
    )
    differences = list(_diff_segments(old_sentences, new_sentences, pair_segments(old_sentences, new_sentences)))
    if not any(difference.kind in (DifferenceKind.BLOCK, DifferenceKind.MOVE) for difference in differences):
        differences = [
            item._replace(kind=DifferenceKind.WHITESPACE) if item.kind is DifferenceKind.SEPARATOR else item
            for item in differences
        ]
    return [item._replace(location=()).shift(quote_length, quote_length, ()) for item in differences]
