"""Detecting renames, and deciding the removal and the addition together."""

from support import (
    format_jest,
)

from snaptui.decisions.selection import Selection
from snaptui.review.review import Review


def test_rejecting_the_addition_of_a_rename_also_restores_the_old_path(project):
    project.commit_and_modify({"old/a.golden": "same"}, {"old/a.golden": None, "new/a.golden": "same"})
    added, removed = project.check()
    assert (added["renamed_from"], removed["status"], added["group"]) == ("old/a.golden", "removed", removed["group"])
    project.run("reject", added["id"], "--yes")
    assert list(project.read_files()) == ["old/a.golden"]


def test_equal_trivial_snapshots_are_not_linked_as_a_rename(project):
    old = {
        "a.snap": format_jest({"kept": 1, "can delete": "true"}),
        "b.snap": format_jest({"kept": 1}),
        "x/a.golden": "",
    }
    project.commit_and_modify(
        old,
        {
            "a.snap": format_jest({"kept": 1}),
            "b.snap": format_jest({"kept": 1, "is empty": "true"}),
            "x/a.golden": None,
            "y/b.golden": "",
        },
    )
    assert [change["renamed_from"] for change in project.check()] == [None] * 4


def test_rename_is_rejected_completely_while_its_removal_is_still_deferred(project):
    modified_paths = [f"goldens/m{index:03}.txt" for index in range(250)]
    old = dict.fromkeys(modified_paths, "old\n") | {"goldens/z.txt": "moved\n"}
    project.commit_and_modify(
        old, dict.fromkeys(modified_paths, "new\n") | {"goldens/z.txt": None, "goldens/a.txt": "moved\n"}
    )
    full_review = project.open_review()
    review = Review(full_review.repo, full_review.config, full_review.scope, eager=False)
    assert len(review.changes) < len(full_review.changes)
    review.decide("reject", Selection([review.list_items()[0].change]), "terminal")
    assert (project.root / "goldens/z.txt").read_text() == "moved\n" and not (project.root / "goldens/a.txt").exists()
    assert review.changes.keys() < full_review.changes.keys() and len(review.changes) == len(modified_paths)
