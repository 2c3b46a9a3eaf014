"""Protection against a decision key that was pressed before the user could see a new selection."""

import math
from collections.abc import Callable

type Clock = Callable[[], float]

# Lower bounds on the time to read and decide a change, and on the time to notice a new selection.
_MIN_READING_SECONDS = 1.0
_REACTION_SECONDS = 0.5


class DecisionGuard:
    def __init__(self, clock: Clock) -> None:
        """`clock` returns a monotonic time in seconds."""
        self._clock = clock
        self._start_time = clock()
        self._blocked_until = -math.inf

    @property
    def is_blocking(self) -> bool:
        return self._clock() < self._blocked_until

    def block_decisions(self) -> None:
        """Block decision keys for the user's reaction time."""
        self._blocked_until = self._clock() + _REACTION_SECONDS

    @property
    def has_reading_time_elapsed(self) -> bool:
        """Whether the user may already have read the first screen."""
        return self._clock() - self._start_time > _MIN_READING_SECONDS
