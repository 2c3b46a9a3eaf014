from snaptui.calibration.image_metrics import LabelledAnalysis, Metrics, compute_classification_metrics
from snaptui.core.categories import Category
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, Finding


def create_analysis(measured_category, vlm_category=None):
    findings = [Finding(measured_category, "", kind=FindingKind.NOT_ANALYZED)]
    if vlm_category:
        findings.append(Finding(vlm_category, "", source="vlm", kind=FindingKind.VLM_LABEL))
    return Analysis("image", tuple(findings), frozenset())


def test_metrics_are_computed_for_measured_findings_vlm_labels_and_both():
    metrics = compute_classification_metrics(
        [
            LabelledAnalysis(["TEXT_CHANGE"], [], create_analysis(Category.UNKNOWN, Category.TEXT_CHANGE)),
            LabelledAnalysis(["LAYOUT_CHANGE"], ["PADDING_CHANGE"], create_analysis(Category.PADDING_CHANGE)),
        ]
    )
    # Pair count, hit rate, precision, recall, F1, labels per test, UNKNOWN rate, ignore compliance.
    assert metrics == {
        "measured": Metrics(2, 0.5, 0.5, 0.5, 0.5, 1, 0.5, 0.5),
        "vlm": Metrics(1, 1, 1, 1, 1, 1, 0, 1),
        "both": Metrics(2, 1, 0.667, 1, 0.8, 1.5, 0.5, 0.5),
    }
