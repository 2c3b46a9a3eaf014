"""The outcome of each decision, computed from in-memory goldens without a repository."""

import hashlib

import pytest
from support import format_jest

from snaptui.core.changes import EXECUTABLE_MODE, REGULAR_MODE, Version
from snaptui.decisions.plan import Outcome, plan_accept, plan_leave_out, plan_reject
from snaptui.scan.golden import Golden

PENDING_PATH = "a.snap.new"


def create_version(content, mode=REGULAR_MODE):
    """`content` is a file's text, a dict of Jest entries, or None for a missing file."""
    if content is None:
        return None
    data = (format_jest(content) if isinstance(content, dict) else content).encode()
    return Version(mode, hashlib.sha256(data).hexdigest(), data)


def create_golden(base, staged, working, pending=None):
    golden = Golden("a.snap", create_version(base), create_version(staged), create_version(working))
    if pending is not None:
        golden.pending[PENDING_PATH] = create_version(pending)
    golden.split_entries({version.digest: version.data for version in golden.list_versions()})
    return golden


def create_outcome(staged, working, pending=None):
    pending_versions = {path: create_version(content) for path, content in (pending or {}).items()}
    return Outcome(create_version(staged), create_version(working), pending_versions)


def select_changes(golden, origin, entry=None):
    """Return the one change of `entry`, or of the whole file, that has `origin`, as a list."""
    changes = golden.list_changes(staged_only=origin == "staged")
    [change] = (change for change in changes if (change.origin, change.part.entry) == (origin, entry))
    return [change]


@pytest.mark.parametrize(("old", "new"), [("1", "2"), (None, "2"), ("1", None)], ids=["modified", "added", "removed"])
def test_accept_stages_the_working_version_and_reject_restores_the_baseline(old, new):
    golden = create_golden(base=old, staged=old, working=new)
    changes = select_changes(golden, "working")
    assert plan_accept(golden, changes) == create_outcome(staged=new, working=new)
    assert plan_reject(golden, changes, approvals=()) == create_outcome(staged=old, working=old)


def test_accept_stages_a_mode_change():
    executable = create_version("1", EXECUTABLE_MODE)
    golden = Golden("a.snap", create_version("1"), create_version("1"), executable)
    assert plan_accept(golden, select_changes(golden, "working")).staged == executable


def test_accepting_a_staged_version_keeps_a_different_working_version():
    golden = create_golden(base="1", staged="2", working="3")
    assert plan_accept(golden, select_changes(golden, "staged")) == create_outcome(staged="2", working="3")


def test_rejecting_a_staged_version_keeps_a_different_working_version():
    golden = create_golden(base="1", staged="2", working="3")
    assert plan_reject(golden, select_changes(golden, "staged"), ()) == create_outcome(staged="1", working="3")


@pytest.mark.parametrize(("is_approved", "expected"), [(True, "2"), (False, "1")])
def test_reject_restores_the_staged_version_only_if_it_is_approved(is_approved, expected):
    golden = create_golden(base="1", staged="2", working="3")
    approvals = {change.approval_key for change in select_changes(golden, "staged") if is_approved}
    assert plan_reject(golden, select_changes(golden, "working"), approvals) == create_outcome(expected, expected)


def test_rejecting_the_approved_version_itself_restores_the_baseline():
    golden = create_golden(base="1", staged="2", working="2")
    [change] = select_changes(golden, "working")
    assert plan_reject(golden, [change], {change.approval_key}) == create_outcome(staged="1", working="1")


def test_decision_on_one_entry_keeps_the_other_entries():
    old, new = {"a": 1, "b": 1}, {"a": 2, "b": 2}
    golden = create_golden(base=old, staged=old, working=new)
    changes = select_changes(golden, "working", "a")
    assert plan_accept(golden, changes) == create_outcome(staged={"a": 2, "b": 1}, working=new)
    assert plan_reject(golden, changes, ()) == create_outcome(staged=old, working={"a": 1, "b": 2})


def test_rejecting_the_only_entry_of_an_added_file_deletes_the_file():
    golden = create_golden(base=None, staged=None, working={"a": 1})
    assert plan_reject(golden, select_changes(golden, "working", "a"), ()) == create_outcome(None, None)


def test_leave_out_unstages_one_entry_and_keeps_the_working_file():
    new = {"a": 2, "b": 2}
    golden = create_golden(base={"a": 1, "b": 1}, staged=new, working=new)
    assert plan_leave_out(golden, select_changes(golden, "staged", "a")) == create_outcome({"a": 1, "b": 2}, new)


def test_pending_file_is_deleted_by_accept_and_by_reject():
    golden = create_golden(base="1", staged="1", working="1", pending="2")
    changes = select_changes(golden, "pending")
    assert plan_accept(golden, changes) == create_outcome("2", "2", {PENDING_PATH: None})
    assert plan_reject(golden, changes, ()) == create_outcome("1", "1", {PENDING_PATH: None})


def test_pending_file_is_kept_while_it_has_an_undecided_entry():
    old, new = {"a": 1, "b": 1}, {"a": 2, "b": 2}
    golden = create_golden(base=old, staged=old, working=old, pending=new)
    changes = select_changes(golden, "pending", "a")
    assert plan_accept(golden, changes) == create_outcome({"a": 2, "b": 1}, {"a": 2, "b": 1}, {PENDING_PATH: new})
    assert plan_reject(golden, changes, ()) == create_outcome(old, old, {PENDING_PATH: {"a": 1, "b": 2}})


def test_rejected_working_entry_is_also_reverted_in_the_pending_file():
    old = {"a": 1, "b": 1}
    golden = create_golden(base=old, staged=old, working={"a": 2, "b": 1}, pending={"a": 2, "b": 2})
    outcome = plan_reject(golden, select_changes(golden, "working", "a"), ())
    assert outcome == create_outcome(old, old, {PENDING_PATH: {"a": 1, "b": 2}})
