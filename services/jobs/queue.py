"""What the use cases need from the queue. `workers/queues.py` has the two that exist."""

from collections.abc import Sequence
from typing import Protocol

from ..store.work.jobs import JobRecord

QUICK_MARK = "+quick"  # A worker that only takes people's batches announces its name with this ending.


def count_general(workers: Sequence[str]) -> int:
    """Count the workers that take any job."""
    return sum(not name.endswith(QUICK_MARK) for name in workers)


class Queue(Protocol):
    """A queue only tells workers that there is work. The database says what it is."""

    name: str

    def push(self, job: JobRecord) -> None: ...

    def restore(self, queued: Sequence[JobRecord]) -> None:
        """Push those of the database's queued jobs that the queue has lost."""

    def announce(self, worker: str) -> None:
        """Note that a worker is alive."""

    def retire(self, worker: str) -> None: ...

    def live_workers(self) -> list[str] | None:
        """Return their names, or None if the queue cannot be reached."""
