"""Job records. Every change of status is one conditional update, so a job may be delivered twice."""

import secrets
import time
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, insert, null, select, update

from entropick.services.errors import NotFoundError, quoted
from entropick.services.store.database import limits_of
from entropick.services.store.pools import Pool, new_id
from entropick.services.store.schema import jobs, pools

ENDED = ("succeeded", "failed", "cancelled")
MAX_CRASHES = 3
# Priorities, the most urgent first: someone is waiting for a selection.
PRIORITIES = SELECTION, SELECTION_PART, EVALUATION = range(3)
# Of the progress of a job that splits into parts, what it does itself.
OWN_SHARE = 0.05


@dataclass(frozen=True)
class Job:
    key: int
    id: str
    kind: str
    pool_id: str
    pool_version: int
    parent_key: int | None
    priority: int
    status: str
    stage: str
    fraction: float
    lease: str | None
    crashes: int
    created_at: float
    started_at: float | None
    finished_at: float | None
    error: dict[str, str] | None
    request: Any
    result: Any

    @property
    def ended(self) -> bool:
        return self.status in ENDED

    def describe(self) -> dict[str, Any]:
        public = ("id", "kind", "pool_id", "pool_version", "result", "error")
        times = ("created_at", "started_at", "finished_at")
        progress = {"stage": self.stage, "fraction": round(self.fraction, 4)}
        status = "running" if self.status == "waiting" else self.status
        return {name: getattr(self, name) for name in (*public, *times)} | {"progress": progress, "status": status}


def _query(*, brief: bool) -> Select:
    """A brief job leaves out the request and the result, which may be megabytes."""
    special: dict[str, Any] = {"pool_id": pools.c.id} | ({"request": null(), "result": null()} if brief else {})
    columns = [special[f.name].label(f.name) if f.name in special else jobs.c[f.name] for f in fields(Job)]
    return select(*columns).join_from(jobs, pools)


FULL, BRIEF = _query(brief=False), _query(brief=True)
UNFINISHED = jobs.c.status.not_in(ENDED)


def fresh(kind: str, pool_key: int, pool_version: int) -> dict[str, Any]:
    now = time.time()
    return {
        "kind": kind,
        "pool_key": pool_key,
        "pool_version": pool_version,
        "status": "queued",
        "stage": "queued",
        "fraction": 0.0,
        "crashes": 0,
        "created_at": now,
        "touched_at": now,
    }


def create(connection: Connection, pool: Pool, kind: str, request: dict[str, Any], priority: int = SELECTION) -> str:
    queued = select(func.count()).where(jobs.c.status == "queued", jobs.c.parent_key.is_(None))
    if connection.execute(queued).scalar_one() >= (limits := limits_of(connection)).max_queued_jobs:
        raise limits.refusal("max_queued_jobs", "The queue is full", "Try again soon, cancel jobs, or add workers.")
    job_id = new_id("job")
    values = fresh(kind, pool.key, pool.version)
    connection.execute(insert(jobs).values(id=job_id, request=request, priority=priority, **values))
    return job_id


def get(connection: Connection, job_id: str, *, brief: bool = False) -> Job:
    row = connection.execute((BRIEF if brief else FULL).where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFoundError("job_not_found", f"There is no job {quoted(job_id)}. GET /v1/jobs lists them.")
    return Job(*row)


def page(connection: Connection, limit: int, before: int | None, pool_id: str | None, status: str | None) -> list[Job]:
    query = BRIEF.where(jobs.c.parent_key.is_(None)).order_by(jobs.c.key.desc()).limit(limit)
    if before is not None:
        query = query.where(jobs.c.key < before)
    if pool_id is not None:
        query = query.where(pools.c.id == pool_id)
    if status is not None:
        query = query.where(jobs.c.status.in_([status, "waiting"] if status == "running" else [status]))
    return [Job(*row) for row in connection.execute(query)]


def untouched(connection: Connection, status: str, seconds: float, limit: int | None = None) -> list[Job]:
    """Jobs in a status that nothing has written to for `seconds`, in the order in which they are due."""
    query = BRIEF.where(jobs.c.status == status, jobs.c.touched_at <= time.time() - seconds)
    return [Job(*row) for row in connection.execute(query.order_by(jobs.c.priority, jobs.c.key).limit(limit))]


def _change(connection: Connection, condition: ColumnElement[bool], **values: Any) -> bool:
    return connection.execute(update(jobs).where(condition).values(touched_at=time.time(), **values)).rowcount > 0


def _held(job: Job) -> ColumnElement[bool]:
    return (jobs.c.id == job.id) & (jobs.c.status == "running") & (jobs.c.lease == job.lease)


def _end(connection: Connection, condition: ColumnElement[bool], status: str, **values: Any) -> bool:
    return _change(connection, condition, status=status, stage=status, lease=None, finished_at=time.time(), **values)


def claim(connection: Connection, job_id: str, runner: str) -> Job | None:
    """Take a queued job. Of several runs that try, one gets it."""
    queued = (jobs.c.id == job_id) & (jobs.c.status == "queued")
    lease = f"{runner}/{secrets.token_hex(4)}"
    taken = _change(connection, queued, status="running", stage="starting", lease=lease, started_at=time.time())
    return get(connection, job_id) if taken else None


def report_progress(connection: Connection, job: Job, stage: str, fraction: float) -> bool:
    """False once this run has lost the job: it was cancelled, deleted or given to another worker."""
    return _change(connection, _held(job), stage=stage, fraction=fraction)


def succeed(connection: Connection, job: Job, result: dict[str, Any]) -> bool:
    return _end(connection, _held(job), "succeeded", fraction=1.0, result=result)


def wait_for_parts(connection: Connection, job: Job, **values: Any) -> bool:
    return _change(connection, _held(job), status="waiting", **values)


def lock_whole(connection: Connection, part: Job) -> ColumnElement[bool]:
    """Before any write to a part, so that parts which end together take turns. Returns what selects the whole."""
    whole = jobs.c.key == part.parent_key
    connection.execute(select(jobs.c.key).where(whole).with_for_update(key_share=True))
    return whole


def fail(connection: Connection, job: Job, code: str, detail: str) -> None:
    """A part takes the whole down with it."""
    error = {"code": code, "detail": detail}
    whole = lock_whole(connection, job)
    if _end(connection, _held(job), "failed", error=error) and job.parent_key is not None:
        _end(connection, whole & UNFINISHED, "failed", error=error)
        _end(connection, (jobs.c.parent_key == job.parent_key) & UNFINISHED, "cancelled")


def cancel(connection: Connection, job_id: str) -> None:
    """With all its parts. A job that has ended stays as it is."""
    key = get(connection, job_id, brief=True).key
    for column in (jobs.c.key, jobs.c.parent_key):
        _end(connection, (column == key) & UNFINISHED, "cancelled")


def running_on(connection: Connection, host: str) -> int:
    query = select(func.count()).where(jobs.c.status == "running", jobs.c.lease.startswith(f"{host}.", autoescape=True))
    return connection.execute(query).scalar_one()


def release(connection: Connection, job: Job, *, crashes: int = 0) -> None:
    """Put a running job back in the queue."""
    _change(
        connection, _held(job), status="queued", stage="queued", fraction=0.0, lease=None, crashes=job.crashes + crashes
    )


def record_crash(connection: Connection, job: Job, reason: str) -> None:
    if job.crashes + 1 < MAX_CRASHES:
        release(connection, job, crashes=1)
    else:
        detail = f"The job's process died {MAX_CRASHES} times. The last time, {reason}."
        fail(connection, job, "worker_died", f"{detail} If memory ran out, give the worker more, or ask for less.")
