"""A long job splits into parts: jobs of their own that any worker can take, and that clients never see.

The whole waits meanwhile. Its row is always locked before a part's, so that parts which end together take turns.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select, update

from entropick.services.store import jobs
from entropick.services.store.jobs import Job
from entropick.services.store.pools import new_id
from entropick.services.store.schema import jobs as table

Result = dict[str, Any]
# From the whole's result so far and its finished parts' results, to its new result and its finished share.
Merge = Callable[[Result, list[Result]], tuple[Result, float]]


@dataclass(frozen=True)
class Outcome:
    result: Result
    parts: Sequence[dict[str, Any]] = ()  # requests of parts that are now due


def finish(connection: Connection, job: Job, outcome: Outcome, merge: Merge) -> list[Job]:
    """Store what a job or a part gave, and return the parts that it adds to the queue."""
    if job.parent_key is None:
        if not outcome.parts:
            jobs.succeed(connection, job, outcome.result)
            return []
        return _add(connection, job, outcome.parts) if jobs.wait_for_parts(connection, job, outcome.result) else []

    whole = table.c.key == job.parent_key
    so_far = connection.execute(select(table.c.result).where(whole).with_for_update(key_share=True)).scalar()
    if so_far is None or not jobs.succeed(connection, job, outcome.result):
        return []
    added = _add(connection, job, outcome.parts)
    siblings = select(table.c.result).where(table.c.parent_key == job.parent_key).order_by(table.c.key)
    results = connection.execute(siblings).scalars().all()
    result, fraction = merge(so_far, [result for result in results if result is not None])
    values: dict[str, Any] = {"result": result, "fraction": jobs.OWN_SHARE + (1 - jobs.OWN_SHARE) * fraction}
    if None not in results:
        values |= {"status": "succeeded", "stage": "succeeded", "fraction": 1.0, "finished_at": time.time()}
    connection.execute(update(table).where(whole).values(values))
    return added


def _add(connection: Connection, job: Job, requests: Sequence[dict[str, Any]]) -> list[Job]:
    if not requests:
        return []
    pool_key = connection.execute(select(table.c.pool_key).where(table.c.key == job.key)).scalar_one()
    common = jobs.fresh("trial", pool_key, job.pool_version) | {
        "parent_key": job.parent_key or job.key,
        "priority": max(job.priority, jobs.SELECTION_PART),
    }
    rows = [common | {"id": new_id("part"), "request": request} for request in requests]
    connection.execute(insert(table), rows)
    added = jobs.BRIEF.where(table.c.id.in_([row["id"] for row in rows])).order_by(table.c.key)
    return [Job(*row) for row in connection.execute(added)]
