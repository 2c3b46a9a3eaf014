"""Golden names that Windows reserves."""

import sys

import pytest

from snaptui.core.errors import SnaptuiError
from snaptui.pytest_plugin import storage


def test_device_name_is_not_a_valid_golden_name_on_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert storage.get_golden_file(tmp_path, "null", ".txt") == tmp_path / "null.txt"
    with pytest.raises(SnaptuiError, match="cannot name a golden"):
        storage.get_golden_file(tmp_path, "Nul", ".txt")
