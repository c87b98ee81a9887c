"""Follow, list, cancel and export jobs."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Response
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from ...services.errors import NotFoundError
from ...services.jobs import following
from ...services.members import own_jobs
from .. import lanes
from ..access import Caller, open_to_members
from ..context import Cursor, Id, Limit, Running
from ..downloads import downloads, stream
from ..requests import JobExportQuery
from ..waiting import Wait, WaitToTheEnd, read_after_waiting, read_as_json, watch

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])

LAST_EVENT = "ended"
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@router.get("")
@open_to_members
def list_jobs(
    service: Running,
    member: Caller,
    pool_id: Id | None = None,
    status: following.Status | None = None,
    kind: Annotated[Id | None, Query(description="Such as selection or completion.")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> following.JobPage:
    """The newest first. A member gets only their own."""
    if member:
        return own_jobs.list_jobs(service.store, member, pool_id, status, limit, cursor, kind)
    return following.list_jobs(service.store, pool_id, status, limit, cursor, kind)


@router.get("/{job_id}", response_model=following.Job)
@open_to_members
async def get_job(service: Running, member: Caller, job_id: Id, wait: Wait) -> Response:
    """This answers 200 whether or not the job has ended within `wait`, so read its `status`."""
    _, body = await read_after_waiting(service, member, job_id, wait)
    return Response(body, media_type="application/json")


@router.post("/{job_id}/cancel")
@open_to_members
@lanes.EDITS
def cancel_job(service: Running, member: Caller, job_id: Id) -> following.Job:
    """A job that has ended stays as it is."""
    return own_jobs.as_seen_by(service.store, member, following.cancel_job(service.store, job_id))


@router.post("/{job_id}/release")
@open_to_members
@lanes.EDITS
def release_job(service: Running, member: Caller, job_id: Id) -> following.Job:
    """End the hold on a selection's picks, so that others can get them."""
    return own_jobs.as_seen_by(service.store, member, following.release_job(service.store, job_id))


@router.get("/{job_id}/export", **downloads("csv", "jsonl", "json", "xlsx", "ris"))
@open_to_members
@lanes.DOWNLOADS
def export_job(service: Running, member: Caller, job_id: Id, query: Annotated[JobExportQuery, Query()]) -> Response:
    """A selection's picks in rank order, with their texts and scores, or an evaluation's points."""
    if member:
        file = own_jobs.export_job(service.store, member, job_id, query, only_open=query.only_open)
    else:
        file = following.export_job(service.store, job_id, query, only_open=query.only_open)
    return stream(file, count_escapes=query.count_escapes)


@router.get("/{job_id}/report", response_class=HTMLResponse)
@lanes.DOWNLOADS
def report_job(service: Running, job_id: Id) -> Response:
    """One self-contained page. An evaluation has one while it runs, with the points so far."""
    return HTMLResponse(following.report_job(service.store, job_id), headers={"Content-Security-Policy": REPORT_POLICY})


def _existing_job_id(service: Running, job_id: Id, last_event_id: Annotated[str | None, Header()] = None) -> str:
    """This is a dependency, because a stream that has begun can no longer answer with another status."""
    job = following.get_job(service.store, job_id, with_result=False)
    if last_event_id == LAST_EVENT:
        raise HTTPException(204)  # A browser reconnects to a stream that has ended, until it gets this.
    return job.id


@router.get("/{job_id}/events", response_class=EventSourceResponse, responses={204: {"description": "It has ended."}})
@open_to_members
async def job_events(
    service: Running, member: Caller, job_id: Annotated[str, Depends(_existing_job_id)], wait: WaitToTheEnd
) -> AsyncIterator[ServerSentEvent]:
    """The job each time it changes. The last event has the id `ended` and the complete result.

    A browser that reconnects with that id gets 204, and stops.
    """
    last_sent = None
    with suppress(NotFoundError):  # The pool was deleted.
        async for job in watch(service, job_id, wait):
            if (job.status, job.progress) != last_sent:
                last_sent = (job.status, job.progress)
                sent, body = await read_as_json(service, member, job_id)
                yield ServerSentEvent(raw_data=body, id=LAST_EVENT if sent.ended else None)
