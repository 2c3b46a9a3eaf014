"""Verification of the ids that changed in prose, so that ignoring ID_CHANGE folds only a one-to-one renaming."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from snaptui.analysis.text.diff.generated_values import find_renamable_values
from snaptui.analysis.text.types import ProseComparison
from snaptui.core.categories import Category
from snaptui.core.findings import Finding


def verify_id_changes(sections: Sequence[ProseComparison], old_text: str, new_text: str) -> Sequence[ProseComparison]:
    """Return `sections` with the category VALUE_CHANGE for each id that changed its shape, or was split or merged."""
    renamings = {
        (finding.old, finding.new)
        for section in sections
        for finding in section.findings
        if finding.category == Category.ID_CHANGE
    }
    if not renamings:
        return sections
    old_shapes, new_shapes = (
        {text[value.start : value.end]: value.mask for value in values}
        for text, values in zip((old_text, new_text), find_renamable_values(old_text, new_text), strict=True)
    )
    old_counts, new_counts = Counter(old for old, _ in renamings), Counter(new for _, new in renamings)

    def verify_finding(finding: Finding) -> Finding:
        old, new = finding.old or "", finding.new or ""
        has_same_shape = old in old_shapes and old_shapes[old] == new_shapes.get(new)
        if finding.category != Category.ID_CHANGE or (has_same_shape and old_counts[old] == new_counts[new] == 1):
            return finding
        return replace(finding, category=Category.VALUE_CHANGE)

    return [replace(section, findings=list(map(verify_finding, section.findings))) for section in sections]
