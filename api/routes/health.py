"""Probes for whatever runs the service."""

from fastapi import APIRouter

from ...services.operations.health import Readiness, check_readiness
from .. import lanes
from ..context import Running

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def liveness() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
@lanes.PROBES
def readiness(service: Running) -> Readiness:
    """The database and the queue answer, and a worker is alive."""
    return check_readiness(service.store, service.queue)
