"""How far a job has come, and where its time went."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    """Stages nest, and each takes a share of what is left of the one around it, so the fraction never falls."""

    def __init__(self) -> None:
        self.name = "starting"
        self.fraction = 0.0
        self.timings: dict[str, float] = {}
        self._span = (0.0, 1.0)
        self._timed = 0.0

    @contextmanager
    def stage(self, name: str, share: float) -> Iterator[None]:
        outer_name, outer_span = self.name, self._span
        self.name = name
        self._span = (self.fraction, self.fraction + share * (outer_span[1] - self.fraction))
        started, timed_before = time.perf_counter(), self._timed
        yield
        own_seconds = time.perf_counter() - started - (self._timed - timed_before)
        self._timed += own_seconds
        self.timings[name] = round(self.timings.get(name, 0.0) + own_seconds, 4)
        self.advance(1.0)
        self._span = (self.fraction, outer_span[1])
        if outer_name != "starting":
            self.name = outer_name

    def advance(self, done: float) -> None:
        """Report the finished share of the current stage."""
        start, end = self._span
        self.fraction = max(self.fraction, start + done * (end - start))
