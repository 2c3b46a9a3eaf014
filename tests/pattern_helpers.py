"""Helpers for tests that decide the rows of the queue in a real repository."""

import json
from contextlib import closing

OLD_SETTINGS = {"retries": 3, "region": "east", "timeout": 30}
NEW_SETTINGS = {"retries": 5, "region": "west", "timeout": 45}
# It separates the fields, so that the text around an edit is equal in all snapshots.
PADDING = "one two three four five six seven eight nine"
RETRIES_PATHS, BOTH_PATHS, REGION_PATHS = (
    [f"snapshots/{name}/{index}.json" for index in range(3)] for name in ("retries", "both", "region")
)
SWEEP_PATHS = sorted(RETRIES_PATHS + BOTH_PATHS + REGION_PATHS)


def format_settings(name, *updated_keys, **values):
    """Return JSON in which each of `updated_keys` has its new value."""
    settings = OLD_SETTINGS | {key: NEW_SETTINGS[key] for key in updated_keys} | values
    record = {"name": name}
    for key, value in settings.items():
        record |= {f"about_{key}": PADDING, key: value}
    return json.dumps(record, indent=2) + "\n"


def build_sweep_files():
    """Return the new files of two sweeps, `retries` and `region`, which overlap in BOTH_PATHS."""
    return {
        path: format_settings(path, *keys)
        for paths, keys in (
            (RETRIES_PATHS, ["retries"]),
            (BOTH_PATHS, ["retries", "region"]),
            (REGION_PATHS, ["region"]),
        )
        for path in paths
    }


def write_overlapping_sweeps(project):
    project.commit_and_modify({path: format_settings(path) for path in SWEEP_PATHS}, build_sweep_files())
    return project


def open_queue(project, **options):
    """Return a review whose diff stage has finished, and its queue."""
    with closing(project.open_review(**options)) as review:
        review.start_analysis(())
        review.wait_for_analysis()
    return review, review.build_queue()


def list_rows(project, **options):
    return open_queue(project, **options)[1].undecided_rows


def list_summaries(project, **options):
    return [(len(row.members), row.summary) for row in list_rows(project, **options)]


def find_row(rows, text):
    [row] = [row for row in rows if text in row.summary]
    return row


def get_row_id(project, text, **options):
    return find_row(list_rows(project, **options), text).id


def decide_row(project, decision, text, **options):
    """Decide the one undecided row whose summary contains `text`."""
    review, queue = open_queue(project, **options)
    members = find_row(queue.undecided_rows, text).members
    return review.decide(decision, queue.select_members(decision, members), "terminal")


def list_accepted_paths(project, **options):
    return sorted(item.change.path for item in project.open_review(**options).list_items() if item.decision_state)


def format_card(index, *attributes):
    lines = "".join(f"    {attribute}\n" for attribute in (*attributes, f'src="{index}.png"'))
    return f"<div>\n  <img\n{lines}  />\n  <h3>\n    Product {index}\n  </h3>\n</div>\n"


def write_sweep_with_notice(project):
    """Seven cards gain an attribute. snapshots/7.html is unchanged."""
    project.commit_and_modify(
        {f"snapshots/{index}.html": format_card(index) for index in range(8)},
        {f"snapshots/{index}.html": format_card(index, 'loading="lazy"') for index in range(7)},
    )
    return project
