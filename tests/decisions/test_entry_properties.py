"""Random sequences of decisions on the entries of one file, in a real repository."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import LAYOUTS, entry_sets
from support import (
    Project,
)

from snaptui.decisions.selection import Selection
from snaptui.formats.document import parse_document
from snaptui.formats.registry import FORMATS

for_each_layout = pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.name)
with_fewer_examples = settings(max_examples=max(10, settings().max_examples // 25))


def create_project(directory, layout, old, new):
    project = Project.create(Path(directory, "project"))
    project.commit({layout.path: layout.serialize(old)} if old else {})
    if old or new:
        project.write({layout.path: layout.serialize(new) if new else None})
    return project


def read_entries(project, layout):
    """Return the entries of the staged file and of the working file."""
    file = project.root / layout.path
    contents = (
        project.run_git("cat-file", "blob", f":0:{layout.path}", check=False),
        file.exists() and file.read_bytes(),
    )
    return [parse_document(FORMATS[layout.format], data).entries if data else {} for data in contents]


def copy_entries(target, source, keys):
    """Return `target` with the entries in `keys` taken from `source`, or removed if `source` lacks them."""
    kept = {key: value for key, value in target.items() if key not in keys}
    return kept | {key: source[key] for key in keys if key in source}


@for_each_layout
@with_fewer_examples
@given(old=entry_sets(), new=entry_sets(), data=st.data())
def test_decision_changes_only_its_entries_and_undo_restores_every_byte(layout, old, new, data):
    with tempfile.TemporaryDirectory() as directory:
        project = create_project(directory, layout, old, new)
        baseline, previous_states = read_entries(project, layout)[0], []
        for step in data.draw(st.lists(st.sampled_from(["accept", "reject", "undo"]), min_size=2, max_size=6)):
            review = project.open_review()
            if step == "undo" and previous_states:
                review.undo()
                assert project.get_state() == previous_states.pop()
            elif step != "undo" and review.changes:
                change = review.changes[data.draw(st.sampled_from(sorted(review.changes)))]
                keys = {
                    candidate.part.entry
                    for candidate in review.changes.values()
                    if (candidate.primary_change_id or candidate.id) == (change.primary_change_id or change.id)
                }
                previous_states.append(project.get_state())
                staged, working = read_entries(project, layout)
                review.decide(step, Selection([change]), "terminal")
                expected = [copy_entries(staged, working, keys), working]
                if step == "reject":
                    expected = [copy_entries(staged, baseline, keys), copy_entries(working, baseline, keys)]
                assert read_entries(project, layout) == expected
        while previous_states:
            project.undo()
            assert project.get_state() == previous_states.pop()


@for_each_layout
@with_fewer_examples
@given(old=entry_sets(), new=entry_sets(), decision=st.sampled_from(["accept", "reject"]), data=st.data())
def test_deciding_every_entry_in_any_order_equals_deciding_the_whole_file(layout, old, new, decision, data):
    with tempfile.TemporaryDirectory() as directory:
        project = create_project(directory, layout, old, new)
        review, files = project.open_review(), project.read_files()
        for _ in range(20):  # The limit makes a decision without effect fail the test instead of looping.
            if undecided := [item.change for item in review.list_items() if not item.decision_state]:
                review.decide(
                    decision, Selection([undecided[data.draw(st.integers(0, len(undecided) - 1))]]), "terminal"
                )
        assert all(item.decision_state for item in project.open_review().list_items())
        if decision == "accept":
            assert (project.read_files(), project.run_git("diff"), project.run_git("ls-files", "-o")) == (
                files,
                b"",
                b"",
            )
        else:
            assert project.run_git("status", "--porcelain") == b""
