"""Which item each of a project's tasks is, and when the task was last changed."""

import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from ..store.engine.statements import in_batches, insert_for
from ..store.schema import tool_tasks


class TaskLink(NamedTuple):
    id: int
    item_id: str
    created_at: float
    updated_at: float
    deleted: bool = False


class TaskLinks:
    def __init__(self, connection: Connection, pool_key: int) -> None:
        self._connection = connection
        self._pool_key = pool_key

    def find(self, column: str, values: Iterable[Any]) -> dict[int, TaskLink]:
        query = select(*tool_tasks.c[TaskLink._fields]).where(tool_tasks.c.pool_key == self._pool_key)
        batches = (query.where(tool_tasks.c[column].in_(batch)) for batch in in_batches(list(values)))
        return {row.id: TaskLink(*row) for batch in batches for row in self._connection.execute(batch)}

    def undeleted_ids(self) -> set[int]:
        query = select(tool_tasks.c.id).where(tool_tasks.c.pool_key == self._pool_key, ~tool_tasks.c.deleted)
        return set(self._connection.execute(query).scalars())

    def save(self, links: Sequence[TaskLink]) -> None:
        if links:
            insert = insert_for(self._connection, tool_tasks)
            values = {name: insert.excluded[name] for name in TaskLink._fields[1:]}
            statement = insert.on_conflict_do_update(index_elements=["pool_key", "id"], set_=values)
            self._connection.execute(statement, [link._asdict() | {"pool_key": self._pool_key} for link in links])

    def mark_deleted(self, ids: Sequence[int]) -> set[str]:
        """Return the ids of the items that lose a task. A task that is not known yet gets a marker too."""
        stored, now = self.find("id", ids), time.time()
        links = {task_id: TaskLink(task_id, "", now, now) for task_id in ids} | stored
        self.save([link._replace(deleted=True) for link in links.values()])
        return {link.item_id for link in stored.values() if not link.deleted}
