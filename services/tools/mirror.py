"""Keep a pool in step with a Label Studio project.

Each task and annotation is stored with the time of its last change, and a deleted one stays as a marker. So news that
comes twice, or late, changes nothing. An item's label is then worked out from all that is stored.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select, update
from xxhash import xxh32_hexdigest

from entropick.services.items import Label
from entropick.services.store import items, pools
from entropick.services.store.database import in_batches, insert_for
from entropick.services.store.ingest import add_items
from entropick.services.store.labels import put_labels
from entropick.services.store.pools import Pool
from entropick.services.store.schema import tool_annotations as annotations
from entropick.services.store.schema import tool_tasks as tasks
from entropick.services.tables.columns import validated
from entropick.services.tools.label_studio import LabelConfig, Task
from entropick.services.tools.votes import disagreement, majority

Record = dict[str, Any]

# Label Studio reuses the id of a deleted task or annotation, so a marker only covers what was created up to then.
_BURIED = {"deleted": True}


class Mirror:
    """One write to a locked pool."""

    def __init__(self, connection: Connection, pool: Pool) -> None:
        self._connection, self._pool = connection, pool
        self._touched: set[str] = set()
        self._revived: set[str] = set()  # items whose task has come back
        self._outvoted: set[str] = set()  # items whose annotation was changed, or whose id went to another

    def _stored(self, table: Table, column: str, values: Iterable[Any]) -> list[Row]:
        query = select(table).where(table.c.pool_key == self._pool.key)
        return [
            row
            for batch in in_batches(list(values))
            for row in self._connection.execute(query.where(table.c[column].in_(batch)))
        ]

    def _save(self, table: Table, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            insert = insert_for(self._connection, table)
            values = {name: insert.excluded[name] for name in rows[0] if name != "id"}
            statement = insert.on_conflict_do_update(index_elements=["pool_key", "id"], set_=values)
            self._connection.execute(statement, [row | {"pool_key": self._pool.key} for row in rows])

    def _news(self, table: Table, rows: list[Record], *, current: bool) -> list[Record]:
        """Those of `rows` that are newer than what is stored. `current` ones were read just now, so they are."""
        stored = {row.id: row for row in self._stored(table, "id", [row["id"] for row in rows])}
        news: list[Record] = []
        for row in {row["id"]: row for row in rows}.values():
            old = stored.get(row["id"])
            if (
                old is None
                or current
                or (row["created_at"] > old.created_at if old.deleted else row["updated_at"] >= old.updated_at)
            ):
                news.append(row | {"deleted": False})
                if old is not None and old.item_id:
                    self._touched.add(old.item_id)
                if table is annotations and old is not None and old.label:
                    self._outvoted.add(old.item_id)
                if table is tasks and old is not None and (old.deleted or old.item_id != row["item_id"]):
                    self._revived.add(row["item_id"])
        self._touched.update(row["item_id"] for row in news)
        return news

    def see(self, given: Sequence[Task], config: LabelConfig, *, current: bool) -> dict[int, str]:
        """Note tasks and their annotations, which are all that they have if `current`. Returns each one's item id."""
        known = {task.id: task for task in given if task.id is not None}
        arrivals = {
            n: validated({"id": task.item_id, "text": task.text(config.text_key)}, f"Task {n}")
            for n, task in known.items()
        }
        item_ids = self._item_ids({number: (item.id or "", item.text) for number, item in arrivals.items()})
        seen: list[Record] = [
            {"id": number, "item_id": item_ids[number], **_times(task)} for number, task in known.items()
        ]
        news = self._news(tasks, seen, current=current)
        self._save(tasks, news)
        present = items.positions_of(self._connection, self._pool.key, [row["item_id"] for row in news])
        fresh = {row["item_id"]: arrivals[row["id"]].text for row in news if row["item_id"] not in present}
        added = (("A task", validated({"id": item_id, "text": text}, "A task")) for item_id, text in fresh.items())
        self._pool = add_items(self._connection, self._pool, added)

        notes: list[Record] = [
            {
                "id": note.id,
                "task_id": number,
                "item_id": item_ids[number],
                "label": note.label(config.from_name, item_ids[number]),
                **_times(note),
            }
            for number, task in known.items()
            for note in task.annotations
        ]
        if current:
            kept = {note["id"] for note in notes}
            self.bury(
                annotations, [row.id for row in self._stored(annotations, "task_id", known) if row.id not in kept]
            )
        self._save(annotations, self._news(annotations, notes, current=current))
        return item_ids

    def _item_ids(self, wanted: dict[int, tuple[str, str]]) -> dict[int, str]:
        """Items never change, so an edited text, or a new one under a reused id, is an item with an id of its own."""
        positions = items.positions_of(self._connection, self._pool.key, [item_id for item_id, _ in wanted.values()])
        texts = dict(
            zip(
                positions,
                items.column_at(self._connection, self._pool.key, "text", list(positions.values())),
                strict=True,
            )
        )
        return {
            number: item_id
            if texts.setdefault(item_id, text.encode()) == text.encode()
            else f"{item_id[:480]}~{xxh32_hexdigest(text.encode())}"
            for number, (item_id, text) in wanted.items()
        }

    def bury(self, table: Table, ids: Sequence[int]) -> None:
        """Note that tasks or annotations were deleted, whether or not we have heard of them yet."""
        stored, now = {row.id: row for row in self._stored(table, "id", ids)}, time.time()
        self._touched.update(row.item_id for row in stored.values() if not row.deleted)
        self._save(
            table,
            [
                {"id": n, "item_id": "", "created_at": now, "updated_at": now, **_BURIED}
                for n in set(ids) - stored.keys()
            ],
        )
        for batch in in_batches(list(stored)):
            ours = update(table).where(table.c.pool_key == self._pool.key, table.c.id.in_(batch))
            self._connection.execute(ours.values(_BURIED))
        if table is tasks:
            self.bury(annotations, [row.id for row in self._stored(annotations, "task_id", stored)])

    def keep_only(self, task_ids: Sequence[int]) -> None:
        living = select(tasks.c.id).where(tasks.c.pool_key == self._pool.key, ~tasks.c.deleted)
        self.bury(tasks, list(set(self._connection.execute(living).scalars()) - set(task_ids)))

    def close(self) -> Pool:
        """Give the touched items their labels. One without a task is skipped, and one never annotated is left."""
        touched = list(items.positions_of(self._connection, self._pool.key, sorted(self._touched)))
        living = {row.item_id for row in self._stored(tasks, "item_id", touched) if not row.deleted}
        votes: dict[str, list[str]] = defaultdict(list, {item_id: [] for item_id in self._outvoted})
        for row in sorted(self._stored(annotations, "item_id", touched), key=lambda row: (row.updated_at, row.id)):
            if row.label:  # a skip says nothing, and must not erase a label from elsewhere
                votes[row.item_id] += [] if row.deleted else [row.label]
        labeled = [item_id for item_id in touched if item_id in living and item_id in votes]
        labels = [Label(id=item_id, label=majority(votes[item_id])) for item_id in labeled]
        labels += [Label(id=item_id, skip=True) for item_id in touched if item_id not in living]
        labels += [Label(id=item_id, skip=False) for item_id in self._revived & living - set(labeled)]
        pool = put_labels(self._connection, self._pool, labels)
        return pools.replace_warning(self._connection, pool, "annotators_disagree", disagreement(self._disputed()))

    def _disputed(self) -> int:
        living = select(annotations.c.item_id).where(annotations.c.pool_key == self._pool.key, ~annotations.c.deleted)
        disputed = living.group_by(annotations.c.item_id).having(func.count(annotations.c.label.distinct()) > 1)
        return len(self._connection.execute(disputed).all())


def _times(record: Any) -> dict[str, float]:
    return {"created_at": record.created_at.timestamp(), "updated_at": record.updated_at.timestamp()}
