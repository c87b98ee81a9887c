"""Accept a job's request, or refuse it at once.

A request is checked against a snapshot of the pool with no lock held, so that labels can be saved meanwhile. The job
then works on the version that was checked.
"""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from ..errors import Notice
from ..items import Arrival
from ..pools.uploads import PoolFields
from ..store.contents import pools, snapshots
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.engine.idempotency import Attempt, first_answer, write_once
from ..store.uploading.ingest import draft_pool
from ..store.work import jobs
from ..store.work.jobs import Checkpoint, Priority
from .kind import JobKind
from .queue import Queue
from .selection.job import SelectionJob
from .selection.request import SelectionOptions


def start_job(
    store: Store,
    queue: Queue,
    kind: type[JobKind],
    pool_id: str,
    request: BaseModel,
    attempt: Attempt | None = None,
    *,
    asker: str | None = None,
) -> str:
    """Return the id of a new job, or of the one that an earlier try of this request started.

    A job belongs to the member who asks for it, and a batch to its annotator.
    """
    owner = request.annotator if isinstance(request, SelectionOptions) else asker
    with store.read() as connection:
        if job_id := first_answer(connection, attempt, str):
            return job_id
        pool = pools.get(connection, pool_id)
    priority = _check(store, kind, pool, request)
    with pools.editing(store, pool_id) as edit:

        def create() -> str:
            return jobs.create(edit.connection, pool, kind.name, request, priority, Checkpoint(), owner)

        job_id = write_once(edit.connection, attempt, str, create)
    return _pushed(store, queue, job_id)


def start_unless_queued(
    store: Store, queue: Queue, kind: type[JobKind], pool_id: str, request: BaseModel
) -> str | None:
    """Return the id of a new job, or None if one is already queued for the pool."""
    with store.read() as connection:
        pool = pools.get(connection, pool_id)
    priority = _check(store, kind, pool, request)
    with pools.editing(store, pool_id) as edit:
        if jobs.page(edit.connection, 1, None, pool_id, "queued"):
            return None
        job_id = jobs.create(edit.connection, pool, kind.name, request, priority, Checkpoint())
    return _pushed(store, queue, job_id)


def select_from_new_pool(
    store: Store,
    queue: Queue,
    request: SelectionOptions,
    attempt: Attempt | None,
    *,
    fields: PoolFields,
    items: Iterable[Arrival],
    warnings: Sequence[Notice],
) -> str:
    """Store a pool and start a selection on it, or do neither. The result repeats the upload's warnings."""
    with store.read() as connection:
        if job_id := first_answer(connection, attempt, str):
            return job_id
    with draft_pool(store, fields.as_pool(store.settings), items, warnings) as pool:
        priority = _check(store, SelectionJob, pool, request)
        with store.write(long_wait=True) as connection:

            def publish_and_create() -> str:
                pools.save(connection, pool)
                checkpoint = Checkpoint(upload_warnings=pool.warnings)
                return jobs.create(connection, pool, SelectionJob.name, request, priority, checkpoint)

            job_id = write_once(connection, attempt, str, publish_and_create)
    return _pushed(store, queue, job_id)


def _check(store: Store, kind: type[JobKind], pool: PoolRecord, request: BaseModel) -> Priority:
    with store.read() as connection:
        kind.check_references(request, connection, pool)
        snapshot = snapshots.load(connection, pool)
    priority = kind.check(request, snapshot, store.settings)
    return kind.priority if priority is None else priority


def _pushed(store: Store, queue: Queue, job_id: str) -> str:
    with store.read() as connection:
        job = jobs.get(connection, job_id)
    queue.push(job)
    return job_id
