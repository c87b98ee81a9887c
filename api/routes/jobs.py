"""Follow, list, cancel and export jobs."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from entropick.api import schemas
from entropick.api.context import Cursor, Id, Limit, Running, paged
from entropick.api.waiting import Wait, job_response, read_job
from entropick.services import exports
from entropick.services.store import jobs

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])

EXPORT_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson"}


@router.get("", response_model=schemas.JobPage)
def list_jobs(
    service: Running,
    pool_id: Id | None = None,
    status: schemas.Status | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Any:
    """The newest first."""
    with service.store.read() as connection:
        found, next_cursor = paged(jobs.page(connection, limit + 1, cursor, pool_id, status), limit, lambda j: j.key)
    return {"jobs": [job.describe() for job in found], "next_cursor": next_cursor}


@router.get("/{job_id}", response_model=schemas.Job)
async def get_job(service: Running, job_id: Id, wait: Wait = 0) -> Response:
    return await job_response(service, job_id, wait)


@router.post("/{job_id}/cancel", response_model=schemas.Job)
def cancel_job(service: Running, job_id: Id) -> Any:
    """A job that has ended stays as it is."""
    with service.store.write() as connection:
        jobs.cancel(connection, job_id)
        return jobs.get(connection, job_id).describe()


@router.get(
    "/{job_id}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in EXPORT_TYPES.values()}}},
)
def export_job(service: Running, job_id: Id, format: Literal["csv", "jsonl"] = "csv") -> Response:
    """The picks in rank order, with their texts and scores."""
    job = read_job(service, job_id)
    exports.require_result(job)
    records = exports.picks(service.store, job)
    lines = exports.as_csv(records, exports.PICK_COLUMNS) if format == "csv" else exports.as_jsonl(records)
    headers = {"Content-Disposition": f'attachment; filename="{job.id}.{format}"'}
    return StreamingResponse(exports.in_blocks(lines), media_type=EXPORT_TYPES[format], headers=headers)
