"""Follow, list, cancel and export jobs."""

from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Literal, Union

from pydantic import BaseModel, Field

from ..errors import ConflictError, Notice
from ..store.contents import pools
from ..store.engine.database import Store
from ..store.engine.statements import split_page
from ..store.labeling import reservations
from ..store.work import jobs, subjobs
from ..store.work.jobs import JobRecord
from ..tables.export_formats import ExportOptions
from ..tables.writing import Download
from .exports import JobItems
from .registry import JOB_KINDS

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]

if TYPE_CHECKING:
    JobResult = BaseModel
else:
    JobResult = Union[tuple(kind.result_type for kind in JOB_KINDS.values() if kind.route)]  # noqa: UP007


class JobProgress(BaseModel):
    stage: str
    fraction: float
    seconds_left: int | None = Field(
        default=None, description="A rough estimate for an evaluation, from its pace so far. Null until it has one."
    )


class Job(BaseModel):
    id: str
    kind: str
    pool_id: str
    pool_version: int
    status: Status
    progress: JobProgress
    result: JobResult | None
    error: Notice | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def ended(self) -> bool:
        return self.status in jobs.ENDED


class JobPage(BaseModel):
    jobs: list[Job] = Field(description="Without their results.")
    next_cursor: str | None


def _describe(job: JobRecord, result: BaseModel | None = None, seconds_left: int | None = None) -> Job:
    progress = JobProgress(stage=job.stage, fraction=round(job.fraction, 4), seconds_left=seconds_left)
    return Job.model_validate(vars(job) | {"status": job.public_status, "progress": progress, "result": result})


def get_job(store: Store, job_id: str, *, with_result: bool = True) -> Job:
    with store.read() as connection:
        job = jobs.get(connection, job_id)
        kind = JOB_KINDS[job.kind]
        result = jobs.read_result(connection, job, kind.result_type) if with_result else None
        seconds_left = subjobs.seconds_left(connection, job)
        return _describe(job, result and kind.with_texts(result, connection, job), seconds_left)


def list_jobs(
    store: Store,
    pool_id: str | None,
    status: Status | None,
    limit: int,
    cursor: int | None,
    kind: str | None = None,
    *,
    annotator: str | None = None,
) -> JobPage:
    with store.read() as connection:
        found = jobs.page(connection, limit + 1, cursor, pool_id, status, kind, annotator=annotator)
    shown, next_cursor = split_page(found, limit, lambda job: job.key)
    return JobPage(jobs=[_describe(job) for job in shown], next_cursor=next_cursor)


def cancel_job(store: Store, job_id: str) -> Job:
    with store.write() as connection:
        jobs.cancel(connection, jobs.get(connection, job_id))
    return get_job(store, job_id)


def release_job(store: Store, job_id: str) -> Job:
    # The pool is locked, so that no check item is labeled while it is being released.
    with pools.editing(store, get_job(store, job_id, with_result=False).pool_id) as edit:
        job = jobs.get(edit.connection, job_id)
        if not job.ended:
            detail = f"The job is {job.public_status}, and has no batch yet. Cancel it instead."
            raise ConflictError("no_result", detail, status=job.public_status)
        reservations.release(edit.connection, job.pool_key, job.key)
        kind = JOB_KINDS[job.kind]
        if result := jobs.read_result(edit.connection, job, kind.result_type):
            kind.release(result, edit.connection, job)
    return get_job(store, job_id)


def export_job(store: Store, job_id: str, options: ExportOptions, *, only_open: bool = False) -> Download:
    return export_result(*result_and_items(store, job_id), options, only_open=only_open)


def export_result(result: BaseModel, items: JobItems, options: ExportOptions, *, only_open: bool) -> Download:
    if options.current or only_open:
        with items.store.read() as connection:
            pool = pools.get(connection, items.pool.id)
        items = replace(items, pool=pool, former_classes=items.pool.classes, only_open=only_open)
    download = JOB_KINDS[items.job.kind].export(result, items, options)
    return download.named(items.pool.name or items.pool.id, items.job.kind, options.label)


def report_job(store: Store, job_id: str) -> str:
    result, items = result_and_items(store, job_id)
    return JOB_KINDS[items.job.kind].report(result, items)


def result_and_items(store: Store, job_id: str) -> tuple[BaseModel, JobItems]:
    with store.read() as connection:
        job = jobs.get(connection, job_id)
        result = jobs.read_result(connection, job, JOB_KINDS[job.kind].result_type)
        pool = pools.at_version(connection, job.pool_id, job.pool_version)
    if result is None:
        raise ConflictError(
            "no_result", f"The job is {job.public_status}, and has no result.", status=job.public_status
        )
    return result, JobItems(store, job, pool)
