"""The entry point of the text diff."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from snaptui.analysis.text.diff.alignment import DiffHunk
from snaptui.analysis.text.diff.canonical import CanonicalText, compare_generated_values, compare_styles
from snaptui.analysis.text.diff.differences import Difference, list_equal_ranges
from snaptui.analysis.text.diff.generated_values import MASK, describe_masks, find_renamable_values, has_generated_value
from snaptui.analysis.text.diff.segment_diff import diff_lines


@dataclass(frozen=True, slots=True)
class Diff:
    """Each text gains a final newline, unless it is empty, so that every line has the same ending."""

    old: CanonicalText
    new: CanonicalText
    differences: Sequence[Difference]
    """In the order of the new text. Their offsets refer to the canonical texts."""
    line_hunks: Sequence[DiffHunk]
    """The line indexes that differ in the canonical texts, in order: one modified line, or removed or added lines."""

    def get_texts(self, difference: Difference) -> tuple[str, str]:
        """Return the old and new text of `difference` without ANSI styles."""
        return (
            self.old.get_plain(difference.old_start, difference.old_end),
            self.new.get_plain(difference.new_start, difference.new_end),
        )

    def get_new_line(self, difference: Difference) -> str:
        """Return the content of the line on which `difference` starts, with the names of shapes for its masks."""
        return describe_masks(self.new.lines.contents[self.new.get_line_index(difference.new_start)])

    def get_line_number(self, difference: Difference) -> int:
        return self.new.get_line_index(difference.new_start) + 1


def diff_texts(old_text: str, new_text: str) -> Diff:
    old, new = CanonicalText(old_text and f"{old_text}\n"), CanonicalText(new_text and f"{new_text}\n")
    # Most changes involve no generated value, and searching the differing lines is much faster than masking all.
    differing_lines = "".join(set(old.lines.texts).symmetric_difference(new.lines.texts))
    if has_generated_value(differing_lines) and not MASK.search(old_text + new_text):
        old_values, new_values = find_renamable_values(old.plain, new.plain)
        old, new = CanonicalText(old.source, old_values), CanonicalText(new.source, new_values)
    differences, line_hunks = diff_lines(old.lines, new.lines)
    if not (old.is_verbatim and new.is_verbatim):
        differences += list(_compare_hidden_content(old, new, differences))
    differences.sort(key=lambda difference: (difference.new_start, difference.new_end, difference.old_start))
    return Diff(old, new, differences, line_hunks)


def _compare_hidden_content(
    old: CanonicalText, new: CanonicalText, differences: Sequence[Difference]
) -> Iterator[Difference]:
    equal_ranges = list(list_equal_ranges(differences, len(old.text), len(new.text)))
    yield from (renamings := list(compare_generated_values(old, new, equal_ranges)))
    if old.has_styles or new.has_styles:
        yield from compare_styles(old, new, equal_ranges, {renaming.old_start for renaming in renamings})
