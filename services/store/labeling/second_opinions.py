"""The items that a loop gave to one more person. Only those that it chose at random can measure people."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from ..contents.pools import PoolRecord
from ..engine.statements import insert_if_absent
from ..schema import second_opinions as table


def record(connection: Connection, pool: PoolRecord, positions: Iterable[int], *, is_random: bool) -> None:
    for position in positions:
        values = {"position": position, "is_random": is_random, "pool_version": pool.version}
        insert_if_absent(connection, table, pool_key=pool.key, **values)


def asked_in(connection: Connection, pool: PoolRecord, *, is_random: bool) -> dict[int, int]:
    """Return, by position, the pool's version when each was first asked for. Its answers have later versions."""
    query = select(table.c.position, table.c.pool_version).filter_by(pool_key=pool.key, is_random=is_random)
    rows = connection.execute(query.where(table.c.pool_version <= pool.version))
    return {row.position: row.pool_version for row in rows}
