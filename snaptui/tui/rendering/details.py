"""The text of the detail panes, and of the main pane when it shows no change."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.cells import chop_cells
from rich.style import StyleType
from rich.text import Text

from snaptui.core.findings import Analysis, FactChange, Finding, Stage
from snaptui.core.text import format_count, make_printable, truncate
from snaptui.formats.discovery import INCLUDE_HINT, SEARCHED_LOCATIONS, UPDATE_SNAPSHOTS_HINT
from snaptui.review.counts import format_verdict
from snaptui.review.items import ReviewItem
from snaptui.review.rows import Example, Member, PatternRow, Section
from snaptui.scan.listing import Scope
from snaptui.tui.queue_layout import Row
from snaptui.tui.rendering.lines import LineSource
from snaptui.tui.rendering.names import get_short_name, truncate_left
from snaptui.tui.rendering.palette import VERDICT_SYMBOLS, Palette

UNCHANGED_SNAPSHOT_MESSAGE = "This snapshot has not changed. Accept dismisses it."

_MAX_LISTED_LINES = 200
_MAX_FACT_CHARACTERS = 80
_MAX_OVERVIEW_FINDINGS = 4
_MIN_VISIBLE_FINDINGS = 3
_MAX_SHORT_SUMMARY_CHARACTERS = 60
_SECTION_DESCRIPTIONS = {
    Section.ANALYSING: "These are waiting for analysis results.",
    Section.REWORDED: "The wording changed, but not the meaning.",
    Section.COSMETIC: "Only encoding or metadata differs.",
    Section.IGNORED: "All their findings have ignored categories.",
    Section.DECIDED: "Press z to undo the last decision.",
}


@dataclass(frozen=True, slots=True)
class PaneContent:
    title: str = ""
    paragraphs: Sequence[Text] = ()
    """A pane without paragraphs is hidden."""
    labels: Sequence[str] = ()
    """If set, each paragraph is a comma-separated list, which is displayed beside its label."""


def _assemble_line(*parts: str | tuple[str, StyleType | None]) -> Text:
    """Like `Text.assemble`, but control characters are replaced by printable symbols."""
    text = Text()
    for part in parts:
        content, style = (part, None) if isinstance(part, str) else part
        text.append(make_printable(content), style)
    return text


def describe_pattern(row: Row, palette: Palette) -> PaneContent:
    if (pattern := row.pattern) is None or row.kind != "pattern":
        return PaneContent()
    if notes := pattern.list_notes():
        paragraphs = [_assemble_line((note, palette.warning)) for note in notes]
        if row.members[0].item.change.is_unchanged and not pattern.decision_state:
            paragraphs.append(_assemble_line((UNCHANGED_SNAPSHOT_MESSAGE, palette.muted)))
        return PaneContent("Exception", paragraphs)
    properties = {name: text for name, text in row.pattern_properties if name != "rule"}
    # The values of added and removed snapshots are their titles, which are long and start with the same path.
    has_title_values = row.members[0].item.change.status != "modified" and "values" in properties
    if has_title_values:
        del properties["values"]
    if has_title_values and not row.is_removal_list:
        names = [get_short_name(member.item.change) for member in row.members[:_MAX_LISTED_LINES]]
        properties["snapshots"] = ", ".join(names)
    # The queue truncates a long summary, and has only the first rules.
    if row.has_rules and (len(pattern.rules) > 1 or len(pattern.summary) > _MAX_SHORT_SUMMARY_CHARACTERS):
        summaries = (rule.summary for rule in pattern.rules[:_MAX_LISTED_LINES])
        properties = {"rules" if len(pattern.rules) > 1 else "rule": ", ".join(summaries), **properties}
    return PaneContent("Pattern", list(map(_assemble_line, properties.values())), list(properties))


def describe_example(row: Row, example: Example, is_selected: bool, palette: Palette) -> list[PaneContent]:
    """Return the meaning, fact and category panes. With `is_selected`, the finding of `example` is pointed at."""
    member, item = example.member, example.member.item
    if (analysis := item.analysis) is None:
        return [PaneContent("Meaning", [_assemble_line(("analyzing…", palette.muted))]), PaneContent(), PaneContent()]
    verdict = _format_verdict(member, palette)
    categories = PaneContent(
        "Categories", list(_format_findings(member, example.finding if is_selected else None, palette))
    )
    # The findings and facts of one example would repeat the summary and the values of a pattern with rules.
    if has_rules := row.kind == "pattern" and row.has_rules:
        style = palette.get_verdict_style(member.verdict)
        categories = PaneContent("Categories", [_assemble_line((name, style)) for name in row.category_names])
    if analysis.content_type == "image":
        difference = PaneContent("Difference", [verdict, *_format_image_scores(analysis, palette)])
        return [difference, PaneContent("Text, vision model", list(_format_image_text(analysis, palette))), categories]
    scores = list(_format_text_scores(item, analysis, palette))
    values = set() if has_rules else {(finding.old, finding.new) for finding in member.findings}
    facts = [
        fact
        for fact in analysis.facts
        if (fact.old, fact.new) in values or (analysis.is_prose and fact.state == "kept")
    ]
    return [
        PaneContent("Meaning", scores and [verdict, *scores]),
        PaneContent("Facts", list(_format_facts(facts, palette))),
        categories,
    ]


def _format_verdict(member: Member, palette: Palette) -> Text:
    label = f"{VERDICT_SYMBOLS[member.verdict]} {format_verdict(member.verdict)}"
    status = member.item.decision_state or ("ignored" if member.item.are_ignored(member.findings) else "")
    text = _assemble_line((label, palette.get_verdict_style(member.verdict)), (f"  {status}", palette.muted))
    text.stylize("bold", 0, len(label))
    return text


def _format_score(name: str, value: float | None, is_pending: bool, palette: Palette) -> Text:
    if value is None:
        return _assemble_line((f"{name:<11}{'…' if is_pending else 'none'}", palette.muted))
    # A score below 1 must not be rounded to 1.000, which means identical.
    return _assemble_line((f"{name:<11}", palette.muted), f"{min(value, 0.999) if value < 1 else value:.3f}")


def _format_text_scores(item: ReviewItem, analysis: Analysis, palette: Palette) -> Iterator[Text]:
    scores, is_pending = analysis.scores, analysis.next_stage is not None
    if is_pending or scores.similarity is not None:
        yield _format_score("similarity", scores.similarity, is_pending, palette)
        yield _format_score("entailment", scores.entailment, is_pending, palette)
    elif analysis.model_error:
        yield _assemble_line((analysis.model_error, palette.warning))
    elif analysis.is_prose:
        yield _assemble_line(("Models are off.", palette.muted))
    if item.change.note:
        yield _assemble_line((item.change.note, palette.warning))


def _format_facts(facts: Sequence[FactChange], palette: Palette) -> Iterator[Text]:
    for fact in facts[:_MAX_LISTED_LINES]:
        old, new = truncate(fact.old or "", _MAX_FACT_CHARACTERS), truncate(fact.new or "", _MAX_FACT_CHARACTERS)
        if fact.state == "changed":
            yield _assemble_line((old, palette.error), " → ", (new, palette.success))
        elif fact.state == "kept":
            yield _assemble_line(old if old == new else f"{old} = {new}", ("  kept", palette.muted))
        else:
            yield _assemble_line((old or new, palette.error if old else palette.success), f"  {fact.state}")


def _format_image_scores(analysis: Analysis, palette: Palette) -> Iterator[Text]:
    pixel_diff, semantic_diff = analysis.scores.pixel_diff, analysis.scores.semantic_diff
    if pixel_diff is not None:
        percentage = "<0.01%" if 0 < pixel_diff < 0.0001 else f"{pixel_diff:.2%}"
        yield _assemble_line(("pixels differ by ", palette.muted), percentage, (" on average", palette.muted))
    if semantic_diff is not None:
        yield _assemble_line(("meaning by ", palette.muted), f"{semantic_diff:.0%}", (" (vlm)", palette.muted))
    else:
        status = "meaning: rating…" if analysis.next_stage == Stage.VLM else "meaning not rated"
        yield _assemble_line((status, palette.muted))


def _format_image_text(analysis: Analysis, palette: Palette) -> Iterator[Text]:
    """Yield the facts that OCR found, then the vision model's description."""
    if analysis.next_stage == Stage.OCR:
        yield _assemble_line(("running OCR…", palette.muted))
    elif analysis.facts:
        yield from _format_facts(analysis.facts, palette)
    if analysis.model_error:
        yield _assemble_line((analysis.model_error, palette.warning))
    elif analysis.explanation is not None:
        yield _assemble_line((f"{analysis.vision_model}: ", palette.muted), analysis.explanation)
        yield _assemble_line((", ".join(analysis.elements), palette.muted))
    elif analysis.next_stage == Stage.VLM:
        yield _assemble_line(("vlm: running…", palette.muted))


def _format_findings(member: Member, selected: Finding | None, palette: Palette) -> Iterator[Text]:
    findings, item = member.rank_findings(), member.item
    is_scrolled = selected in findings and len(findings) > _MIN_VISIBLE_FINDINGS
    first_index = max(0, findings.index(selected) - 1) if selected and is_scrolled else 0
    is_image = item.analysis is not None and item.analysis.content_type == "image"
    for finding in findings[first_index : first_index + _MAX_LISTED_LINES]:
        is_ignored = finding.category in item.ignored_categories
        tags = [*([finding.source] if is_image else []), *(["ignored"] if is_ignored else [])]
        yield _assemble_line(
            "▶ " if finding is selected else "  " if selected else "",
            (finding.category_name, palette.muted if is_ignored else palette.get_verdict_style(finding.verdict)),
            (f" ({', '.join(tags)}) " if tags else " ", palette.muted),
            (finding.summary if finding.source == "measured" else "", palette.muted if is_ignored else None),
        )


def describe_section(row: Row, palette: Palette) -> list[PaneContent]:
    summary = row.section_summary
    description = _assemble_line((_SECTION_DESCRIPTIONS[row.section], palette.muted))
    categories = [_assemble_line(f"{count:>3} ", (name, palette.accent)) for name, count in summary.category_counts]
    return [
        PaneContent("Meaning", [_assemble_line(summary.verdict_counts), description]),
        PaneContent("Facts", list(_format_facts(summary.changed_facts, palette))),
        PaneContent("Categories", categories),
    ]


def render_removals(members: Sequence[Member], palette: Palette, width: int) -> LineSource:
    """List removed snapshots, the entries of a file under its path. A long list has one truncated line for each."""
    name_width = max(2, width - len("- "))

    def render_line(line_index: int) -> Text:
        title = make_printable(members[line_index].item.change.title)
        return Text.assemble(("- ", palette.error), truncate_left(title, name_width))

    if len(members) > _MAX_LISTED_LINES:
        return LineSource(len(members), render_line)
    lines: list[Text] = []
    previous_path = None
    for change in sorted((member.item.change for member in members), key=lambda change: (change.path, change.title)):
        if change.part.entry is not None and change.path != previous_path:
            lines.append(_assemble_line((truncate_left(make_printable(change.path), width), palette.muted)))
        previous_path = change.path
        for index, part in enumerate(chop_cells(make_printable(change.part.entry or change.path), name_width)):
            lines.append(Text.assemble(("  " if index else "- ", palette.error), part))
    return LineSource.from_lines(lines)


def render_overview(patterns: Sequence[PatternRow], palette: Palette, width: int) -> LineSource:
    """List the rows of a section with their findings, to show what a decision on the section would include."""
    line_counts = (1 + min(_count_summaries(pattern), _MAX_OVERVIEW_FINDINGS) for pattern in patterns)
    first_lines = [0, *itertools.accumulate(line_counts)]

    def render_line(line_index: int) -> Text:
        pattern_index = bisect.bisect(first_lines, line_index) - 1
        pattern, finding_index = patterns[pattern_index], line_index - first_lines[pattern_index] - 1
        member, other_count = pattern.representative, len(pattern.members) - 1
        if finding_index < 0:  # The heading of the row.
            text = _assemble_line((truncate_left(get_short_name(member.item.change), width * 2 // 3), "bold"))
            text.append(f" and {format_count(other_count, 'other')}" if other_count else "", palette.muted)
            text.append(f"  {pattern.decision_state}" if pattern.decision_state else "", palette.muted)
        else:
            parts = pattern.rules if pattern.is_described_by_rules else member.rank_findings()
            text = _assemble_line("  ", (parts[finding_index].summary, palette.get_verdict_style(member.verdict)))
            if finding_index + 1 == _MAX_OVERVIEW_FINDINGS < (count := _count_summaries(pattern)):
                text.append(f"  and {count - _MAX_OVERVIEW_FINDINGS} more", palette.muted)
        text.truncate(width, overflow="ellipsis")
        return text

    return LineSource(first_lines[-1], render_line)


def _count_summaries(pattern: PatternRow) -> int:
    return len(pattern.rules if pattern.is_described_by_rules else pattern.representative.findings)


def describe_empty_queue(root: Path, scope: Scope, palette: Palette) -> list[Text]:
    is_restricted = scope.paths or scope.staged or scope.base
    return [
        _assemble_line((f"No goldens have changed{' in the requested scope' if is_restricted else ''}.", "bold")),
        _assemble_line((f"snaptui is watching {root} for these files:", palette.muted)),
        Text(),
        *map(_assemble_line, SEARCHED_LOCATIONS),
        Text(),
        _assemble_line((INCLUDE_HINT, palette.accent)),
        _assemble_line(UPDATE_SNAPSHOTS_HINT),
    ]
