"""Whether the service can work, and how much it has to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from ..errors import UnavailableError
from ..jobs.queue import Queue, count_general
from ..store.engine.database import Store
from ..store.work import jobs, stage_times


class Readiness(BaseModel):
    status: Literal["ready"]
    database: str
    queue: str
    workers: int = Field(description="Those that take any job.")
    quick_workers: int = Field(description="Those that are kept free for people's batches.")


@dataclass(frozen=True)
class Workload:
    queued_jobs: int
    running_jobs: int
    live_workers: int
    stage_times: Sequence[Sequence[Any]]  # each a kind, a stage, its runs and their seconds


def check_readiness(store: Store, queue: Queue) -> Readiness:
    store.ping()
    workers = queue.live_workers()
    if workers is None:
        raise UnavailableError("queue_unavailable", "Redis does not answer. Jobs wait in the database until it does.")
    general = count_general(workers)
    if not general:
        raise UnavailableError("no_worker", "No worker is alive yet. `entropick worker` starts one.")
    return Readiness(
        status="ready",
        database=store.engine.name,
        queue=queue.name,
        workers=general,
        quick_workers=len(workers) - general,
    )


def measure_workload(store: Store, queue: Queue) -> Workload:
    live_workers = count_general(queue.live_workers() or [])
    with store.read() as connection:
        queued, running = jobs.count(connection, "queued"), jobs.count(connection, "running")
        return Workload(queued, running, live_workers, stage_times.totals(connection))
