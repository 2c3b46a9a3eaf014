"""Errors of real worker processes reach the log file."""

import os
import subprocess
import sys

import pytest
from support import draw_image

from snaptui.engine.log import MAX_LOG_BYTES, log_error

LOG_PATH = ".git/snaptui/snaptui.log"


@pytest.fixture
def check_with_broken_dependency(project, tmp_path):
    """Run `check` with `source` in place of OpenCV, which only workers import. Return the change's note."""

    def run_check(source):
        project.commit_and_modify({"goldens/a.png": draw_image("1")}, {"goldens/a.png": draw_image("2")})
        (tmp_path / "cv2.py").write_text(f"import os, sys\nprint('library warning', file=sys.stderr)\n{source}\n")
        python_path = os.pathsep.join(filter(None, (str(tmp_path), os.environ.get("PYTHONPATH"))))
        [change] = project.check(env={"PYTHONPATH": python_path})
        assert change["note"].endswith(str(project.root.resolve() / LOG_PATH))
        return change["note"]

    return run_check


def test_worker_exception_is_logged_with_traceback_and_stderr(project, check_with_broken_dependency):
    assert "RuntimeError: broken" in check_with_broken_dependency("raise RuntimeError('broken')")
    log = project.read(LOG_PATH).decode()
    for expected in "Traceback", 'cv2.py", line 3', "RuntimeError: broken", "library warning", "goldens/a.png":
        assert expected in log


def test_worker_exit_is_logged_with_exit_code_and_stderr(project, check_with_broken_dependency):
    assert "exited unexpectedly" in check_with_broken_dependency("os._exit(3)")
    log = project.read(LOG_PATH).decode()
    assert "exited with code 3" in log and "library warning" in log


def test_no_log_is_created_without_an_error(project):
    project.commit_and_modify({"a.golden": "1"}, {"a.golden": "2"})
    project.check()
    assert not (project.root / LOG_PATH).exists()


def test_log_is_rotated_at_its_size_limit(tmp_path):
    for _ in range(40):
        log_error(tmp_path / "snaptui.log", "x" * (MAX_LOG_BYTES // 10))
    assert sorted(file.name for file in tmp_path.iterdir()) == ["snaptui.log", "snaptui.log.1"]
    assert all(file.stat().st_size <= MAX_LOG_BYTES for file in tmp_path.iterdir())


def test_control_characters_are_escaped_in_the_log(tmp_path):
    log_error(tmp_path / "snaptui.log", "first\n\x1b[31m")
    assert (tmp_path / "snaptui.log").read_text(encoding="utf-8").endswith("first\n␛[31m\n")


def test_unwritable_log_returns_false_and_prints_nothing(tmp_path, capsys):
    (tmp_path / "snaptui.log").mkdir()
    assert not log_error(tmp_path / "snaptui.log", "message")
    assert capsys.readouterr().err == ""


def test_hook_and_scheduler_do_not_import_the_log_handlers():
    modules = "snaptui.cli.main, snaptui.cli.commands.hook, snaptui.cli.pre_commit_check, snaptui.engine.scheduler"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'logging.handlers' not in sys.modules"], check=True
    )
