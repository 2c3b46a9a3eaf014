"""The diff stage, which runs first on every change. It uses no model, and clears nothing that a model could flag."""

import hashlib
from dataclasses import replace

from snaptui.analysis.text import compare
from snaptui.analysis.text.rules.new_snapshots import match_same_type
from snaptui.core.categories import Category
from snaptui.core.changes import SYMLINK_MODE, compute_fingerprint
from snaptui.core.edits import Edit, Rule, create_snapshot_edit
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, ContentType, Finding, Verdict, add_finding, create_unexplained_analysis
from snaptui.core.text import format_count, truncate
from snaptui.formats.conflicts import CONFLICT_MARKERS_SUMMARY, adds_conflict_markers
from snaptui.formats.presentation import SnapshotPair, detect_content_type, extract_display_texts

_REMOVED = Rule("removed", "snapshots removed")
_SAME_DRAWING = Rule("same drawing", "SVG source changed, with the same drawing")


def analyze_diff(pair: SnapshotPair) -> Analysis:
    content_type = detect_content_type(pair)
    if pair.old is None or pair.new is None:
        return _analyze_added_or_removed(pair, content_type)
    if pair.old == pair.new:
        analysis = Analysis(content_type, (), ())
    elif content_type == "text":
        comparison = compare.compare_texts(pair)
        analysis = compare.build_diff_analysis(comparison)
        if comparison.texts.syntax == "xml" and pair.path.lower().endswith(".svg"):
            analysis = _join_same_drawing(analysis, pair.old, pair.new)
    elif content_type == "image":
        from snaptui.analysis.image.compare import compare_images

        analysis = compare_images(pair.old, pair.new)
    else:
        summary = f"not UTF-8 text, so not compared: {len(pair.old):,} → {format_count(len(pair.new), 'byte')}"
        analysis = create_unexplained_analysis(content_type, summary, _compute_content_fingerprint(pair))
    return add_mode_finding(analysis, pair)


def _join_same_drawing(analysis: Analysis, old_svg: bytes, new_svg: bytes) -> Analysis:
    """If the SVGs draw the same, return `analysis` with one rule for all its edits."""
    from snaptui.analysis.image.svg_comparison import has_same_drawing

    if not has_same_drawing(old_svg, new_svg):
        return analysis
    edits = (edit._replace(rules=(_SAME_DRAWING,), before=(), after=()) for edit in analysis.edits)
    return replace(analysis, edits=tuple(edits))


def add_mode_finding(analysis: Analysis, pair: SnapshotPair) -> Analysis:
    """Return `analysis` with one more finding if the file mode of `pair` changed."""
    old, new = pair.modes
    if old == new:
        return analysis
    kind = FindingKind.MODE_CHANGED
    if SYMLINK_MODE in pair.modes:
        summary = "file → symlink" if new == SYMLINK_MODE else "symlink → file"
        finding = Finding(Category.STRUCTURE_CHANGE, summary, kind=kind)
    else:
        finding = Finding(Category.METADATA, f"mode {old} → {new}", Verdict.COSMETIC, old, new, kind=kind)
    return add_finding(analysis, finding, create_snapshot_edit(f"mode {old} {new}", summary=finding.summary))


def _compute_content_fingerprint(pair: SnapshotPair) -> str:
    digests = (data and hashlib.sha256(data).hexdigest() for data in (pair.old, pair.new))
    return compute_fingerprint(*digests, pair.modes)


def _analyze_added_or_removed(pair: SnapshotPair, content_type: ContentType) -> Analysis:
    is_added = pair.old is None
    fingerprint = _compute_content_fingerprint(pair)
    summary = "added" if is_added else "removed"
    generalizations: list[Rule] = []
    if content_type == "text":
        texts = extract_display_texts(pair)
        text = texts.new if is_added else texts.old
        summary += f", {format_count(len(text.splitlines()), 'line')}"
        if text.strip() and texts.syntax != "ansi":
            summary += f": {truncate(' '.join(text[:200].split()), 60)}"
        if pair.format:  # An entry's bytes include its name, which must not affect grouping.
            fingerprint = compute_fingerprint(is_added, text)
        generalizations += match_same_type(text)
        if adds_conflict_markers(None, pair.new):
            summary = f"added, with {CONFLICT_MARKERS_SUMMARY}"
            return create_unexplained_analysis(content_type, summary, fingerprint, FindingKind.MERGE_CONFLICT)
    elif content_type == "image" and pair.new is not None:
        from snaptui.analysis.image.pixels import find_image_problem

        if problem := find_image_problem(pair.new):
            return create_unexplained_analysis(
                content_type, f"added, but {problem}", fingerprint, FindingKind.SNAPSHOT_ADDED
            )
    category = Category.ADDITION if is_added else Category.OMISSION
    kind = FindingKind.SNAPSHOT_ADDED if is_added else FindingKind.SNAPSHOT_REMOVED
    finding = Finding(Category.CONTENT_CHANGE if content_type == "image" else category, summary, kind=kind)
    rules = (Rule(fingerprint), *generalizations) if is_added else (_REMOVED,)
    return Analysis(content_type, (finding,), (Edit("", fingerprint, rules),))
