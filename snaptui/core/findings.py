"""The result of analyzing a change."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum, auto
from typing import Literal

from snaptui.core.box import Box
from snaptui.core.categories import Category
from snaptui.core.edits import Edit, create_snapshot_edit
from snaptui.core.finding_kind import FindingKind

type ContentType = Literal["text", "image", "binary"]


class Stage(StrEnum):
    """A step of the analysis pipeline. Only DIFF needs no model."""

    DIFF = auto()
    ENTAILMENT = auto()
    OCR = auto()
    VLM = auto()


class Verdict(IntEnum):
    """Ordered by severity."""

    COSMETIC = 0
    REWORDED = 1
    UNSURE = 2
    CHANGED = 3

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, slots=True)
class Finding:
    category: Category
    summary: str
    """Display text. No logic depends on it."""
    verdict: Verdict = Verdict.CHANGED
    old: str | None = None
    new: str | None = None
    line: int | None = None
    """The line number in the displayed new version, from 1."""
    box: Box | None = None
    """The region in the new image."""
    source: Literal["measured", "vlm"] = "measured"
    edits: tuple[int, ...] = ()
    """The indexes in `Analysis.edits` of the edits that this finding explains. If it is empty, it concerns them all."""
    fingerprint: str | None = None
    """Identifies the same difference in other images."""
    values: tuple[str, ...] = ()
    """In an image, each pair of colors or change of a gap. An ignore applies only to values that other tests share."""
    elements_key: str = ""
    """For a color change, equal in the images where elements of the same roles and sizes have it."""
    old_box: Box | None = None
    """The region in the old image. It differs from `box` if the element moved."""
    pending_ocr_sides: Literal["old", "new", "both"] | None = None
    """The boxes that contain text which OCR has not read."""
    vlm_category: str | None = None
    """The vision model's own `UNKNOWN_<reason>` label, for a finding of category UNKNOWN."""
    kind: FindingKind = field(kw_only=True)

    @property
    def category_name(self) -> str:
        """The category as reports display it."""
        return self.vlm_category or self.category.value


@dataclass(frozen=True, slots=True)
class Scores:
    """The field names are part of the JSON report."""

    similarity: float | None = None
    entailment: float | None = None
    pixel_diff: float | None = None
    semantic_diff: float | None = None


@dataclass(frozen=True, slots=True)
class FactChange:
    state: Literal["changed", "removed", "added", "kept"]
    old: str | None
    new: str | None


@dataclass(frozen=True, slots=True)
class Analysis:
    content_type: ContentType
    findings: tuple[Finding, ...]
    edits: tuple[Edit, ...]
    """They cover the whole difference. For text, they start with one for each difference of the text diff."""
    scores: Scores = field(default_factory=Scores)
    facts: tuple[FactChange, ...] = ()
    next_stage: Stage | None = None
    """The stage that can refine this result."""
    is_prose: bool = False
    vision_model: str | None = None
    """The name of the model that wrote `explanation`, `elements` and the findings whose source is `vlm`."""
    explanation: str | None = None
    """The vision model's description of the change."""
    elements: tuple[str, ...] = ()
    """The UI elements that the vision model names as affected."""
    model_error: str | None = None
    """Why a stage failed, and how to fix that."""

    @property
    def verdict(self) -> Verdict:
        return get_worst_verdict(self.findings)


def get_worst_verdict(findings: Iterable[Finding]) -> Verdict:
    return max((finding.verdict for finding in findings), default=Verdict.CHANGED)


def create_unexplained_analysis(
    content_type: ContentType, summary: str, edit_fingerprint: str, kind: FindingKind = FindingKind.NOT_ANALYZED
) -> Analysis:
    """Return an analysis with one finding, of a category that cannot be ignored."""
    category = Category.UNKNOWN if content_type == "image" else Category.OTHER
    return Analysis(content_type, (Finding(category, summary, kind=kind),), (create_snapshot_edit(edit_fingerprint),))


def add_finding(analysis: Analysis, finding: Finding, edit: Edit) -> Analysis:
    """Return `analysis` with `edit` appended, and with `finding` to explain it."""
    linked = replace(finding, edits=(len(analysis.edits),))
    return replace(analysis, findings=(*analysis.findings, linked), edits=(*analysis.edits, edit))
