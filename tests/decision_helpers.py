"""Helpers for tests of accept, reject and undo."""


def match_entry(name):
    """Return a predicate for `Project.decide` that selects the entry `name`."""
    return lambda change: change.part.entry == name


def get_origins_and_accepted_flags(project):
    return [(change["origin"], change["accepted"]) for change in project.check()]


def assert_reject_and_undo_round_trip(project):
    before = project.get_state()
    project.decide("reject")
    assert project.run_git("status", "--porcelain") == b""
    project.undo()
    assert project.get_state() == before
