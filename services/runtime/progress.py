"""How far a job has come, and where its time went."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

FIRST_STAGE = "starting"


class Progress:
    """Stages nest. Each covers a fraction of what is left of the stage around it, so progress never goes back."""

    def __init__(self) -> None:
        self.name = FIRST_STAGE
        self.fraction = 0.0
        self.timings: dict[str, float] = {}  # seconds in each stage, without the stages inside it
        self._start = 0.0
        self._end = 1.0
        self._seconds_counted = 0.0

    def resume(self, fraction: float, timings: dict[str, float], end: float) -> None:
        """Go on from where a job was. Its stages from here on reach no further than `end`."""
        self.fraction = self._start = max(self.fraction, fraction)
        for name, seconds in timings.items():
            self.timings[name] = round(self.timings.get(name, 0.0) + seconds, 4)
        self._end = max(end, self.fraction)

    @contextmanager
    def stage(self, name: str, fraction_of_rest: float) -> Iterator[None]:
        outer_name, outer_end = self.name, self._end
        self.name = name
        self._start = self.fraction
        self._end = self.fraction + fraction_of_rest * (outer_end - self.fraction)
        started, counted_before = time.perf_counter(), self._seconds_counted

        yield

        inner_seconds = self._seconds_counted - counted_before
        own_seconds = time.perf_counter() - started - inner_seconds
        self._seconds_counted += own_seconds
        self.timings[name] = round(self.timings.get(name, 0.0) + own_seconds, 4)
        self.advance(1.0)
        self._start, self._end = self.fraction, outer_end
        if outer_name != FIRST_STAGE:
            self.name = outer_name

    def advance(self, done: float) -> None:
        """Report the fraction of the current stage that is finished."""
        self.fraction = max(self.fraction, self._start + done * (self._end - self._start))
