"""Subjobs, through which a long job spreads over the workers. They are jobs too, but clients never see them."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel
from sqlalchemy import Connection, delete, func, insert, select

from ...errors import Shape
from ..contents.pools import new_id
from ..schema import jobs as table
from . import jobs
from .jobs import Checkpoint, JobRecord, as_json


@dataclass(frozen=True)
class Subjob:
    kind: str
    request: BaseModel
    priority: int  # It is never more urgent than its parent.


def parent_of(connection: Connection, job: JobRecord) -> JobRecord | None:
    return next(iter(jobs.find_all(connection, table.c.key == job.parent_key)), None)


def wait(connection: Connection, job: JobRecord, stage: str, checkpoint: Checkpoint, result: BaseModel | None) -> bool:
    """Free a running job's worker until its subjobs have ended."""
    values = {"checkpoint": as_json(checkpoint), "result": as_json(result), "fraction": checkpoint.fraction}
    return jobs.change(connection, jobs.still_leased(job), status="waiting", stage=stage, lease=None, **values)


def add(connection: Connection, parent: JobRecord, subjobs: Sequence[Subjob]) -> list[JobRecord]:
    if not subjobs:
        return []
    rows = []
    for subjob in subjobs:
        priority = max(subjob.priority, parent.priority)
        row = jobs.new_row(subjob.kind, subjob.request, priority, parent.pool_key, parent.pool_version)
        rows.append(row | {"id": new_id("subjob"), "parent_key": parent.key})
    connection.execute(insert(table), rows)
    return jobs.find_all(connection, table.c.id.in_([row["id"] for row in rows]))


def any_unfinished(connection: Connection, parent: JobRecord) -> bool:
    return bool(jobs.find_all(connection, table.c.parent_key == parent.key, jobs.UNFINISHED, limit=1))


def results(connection: Connection, parent: JobRecord, result_type: type[Shape]) -> list[Shape]:
    query = select(table.c.result).where(table.c.parent_key == parent.key, table.c.result.is_not(None))
    return [result_type.model_validate(stored) for stored in connection.execute(query.order_by(table.c.key)).scalars()]


def update_parent(connection: Connection, parent: JobRecord, result: BaseModel, fraction: float) -> None:
    jobs.change(connection, table.c.key == parent.key, result=as_json(result), fraction=fraction)


def seconds_left(connection: Connection, parent: JobRecord) -> int | None:
    """Carry on the pace of the last step's subjobs, once some of them have ended."""
    if parent.status != "waiting":
        return None
    checkpoint = jobs.read_checkpoint(connection, parent)
    began_at = connection.execute(select(func.min(table.c.started_at)).filter_by(parent_key=parent.key)).scalar()
    gained = parent.fraction - checkpoint.fraction
    if checkpoint.next_step is not None or began_at is None or gained <= 0:
        return None
    return math.ceil(max(time.time() - began_at, 0) * (1 - parent.fraction) / gained)


def finish_parent(connection: Connection, parent: JobRecord) -> None:
    connection.execute(delete(table).where(table.c.parent_key == parent.key))  # Its result holds theirs.
    jobs.end(connection, table.c.key == parent.key, "succeeded", fraction=1.0)


def resume_parent(connection: Connection, parent: JobRecord) -> list[JobRecord]:
    """Queue a parent for its next step, and forget the subjobs of the last one."""
    connection.execute(delete(table).where(table.c.parent_key == parent.key))
    jobs.change(connection, table.c.key == parent.key, status="queued")
    return jobs.find_all(connection, table.c.key == parent.key)
