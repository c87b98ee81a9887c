"""Hand a job to the queue, and wait for it without holding a thread."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection

from entropick.api.bodies import Body, Shape
from entropick.api.context import Running, Service
from entropick.api.schemas import answers
from entropick.services.settings import Settings
from entropick.services.store import jobs, pools
from entropick.services.store.idempotency import write_once
from entropick.services.store.jobs import Job
from entropick.services.store.pools import Pool

log = logging.getLogger(__name__)

POLLS_A_SECOND = 200


@dataclass(frozen=True)
class Patience:
    seconds: float
    request: Request


@contextmanager
def _among_the_waiting(service: Service, request: Request, seconds: float) -> Iterator[Patience]:
    """Entered before the job is made, so that a refusal leaves none behind."""
    if seconds and len(service.waiting) >= (limits := service.store.settings).max_waiting:
        raise limits.refusal("max_waiting", "Too many requests are waiting for jobs", "Ask without wait, and poll.")
    if seconds:
        service.waiting.add(id(request))
    try:
        yield Patience(seconds, request)
    finally:
        service.waiting.discard(id(request))


async def _for_a_while(
    service: Running,
    request: Request,
    wait: Annotated[float, Query(ge=0, le=300, description="Seconds to wait for the job to end.")] = 0,
) -> AsyncIterator[Patience]:
    with _among_the_waiting(service, request, wait) as patience:
        yield patience


async def _to_the_end(service: Running, request: Request) -> AsyncIterator[Patience]:
    with _among_the_waiting(service, request, math.inf) as patience:
        yield patience


Wait = Annotated[Patience, Depends(_for_a_while)]
Endless = Annotated[Patience, Depends(_to_the_end)]
STARTS_A_JOB: dict[str, Any] = {
    "status_code": 202,
    "response_model": answers.Job,
    "response_description": "The job, which goes on. Location is its address.",
    "responses": {200: {"model": answers.Job, "description": "The job ended within `wait`."}},
}


def read_job(service: Service, job_id: str, *, brief: bool = False) -> Job:
    with service.store.read() as connection:
        return jobs.get(connection, job_id, brief=brief)


def job_json(job: Job) -> str:
    return answers.Job.model_validate(job.describe()).model_dump_json()


async def watch(service: Service, job_id: str, wait: Patience) -> AsyncIterator[Job]:
    """The job, in brief, again and again until it has ended, the time is up or the client has gone."""
    started = time.monotonic()
    while True:
        job = await run_in_threadpool(read_job, service, job_id, brief=True)
        yield job
        waited = time.monotonic() - started
        if job.ended or waited >= wait.seconds or service.stopping.is_set() or await wait.request.is_disconnected():
            return
        # Polling adds at most a fiftieth to the job's time, and a crowd polls no more often than a few do.
        pause = max(min(0.01 + abs(time.time() - job.created_at) / 50, 0.25), len(service.waiting) / POLLS_A_SECOND)
        await asyncio.sleep(min(pause, wait.seconds - waited))


async def job_response(service: Service, job_id: str, wait: Patience, *, started: bool = False) -> Response:
    async for _ in watch(service, job_id, wait):
        pass

    def respond() -> Response:
        job = read_job(service, job_id)
        return Response(
            job_json(job),
            202 if started and not (wait.seconds and job.ended) else 200,
            {"Location": f"/v1/jobs/{job.id}"} if started else None,
            "application/json",
        )

    return await run_in_threadpool(respond)


async def start(service: Service, job_id: str, wait: Patience) -> Response:
    log.info("%s is queued", job_id)
    await run_in_threadpool(lambda: service.queue.push(read_job(service, job_id, brief=True)))
    return await job_response(service, job_id, wait, started=True)


async def start_on_pool(
    service: Service,
    pool_id: str,
    body: Body,
    wait: Patience,
    shape: type[Shape],
    request: Callable[[Connection, Settings, Pool, Shape], str],
) -> Response:
    def accept() -> str:
        attempt, options = body.attempt(), body.parsed(shape)
        return write_once(
            service.store,
            attempt,
            lambda connection: request(connection, body.settings, pools.get(connection, pool_id, lock=True), options),
        )

    return await start(service, await run_in_threadpool(accept), wait)
