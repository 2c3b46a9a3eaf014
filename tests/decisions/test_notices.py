"""An exception in an unchanged snapshot."""

import pytest
from pattern_helpers import decide_row, format_card, list_rows, write_sweep_with_notice

NOTICE_PATH = "snapshots/7.html"


@pytest.fixture
def sweep(project):
    return write_sweep_with_notice(project)


def list_exception_titles(project):
    return [row.title for row in list_rows(project) if row.kind == "exception"]


def test_dismissing_notice_writes_nothing_and_undo_restores_it(sweep):
    initial_state, notice = sweep.get_state(), list_rows(sweep)[0]
    assert "Dismissed 1 notice" in sweep.run("accept", notice.id, "--yes").stdout
    assert list_exception_titles(sweep) == [] and sweep.get_state() == initial_state
    assert "Undid: dismiss 1 notice." in sweep.run("undo").stdout
    assert list_exception_titles(sweep) == [NOTICE_PATH]


def test_rejecting_notice_does_nothing_and_explains_why(sweep):
    assert "has not changed" in sweep.run("reject", list_rows(sweep)[0].id, "--yes").stdout
    assert list_exception_titles(sweep) == [NOTICE_PATH]
    assert sweep.run("log").stdout == "No decisions yet.\n"


def test_dismissed_notice_does_not_approve_later_change_of_its_snapshot(sweep):
    decide_row(sweep, "accept", "lacks")
    sweep.write({NOTICE_PATH: format_card(7).replace("Product", "Item")})
    [row] = [row for row in list_rows(sweep) if row.kind == "exception"]
    assert (row.title, row.edit_count) == (NOTICE_PATH, 1)


def test_rejected_member_does_not_become_a_notice_or_hide_one(sweep):
    sweep.decide("reject", lambda change: change.path == "snapshots/0.html")
    assert list_exception_titles(sweep) == [NOTICE_PATH]
    sweep.write({NOTICE_PATH: format_card(7, 'loading="lazy"')})
    assert list_exception_titles(sweep) == []


def test_notice_remains_after_sweep_is_accepted_and_fails_neither_check_nor_hook(sweep):
    sweep.run("accept", "--all", "--yes")
    assert f"{NOTICE_PATH} (exception)" in sweep.run("check", "--no-models", "--fail-on", "any").stdout
    sweep.run("hook", "run")
