"""Which topic a job put each item in. This is stored apart from the job's result, which stays small."""

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from ...errors import ConflictError, InvalidError, quoted
from ..contents import items
from ..contents.pools import PoolRecord
from ..schema import topic_numbers
from . import jobs
from .jobs import JobRecord

KIND = "topics"
NO_TOPIC = -1
NUMBER = np.dtype("<i2")


def save(connection: Connection, job: JobRecord, numbers: np.ndarray) -> None:
    connection.execute(delete(topic_numbers).filter_by(job_key=job.key))  # The job may have run before.
    connection.execute(insert(topic_numbers).values(job_key=job.key, numbers=numbers.astype(NUMBER).tobytes()))


def load(connection: Connection, job: JobRecord) -> np.ndarray:
    """Return a topic for each position that the job saw. A text that has been replaced since has NO_TOPIC."""
    numbers = _as_saved(connection, job)
    is_replaced = items.text_versions(connection, job.pool_key, len(numbers)) > job.pool_version
    return np.where(is_replaced, NO_TOPIC, numbers)


def positions_in(connection: Connection, pool: PoolRecord, job_id: str | None, topic: int) -> np.ndarray:
    """Return the positions of a topic's items, deleted ones too. With no id, the job is the pool's latest."""
    job = _latest(connection, pool) if job_id is None else _require(connection, pool, job_id)
    if topic > (last := int(_as_saved(connection, job).max(initial=NO_TOPIC))):
        detail = f"topic: the job {quoted(job.id)} has the topics 0 to {last}."
        raise InvalidError("unknown_topic", detail, job_id=job.id, topic=topic, count=last + 1)
    return np.flatnonzero(load(connection, job) == topic)


def _as_saved(connection: Connection, job: JobRecord) -> np.ndarray:
    query = select(topic_numbers.c.numbers).filter_by(job_key=job.key)
    return np.frombuffer(connection.execute(query).scalar() or b"", NUMBER)


def _latest(connection: Connection, pool: PoolRecord) -> JobRecord:
    if found := jobs.page(connection, 1, None, pool.id, "succeeded", KIND):
        return found[0]
    raise ConflictError("no_topics", f"The pool has no topics yet. POST /v1/pools/{pool.id}/topics finds them.")


def _require(connection: Connection, pool: PoolRecord, job_id: str) -> JobRecord:
    job = jobs.get(connection, job_id)
    if (job.pool_key, job.kind) != (pool.key, KIND):
        detail = f"topics: the job {quoted(job_id)} is no topics job of this pool."
        raise InvalidError("not_a_topics_job", detail, job_id=job_id)
    if job.status != "succeeded":
        detail = f"The topics job is {job.public_status}, and has no result."
        raise ConflictError("no_result", detail, status=job.public_status)
    return job
