"""Random sweeps in real repositories, with random sequences of row decisions and undos."""

import json
import random

import pytest
from pattern_helpers import open_queue
from support import format_jest

FIELD_NAMES = ["retries", "timeout", "limit", "depth"]
STEP_COUNT = 8


def format_record(name, values):
    return json.dumps({"name": name, **values}, indent=2)


def write_random_sweeps(project, generator):
    """Modify plain files, entries and pending files. Return the new text of each snapshot by (path, entry)."""
    probabilities = {name: generator.choice([0.3, 0.6, 0.95]) for name in FIELD_NAMES}
    old_texts, new_texts = {}, {}
    for index in range(generator.randint(6, 14)):
        name = f"case{index:02}"
        location = generator.choice(
            [(f"snapshots/{name}.json", None), (f"{name}.approved.json", None), ("entries.snap", name)]
        )
        values = dict.fromkeys(FIELD_NAMES, 10)
        old_texts[location] = format_record(name, values)
        for field_name, probability in probabilities.items():
            if generator.random() < probability:
                values[field_name] = 25 if generator.random() < 0.9 else generator.randint(100, 999)
        new_texts[location] = format_record(name, values)

    def build_files(texts):
        entries = {entry: text for (_, entry), text in texts.items() if entry}
        files = {path: text for (path, entry), text in texts.items() if not entry}
        return files | {"entries.snap": format_jest(entries | {"unchanged": "0"})}

    old_files = build_files(old_texts)
    project.commit_and_modify(
        old_files,
        {
            path.replace(".approved.", ".received."): text
            for path, text in build_files(new_texts).items()
            if text != old_files[path]
        },
    )
    return {location: text for location, text in new_texts.items() if text != old_texts[location]}


def get_location(member):
    return member.item.change.path, member.item.change.part.entry


def list_edits(members):
    return {(get_location(member), edit.location) for member in members for edit in member.edits}


def list_staged_locations(project, new_texts):
    staged = {path: project.read_staged(path).decode() for path in project.list_staged_paths()}
    return {location for location, text in new_texts.items() if text in staged.get(location[0], "")}


def assert_staged_when_complete(project, queue, new_texts, unapproved_edits, rejected):
    """The rows contain exactly `unapproved_edits`, and a change is staged exactly when it has no row."""
    members = [member for row in queue.undecided_rows for member in row.members]
    assert list_edits(members) == unapproved_edits
    assert list_staged_locations(project, new_texts) == new_texts.keys() - rejected - set(map(get_location, members))


@pytest.mark.parametrize("seed", range(12))
def test_random_decisions_stage_only_complete_changes_and_are_undone_exactly(project, seed):
    generator = random.Random(seed)
    new_texts = write_random_sweeps(project, generator)
    review, queue = open_queue(project)
    unapproved_edits, rejected = list_edits(member for row in queue.rows for member in row.members), set()
    undo_stack = []

    def get_state():
        return project.get_state(), [row.id for row in queue.undecided_rows]

    def undo_and_compare():
        nonlocal review, queue, unapproved_edits, rejected
        project.undo()
        review, queue = open_queue(project)
        expected_state, unapproved_edits, rejected = undo_stack.pop()
        assert get_state() == expected_state

    def decide_and_verify(decision, row):
        nonlocal review, queue, unapproved_edits, rejected
        if (selection := queue.select_members(decision, row.members)).is_empty:
            return  # A notice cannot be rejected.
        undo_stack.append((get_state(), unapproved_edits, rejected))
        files_before, staged_before = project.read_files(), list_staged_locations(project, new_texts)
        review.decide(decision, selection, "terminal")
        review, queue = open_queue(project)
        if decision == "accept":
            unapproved_edits = unapproved_edits - list_edits(row.members)
            decided = list_staged_locations(project, new_texts) - staged_before
        else:
            decided = set(map(get_location, row.members))
            unapproved_edits = {edit for edit in unapproved_edits if edit[0] not in decided}
            rejected = rejected | decided
        assert_staged_when_complete(project, queue, new_texts, unapproved_edits, rejected)
        written_paths = {path for path, _ in files_before.items() ^ project.read_files().items()}
        assert {path.replace(".received.", ".approved.") for path in written_paths} <= {path for path, _ in decided}

    for _ in range(STEP_COUNT):
        if undo_stack and (not queue.undecided_rows or generator.random() < 0.3):
            undo_and_compare()
        else:
            decide_and_verify(generator.choice(["accept"] * 3 + ["reject"]), generator.choice(queue.undecided_rows))
    while queue.undecided_rows:
        decide_and_verify("accept", generator.choice(queue.undecided_rows))
    assert list_staged_locations(project, new_texts) == new_texts.keys() - rejected
    assert project.run_git("diff") == project.run_git("ls-files", "--others") == b""
    while undo_stack:
        undo_and_compare()
    assert json.loads(project.read(".git/snaptui/history.json"))["keys"] == []
