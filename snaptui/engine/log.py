"""The log of worker errors. Import it only when there is a message to log: `logging.handlers` slows start-up."""

import logging
import threading
from contextlib import closing
from logging.handlers import RotatingFileHandler
from pathlib import Path

from snaptui.core.text import make_printable

MAX_LOG_BYTES = 512 * 2**10
_MAX_MESSAGE_CHARACTERS = 2**16

_logger = logging.getLogger("snaptui.engine")
_handler_lock = threading.Lock()


class _LogFileHandler(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        raise  # The default prints a traceback to stderr, over the reviewer's screen.


def log_error(log_file: Path, message: str) -> bool:
    """Append `message` to `log_file`, which is rotated at MAX_LOG_BYTES. Return False if it cannot be written."""
    # An exception message can quote a snapshot, and users print the log to a terminal.
    text = "\n".join(map(make_printable, message[:_MAX_MESSAGE_CHARACTERS].splitlines()))
    try:
        log_file.parent.mkdir(exist_ok=True)
        # The file is closed after each record, because Windows cannot rotate it while another snaptui has it open.
        with (
            _handler_lock,
            closing(_LogFileHandler(log_file, maxBytes=MAX_LOG_BYTES, backupCount=1, encoding="utf-8")) as handler,
        ):
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            _logger.addHandler(handler)
            try:
                _logger.error("%s", text)
            finally:
                _logger.removeHandler(handler)
    except OSError:
        return False
    return True
