"""Follow, list, cancel and export jobs."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from entropick.api.context import Cursor, Id, Limit, Running, paged
from entropick.api.downloads import download, downloads
from entropick.api.schemas import answers
from entropick.api.waiting import Endless, Wait, job_json, job_response, read_job, watch
from entropick.services import exports
from entropick.services.errors import NotFoundError
from entropick.services.store import jobs

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


@router.get("", response_model=answers.JobPage)
def list_jobs(
    service: Running,
    pool_id: Id | None = None,
    status: answers.Status | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Any:
    """The newest first."""
    with service.store.read() as connection:
        found, next_cursor = paged(jobs.page(connection, limit + 1, cursor, pool_id, status), limit, lambda j: j.key)
    return {"jobs": [job.describe() for job in found], "next_cursor": next_cursor}


@router.get("/{job_id}", response_model=answers.Job)
async def get_job(service: Running, job_id: Id, wait: Wait) -> Response:
    return await job_response(service, job_id, wait)


@router.post("/{job_id}/cancel", response_model=answers.Job)
def cancel_job(service: Running, job_id: Id) -> Any:
    """A job that has ended stays as it is."""
    with service.store.write() as connection:
        jobs.cancel(connection, job_id)
        return jobs.get(connection, job_id).describe()


@router.get("/{job_id}/export", **downloads("csv", "jsonl", "json"))
def export_job(service: Running, job_id: Id, format: answers.ExportFormat = "csv") -> Response:
    """A selection's picks in rank order, with their texts and scores, or an evaluation's points."""
    job = read_job(service, job_id)
    return download(job.id, *exports.export(service.store, job, format))


@router.get("/{job_id}/report", response_class=HTMLResponse)
def report_job(service: Running, job_id: Id) -> Response:
    """One self-contained page. An evaluation has one while it runs, with the points so far."""
    # Matplotlib takes a second to import, which only a report should pay.
    from entropick.services.reports.page import render_report

    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return HTMLResponse(
        render_report(service.store, read_job(service, job_id)), headers={"Content-Security-Policy": policy}
    )


def _existing_job(service: Running, job_id: Id) -> str:
    """A dependency, because a stream that has begun can no longer answer 404."""
    return read_job(service, job_id, brief=True).id


@router.get("/{job_id}/events", response_class=EventSourceResponse)
async def job_events(
    service: Running, job_id: Annotated[str, Depends(_existing_job)], wait: Endless
) -> AsyncIterator[ServerSentEvent]:
    """The job each time it changes. The last event, when it has ended, has the whole result."""
    last = None
    with suppress(NotFoundError):  # the pool was deleted
        async for job in watch(service, job_id, wait):
            if (state := (job.status, job.stage, job.fraction)) != last:
                last = state
                yield ServerSentEvent(raw_data=await run_in_threadpool(lambda: job_json(read_job(service, job_id))))
