"""Job records. Every change of status is one conditional update, so a job may safely be delivered twice.

A job is `queued`, `running`, or `waiting` for its subjobs, until it has `succeeded`, `failed` or been `cancelled`.
"""

import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from enum import IntEnum
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, func, insert, select, update

from ...errors import NotFoundError, Notice, Shape, quoted
from ..contents.pools import PoolRecord, new_id
from ..engine.database import limits_of
from ..schema import jobs, pools, shared_arrays

ENDED = ("succeeded", "failed", "cancelled")
UNFINISHED = jobs.c.status.not_in(ENDED)
QUEUED: dict[str, Any] = {"status": "queued", "stage": "queued", "fraction": 0.0, "lease": None}
MAX_CRASHES = 3


class Priority(IntEnum):
    """Workers take the lowest number first. The numbers are stored."""

    INTERACTIVE = 0  # a person's batch, which the quick workers take too
    NORMAL = 1
    BATCH = 2


class Checkpoint(BaseModel):
    """What a job carries from one of its steps to the next."""

    next_step: int | None = 0  # None once only its subjobs are left
    fraction: float = 0  # its progress when it began to wait
    timings: dict[str, float] = {}
    trained_model_ids: list[str] = []
    upload_warnings: list[Notice] = []  # of a pool that came with the request


@dataclass(frozen=True)
class JobRecord:
    """A job without its request and its result, which may be megabytes."""

    key: int
    id: str
    kind: str
    pool_key: int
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
    error: Notice | None
    annotator: str | None  # whose job it is

    @property
    def ended(self) -> bool:
        return self.status in ENDED

    @property
    def public_status(self) -> str:
        """Clients know of no subjobs, so to them a job that waits for some is running."""
        return "running" if self.status == "waiting" else self.status


_COLUMNS = [
    pools.c.id.label("pool_id") if field.name == "pool_id" else jobs.c[field.name] for field in fields(JobRecord)
]
_RECORDS = select(*_COLUMNS).join_from(jobs, pools)
_BY_ID = _RECORDS.where(jobs.c.id == bindparam("id"))  # Building a statement takes longer than running it.


def _record(row: Row) -> JobRecord:
    values = row._asdict()
    values["error"] = row.error and Notice.from_stored(row.error)
    return JobRecord(**values)


def find_all(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[JobRecord]:
    """Return jobs in the order in which they are due."""
    query = _RECORDS.where(*conditions).order_by(jobs.c.priority, jobs.c.key).limit(limit)
    return [_record(row) for row in connection.execute(query)]


def get(connection: Connection, job_id: str) -> JobRecord:
    row = connection.execute(_BY_ID, {"id": job_id}).first()
    if row is None:
        raise not_found(job_id)
    return _record(row)


def not_found(job_id: str) -> NotFoundError:
    detail = f"There is no job {quoted(job_id)}. Its pool may have been deleted."
    return NotFoundError("job_not_found", detail, id=job_id)


def page(
    connection: Connection,
    limit: int | None,
    before_key: int | None,
    pool_id: str | None,
    status: str | None,
    kind: str | None = None,
    *,
    annotator: str | None = None,
) -> list[JobRecord]:
    """List the jobs that clients know of, the newest first."""
    query = _RECORDS.where(jobs.c.parent_key.is_(None)).order_by(jobs.c.key.desc()).limit(limit)
    if before_key is not None:
        query = query.where(jobs.c.key < before_key)
    if pool_id is not None:
        query = query.where(pools.c.id == pool_id)
    if kind is not None:
        query = query.where(jobs.c.kind == kind)
    if annotator is not None:
        query = query.where(jobs.c.annotator == annotator)
    if status is not None:
        query = query.where(jobs.c.status.in_([status, "waiting"] if status == "running" else [status]))
    return [_record(row) for row in connection.execute(query)]


def succeeded(connection: Connection, pool_key: int, kinds: Sequence[str]) -> list[JobRecord]:
    """Return a pool's jobs of these kinds that have a complete result."""
    return find_all(connection, jobs.c.pool_key == pool_key, jobs.c.kind.in_(kinds), jobs.c.status == "succeeded")


def untouched(connection: Connection, status: str, seconds: float, limit: int | None = None) -> list[JobRecord]:
    """Return the jobs in a status that nothing has written to for `seconds`."""
    return find_all(connection, jobs.c.status == status, jobs.c.touched_at <= time.time() - seconds, limit=limit)


def count(connection: Connection, status: str) -> int:
    return connection.execute(select(func.count()).where(jobs.c.status == status)).scalar_one()


def count_running_on(connection: Connection, host: str, kinds: Sequence[str]) -> int:
    query = select(func.count()).where(jobs.c.status == "running", jobs.c.lease.startswith(f"{host}.", autoescape=True))
    return connection.execute(query.where(jobs.c.kind.in_(kinds))).scalar_one()


def _read_json(connection: Connection, job: JobRecord, column: str) -> Any:
    return connection.execute(select(jobs.c[column]).where(jobs.c.key == job.key)).scalar()


def read_request(connection: Connection, job: JobRecord, request_type: type[Shape]) -> Shape:
    return request_type.model_validate(_read_json(connection, job, "request"))


def read_result(connection: Connection, job: JobRecord, result_type: type[Shape]) -> Shape | None:
    stored = _read_json(connection, job, "result")
    return None if stored is None else result_type.model_validate(stored)


def read_checkpoint(connection: Connection, job: JobRecord) -> Checkpoint:
    return Checkpoint.model_validate(_read_json(connection, job, "checkpoint") or {})


def as_json(value: BaseModel | None) -> Any:
    return None if value is None else value.model_dump(mode="json")


def new_row(kind: str, request: BaseModel, priority: int, pool_key: int, pool_version: int) -> dict[str, Any]:
    now = time.time()
    return QUEUED | {
        "id": new_id("job"),
        "kind": kind,
        # Only what the client set is stored, because kinds of model may have different defaults for one option.
        "request": request.model_dump(mode="json", exclude_unset=True),
        "priority": priority,
        "pool_key": pool_key,
        "pool_version": pool_version,
        "crashes": 0,
        "created_at": now,
        "touched_at": now,
    }


def create(
    connection: Connection,
    pool: PoolRecord,
    kind: str,
    request: BaseModel,
    priority: int,
    checkpoint: Checkpoint,
    annotator: str | None = None,
) -> str:
    """Queue a job on the version that `pool` has, and return its id."""
    queued = select(func.count()).where(jobs.c.status == "queued", jobs.c.parent_key.is_(None))
    limits = limits_of(connection)
    if connection.execute(queued).scalar_one() >= limits.max_queued_jobs:
        raise limits.refusal("max_queued_jobs", "The queue is full", "Try again soon, cancel jobs, or add workers.")
    row = new_row(kind, request, priority, pool.key, pool.version)
    connection.execute(insert(jobs).values(**row, checkpoint=as_json(checkpoint), annotator=annotator))
    return row["id"]


def change(connection: Connection, condition: ColumnElement[bool], **values: Any) -> bool:
    """Update the jobs that meet the condition, and tell whether there were any."""
    return connection.execute(update(jobs).where(condition).values(touched_at=time.time(), **values)).rowcount > 0


def end(connection: Connection, condition: ColumnElement[bool], status: str, **values: Any) -> bool:
    """Only the job itself reads its request and its checkpoint, so those go."""
    values |= {"request": {}, "checkpoint": None, "lease": None, "finished_at": time.time()}
    return change(connection, condition, status=status, stage=status, **values)


def still_leased(job: JobRecord) -> ColumnElement[bool]:
    """This is false once the job has been cancelled, deleted or given to another worker."""
    return (jobs.c.id == job.id) & (jobs.c.status == "running") & (jobs.c.lease == job.lease)


def is_still_leased(connection: Connection, job: JobRecord) -> bool:
    return bool(find_all(connection, still_leased(job)))


def claim(connection: Connection, job_id: str, worker: str) -> JobRecord | None:
    """Take a queued job. Of several workers that try, one gets it."""
    queued = (jobs.c.id == job_id) & (jobs.c.status == "queued")
    lease = f"{worker}/{secrets.token_hex(4)}"
    values = {"stage": "starting", "lease": lease, "started_at": time.time(), "training_model_id": None}
    taken = change(connection, queued, status="running", **values)
    return get(connection, job_id) if taken else None


def report_progress(connection: Connection, job: JobRecord, stage: str, fraction: float) -> bool:
    """Like the other writes of a running job, this changes nothing and returns False if the lease is lost."""
    return change(connection, still_leased(job), stage=stage, fraction=fraction)


def report_result(connection: Connection, job: JobRecord, result: BaseModel) -> bool:
    """Show the result so far. The job keeps it if it fails or is cancelled."""
    return change(connection, still_leased(job), result=as_json(result))


def succeed(connection: Connection, job: JobRecord, result: BaseModel | None) -> bool:
    return end(connection, still_leased(job), "succeeded", fraction=1.0, result=as_json(result))


def lock_parent(connection: Connection, job: JobRecord) -> None:
    """Do this before any write to a subjob, so that subjobs which end together take turns."""
    connection.execute(select(jobs.c.key).where(jobs.c.key == job.parent_key).with_for_update(key_share=True))


def fail(connection: Connection, job: JobRecord, error: Notice) -> None:
    """A subjob's failure is its parent's too, and cancels the other subjobs."""
    lock_parent(connection, job)
    if end(connection, still_leased(job), "failed", error=asdict(error)) and job.parent_key is not None:
        end(connection, (jobs.c.key == job.parent_key) & UNFINISHED, "failed", error=asdict(error))
        end(connection, (jobs.c.parent_key == job.parent_key) & UNFINISHED, "cancelled")


def cancel(connection: Connection, job: JobRecord) -> None:
    """Cancel a job and its subjobs. One that has ended stays as it is."""
    for column in (jobs.c.key, jobs.c.parent_key):
        end(connection, (column == job.key) & UNFINISHED, "cancelled")


def requeue(connection: Connection, job: JobRecord, *, crashed: bool = False) -> None:
    change(connection, still_leased(job), **QUEUED, crashes=job.crashes + crashed)


def replace_result(connection: Connection, job: JobRecord, result: BaseModel) -> None:
    change(connection, jobs.c.key == job.key, result=as_json(result))


def restart(connection: Connection, condition: ColumnElement[bool]) -> None:
    """Queue unfinished jobs again, with nothing kept of their work. Their workers stop at their next report."""
    for job in find_all(connection, condition, UNFINISHED, jobs.c.parent_key.is_(None)):
        checkpoint = Checkpoint(upload_warnings=read_checkpoint(connection, job).upload_warnings)
        this_job = (jobs.c.key == job.key) & UNFINISHED
        if change(connection, this_job, **QUEUED, result=None, checkpoint=as_json(checkpoint)):
            connection.execute(delete(jobs).where(jobs.c.parent_key == job.key))
            connection.execute(delete(shared_arrays).where(shared_arrays.c.job_key == job.key))


def record_crash(connection: Connection, job: JobRecord, reason: str) -> None:
    if job.crashes + 1 < MAX_CRASHES:
        requeue(connection, job, crashed=True)
        return
    detail = f"The job's process died {MAX_CRASHES} times. The last time, {reason}."
    remedy = "If memory ran out, give the worker more, or ask for less."
    fail(connection, job, Notice("worker_died", f"{detail} {remedy}", count=MAX_CRASHES, cause=reason))
