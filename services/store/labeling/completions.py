"""What a completion says of each item. It is stored apart from the job's result, in rows of several thousand items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from ...errors import ConflictError, InvalidError, quoted
from ...items import LabelValue, normalized_label
from ..contents import items, pools
from ..contents.pools import PoolRecord
from ..engine.database import insert_rows
from ..schema import completion_blocks, completion_labels
from ..schema import jobs as job_table
from ..work import jobs
from ..work.jobs import JobRecord

KIND = "completion"
NO_PREDICTION = -1
# `predicted` is a position among the labels that are stored with the completion.
VERDICTS = np.dtype([("predicted", "<i4"), ("confidence", "<f4"), ("by_model", "?")])
ITEMS_PER_BLOCK = 8192


def save(connection: Connection, job: JobRecord, verdicts: np.ndarray, labels: Sequence[LabelValue]) -> None:
    for table in (completion_blocks, completion_labels):  # The job may have run before.
        connection.execute(delete(table).filter_by(job_key=job.key))
    connection.execute(insert(completion_labels).values(job_key=job.key, labels=labels))
    starts = range(0, len(verdicts), ITEMS_PER_BLOCK)
    blocks = [(job.key, start, verdicts[start : start + ITEMS_PER_BLOCK].tobytes()) for start in starts]
    insert_rows(connection, completion_blocks, blocks)


def require(connection: Connection, pool: PoolRecord, job_id: str) -> JobRecord:
    job = jobs.get(connection, job_id)
    if (job.kind, job.pool_key) != (KIND, pool.key):
        detail = f"completion: the job {quoted(job_id)} is no completion of this pool."
        raise InvalidError("not_a_completion", detail, job_id=job_id)
    if job.status != "succeeded":
        detail = f"The completion is {job.public_status}, and has no result."
        raise ConflictError("no_result", detail, status=job.public_status)
    return job


def newer_than(connection: Connection, job_id: str) -> str | None:
    job = jobs.get(connection, job_id)
    query = select(job_table.c.id).filter_by(pool_key=job.pool_key, kind=KIND, status="succeeded")
    return connection.execute(query.where(job_table.c.key > job.key).order_by(job_table.c.key.desc())).scalar()


class Guess(NamedTuple):
    label: LabelValue | None = None
    confidence: float | None = None
    is_delivered: bool = False  # whether it is the item's label, under the guarantee


@dataclass(frozen=True)
class StoredCompletion:
    verdicts: np.ndarray  # (the items that it saw,) of VERDICTS
    labels: list[LabelValue | None]  # with the classes' present names, or None for one that holds a removed class

    def guess_at(self, position: int, *, is_open: bool) -> Guess:
        """A person's label or skip closes an item, and so takes the model's label away."""
        if position >= len(self.verdicts) or self.verdicts["predicted"][position] == NO_PREDICTION:
            return Guess()
        number, confidence, by_model = self.verdicts[position].item()
        return Guess(self.labels[number], confidence, by_model and is_open)


def load(connection: Connection, pool: PoolRecord, job_id: str) -> StoredCompletion:
    """A prediction for a text that has been replaced since, or of a class that has been removed, is taken back."""
    job = require(connection, pool, job_id)
    query = select(completion_blocks.c.verdicts).filter_by(job_key=job.key).order_by(completion_blocks.c.start)
    verdicts = np.frombuffer(b"".join(connection.execute(query).scalars()), VERDICTS).copy()

    stored_labels = connection.execute(select(completion_labels.c.labels).filter_by(job_key=job.key)).scalar_one()
    numbers_then = pools.at_version(connection, pool.id, job.pool_version).classes.numbers

    def present_name(name: str) -> str | None:
        return pool.classes.class_name(numbers_then[key]) if (key := normalized_label(name)) in numbers_then else name

    def present(label: LabelValue) -> LabelValue | None:
        if isinstance(label, str):
            return present_name(label)
        names = list(dict.fromkeys(map(present_name, label)))
        return None if None in names else list(filter(None, names))

    labels = [present(label) for label in stored_labels]
    is_void = np.isin(verdicts["predicted"], [number for number, label in enumerate(labels) if label is None])
    is_void |= items.text_versions(connection, pool.key, len(verdicts)) > job.pool_version
    verdicts[is_void] = (NO_PREDICTION, 0, False)
    return StoredCompletion(verdicts, labels)
