"""Selection, folding, marking and skipping, without a repository or a running app."""

from reviewer_samples import create_finding, create_state

from snaptui.core.findings import Verdict
from snaptui.review.pattern_finder import PatternFinder
from snaptui.review.queue import build_queue
from snaptui.review.rows import Section
from snaptui.tui.queue_layout import build_layout
from snaptui.tui.queue_model import QueueModel

FINDINGS_BY_ID = {
    "a": [create_finding("a")],
    "b": [create_finding("b")],
    "member1": [create_finding("shared")],
    "member2": [create_finding("shared")],
    "cosmetic": [create_finding("cosmetic", Verdict.COSMETIC)],
}


def create_layout(added=None, removed_ids=(), accepted_ids=(), query=""):
    findings_by_id = {key: findings for key, findings in FINDINGS_BY_ID.items() if key not in removed_ids}
    state = create_state(findings_by_id | (added or {}), accepted_ids)
    return build_layout(state, build_queue(state, PatternFinder()), query)


def get_selected_ids(queue):
    return [member.item.change.id for member in queue.selected_members]


def get_marked_ids(queue):
    return {member.item.change.id for member in queue.marked_members.values()}


def get_summaries(members):
    return sorted({edit.summary for member in members for edit in member.edits})


def create_findings(*summaries):
    return list(map(create_finding, summaries))


def create_overlap_layout(is_shared_edit_recurring):
    """Change "a" has an own edit and the edit "shared", which is in its own row unless other changes have it too."""
    others = {f"member{index}": create_findings("shared") for index in range(1, 7)} if is_shared_edit_recurring else {}
    return create_layout({"a": create_findings("a", "shared"), **others}, removed_ids=["member1", "member2"])


def create_queue(*selected_ids):
    queue = QueueModel(create_layout())
    queue.select_changes(set(selected_ids))
    return queue


def test_first_change_is_selected_and_patterns_and_cosmetic_section_start_folded():
    queue = create_queue()
    assert [row.kind for row in queue.visible_rows] == ["pattern", "pattern", "pattern", "section"]
    assert get_selected_ids(queue) == ["a"]


def test_empty_queue_has_no_selection_after_any_operation():
    queue = QueueModel(create_layout(removed_ids=FINDINGS_BY_ID))
    for operation in queue.toggle_fold, queue.fold_row, queue.unfold_row, queue.toggle_mark, queue.skip_selection:
        operation()
    assert (queue.selected_row, queue.previewed_item, queue.marked_members) == (None, None, {})


def test_selected_index_is_clamped_to_visible_rows():
    queue = create_queue()
    queue.select_index(100)
    assert queue.selected_row.section is Section.COSMETIC and queue.previewed_item is None
    queue.select_index(-100)
    assert queue.selected_index == 0


def test_folding_member_folds_and_selects_its_pattern():
    queue = create_queue("member2")
    queue.fold_row()
    assert queue.selected_row.kind == "pattern" and not queue.is_unfolded(queue.selected_row)


def test_folding_row_of_section_folds_and_selects_the_section():
    queue = create_queue("cosmetic")
    queue.fold_row()
    assert queue.selected_row is queue.visible_rows[-1] and queue.selected_row.kind == "section"


def test_selection_follows_change_into_folded_section():
    queue = create_queue("b")
    queue.update_layout(create_layout({"b": [create_finding("b", Verdict.REWORDED)]}))
    assert (get_selected_ids(queue), queue.selected_row.section) == (["b"], Section.REWORDED)
    assert not queue.is_selection_stale


def test_selection_is_stale_when_pattern_has_other_edits_for_the_same_changes():
    queue = create_queue("member1", "member2")
    queue.update_layout(create_layout(dict.fromkeys(["member1", "member2"], create_findings("refined"))))
    assert get_selected_ids(queue) == ["member1", "member2"] and queue.is_selection_stale


def test_selection_is_stale_when_its_row_gains_an_edit_of_the_same_change():
    queue = QueueModel(create_overlap_layout(is_shared_edit_recurring=True))
    queue.select_changes({"a"})
    assert get_summaries(queue.selected_members) == ["a"]
    queue.update_layout(create_overlap_layout(is_shared_edit_recurring=False))
    assert get_summaries(queue.selected_members) == ["a", "shared"] and queue.is_selection_stale


def test_selection_stays_valid_when_its_row_loses_an_edit():
    queue = QueueModel(create_overlap_layout(is_shared_edit_recurring=False))
    queue.select_changes({"a"})
    queue.update_layout(create_overlap_layout(is_shared_edit_recurring=True))
    assert get_summaries(queue.selected_members) == ["a"] and not queue.is_selection_stale


def test_section_excludes_edit_that_joined_it_from_a_change_that_it_already_listed():
    def create_cosmetic_layout(verdict):
        members = {f"member{index}": [create_finding("shared", verdict)] for index in range(1, 7)}
        findings = [create_finding("cosmetic", Verdict.COSMETIC), create_finding("shared", verdict)]
        return create_layout({"cosmetic": findings, **members})

    queue = QueueModel(create_cosmetic_layout(Verdict.CHANGED))
    queue.select_index(len(queue.visible_rows))
    queue.update_layout(create_cosmetic_layout(Verdict.COSMETIC))
    assert get_summaries(queue.selected_row.members) == ["cosmetic", "shared"]
    assert get_summaries(queue.selected_members) == ["cosmetic"]


def test_unanalyzed_change_stays_selected_by_itself_after_it_joins_a_pattern():
    queue = QueueModel(create_layout({"member3": []}))
    queue.select_changes({"member3"})
    queue.update_layout(create_layout({"member3": create_findings("shared")}))
    assert (queue.selected_row.kind, get_selected_ids(queue), queue.is_selection_stale) == (
        "change",
        ["member3"],
        False,
    )


def test_mark_of_unanalyzed_change_covers_its_edits_in_every_row():
    queue = QueueModel(create_layout({"a": []}))
    queue.select_changes({"a"})
    queue.toggle_mark()
    queue.update_layout(create_overlap_layout(is_shared_edit_recurring=True))
    selection = queue.layout.queue.select_members("accept", queue.marked_members.values())
    assert [change.id for change in selection.changes] == ["a"] and not selection.partial_changes


def test_mark_is_removed_when_its_row_gains_an_edit():
    queue = QueueModel(create_overlap_layout(is_shared_edit_recurring=True))
    queue.select_changes({"a"})
    queue.toggle_mark()
    queue.select_changes({"b"})
    queue.update_layout(create_overlap_layout(is_shared_edit_recurring=False))
    assert not queue.marked_members and queue.is_selection_stale


def test_advance_reports_only_a_next_row_that_gained_edits():
    for added, has_new_edits in ({}, False), ({"b": create_findings("b", "another")}, True):
        queue = create_queue("a")
        assert queue.advance_selection(create_layout(added, accepted_ids=["a"])) is has_new_edits
        assert get_selected_ids(queue) == ["b"]


def test_update_at_top_reports_a_new_top_row_and_is_stale_only_after_a_rewrite():
    queue = QueueModel(create_layout({"a": []}))
    assert queue.update_layout_at_top(create_layout())
    assert not queue.update_layout_at_top(create_layout())
    assert get_selected_ids(queue) == ["a"] and not queue.is_selection_stale
    for findings in [], create_findings("rewritten"):
        queue.update_layout_at_top(create_layout({"a@2": findings}, removed_ids=["a"]))
        assert queue.is_selection_stale


def test_new_member_is_excluded_until_pattern_is_selected_again():
    queue = create_queue("member1", "member2")
    queue.update_layout(create_layout({"member3": [create_finding("shared")]}))
    assert get_selected_ids(queue) == ["member1", "member2"]
    queue.select_index(queue.selected_index)
    assert get_selected_ids(queue) == ["member1", "member2", "member3"]


def test_rewritten_snapshot_stays_selected_but_is_stale():
    queue = create_queue("a")
    queue.update_layout(create_layout({"a@2": []}, removed_ids=["a"]))
    assert get_selected_ids(queue) == ["a@2"] and queue.is_selection_stale


def test_selection_is_stale_when_last_marked_change_disappears():
    queue = create_queue("a")
    queue.toggle_mark()
    queue.select_changes({"b"})
    queue.update_layout(create_layout(removed_ids=["a"]))
    assert get_selected_ids(queue) == ["b"] and not queue.marked_members and queue.is_selection_stale


def test_partly_marked_pattern_is_marked_completely_then_unmarked():
    queue = create_queue("member1")
    queue.toggle_mark()
    queue.fold_row()
    queue.toggle_mark()
    assert get_marked_ids(queue) == {"member1", "member2"}
    queue.toggle_mark()
    assert get_marked_ids(queue) == set()


def test_skipped_rows_are_selected_again_only_after_all_others():
    queue, selections = create_queue(), []
    for _ in range(4):
        queue.skip_selection()
        selections.append(get_selected_ids(queue))
    assert selections == [["b"], ["member1", "member2"], ["cosmetic"], ["a"]]


def test_advance_prefers_earlier_change_to_later_cosmetic_section():
    queue = create_queue("member1", "member2")
    queue.advance_selection(create_layout(accepted_ids=["member1", "member2"]))
    assert get_selected_ids(queue) == ["a"]


def test_advance_from_member_stays_in_its_pattern():
    queue = create_queue("member1")
    queue.advance_selection(create_layout(accepted_ids=["member1"]))
    assert (get_selected_ids(queue), queue.selected_row.section) == (["member2"], Section.REVIEW)


def test_filter_unfolds_sections_and_keeps_totals():
    queue = create_queue()
    queue.apply_filter(create_layout(query="cosmetic"))
    assert queue.selected_row.kind == "pattern" and queue.filtered_members == list(queue.selected_members)
    assert queue.layout.totals.change_count == len(FINDINGS_BY_ID)
