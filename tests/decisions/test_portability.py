"""File system behavior of macOS and Windows, simulated with git settings and mocks."""

import errno
import os
import subprocess
import sys

import pytest
from decision_helpers import assert_reject_and_undo_round_trip

from snaptui.core.errors import SnaptuiError
from snaptui.decisions import files

needs_case_sensitive_paths = pytest.mark.skipif(
    sys.platform != "linux", reason="needs two files that differ only in case"
)


@pytest.fixture
def changed_project(project):
    project.commit_and_modify({"a.golden": "名: 1\n"}, {"a.golden": "名: 2\n"})
    return project


def test_move_of_a_temporarily_locked_file_is_retried(changed_project, monkeypatch):
    failed_targets = set()

    def fail_first_attempt(move):
        def wrapper(source, target):
            if target in failed_targets:
                return move(source, target)
            failed_targets.add(target)
            error = PermissionError(errno.EACCES, "in use")
            error.winerror = 32  # ERROR_SHARING_VIOLATION
            raise error

        return wrapper

    for name in "rename", "replace":
        monkeypatch.setattr(os, name, fail_first_attempt(getattr(os, name)))
    assert_reject_and_undo_round_trip(changed_project)
    assert failed_targets


def test_reject_needs_no_hard_link_if_rename_never_overwrites(changed_project, monkeypatch):
    monkeypatch.setattr(files, "_RENAME_NEVER_OVERWRITES", True)
    monkeypatch.delattr(os, "link")
    (changed_project.root / "a.golden").chmod(0o444)
    assert_reject_and_undo_round_trip(changed_project)


def test_reject_works_across_mounts(changed_project, monkeypatch):
    def raise_cross_device_error(source, target):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    for name in "rename", "link":
        monkeypatch.setattr(os, name, raise_cross_device_error)
    assert_reject_and_undo_round_trip(changed_project)


@needs_case_sensitive_paths
def test_paths_that_differ_only_in_case_are_not_rejected_together_if_case_is_ignored(project):
    project.commit_and_modify({"A.golden": "1"}, {"A.golden": "2", "a.golden": "2"})
    project.run_git("add", "a.golden")
    assert_reject_and_undo_round_trip(project)
    project.run_git("config", "core.ignoreCase", "true")
    before = project.get_state()
    with pytest.raises(SnaptuiError, match="same file on this file system"):
        project.decide("reject")
    assert project.get_state() == before


def test_backup_is_never_overwritten(changed_project, tmp_path):
    (tmp_path / "saved").write_bytes(b"saved")
    fingerprint = files.compute_file_fingerprint(changed_project.root / "a.golden")
    with pytest.raises(SnaptuiError, match="overwrite"):
        files.replace_with_backup(changed_project.open_review().repo, "a.golden", fingerprint, tmp_path / "saved", None)
    assert (tmp_path / "saved").read_bytes() == b"saved"


@pytest.mark.skipif(sys.platform == "win32", reason="long paths are disabled by default")
def test_long_paths_do_not_exceed_the_windows_command_line_limit(project, monkeypatch):
    names = [f"{'/'.join(['x' * 230] * 3)}{index}/a.golden" for index in range(50)]
    project.commit_and_modify(dict.fromkeys(names, "1"), dict.fromkeys(names, "2"))
    original_init, lengths = subprocess.Popen.__init__, []

    def record_command_length(self, args, **options):
        lengths.append(len(subprocess.list2cmdline(args)))
        original_init(self, args, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", record_command_length)
    assert_reject_and_undo_round_trip(project)
    assert max(lengths) < 32_767


def test_decisions_work_with_the_git_for_windows_defaults(project):
    project.commit({"text.golden": "a\nb\n", "run.golden": "1\n", "link.golden": "here"})
    blob = project.run_git("rev-parse", "HEAD:link.golden").decode().strip()
    for name, value in {"fileMode": "false", "symlinks": "false", "ignoreCase": "true", "autocrlf": "true"}.items():
        project.run_git("config", f"core.{name}", value)
    project.run_git("update-index", "--cacheinfo", f"120000,{blob},link.golden", "--chmod=+x", "run.golden")
    project.commit({})
    project.write({"text.golden": "a\r\nc\r\n", "run.golden": "2\r\n", "link.golden": "there"})
    assert [[finding["summary"] for finding in change["findings"]] for change in project.check()] == [
        ["here → there"],
        ["1 → 2"],
        ["b → c"],
    ]
    assert_reject_and_undo_round_trip(project)
    project.decide("accept")
    assert project.run_git("diff") == project.run_git("diff", "--cached", "--summary") == b""
