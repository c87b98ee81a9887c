"""A job's life in a worker: claim it, run its steps, and record what came of them."""

import logging
from collections.abc import Callable

from sqlalchemy import Connection

from ..errors import DiskFullError, EntropickError, Notice
from ..runtime.progress import Progress
from ..store.contents import erasures, pools
from ..store.engine.database import Store
from ..store.engine.outages import DATABASE_ERRORS, cause_of, is_disk_full
from ..store.work import jobs, models, stage_times, subjobs
from ..store.work.jobs import Checkpoint, JobRecord, Priority
from .context import JobContext
from .kind import Outcome
from .queue import Queue
from .registry import JOB_KINDS

log = logging.getLogger(__name__)


def next_queued_id(store: Store) -> str | None:
    with store.read() as connection:
        due = jobs.untouched(connection, "queued", seconds=0, limit=1)
    return next((job.id for job in due if job.priority == Priority.INTERACTIVE or not store.settings.quick_only), None)


def claim(store: Store, job_id: str, worker: str, host: str) -> tuple[JobRecord, int] | None:
    """Take a job, and count those that now compute on the host. The result is None if it is no longer queued."""
    with store.write() as connection:
        job = jobs.claim(connection, job_id, worker)
        if job is None:
            return None
        parent = subjobs.parent_of(connection, job) if job.parent_key else None
        computing_kinds = [kind.name for kind in JOB_KINDS.values() if not kind.waits_on_network]
        jobs_on_host = jobs.count_running_on(connection, host, computing_kinds)
    log.info("The %s started%s", job.kind, f", for {parent.id}" if parent else "")
    return job, jobs_on_host


def run_steps(
    store: Store, queue: Queue, job: JobRecord, progress: Progress, free_worker: Callable[[], None] = lambda: None
) -> tuple[Outcome, Checkpoint]:
    """Run the job from its checkpoint, until it is done or must wait for subjobs."""
    kind = JOB_KINDS[job.kind]
    with progress.stage("reading", 0.02):
        context = JobContext(store, queue, job, progress, free_worker)
        with store.read() as connection:
            running_job = kind(context, jobs.read_request(connection, job, kind.request_type))
    checkpoint, steps = context.checkpoint, [*running_job.preparations(), running_job.run]
    progress.resume(checkpoint.fraction, checkpoint.timings, end=running_job.own_fraction)

    outcome: Outcome = Outcome()
    next_step = checkpoint.next_step or 0
    while next_step < len(steps) and not outcome.subjobs:
        outcome = steps[next_step]()
        next_step += 1
    return outcome, Checkpoint(
        next_step=next_step if next_step < len(steps) else None,
        fraction=progress.fraction,
        timings=progress.timings,
        trained_model_ids=context.trainer.trained_ids,
        upload_warnings=checkpoint.upload_warnings,
    )


def record_outcome(store: Store, queue: Queue, job: JobRecord, outcome: Outcome, checkpoint: Checkpoint) -> None:
    """Store what `run_steps` gave, and push the jobs that are now due."""
    with store.write() as connection:
        due = []
        if job.parent_key is not None:
            due = _finish_subjob(connection, job, outcome)
        elif not outcome.subjobs:
            if JOB_KINDS[job.kind].changes_progress:  # This comes first, because every writer locks the pool first.
                pools.note_progress(connection, job.pool_key)
            jobs.succeed(connection, job, outcome.result)
        elif erasures.began_during(connection, job):
            jobs.restart(connection, jobs.still_leased(job))
        elif subjobs.wait(connection, job, outcome.waiting_stage, checkpoint, outcome.result):
            due = subjobs.add(connection, job, outcome.subjobs)
        if checkpoint.next_step is None:
            stage_times.add(connection, job.kind, checkpoint.timings)
            models.delete_oldest(connection, job.pool_key, store.settings.models_kept)
    for due_job in due:
        queue.push(due_job)


def _finish_subjob(connection: Connection, job: JobRecord, outcome: Outcome) -> list[JobRecord]:
    jobs.lock_parent(connection, job)
    parent = subjobs.parent_of(connection, job)
    if parent is None or not jobs.succeed(connection, job, outcome.result):
        return []
    due = subjobs.add(connection, parent, outcome.subjobs)
    all_have_ended = not subjobs.any_unfinished(connection, parent)
    checkpoint = jobs.read_checkpoint(connection, parent)
    if checkpoint.next_step is not None:
        return subjobs.resume_parent(connection, parent) if all_have_ended else due

    parent_kind = JOB_KINDS[parent.kind]
    if result := jobs.read_result(connection, parent, parent_kind.result_type):
        result, done = parent_kind.merge(result, subjobs.results(connection, parent, JOB_KINDS[job.kind].result_type))
        subjobs.update_parent(connection, parent, result, checkpoint.fraction + (1 - checkpoint.fraction) * done)
    if all_have_ended:
        subjobs.finish_parent(connection, parent)
    return due


def record_error(store: Store, job: JobRecord, error: Exception) -> None:
    """A failure of the database is no fault of the job's, which then runs again."""
    if is_disk_full(error):
        error = DiskFullError()
    with store.write() as connection:
        if not jobs.is_still_leased(connection, job):  # Its pool may be gone, which can raise any error.
            log.info("It was stopped")
        elif job.parent_key is None and erasures.began_during(connection, job):  # One of its items may be gone.
            jobs.restart(connection, jobs.still_leased(job))
        elif isinstance(error, DATABASE_ERRORS):
            jobs.record_crash(connection, job, f"the database failed ({cause_of(error)})")
        elif isinstance(error, EntropickError):
            log.warning("It failed: %s", error.code)
            jobs.fail(connection, job, error.as_notice())
        else:
            log.error("It failed", exc_info=error)
            cause = f"{type(error).__name__}: {error}"[:500]
            jobs.fail(connection, job, Notice("internal_error", cause, cause=cause))


def report_progress(store: Store, job: JobRecord, progress: Progress) -> bool:
    """Tell whether the job is still this worker's. It is not once it has been cancelled, deleted or reassigned."""
    with store.write() as connection:
        return jobs.report_progress(connection, job, progress.name, progress.fraction)


def give_back(store: Store, job: JobRecord) -> None:
    with store.write() as connection:
        jobs.requeue(connection, job)


def record_timeout(store: Store, job: JobRecord) -> None:
    detail = f"The job ran for over {store.settings.job_timeout_seconds} s (ENTROPICK_JOB_TIMEOUT_SECONDS)."
    with store.write() as connection:
        jobs.fail(connection, job, Notice("timeout", detail, seconds=store.settings.job_timeout_seconds))


def record_death(store: Store, job_id: str, worker: str, reason: str) -> None:
    """Note that the process which ran a job for this worker ended without recording an outcome."""
    with store.write() as connection:
        job = jobs.get(connection, job_id)
        if (job.lease or "").startswith(f"{worker}/"):
            jobs.record_crash(connection, job, reason)
