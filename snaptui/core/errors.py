"""Expected errors, which are displayed without a traceback."""


class SnaptuiError(Exception):
    """The message names the cause and the next step."""


class StaleError(SnaptuiError):
    """A file was modified after it was scanned."""


class ModelUnavailableError(SnaptuiError):
    """A model cannot be downloaded, loaded or reached."""


class ModelRequestError(ModelUnavailableError):
    """One request failed, or its reply was invalid. The model is reachable, so later requests may succeed."""


class UnreadableDirectoryError(SnaptuiError):
    """git cannot list a directory, so changed goldens in it would be missed."""
