"""Wait for a job without holding a thread, and answer with it."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from ..services.jobs.following import Job, get_job
from ..services.members.own_jobs import as_seen_by
from ..services.store.contents.members import MemberRecord
from .context import Running, Service
from .turns import end_turn

log = logging.getLogger(__name__)

POLLS_A_SECOND = 60


@dataclass(frozen=True)
class WaitLimit:
    """How long a request is willing to wait."""

    seconds: float
    request: Request


async def _wait_as_asked(
    service: Running,
    request: Request,
    wait: Annotated[float, Query(ge=0, le=300, description="Seconds to wait for the job to end.")] = 0,
) -> AsyncIterator[WaitLimit]:
    """This runs before the job is made, so that a refusal leaves no job behind."""
    limits = service.store.settings
    if wait and len(service.waiting) >= limits.max_waiting:
        raise limits.refusal("max_waiting", "Too many requests are waiting for jobs", "Ask without wait, and poll.")
    if wait:
        service.waiting.add(id(request))
    try:
        yield WaitLimit(wait, request)
    finally:
        service.waiting.discard(id(request))


async def _wait_to_the_end(service: Running, request: Request) -> AsyncIterator[WaitLimit]:
    async with asynccontextmanager(_wait_as_asked)(service, request, math.inf) as limit:
        yield limit


Wait = Annotated[WaitLimit, Depends(_wait_as_asked)]
WaitToTheEnd = Annotated[WaitLimit, Depends(_wait_to_the_end)]
STARTS_A_JOB: dict[str, Any] = {
    "status_code": 202,
    "response_model": Job,
    "response_description": "The job, which goes on. Location is its address.",
    "responses": {200: {"model": Job, "description": "The job ended within `wait`."}},
}


async def watch(service: Service, job_id: str, wait: WaitLimit) -> AsyncIterator[Job]:
    """Poll the job, without its result, until it has ended, the time is up or the client has gone."""
    started = time.monotonic()
    while True:
        job = await run_in_threadpool(get_job, service.store, job_id, with_result=False)
        yield job
        waited = time.monotonic() - started
        if job.ended or waited >= wait.seconds or service.stopping.is_set() or await wait.request.is_disconnected():
            return
        end_turn()
        # Polling adds at most a fiftieth to the job's time, and a crowd polls no more often than a few do.
        job_age = abs(time.time() - job.created_at.timestamp())
        pause = max(min(0.01 + job_age / 50, 0.25), (len(service.waiting) - 1) / POLLS_A_SECOND)
        await asyncio.sleep(min(pause, wait.seconds - waited))


async def read_as_json(service: Service, member: MemberRecord | None, job_id: str) -> tuple[Job, str]:
    """A result may be megabytes, so it is read and written outside the event loop."""

    def read() -> tuple[Job, str]:
        job = as_seen_by(service.store, member, get_job(service.store, job_id))
        return job, job.model_dump_json()

    return await run_in_threadpool(read)


async def read_after_waiting(
    service: Service, member: MemberRecord | None, job_id: str, wait: WaitLimit
) -> tuple[Job, str]:
    if wait.seconds:
        async for _ in watch(service, job_id, wait):
            pass
    return await read_as_json(service, member, job_id)


async def answer_with_new_job(service: Service, member: MemberRecord | None, job_id: str, wait: WaitLimit) -> Response:
    log.info("%s is queued", job_id)
    job, body = await read_after_waiting(service, member, job_id, wait)
    status = 200 if wait.seconds and job.ended else 202
    return Response(body, status, {"Location": f"/v1/jobs/{job.id}"}, "application/json")
