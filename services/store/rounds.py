"""A pool's rounds: what its model was like at each version that a selection saw."""

import time
from typing import Any

from sqlalchemy import Connection, select

from entropick.services.store.cache import Arrays, pack, unpack
from entropick.services.store.database import insert_if_absent
from entropick.services.store.schema import rounds


def record(
    connection: Connection, pool_key: int, version: int, scorer: str, summary: dict[str, Any], probe: Arrays
) -> None:
    """The first selection on a version, for each kind of scorer, makes the round."""
    values = {"pool_key": pool_key, "pool_version": version, "scorer": scorer, "labels": summary["labels"]}
    insert_if_absent(connection, rounds, **values, created_at=time.time(), summary=summary, probe=pack(probe))


def latest_probe(
    connection: Connection, pool_key: int, before: int, scorer: str, most_labels: int
) -> tuple[int, Arrays] | None:
    """The labels and the predictions of the last round before a version that had at most so many labels."""
    query = select(rounds.c.labels, rounds.c.probe).where(
        rounds.c.pool_key == pool_key,
        rounds.c.pool_version < before,
        rounds.c.scorer == scorer,
        rounds.c.labels <= most_labels,
    )
    row = connection.execute(query.order_by(rounds.c.pool_version.desc()).limit(1)).first()
    return None if row is None else (row.labels, unpack(row.probe))


def history(connection: Connection, pool_key: int) -> list[dict[str, Any]]:
    query = select(rounds.c.pool_version, rounds.c.scorer, rounds.c.created_at, rounds.c.summary)
    rows = connection.execute(
        query.where(rounds.c.pool_key == pool_key).order_by(rounds.c.pool_version, rounds.c.created_at)
    )
    return [
        {"pool_version": version, "scorer": scorer or None, "created_at": created_at, **summary}
        for version, scorer, created_at, summary in rows
    ]
