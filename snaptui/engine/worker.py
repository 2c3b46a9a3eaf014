"""The main loop of a worker process.

It reads pickled `BatchRequest`s from stdin. For each, it writes any number of progress strings to stdout, followed by
either the analyses in MessagePack, which is several times faster than pickle for them, or a `BatchFailure`.
"""

import gc
import os
import pickle
import queue
import signal
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import BinaryIO

import msgspec

from snaptui.config.schema import ModelSettings
from snaptui.core.errors import ModelUnavailableError, SnaptuiError
from snaptui.core.findings import Stage
from snaptui.core.text import get_first_line
from snaptui.engine.pipeline import STAGES
from snaptui.engine.stages import ModelSet, StageInput

_GC_THRESHOLD_ALLOCATIONS = 50_000  # A diff allocates many small objects, and hardly any cycles.


@dataclass(frozen=True, slots=True)
class BatchRequest:
    stage: Stage
    settings: ModelSettings
    inputs: Sequence[StageInput]


@dataclass(frozen=True, slots=True)
class BatchFailure:
    error_type: type[SnaptuiError]
    message: str
    details: str | None
    """The traceback to log, or None for an expected condition such as Ollama not running."""


def _read_requests(request_stream: BinaryIO, requests: queue.SimpleQueue[BatchRequest]) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(request_stream))
    os._exit(0)  # The parent has exited or was killed, so the current batch has no recipient.


def main() -> None:
    gc.set_threshold(_GC_THRESHOLD_ALLOCATIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # On Windows, importing NumPy hangs while a thread is blocked on file descriptor 0.
    request_stream = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    reply_stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Output that a library prints would corrupt the pickled replies.
    reply_lock = threading.Lock()

    def send_reply(reply: object) -> None:
        with reply_lock:
            pickle.dump(reply, reply_stream)
            reply_stream.flush()

    get_models = cache(partial(ModelSet, on_progress=send_reply))
    requests: queue.SimpleQueue[BatchRequest] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=(request_stream, requests), daemon=True).start()
    while True:
        request = requests.get()
        try:
            send_reply(msgspec.msgpack.encode(STAGES[request.stage].run(request.inputs, get_models(request.settings))))
        except ModelUnavailableError as error:
            traceback_text = traceback.format_exc() if error.__cause__ else None
            send_reply(BatchFailure(ModelUnavailableError, str(error), traceback_text))
        except Exception as error:  # noqa: BLE001 - a failure on one golden must not stop the analysis of the others
            message = f"The analysis failed ({type(error).__name__}: {get_first_line(error)})."
            send_reply(BatchFailure(SnaptuiError, message, traceback.format_exc()))
