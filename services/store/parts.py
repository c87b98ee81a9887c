"""A long job splits into parts: jobs of their own that any worker can take, and that clients never see.

The whole waits meanwhile.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from entropick.services.store import jobs
from entropick.services.store.cache import Arrays, pack, unpack
from entropick.services.store.database import insert_if_absent
from entropick.services.store.jobs import Job
from entropick.services.store.pools import new_id
from entropick.services.store.schema import jobs as table
from entropick.services.store.schema import shared_arrays

Result = dict[str, Any]
# From the whole's result so far and its finished parts' results, to its new result and its finished share.
Merge = Callable[[Result, list[Result]], tuple[Result, float]]


@dataclass(frozen=True)
class Outcome:
    result: Result
    parts: Sequence[dict[str, Any]] = ()  # requests of trials that are now due


@dataclass(frozen=True)
class Pause:
    """The job goes on, with a new request, once its shares are done."""

    stage: str
    request: dict[str, Any]
    shares: Sequence[dict[str, Any]]


def pause(connection: Connection, job: Job, pause: Pause) -> list[Job]:
    if not jobs.wait_for_parts(connection, job, stage=pause.stage, request=pause.request):
        return []
    return _add(connection, job, "share", [share | {"job_key": job.key} for share in pause.shares])


def finish_share(connection: Connection, job: Job) -> list[Job]:
    """The whole, if this was its last share."""
    whole, shares = jobs.lock_whole(connection, job), (table.c.parent_key == job.parent_key) & (table.c.kind == "share")
    if (
        not jobs.succeed(connection, job, {})
        or connection.execute(select(table.c.key).where(shares, jobs.UNFINISHED)).first()
    ):
        return []
    connection.execute(delete(table).where(shares))
    connection.execute(update(table).where(whole).values(status="queued", lease=None, touched_at=time.time()))
    return [Job(*row) for row in connection.execute(jobs.BRIEF.where(whole))]


def share_arrays(connection: Connection, job_key: int, key: str, arrays: Arrays) -> None:
    insert_if_absent(connection, shared_arrays, job_key=job_key, key=key, arrays=pack(arrays))


def shared_keys(connection: Connection, job_key: int) -> frozenset[str]:
    return frozenset(
        connection.execute(select(shared_arrays.c.key).where(shared_arrays.c.job_key == job_key)).scalars()
    )


def shared(connection: Connection, job_key: int, key: str) -> Arrays | None:
    query = select(shared_arrays.c.arrays).where(shared_arrays.c.job_key == job_key, shared_arrays.c.key == key)
    data = connection.execute(query).scalar()
    return None if data is None else unpack(data)


def forget_shared(connection: Connection) -> None:
    """Of the jobs that have ended."""
    ended = select(table.c.key).where(table.c.key == shared_arrays.c.job_key, ~jobs.UNFINISHED)
    connection.execute(delete(shared_arrays).where(ended.exists()))


def finish(connection: Connection, job: Job, outcome: Outcome, merge: Merge) -> list[Job]:
    """Store what a job or a part gave, and return the parts that it adds to the queue."""
    if job.parent_key is None:
        if not outcome.parts:
            jobs.succeed(connection, job, outcome.result)
            return []
        waits = jobs.wait_for_parts(connection, job, stage="evaluating", fraction=jobs.OWN_SHARE, result=outcome.result)
        return _add(connection, job, "trial", outcome.parts) if waits else []

    whole = jobs.lock_whole(connection, job)
    so_far = connection.execute(select(table.c.result).where(whole)).scalar()
    if so_far is None or not jobs.succeed(connection, job, outcome.result):
        return []
    added = _add(connection, job, "trial", outcome.parts)
    siblings = select(table.c.result).where(table.c.parent_key == job.parent_key).order_by(table.c.key)
    results = connection.execute(siblings).scalars().all()
    result, fraction = merge(so_far, [result for result in results if result is not None])
    values: dict[str, Any] = {"result": result, "fraction": jobs.OWN_SHARE + (1 - jobs.OWN_SHARE) * fraction}
    if None not in results:
        values |= {"status": "succeeded", "stage": "succeeded", "fraction": 1.0, "finished_at": time.time()}
    connection.execute(update(table).where(whole).values(values))
    return added


def _add(connection: Connection, job: Job, kind: str, requests: Sequence[dict[str, Any]]) -> list[Job]:
    if not requests:
        return []
    pool_key = connection.execute(select(table.c.pool_key).where(table.c.key == job.key)).scalar_one()
    common = jobs.fresh(kind, pool_key, job.pool_version) | {
        "parent_key": job.parent_key or job.key,
        "priority": job.priority if kind == "share" else max(job.priority, jobs.SELECTION_PART),
    }
    rows = [
        common | {"id": new_id("part"), "request": request | {"whole": job.request.get("whole", job.id)}}
        for request in requests
    ]
    connection.execute(insert(table), rows)
    added = jobs.BRIEF.where(table.c.id.in_([row["id"] for row in rows])).order_by(table.c.key)
    return [Job(*row) for row in connection.execute(added)]
