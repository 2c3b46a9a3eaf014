"""Starts a worker process, sends it batches, and logs its errors."""

import os
import pickle
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from snaptui.core.errors import SnaptuiError
from snaptui.core.findings import Analysis, Stage
from snaptui.engine.spawn import spawn_process, take_spare_process
from snaptui.engine.worker import BatchFailure, BatchRequest
from snaptui.models import ProgressCallback

_STDERR_CHUNK_BYTES = 2**16
_STDERR_JOIN_TIMEOUT_SECONDS = 0.5


class WorkerProcess:
    """Starts on first use, and again after a crash. `multiprocessing` would fail inside a running Textual app."""

    def __init__(self, working_directory: Path, log_file: Path) -> None:
        self._working_directory, self._log_file = working_directory, log_file
        self._process: subprocess.Popen[bytes] | None = None
        self._stderr_thread: threading.Thread | None = None
        self._is_killed = False
        self._lock = threading.Lock()

    def run_batch(self, request: BatchRequest, on_progress: ProgressCallback) -> list[Analysis]:
        """Return one analysis per input. Raise SnaptuiError if the stage raises or the process exits."""
        try:
            process = self._ensure_started(request.stage)
            assert process.stdin is not None and process.stdout is not None
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            while isinstance(reply := pickle.load(process.stdout), str):
                on_progress(reply)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            exit_code = self._reap_process()
            message = "The analysis process exited unexpectedly, possibly out of memory. Run snaptui again to retry."
            details = None if self._is_killed else f"The worker exited with code {exit_code}: {error!r}"
            reply = BatchFailure(SnaptuiError, message, details)
        if not isinstance(reply, BatchFailure):
            return msgspec.msgpack.decode(reply, type=list[Analysis])
        paths = ", ".join(stage_input.pair.path for stage_input in request.inputs)
        if reply.details and self._log_error(f"Stage {request.stage} failed.\n{reply.details}\nBatch: {paths}"):
            raise reply.error_type(f"{reply.message} Details are in {self._log_file}")
        raise reply.error_type(reply.message)

    def kill(self) -> None:
        """Kill the process and prevent a restart. Thread-safe: a concurrent `run_batch` raises SnaptuiError."""
        with self._lock:
            self._is_killed = True
            if self._process is not None:
                self._process.kill()

    def close(self) -> None:
        self.kill()
        self._reap_process()

    def _ensure_started(self, stage: Stage) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_killed:
                raise EOFError
            if self._process is None:
                # Only the models depend on the working directory, as the config may name them by a relative path.
                spare_process = take_spare_process() if stage == Stage.DIFF else None
                self._process = spare_process or spawn_process(self._working_directory)
                # The thread takes ownership of stderr, so that Popen does not close it with output unread.
                stderr, self._process.stderr = self._process.stderr, None
                self._stderr_thread = threading.Thread(target=self._log_stderr, args=(stderr,), daemon=True)
                self._stderr_thread.start()
            return self._process

    def _reap_process(self) -> int | None:
        """Kill the process, wait for it and for its stderr to be logged, and return its exit code."""
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        with suppress(OSError), process:  # Popen.__exit__ closes the pipes and waits.
            pass
        if self._stderr_thread is not None:
            self._stderr_thread.join(_STDERR_JOIN_TIMEOUT_SECONDS)
        return process.returncode

    def _log_stderr(self, stderr: IO[bytes]) -> None:
        with stderr:
            while chunk := os.read(stderr.fileno(), _STDERR_CHUNK_BYTES):
                if text := chunk.decode(errors="replace").strip():
                    self._log_error(f"Worker stderr:\n{text}")

    def _log_error(self, message: str) -> bool:
        from snaptui.engine.log import log_error

        return log_error(self._log_file, message)
