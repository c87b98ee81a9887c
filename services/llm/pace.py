"""How many requests may be in flight, and when the next may go."""

import time

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 30
PATIENCE_SECONDS = 300
SCOUT_SECONDS = 3


def backoff_seconds(earlier_tries: int) -> float:
    return min(FIRST_PAUSE_SECONDS * 2**earlier_tries, LONGEST_PAUSE_SECONDS)


class Pace:
    """As in TCP, a refusal halves the number in flight, and each round of answers adds one.

    Until the first answer, and for a moment at most, requests go one by one. So a wrong key costs one request.
    """

    def __init__(self, parallel: int) -> None:
        self.parallel = parallel
        self._window = float(parallel)
        self._scouting_until = time.monotonic() + SCOUT_SECONDS
        self._resume_at = self._slowed_at = 0.0
        self._pauses = 0  # since the last answer
        self._paused_seconds = 0.0

    @property
    def most_in_flight(self) -> int:
        now = time.monotonic()
        if now < self._resume_at:
            return 0
        return 1 if now < self._scouting_until else int(self._window)

    @property
    def is_out_of_patience(self) -> bool:
        return self._paused_seconds > PATIENCE_SECONDS

    def speed_up(self) -> None:
        self._scouting_until = 0
        self._window = min(self._window + 1 / self._window, self.parallel)
        self._pauses, self._paused_seconds = 0, 0.0

    def slow_down(self, sent_at: float, retry_after_seconds: float | None) -> None:
        """Requests that were in flight together are refused together, and count as one refusal."""
        now, pause = time.monotonic(), retry_after_seconds or 0
        if sent_at > self._slowed_at:
            pause = pause or backoff_seconds(self._pauses)
            self._window = max(self._window / 2, 1)
            self._slowed_at = now
            self._pauses += 1
        resume_at = max(self._resume_at, now + pause)
        self._paused_seconds += resume_at - max(self._resume_at, now)
        self._resume_at = resume_at
