"""What the metrics say about jobs. It lives in the database, so any API reports the work of all workers."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, func, select

from entropick.services.store.database import insert_for
from entropick.services.store.schema import jobs, stage_times


def add_timings(connection: Connection, kind: str, timings: Mapping[str, float]) -> None:
    insert = insert_for(connection, stage_times)
    totals = {"runs": stage_times.c.runs + 1, "seconds": stage_times.c.seconds + insert.excluded.seconds}
    # Sorted, so that two jobs lock the rows in one order.
    rows = [{"kind": kind, "stage": stage, "runs": 1, "seconds": seconds} for stage, seconds in sorted(timings.items())]
    connection.execute(insert.on_conflict_do_update(index_elements=["kind", "stage"], set_=totals), rows)


def stage_totals(connection: Connection) -> Sequence:
    return connection.execute(select(stage_times)).all()


def count_jobs(connection: Connection, status: str) -> int:
    return connection.execute(select(func.count()).where(jobs.c.status == status)).scalar_one()
