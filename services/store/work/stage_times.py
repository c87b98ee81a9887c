"""The total time of each stage of each kind of job. It is in the database, so any API reports all workers' work."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, Row, select

from ..engine.statements import insert_for
from ..schema import stage_times


def add(connection: Connection, kind: str, timings: Mapping[str, float]) -> None:
    insert = insert_for(connection, stage_times)
    totals = {"runs": stage_times.c.runs + 1, "seconds": stage_times.c.seconds + insert.excluded.seconds}
    # The stages are sorted, so that two jobs lock their rows in one order.
    rows = [{"kind": kind, "stage": stage, "runs": 1, "seconds": seconds} for stage, seconds in sorted(timings.items())]
    connection.execute(insert.on_conflict_do_update(index_elements=["kind", "stage"], set_=totals), rows)


def totals(connection: Connection) -> Sequence[Row]:
    return connection.execute(select(stage_times)).all()
