"""How far a pool is from finished."""

from typing import Annotated

from fastapi import APIRouter, Query

from ...services.items import Name
from ...services.jobs.finishing import progress, status
from ..access import open_to_members
from ..context import Id, Running

router = APIRouter(prefix="/v1/pools/{pool_id}", tags=["completions"])


@router.get("/progress")
@open_to_members
def get_progress(service: Running, pool_id: Id) -> progress.PoolProgress:
    """How good the model is, what is left, and what comes next. Selections for purpose `finish` move it on."""
    return progress.get_progress(service.store, pool_id)


@router.get("/checks")
def get_checks(service: Running, pool_id: Id, limit: Annotated[int, Query(ge=0, le=10_000)] = 100) -> status.Checks:
    """How many checks were drawn and answered, and which still wait for an answer."""
    return status.get_checks(service.store, pool_id, limit)


@router.get("/completions/{job_id}")
def count_completed(service: Running, pool_id: Id, job_id: Id) -> status.Completed:
    """A completion's counts and bound as they are now, with the labels and edits since it ran."""
    return status.count_completed(service.store, pool_id, job_id)


@router.get("/completions/{job_id}/labels")
def get_model_labels(
    service: Running, pool_id: Id, job_id: Id, ids: Annotated[list[Name], Query(alias="id", max_length=1000)]
) -> status.ModelLabels:
    """What a completion has labeled among these items. A person's answer or skip takes one away."""
    return status.get_model_labels(service.store, pool_id, job_id, ids)
