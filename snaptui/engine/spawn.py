"""Spawning worker processes. It imports little, so that a command can spawn them before its own imports."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import snaptui.models  # This import sets the no-telemetry variables that workers inherit.

_DEFAULT_ENVIRONMENT = {
    "TOKENIZERS_PARALLELISM": "false",
    "TRANSFORMERS_VERBOSITY": "error",
    # The scheduler runs one process per core.
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    # With the default thresholds, glibc maps and zeroes new memory for every large array.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
}
# argv[1] is the directory that contains the parent's snaptui package.
_WORKER_SCRIPT = (
    "import sys; sys.path.append(sys.argv[1]); import snaptui.engine.worker, snaptui.analysis.diff; "
    "snaptui.engine.worker.main()"
)
_NICENESS_INCREMENT = 10
_MAX_SPARE_PROCESSES = 2

_spare_processes: list[subprocess.Popen[bytes]] = []


def spawn_process(working_directory: Path | None) -> subprocess.Popen[bytes]:
    """The process exits when its stdin is closed."""
    process = subprocess.Popen(
        # -P keeps the reviewed repository out of sys.path.
        [sys.executable, "-P", "-c", _WORKER_SCRIPT, str(Path(snaptui.__file__).parent.parent)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=working_directory,
        env=_DEFAULT_ENVIRONMENT | dict(os.environ),
    )
    if sys.platform != "win32":  # A lower priority keeps the reviewer responsive on a busy machine.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _NICENESS_INCREMENT)
    return process


@contextmanager
def spawn_spare_processes() -> Iterator[None]:
    """Let workers for the DIFF stage start on another core. On exit, kill those that no scheduler has taken."""
    if (os.cpu_count() or 1) > 1:
        _spare_processes.extend(spawn_process(None) for _ in range(_MAX_SPARE_PROCESSES))
    try:
        yield
    finally:
        while process := take_spare_process():
            with process:
                process.kill()


def take_spare_process() -> subprocess.Popen[bytes] | None:
    """Thread-safe. The process runs in the current directory."""
    with suppress(IndexError):
        return _spare_processes.pop(0)
    return None
