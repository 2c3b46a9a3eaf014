"""Sample changes for the tests of the reviewer."""

from dataclasses import replace

from support import format_jest

from snaptui.core.categories import Category
from snaptui.core.changes import REGULAR_MODE, WHOLE_FILE, Change, Version
from snaptui.core.edits import Edit, Rule
from snaptui.core.finding_kind import FindingKind
from snaptui.core.findings import Analysis, Finding, Verdict
from snaptui.review.ignores import Ignores
from snaptui.review.state import ReviewState, Scan
from snaptui.scan.listing import Scope

BULK_PATHS = [f"snapshots/bulk_{index:02}.golden" for index in range(6)]
OUTLIER_PATH, UNRELATED_PATH = "snapshots/outlier.golden", "snapshots/mode.golden"
CARDS_PATH = "__snapshots__/Card.test.tsx.snap"
REWORDINGS = [
    ("Our shop is closed on public holidays.", "On public holidays our shop is closed."),
    ("You will get an email when the parcel ships.", "When the parcel ships, you will receive an email."),
    ("The battery cannot be replaced.", "It is not possible to replace the battery."),
    ("We keep your data for 30 days.", "Your data is kept by us for 30 days."),
    ("Please restart the router.", "Please reboot the router."),
    ("The museum opens at 2 PM.", "The museum opens at 14:00."),
    ("Children must be with an adult.", "Children have to be accompanied by an adult."),
]


def write_sample_changes(project):
    """Six changes with the same edit, an outlier with that edit and one of its own, and one unrelated change."""
    old, new = (
        {path: f"retries: {retries}\nprice: {10 + index}\n" for index, path in enumerate(BULK_PATHS)}
        for retries in (3, 5)
    )
    project.commit_and_modify(
        old | {OUTLIER_PATH: "retries: 3\nprice: 40\n", UNRELATED_PATH: "mode: fast\n"},
        new | {OUTLIER_PATH: "retries: 5\nprice: 48\n", UNRELATED_PATH: "mode: slow\n"},
    )
    return project


def format_card(index, name, has_alt):
    alt_line = f'    alt="{name}"\n' if has_alt else ""
    return f'\n<article>\n  <h2>\n    {name}\n  </h2>\n  <img\n{alt_line}    src="card-{index}.png"\n  />\n</article>\n'


def write_card_changes(project):
    """Every card gains its heading as `alt`, except the entry "sold out", which is unchanged."""
    names = ["Head lamp", "Chair", "Head lamp", "Shelf", "Chair", "Head lamp", "Tent"]

    def create_files(has_alt):
        entries = {f"Card > item {index} 1": format_card(index, name, has_alt) for index, name in enumerate(names)}
        return {CARDS_PATH: format_jest(entries | {"Card > sold out 1": format_card(9, "Stove", has_alt=False)})}

    project.commit_and_modify(create_files(has_alt=False), create_files(has_alt=True))
    return project


def create_change(change_id):
    """The path is the part of `change_id` before "@", so "a" and "a@2" are two versions of one snapshot."""
    old, new = Version(REGULAR_MODE, "old"), Version(REGULAR_MODE, change_id)
    return Change(change_id, change_id, change_id.partition("@")[0], WHOLE_FILE, old, new, "working", is_staged=True)


def create_finding(summary, verdict=Verdict.CHANGED, category=Category.VALUE_CHANGE, **fields):
    fields.setdefault("kind", FindingKind.TOKENS_CHANGED)
    return Finding(category, summary, verdict, **fields)


def create_analysis(findings):
    """Each finding gets one edit. Findings with equal summaries get edits with the same rule."""
    summaries = [finding.summary for finding in findings]
    edits = tuple(Edit("", summary, (Rule(summary, summary),), summary, old_offset=0) for summary in summaries)
    return Analysis("text", tuple(replace(finding, edits=(index,)) for index, finding in enumerate(findings)), edits)


def create_state(findings_by_id, accepted_ids=()):
    """Create a state without a repository. A change with an empty list of findings is not analyzed yet."""
    scan = Scan(tuple(map(create_change, findings_by_id)), frozenset(accepted_ids))
    analyses = {change_id: create_analysis(findings) for change_id, findings in findings_by_id.items() if findings}
    return ReviewState(Scope()).with_scan(scan, Ignores(), {}).with_analyses(analyses)
