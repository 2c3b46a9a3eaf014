"""Worker processes are restarted if they die, and exit with the reviewer."""

import psutil
import pytest
from support import (
    SNAPTUI_COMMAND,
)


async def test_killed_worker_is_restarted(project):
    project.commit_and_modify({"a.golden": "n: 1"}, {"a.golden": "n: 2"})
    async with project.open_reviewer() as app:
        workers = [child for child in psutil.Process().children() if "engine.worker" in " ".join(child.cmdline())]
        assert workers
        for worker in workers:
            worker.kill()
        project.write({"b.golden": "b", "c.golden": "c\nc"})
        await app.wait_until(
            lambda: "added, 2 lines" in app.screen_text and "added, 1 line" in app.screen_text, timeout_seconds=60
        )


@pytest.mark.models
@pytest.mark.parametrize("exit_method", ["quit", "close terminal", "kill"])
def test_exiting_during_analysis_leaves_no_child_process(project, exit_method):
    project.commit_and_modify({"a.golden": "Please restart the router."}, {"a.golden": "Please reboot the router."})
    terminal = project.spawn_on_terminal(*SNAPTUI_COMMAND)
    terminal.expect_and_send("MiniLM")  # The status bar names the model once its worker has started.
    reviewer = psutil.Process(terminal.pid)
    processes = reviewer.children(recursive=True)
    assert len(processes) >= 2
    if exit_method == "quit":
        terminal.expect_and_send("", "q")
        terminal.expect_and_send("0 staged, 0 rejected, 1 left.")
    elif exit_method == "kill":
        reviewer.kill()
    terminal.close(force=False)
    _, alive = psutil.wait_procs(processes, timeout=20)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
