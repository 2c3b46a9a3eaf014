"""Immutability of the review state, and results that arrive after it has changed."""

from pattern_helpers import BOTH_PATHS, open_queue, write_overlapping_sweeps

from snaptui.decisions.selection import Selection
from snaptui.review.rows import Section

PATH = BOTH_PATHS[0]


def test_analysis_results_create_new_state_and_leave_old_state_unchanged(project):
    analyses = open_queue(write_overlapping_sweeps(project))[0].state.analyses
    old_state = project.open_review(paths=[PATH]).state
    new_state = old_state.with_analyses(analyses)
    [change_id] = old_state.changes
    assert [item.analysis for item in old_state.list_items()] == [None]
    assert [item.analysis for item in new_state.list_items()] == [analyses[change_id]]


def test_poll_result_that_predates_decision_is_discarded(project):
    review = write_overlapping_sweeps(project).open_review()
    poll_result = review.poll_changes()
    review.decide("accept", Selection(review.list_changes_under(PATH)), "terminal")
    assert not review.apply_poll_result(poll_result)
    assert [item.change.path for item in review.list_items() if item.decision_state] == [PATH]


def test_poll_keeps_state_when_golden_is_rewritten_with_same_bytes(project):
    review = write_overlapping_sweeps(project).open_review()
    initial_state = review.state
    project.write({PATH: project.read(PATH)})
    assert not review.apply_poll_result(review.poll_changes())
    assert review.state is initial_state


def test_pattern_is_provisional_and_has_no_notice_while_goldens_are_deferred(project, monkeypatch):
    monkeypatch.setattr("snaptui.review.review._PARTIAL_SCAN_GOLDEN_COUNT", 4)
    review, queue = open_queue(write_overlapping_sweeps(project), eager=False)
    assert review.state.scan.deferred_listing
    assert {row.section for row in queue.rows if row.kind == "recurring"} == {Section.ANALYSING}
    assert not any(member.item.change.is_unchanged for row in queue.rows for member in row.members)


def test_change_that_was_selected_before_its_analysis_is_accepted_whole(project):
    [row] = write_overlapping_sweeps(project).open_review(paths=[PATH]).build_queue().rows
    selection = open_queue(project)[1].select_members("accept", row.members)
    assert ([change.path for change in selection.changes], selection.partial_changes) == ([PATH], [])
