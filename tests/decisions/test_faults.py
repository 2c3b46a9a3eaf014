"""No data is lost if snaptui is killed, a write fails, processes race, or stored state is corrupt."""

import os
import random
import signal
import subprocess
import threading
import time

import pytest
from support import SNAPTUI_COMMAND, UNPRIVILEGED_PREFIX, format_jest, has_program, needs_posix

from snaptui.core.errors import SnaptuiError
from snaptui.decisions.selection import Selection

KILL_COUNT = int(os.environ.get("SNAPTUI_TEST_KILLS", 12))
needs_prlimit = pytest.mark.skipif(not has_program("prlimit"), reason="prlimit, from util-linux, sets the limit")


@pytest.fixture
def mixed_project(project):
    """A repository with edits, additions, removals, entries, pending files, and versions that are only staged."""
    paths = [f"snapshots/{index // 20}/{index}.txt" for index in range(120)]
    project.commit(
        {path: f"old {path}" for path in paths[:100]} | {"a.snap": format_jest({"a": 1, "b": 1}), "p.approved.txt": "1"}
    )
    project.write({path: f"staged {path}" for path in paths[::7]})
    project.run_git("add", "-A")
    project.write({path: f"new {path}" for path in paths[10:]} | dict.fromkeys(paths[1:7]))
    project.write({"a.snap": format_jest({"a": 2, "c": 2}), "p.received.txt": "2"})
    return project


def run_and_kill(project, args, delay_seconds):
    """Run snaptui, and kill its process group `delay_seconds` after it takes the journal lock (never, if None).

    Return the seconds from taking the lock to the exit.
    """
    lock = project.root / ".git/snaptui/lock"
    lock.unlink(missing_ok=True)
    process = subprocess.Popen(
        [*SNAPTUI_COMMAND, *args], cwd=project.root, stdout=subprocess.DEVNULL, start_new_session=True
    )
    while not lock.exists() and process.poll() is None:
        time.sleep(0.0005)
    start_time = time.monotonic()
    try:
        assert process.wait(delay_seconds) == 0
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    return time.monotonic() - start_time


@needs_posix
def test_undo_restores_the_previous_state_after_a_kill_at_a_random_time(mixed_project):
    rng, before = random.Random(6), mixed_project.get_state()
    commands = [["accept", "--all", "--yes"], ["reject", "--all", "--yes"], ["reject", "a.snap", "--yes"]]
    durations = [
        (run_and_kill(mixed_project, command, None), run_and_kill(mixed_project, ["undo"], None))
        for command in commands
    ]
    for iteration in range(KILL_COUNT):
        command, (decision_seconds, undo_seconds) = commands[iteration % 3], durations[iteration % 3]
        if iteration % 4 == 3:
            mixed_project.run(*command)
            run_and_kill(mixed_project, ["undo"], rng.uniform(0, undo_seconds))
        else:
            run_and_kill(mixed_project, command, rng.uniform(0.3, 1) * decision_seconds)
        result = mixed_project.run("undo", exit_code=None)
        assert result.returncode == 0 or "nothing to undo" in result.stderr
        assert mixed_project.get_state() == before
        assert not any(item.decision_state for item in mixed_project.open_review().list_items())


@pytest.mark.parametrize("decision", ["accept", "reject"])
@pytest.mark.parametrize("operation_count", [1, 2, 3, 4, 40])
def test_crash_between_file_operations_is_reported_and_can_be_undone(mixed_project, decision, operation_count):
    before = mixed_project.get_state()
    script = f"""if True:
        import os, sys
        operations = []
        def exit_abruptly(event, args):
            if event in ("os.rename", "os.link", "os.remove") and "snaptui" in str(args):
                operations.append(event)
                if len(operations) == {operation_count} + 1:
                    os._exit(9)
        sys.addaudithook(exit_abruptly)
        from snaptui.cli.main import main
        main()"""
    result = subprocess.run(
        [SNAPTUI_COMMAND[0], "-c", script, decision, "--all", "--yes"], cwd=mixed_project.root, capture_output=True
    )
    has_crashed = result.returncode == 9  # The command finishes if it needs fewer operations than `operation_count`.
    assert ("was interrupted" in mixed_project.run("check", "--no-models", exit_code=None).stderr) == has_crashed
    mixed_project.run("undo")
    assert mixed_project.get_state() == before


@pytest.mark.parametrize("decision", ["accept", "reject"])
@needs_prlimit
def test_decision_changes_nothing_if_a_write_exceeds_the_file_size_limit(mixed_project, decision):
    before = mixed_project.get_state()
    mixed_project.run(decision, "--all", "--yes", exit_code=2, prefix=["prlimit", "--fsize=4000"])
    assert mixed_project.get_state() == before


@needs_posix
def test_reject_is_rolled_back_for_a_read_only_directory_but_replaces_a_read_only_file(mixed_project):
    (mixed_project.root / "snapshots/2/45.txt").chmod(0o444)
    (mixed_project.root / "snapshots/3").chmod(0o555)
    before = mixed_project.get_state()
    result = mixed_project.run("reject", "--all", "--yes", exit_code=2, prefix=UNPRIVILEGED_PREFIX)
    assert "Permission denied" in result.stderr
    assert mixed_project.get_state() == before
    (mixed_project.root / "snapshots/3").chmod(0o755)
    mixed_project.run("reject", "--all", "--yes", prefix=UNPRIVILEGED_PREFIX)
    mixed_project.run("undo", prefix=UNPRIVILEGED_PREFIX)
    assert mixed_project.get_state() == before


def test_held_index_lock_is_reported_and_not_removed(mixed_project):
    before = mixed_project.get_state()
    mixed_project.write({".git/index.lock": "theirs"})
    assert "index.lock" in mixed_project.run("reject", "--all", "--yes", exit_code=2).stderr
    assert (mixed_project.get_state(), mixed_project.read(".git/index.lock")) == (before, b"theirs")


def test_only_one_of_two_concurrent_decisions_is_applied(mixed_project):
    before, errors = mixed_project.get_state(), []

    def decide_all(review, decision):
        try:
            review.decide(decision, Selection(list(review.changes.values())), "terminal")
        except SnaptuiError as error:
            errors.append(str(error))

    threads = [
        threading.Thread(target=decide_all, args=(mixed_project.open_review(), decision))
        for decision in ("accept", "reject")
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(errors) == 1 and "changed since it was shown" in errors[0]
    mixed_project.undo()
    assert mixed_project.get_state() == before


def test_version_written_concurrently_with_a_reject_is_never_lost(project):
    project.commit({"a.golden": "base"})
    for iteration in range(40):
        project.write({"a.golden": f"shown {iteration}", "next": f"written {iteration}"})
        review = project.open_review()
        writer = threading.Timer(iteration * 0.002, os.replace, [project.root / "next", project.root / "a.golden"])
        writer.start()
        try:
            review.decide("reject", Selection(list(review.changes.values())), "terminal")
        except SnaptuiError as error:
            assert "changed since it was shown" in str(error) or "after the scan" in str(error)
        writer.join()
        assert f"written {iteration}".encode() in {file.read_bytes() for file in project.root.rglob("a.golden")}


def test_corrupt_cache_is_rebuilt(mixed_project):
    changes = mixed_project.check()
    mixed_project.write({".git/snaptui/cache.sqlite": b"invalid" * 999})
    assert mixed_project.check() == changes
    assert mixed_project.read(".git/snaptui/cache.sqlite").startswith(b"SQLite")


def test_corrupt_journal_record_keeps_and_names_its_backups(mixed_project):
    record = mixed_project.decide("reject").record
    (record.directory / "action.json").write_text("{")
    (record.directory.parents[2] / "approvals.json").write_text("{")
    assert (
        str(record.directory) in mixed_project.run("undo", exit_code=2).stderr
        and str(record.directory) in mixed_project.run("log").stdout
    )
    assert (record.directory / "saved/snapshots/2/45.txt").read_bytes() == b"new snapshots/2/45.txt"
    mixed_project.write({"a.golden": "1"})
    mixed_project.run("accept", "--all", "--yes")


def test_state_from_a_newer_release_is_not_overwritten(mixed_project):
    mixed_project.write({".git/snaptui/approvals.json": '{"version": 2}'})
    assert "Upgrade snaptui" in mixed_project.run("accept", "--all", "--yes", exit_code=2).stderr
