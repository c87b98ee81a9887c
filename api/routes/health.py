"""Probes for whatever runs the service."""

from typing import Any

from fastapi import APIRouter
from sqlalchemy import select

from entropick.api.context import Running
from entropick.api.schemas import answers
from entropick.services.errors import UnavailableError

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def liveness() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz", response_model=answers.Readiness)
def readiness(service: Running) -> Any:
    """The database and the queue answer, and a worker is alive."""
    with service.store.read() as connection:
        connection.execute(select(1))
    workers = service.queue.live_workers()
    if workers is None:
        raise UnavailableError("queue_unavailable", "Redis does not answer. Jobs wait in the database until it does.")
    if not workers:
        raise UnavailableError("no_worker", "No worker is alive yet. `entropick worker` starts one.")
    return {
        "status": "ready",
        "database": service.store.engine.name,
        "queue": service.queue.name,
        "workers": len(workers),
    }
