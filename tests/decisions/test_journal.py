"""The journal's stored format and retention period."""

import json
import os
import re
import tarfile
import time
from pathlib import Path

from snaptui.decisions import journal


def test_records_older_than_the_retention_period_are_deleted(project):
    records = []
    for age_days in journal.RETENTION_DAYS + 1, journal.RETENTION_DAYS - 1, 0:
        project.write({"a.golden": str(age_days)})
        records.append(project.decide("reject").record)
        os.utime(records[-1].directory / "is-done", (time.time() - age_days * 86400,) * 2)
    assert [(record.number, record.directory.exists()) for record in records] == [(1, False), (2, True), (3, True)]


def read_released_actions():
    """Return the content of each action.json that format version 1 wrote, oldest first."""
    with tarfile.open(Path(__file__).parents[1] / "released/version_1.tar.gz") as archive:
        names = sorted(name for name in archive.getnames() if re.fullmatch(r"\./decisions/.*/action\.json", name))
        return [archive.extractfile(name).read() for name in names]


def get_shape(value):
    """Return the JSON `value` with each scalar replaced by its type."""
    if isinstance(value, dict):
        return {key: get_shape(item) for key, item in value.items()}
    return [get_shape(item) for item in value] if isinstance(value, list) else type(value)


def test_new_action_has_the_same_keys_and_shapes_as_a_released_one(project):
    released = json.loads(read_released_actions()[2])  # It accepted the pending file a.received.txt.
    project.commit_and_modify({"a.approved.txt": "n: 1\n"}, {"a.received.txt": "n: 2\r\n"})
    record = project.decide("accept").record
    assert get_shape(json.loads((record.directory / "action.json").read_bytes())) == get_shape(released)


def test_every_released_action_is_encoded_again_byte_for_byte(tmp_path):
    record, released_actions = journal.JournalRecord(tmp_path), read_released_actions()
    assert len(released_actions) == 7
    for content in released_actions:
        (tmp_path / "action.json").write_bytes(content)
        record.write_action(record.read_action())
        assert (tmp_path / "action.json").read_bytes() == content
