"""What a completion says of each item. It is stored apart from the job's result, in rows of several thousand items.

A loop keeps its guesses in the same way, with its parts beside them. They are a *draft* until the loop is done.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from ...errors import ConflictError, InvalidError, quoted
from ...finishing.bounds import DrawSize
from ...finishing.parts import Part
from ...items import LabelValue, normalized_label
from ...runtime.cache import pack, unpack
from ..contents import items, pools
from ..contents.pools import PoolRecord
from ..engine.statements import insert_rows
from ..schema import completion_blocks, completion_labels
from ..schema import jobs as job_table
from ..work import jobs
from ..work.jobs import JobRecord
from . import loops

KIND = "completion"
NO_PREDICTION = -1
# `predicted` is a position among the labels that are stored with the completion.
VERDICTS = np.dtype([("predicted", "<i4"), ("confidence", "<f4"), ("by_model", "?")])
ITEMS_PER_BLOCK = 8192


class Guess(NamedTuple):
    label: LabelValue | None = None
    confidence: float | None = None
    is_delivered: bool = False  # whether it is the item's label, under the guarantee


@dataclass(frozen=True)
class StoredCompletion:
    verdicts: np.ndarray = field(default_factory=lambda: np.empty(0, VERDICTS))  # (the items that it saw,)
    labels: Sequence[LabelValue | None] = ()  # with the classes' present names, or None where a class was removed
    parts: tuple[Part, ...] | None = None  # Only a loop has these.
    first_position: int = 0  # of the items that its loop added

    def guess_at(self, position: int, *, is_open: bool) -> Guess:
        """A person's label or skip closes an item, and so takes the model's label away."""
        if position >= len(self.verdicts) or self.verdicts["predicted"][position] == NO_PREDICTION:
            return Guess()
        number, confidence, by_model = self.verdicts[position].item()
        return Guess(self.labels[number], confidence, by_model and is_open)

    def verdicts_for(self, item_count: int) -> np.ndarray:
        """Return a copy that also has the items which came later."""
        later = np.full(item_count - len(self.verdicts), np.array((NO_PREDICTION, 0, False), VERDICTS))
        return np.concatenate([self.verdicts, later])


def save(
    connection: Connection, job: JobRecord, completion: StoredCompletion, pool_version: int, *, is_draft: bool = False
) -> None:
    for table in (completion_blocks, completion_labels):  # The job may have run before.
        connection.execute(delete(table).filter_by(job_key=job.key))
    parts = None if completion.parts is None else _packed(completion.parts)
    head = {"labels": list(completion.labels), "pool_version": pool_version, "parts": parts, "is_draft": is_draft}
    head |= {"job_key": job.key, "first_position": completion.first_position}
    connection.execute(insert(completion_labels).values(head))
    verdicts = completion.verdicts
    starts = range(0, len(verdicts), ITEMS_PER_BLOCK)
    blocks = [(job.key, start, verdicts[start : start + ITEMS_PER_BLOCK].tobytes()) for start in starts]
    insert_rows(connection, completion_blocks, blocks)


def remove_drafts(connection: Connection, pool_key: int) -> None:
    drafts = select(job_table.c.key).join(completion_labels).where(job_table.c.pool_key == pool_key)
    keys = connection.execute(drafts.where(completion_labels.c.is_draft)).scalars().all()
    for table in (completion_blocks, completion_labels):
        connection.execute(delete(table).where(table.c.job_key.in_(keys)))


def require(connection: Connection, pool: PoolRecord, job_id: str) -> JobRecord:
    """A loop is done once its guesses are stored, whatever then becomes of the selection that stored them."""
    job = jobs.get(connection, job_id)
    query = select(completion_labels.c.is_draft).filter_by(job_key=job.key, is_draft=False)
    if job.pool_key != pool.key or (job.kind != KIND and connection.execute(query).first() is None):
        detail = f"completion: the job {quoted(job_id)} is no completion of this pool."
        raise InvalidError("not_a_completion", detail, job_id=job_id)
    if job.kind == KIND and job.status != "succeeded":
        detail = f"The completion is {job.public_status}, and has no result."
        raise ConflictError("no_result", detail, status=job.public_status)
    return job


def of_pool(connection: Connection, pool_key: int) -> list[JobRecord]:
    """Return the completions that users asked for and that succeeded, the oldest first."""
    columns = job_table.c
    return jobs.find_all(connection, columns.pool_key == pool_key, columns.kind == KIND, columns.status == "succeeded")


def latest_of(connection: Connection, pool_key: int) -> JobRecord | None:
    """Return the job that ended the last loop or, until a loop has begun, the last completion by hand."""
    loop = loops.get(connection, pool_key)
    if loop.state.completion:
        return jobs.get(connection, loop.state.completion)
    by_hand = [] if loop.revision else of_pool(connection, pool_key)
    return by_hand[-1] if by_hand else None


def load(connection: Connection, pool: PoolRecord, job_id: str) -> StoredCompletion:
    return load_any(connection, pool, require(connection, pool, job_id))


def load_any(connection: Connection, pool: PoolRecord, job: JobRecord) -> StoredCompletion:
    """A prediction for a text that has been replaced since, or of a class that has been removed, is taken back."""
    query = select(completion_blocks.c.verdicts).filter_by(job_key=job.key).order_by(completion_blocks.c.start)
    verdicts = np.frombuffer(b"".join(connection.execute(query).scalars()), VERDICTS).copy()
    head = connection.execute(select(completion_labels).filter_by(job_key=job.key)).one()
    version = head.pool_version or job.pool_version
    labels = _present_labels(connection, pool, head.labels, version)
    is_void = np.isin(verdicts["predicted"], [number for number, label in enumerate(labels) if label is None])
    is_void |= items.text_versions(connection, pool.key, len(verdicts)) > version
    verdicts[is_void] = (NO_PREDICTION, 0, False)
    parts = None if head.parts is None else _unpacked(head.parts)
    return StoredCompletion(verdicts, labels, parts, head.first_position or 0)


def delivered_at(
    connection: Connection, pool: PoolRecord, job: JobRecord, open_positions: Sequence[int]
) -> dict[int, Guess]:
    """Return the model labels among a few open items, as `load_any` would, but read only their blocks."""
    head = connection.execute(select(*completion_labels.c["labels", "pool_version"]).filter_by(job_key=job.key)).one()
    version = head.pool_version or job.pool_version
    labels = _present_labels(connection, pool, head.labels, version)
    starts = {position - position % ITEMS_PER_BLOCK for position in open_positions}
    query = select(*completion_blocks.c["start", "verdicts"]).filter_by(job_key=job.key)
    rows = connection.execute(query.where(completion_blocks.c.start.in_(starts)))
    blocks = {start: StoredCompletion(np.frombuffer(verdicts, VERDICTS), labels) for start, verdicts in rows}
    edited_in = items.text_versions(connection, pool.key, pool.item_count)
    delivered = {}
    for position in open_positions:
        offset = position % ITEMS_PER_BLOCK
        guess = blocks.get(position - offset, StoredCompletion()).guess_at(offset, is_open=True)
        if guess.is_delivered and guess.label is not None and edited_in[position] <= version:
            delivered[position] = guess
    return delivered


def _present_labels(
    connection: Connection, pool: PoolRecord, labels: Sequence[LabelValue | None], version: int
) -> list[LabelValue | None]:
    """Follow labels of this version through renamings and merges. One with a removed class becomes None."""
    numbers_then = pools.at_version(connection, pool.id, version).classes.numbers

    def present_name(name: str) -> str | None:
        return pool.classes.class_name(numbers_then[key]) if (key := normalized_label(name)) in numbers_then else name

    def present(label: LabelValue | None) -> LabelValue | None:
        if label is None or isinstance(label, str):
            return label and present_name(label)
        names = list(dict.fromkeys(map(present_name, label)))
        return None if None in names else list(filter(None, names))

    return [present(label) for label in labels]


def _packed(parts: Sequence[Part]) -> bytes:
    """Each array has the name "NUMBER FIELD", and the other fields are JSON."""
    arrays: dict[str, np.ndarray] = {}
    plain: list[dict[str, Any]] = [{} for _ in parts]
    for number, part in enumerate(parts):
        for name in (own.name for own in fields(Part)):
            if isinstance(value := getattr(part, name), np.ndarray):
                arrays[f"{number} {name}"] = value.astype(np.int32) if value.dtype.kind == "i" else value
            else:
                plain[number][name] = value
    return pack(arrays | {"plain": np.array(json.dumps(plain))})


def _unpacked(data: bytes) -> tuple[Part, ...]:
    arrays = unpack(data)
    parts = json.loads(arrays.pop("plain").item())
    for key, array in arrays.items():
        number, name = key.split()
        parts[int(number)][name] = array
    return tuple(Part(**part | {"sizes": [DrawSize(*size) for size in part["sizes"]]}) for part in parts)
