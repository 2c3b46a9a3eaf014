"""The OCR stage: adds the old and new text to the findings of an image comparison.

OCR misses small differences. It therefore removes a finding only if the pixels also indicate rasterization.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from PIL import Image, ImageStat

from snaptui.analysis.image import pixels
from snaptui.analysis.image.arrays import compute_max_difference
from snaptui.analysis.image.classification.classify import list_resampled_lines
from snaptui.analysis.image.compare import compare_images, create_image_edit
from snaptui.analysis.image.recognition import (
    MIN_LEGIBLE_CONFIDENCE,
    MIN_RELIABLE_CONFIDENCE,
    FindingReader,
    LinePair,
    LineRecognizer,
    remove_spaces,
)
from snaptui.analysis.image.threshold_types import Tolerance
from snaptui.analysis.text import classification
from snaptui.analysis.text.diff.summaries import format_transition
from snaptui.analysis.text.diff.text_diff import diff_texts
from snaptui.analysis.text.edits import create_edits
from snaptui.core.box import Box
from snaptui.core.categories import IMAGE_CATEGORIES, Category
from snaptui.core.changes import compute_fingerprint
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, FactChange, Finding, Stage
from snaptui.core.text import truncate

_MIN_CLEARING_CONFIDENCE = 0.98  # A line with less is never noise. One ambiguous glyph lowers the mean only slightly.
_MAX_QUOTED_CHARACTERS = 60
_MAX_FINDING_COUNT = 60  # Later findings are not read.
_MAX_RESAMPLED_LINE_COUNT = 200  # The lines that are read under a new pixel density.
_MAX_RECOMPARISON_COUNT = 2  # A comparison with equal lines is stricter, so it can yield further lines to confirm.
_TYPEFACE_WIDTH_STEP_RATIO = 1.08  # The width ratio of two typefaces is rounded to a power of this.
_TYPEFACE_FINGERPRINT = "typeface"  # A placeholder, until all lines of the image have been read.
_MAX_HINTED_MEAN_LEVELS = 12  # The change in the mean color of a line's box from hinting.
_HINTED_WIDENING_PIXELS = Tolerance(2, 0.04)  # The change in a line's width from hinting, relative to that width.


def apply_ocr(analysis: Analysis, old: bytes, new: bytes, read: LineRecognizer) -> Analysis:
    """Refine `analysis`, the result of `compare_images` for `old` and `new`, with the text that `read` returns."""
    reader = FindingReader(old, new, read)

    def read_lines(findings: Sequence[Finding]) -> dict[int, LinePair]:
        return {
            index: reader.read_finding(finding)
            for index, finding in enumerate(findings[:_MAX_FINDING_COUNT])
            if finding.pending_ocr_sides and finding.kind != FindingKind.DENSITY_CHANGED
        }

    if density_change := next((item for item in analysis.findings if item.kind == FindingKind.DENSITY_CHANGED), None):
        analysis = replace(analysis, findings=_verify_density_change(density_change, analysis.findings, reader))
    lines = read_lines(analysis.findings)
    equal_lines: list[tuple[Box, Box]] = []
    for _ in range(_MAX_RECOMPARISON_COUNT):
        if not (confirmed_lines := _find_rerasterized_lines(analysis.findings, lines)):
            break
        equal_lines += confirmed_lines
        analysis = _restore_file_findings(compare_images(old, new, equal_lines), analysis)
        if analysis.next_stage is None:
            return analysis
        lines = read_lines(analysis.findings)
    findings, facts = _refine_findings(analysis.findings, lines, is_rehinted=bool(equal_lines))
    image_edit, *file_edits = analysis.edits
    edits = create_image_edit(image_edit.new, findings), *file_edits
    return replace(analysis, findings=tuple(findings), edits=edits, facts=tuple(facts), next_stage=Stage.VLM)


def _verify_density_change(
    density_change: Finding, findings: Sequence[Finding], reader: FindingReader
) -> tuple[Finding, ...]:
    """Add a finding for each resampled line whose text differs, and drop those with equal text, width and color."""
    old, new = reader.old_image, reader.new_image
    changed_lines, has_unread_text = [], False
    if density_change.pending_ocr_sides:
        lines = list_resampled_lines(
            pixels.premultiply_alpha(old), pixels.premultiply_alpha(new), is_lossy=reader.is_lossy
        )
        has_unread_text = len(lines) > _MAX_RESAMPLED_LINE_COUNT
        for line in lines[:_MAX_RESAMPLED_LINE_COUNT]:
            finding = Finding(
                Category.TEXT_CHANGE,
                "text changed",
                box=line.box,
                old_box=line.old_box,
                fingerprint=compute_fingerprint(Category.TEXT_CHANGE, line.identity),
                pending_ocr_sides="both",
                kind=FindingKind.TEXT_CHANGED,
            )
            text = reader.read_finding(finding)
            if text.confidence >= MIN_LEGIBLE_CONFIDENCE and not text.is_equal:
                changed_lines.append(finding)
            else:
                has_unread_text |= not text.is_reliable

    def is_resampled(finding: Finding) -> bool:
        if finding.kind != FindingKind.TEXT_CHANGED_THROUGHOUT or not _has_same_width(finding, new.width / old.width):
            return False
        text = reader.read_finding(finding)
        return text.is_reliable and text.is_equal and _has_same_mean_color(finding, old, new)

    return (
        replace(density_change, pending_ocr_sides="both" if has_unread_text else None),
        *changed_lines,
        *(finding for finding in findings if finding is not density_change and not is_resampled(finding)),
    )


def _has_same_mean_color(line: Finding, old: Image.Image, new: Image.Image) -> bool:
    if not (line.box and line.old_box):
        return False
    old_mean, new_mean = (
        ImageStat.Stat(old.crop(line.old_box.edges)).mean,
        ImageStat.Stat(new.crop(line.box.edges)).mean,
    )
    return compute_max_difference(old_mean, new_mean) <= _MAX_HINTED_MEAN_LEVELS


def _has_same_width(line: Finding, scale: float = 1) -> bool:
    """Return whether hinting explains the change in the width of `line`. `scale` converts old pixels to new pixels."""
    if not (line.box and line.old_box):
        return False
    max_widening = _HINTED_WIDENING_PIXELS.get_limit(line.box.width / max(scale, 1)) * max(scale, 1)
    return abs(line.box.width - scale * line.old_box.width) <= max_widening


def _refine_findings(
    findings: Sequence[Finding], lines: Mapping[int, LinePair], *, is_rehinted: bool
) -> tuple[list[Finding], list[FactChange]]:
    """`lines` has the text of `findings` by index. `is_rehinted` means that other lines differed only in hinting."""
    font_lines = {index: line for index, line in lines.items() if findings[index].kind == FindingKind.FONT_CHANGED}
    if _is_rewrapped(list(font_lines.values())):
        lines = {index: line for index, line in lines.items() if index not in font_lines}
    refined: list[Finding] = []
    facts: list[FactChange] = []
    for index, finding in enumerate(findings):
        if index not in lines:
            refined.append(finding)
            continue
        replacements, changed_facts = _refine_finding(finding, lines[index], is_rehinted=is_rehinted)
        refined += replacements
        facts += changed_facts
    refined = _merge_lines(_identify_typeface(refined), FindingKind.FONT_CHANGED, "in another size or face")
    refined = _merge_lines(refined, FindingKind.GLYPHS_CHANGED, "drawn differently") if is_rehinted else refined
    return sorted(refined, key=_get_order_key), facts


def _get_order_key(finding: Finding) -> tuple[bool, bool, bool]:
    """Order by cause: a new density, then added and removed text, which displaces other elements, then changed text."""
    has_text = bool(finding.old or finding.new)
    return (
        finding.kind != FindingKind.DENSITY_CHANGED,
        not (has_text and finding.kind in (FindingKind.ELEMENT_ADDED, FindingKind.ELEMENT_REMOVED)),
        not (has_text and finding.category == Category.TEXT_CHANGE),
    )


def _identify_typeface(findings: Sequence[Finding]) -> list[Finding]:
    """A new typeface affects different words in each screenshot, so its fingerprint is the change in their width."""
    lines = [finding for finding in findings if finding.fingerprint == _TYPEFACE_FINGERPRINT]
    if not lines:
        return list(findings)
    old_width = sum(line.old_box.width for line in lines if line.old_box)
    new_width = sum(line.box.width for line in lines if line.box)
    fingerprint = compute_fingerprint("typeface", round(math.log(new_width / old_width, _TYPEFACE_WIDTH_STEP_RATIO)))
    return [replace(finding, fingerprint=fingerprint) if finding in lines else finding for finding in findings]


def _merge_lines(findings: Sequence[Finding], kind: FindingKind, description: str) -> list[Finding]:
    """Replace the findings of `kind` with one finding, at the index of the first."""
    lines = [finding for finding in findings if finding.kind == kind]
    if len(lines) < 2:
        return list(findings)
    merged = replace(
        lines[0],
        summary=f"{len(lines):,} lines of text {description}",
        box=Box.union(line.box for line in lines if line.box),
        old_box=Box.union(line.old_box for line in lines if line.old_box),
        fingerprint=compute_fingerprint(sorted({line.fingerprint or "" for line in lines})),
        pending_ocr_sides="both" if any(line.pending_ocr_sides for line in lines) else None,
    )
    return [
        merged if finding is lines[0] else finding
        for finding in findings
        if finding is lines[0] or finding.kind != kind
    ]


def _find_rerasterized_lines(findings: Sequence[Finding], lines: Mapping[int, LinePair]) -> list[tuple[Box, Box]]:
    """Return the old and new box of each line that differs only slightly and has the same text."""
    # The box of a line can contain a changed icon, which OCR does not detect.
    content_boxes = [
        finding.box
        for finding in findings
        if finding.box
        and finding.kind != FindingKind.TEXT_CHANGED_SLIGHTLY
        and finding.category not in (Category.COLOR_CHANGE, Category.PADDING_CHANGE)
    ]
    return [
        (finding.old_box, finding.box)
        for index, line in lines.items()
        if (finding := findings[index]).kind == FindingKind.TEXT_CHANGED_SLIGHTLY and line.is_equal
        if line.confidence >= _MIN_CLEARING_CONFIDENCE
        if finding.old_box and finding.box and not any(map(finding.box.intersects, content_boxes))
    ]


def _restore_file_findings(recomputed: Analysis, original: Analysis) -> Analysis:
    """Add to `recomputed` the findings of `original` that are about the file, such as a mode change."""
    file_findings = [finding for finding in original.findings if finding.category not in IMAGE_CATEGORIES]
    edits = *recomputed.edits, *original.edits[1:]
    return replace(recomputed, findings=(*recomputed.findings, *file_findings), edits=edits)


def _is_rewrapped(lines: Sequence[LinePair]) -> bool:
    """Return whether `lines` have the same text with different line breaks, possibly truncated in one image."""
    old_text, new_text = "".join(line.old for line in lines), "".join(line.new for line in lines)
    shorter, longer = sorted((remove_spaces(old_text), remove_spaces(new_text)), key=len)
    return len(lines) > 1 and not all(line.is_equal for line in lines) and longer.startswith(shorter)


def _refine_finding(finding: Finding, line: LinePair, *, is_rehinted: bool) -> tuple[list[Finding], list[FactChange]]:
    """Return the findings that replace `finding`, and the facts that changed in `line`."""
    is_font_change = finding.kind == FindingKind.FONT_CHANGED
    if line.confidence < (MIN_RELIABLE_CONFIDENCE if is_font_change else MIN_LEGIBLE_CONFIDENCE):
        return [finding], []
    if line.is_equal:
        return [_describe_equal_text(finding, line, is_rehinted=is_rehinted)], []
    if not (line.old and line.new):
        summary = f"{_quote_text(line.old or line.new)} {'removed' if line.old else 'added'}"
        fingerprint = (
            compute_fingerprint(finding.category, line.old, line.new) if line.is_reliable else finding.fingerprint
        )
        return [
            replace(finding, summary=summary, old=line.old or None, new=line.new or None, fingerprint=fingerprint)
        ], []
    diff = diff_texts(line.old, line.new)
    edits = create_edits(diff, generalizes=False)
    is_one_replacement = len(edits) == 1 and edits[0].old.strip() and edits[0].new.strip()
    old, new = (edits[0].old, edits[0].new) if is_one_replacement else (line.old, line.new)
    fingerprint = compute_fingerprint(Category.TEXT_CHANGE, sorted(edit.rules[0].key for edit in edits if edit.rules))
    text_finding = replace(
        finding,
        category=Category.TEXT_CHANGE,
        kind=FindingKind.TEXT_CHANGED,
        summary=format_transition(f'"{old}"', f'"{new}"'),
        old=old,
        new=new,
        fingerprint=fingerprint if line.is_reliable else finding.fingerprint,
    )
    facts = classification.list_changed_facts(classification.classify_edits(diff, edits)) or [
        FactChange("changed", old, new)
    ]
    return [finding, text_finding] if is_font_change else [text_finding], facts


def _describe_equal_text(finding: Finding, line: LinePair, *, is_rehinted: bool) -> Finding:
    is_typeface_change = finding.kind == FindingKind.TEXT_CHANGED_THROUGHOUT
    is_font_change = finding.kind == FindingKind.FONT_CHANGED or (
        is_typeface_change and not (is_rehinted and _has_same_width(finding))
    )
    if not (line.is_reliable and is_font_change):
        return replace(
            finding, kind=FindingKind.GLYPHS_CHANGED, summary=f"{_quote_text(line.new)} is drawn differently"
        )
    return replace(
        finding,
        category=Category.FONT_CHANGE,
        kind=FindingKind.FONT_CHANGED,
        summary=f"{_quote_text(line.new)} in another size or face",
        fingerprint=_TYPEFACE_FINGERPRINT if is_typeface_change else finding.fingerprint,
        pending_ocr_sides=None,
    )


def _quote_text(text: str) -> str:
    return f'"{truncate(text, _MAX_QUOTED_CHARACTERS)}"'
