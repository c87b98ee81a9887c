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


def versions(connection: Connection, pool_key: int, item_count: int) -> np.ndarray:
    """Return, for each of the first items, the pool version that last replaced its text, or 0."""
    query = select(text_edits.c.position, text_edits.c.version).filter_by(pool_key=pool_key)
    edited_in = np.zeros(item_count, np.int32)
    for position, version in connection.execute(query.where(text_edits.c.position < item_count)):
        edited_in[position] = version
    return edited_in
