"""When each text was last replaced. What was drawn or predicted before then was about another text."""

from collections.abc import Iterable

import numpy as np
from sqlalchemy import Connection, select

from ..engine.database import insert_for
from ..schema import text_edits


def note(connection: Connection, pool_key: int, positions: Iterable[int], version: int) -> None:
    statement = insert_for(connection, text_edits)
    statement = statement.on_conflict_do_update(index_elements=list(text_edits.primary_key), set_={"version": version})
    connection.execute(statement, [{"pool_key": pool_key, "position": at, "version": version} for at in positions])


def since(connection: Connection, pool_key: int, version: int) -> np.ndarray:
    query = select(text_edits.c.position).where(text_edits.c.pool_key == pool_key, text_edits.c.version > version)
    return np.array(connection.execute(query).scalars().all(), int)
