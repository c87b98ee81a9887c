"""Keep a pool in step with a Label Studio project.

Each task and annotation is stored with the time of its last change, and a deleted one stays as a marker. So news that
comes twice, or late, changes nothing. An item's label is then worked out from all that is stored.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Row, Table, func, select, update
from xxhash import xxh32_hexdigest

from ..items import Item, Label
from ..store import items
from ..store.database import in_batches, insert_for
from ..store.ingest import append_items
from ..store.labels import put_labels
from ..store.pools import PoolEdit
from ..store.schema import tool_annotations as annotations
from ..store.schema import tool_tasks as tasks
from ..tables.columns import validated
from ..tables.label_studio import Annotation, LabelConfig, Task
from ..tables.votes import disagreement, majority

Values = dict[str, Any]  # of one row in either table


class Mirror:
    """Collects the changes of one write, and then applies them to the labels."""

    def __init__(self, edit: PoolEdit) -> None:
        self._edit = edit
        self._connection = edit.connection
        self._pool_key = edit.pool.key
        self._touched_ids: set[str] = set()
        self._revived_ids: set[str] = set()  # items whose task has come back
        self._ids_that_lost_a_vote: set[str] = set()  # Their annotation was changed, or its id was reused.

    def record_tasks(self, given: Sequence[Task], config: LabelConfig, *, are_current: bool) -> dict[int, str]:
        """Store tasks and their annotations, and give each task's item id.

        Tasks that `are_current` were read from Label Studio just now, and come with all their annotations.
        """
        by_id = {task.id: task for task in given if task.id is not None}
        new_items = {
            task_id: validated({"id": task.item_id, "text": task.text(config.text_key)}, f"Task {task_id}")
            for task_id, task in by_id.items()
        }
        item_ids = self._item_ids(new_items)
        task_rows = [{"id": task_id, "item_id": item_ids[task_id], **_times(task)} for task_id, task in by_id.items()]
        task_rows = self._save_if_newer(tasks, task_rows, are_current=are_current)
        present = items.positions_of(self._connection, self._pool_key, [row["item_id"] for row in task_rows])
        texts = {row["item_id"]: new_items[row["id"]].text for row in task_rows if row["item_id"] not in present}
        append_items(self._edit, (("A task", Item(id=item_id, text=text)) for item_id, text in texts.items()))

        annotation_rows = [
            {
                "id": annotation.id,
                "task_id": task_id,
                "item_id": item_ids[task_id],
                "label": annotation.label(config.from_name, item_ids[task_id]),
                **_times(annotation),
            }
            for task_id, task in by_id.items()
            for annotation in task.annotations
        ]
        if are_current:
            kept = {row["id"] for row in annotation_rows}
            self.delete_annotations(
                [row.id for row in self._stored(annotations, "task_id", by_id) if row.id not in kept]
            )
        self._save_if_newer(annotations, annotation_rows, are_current=are_current)
        return item_ids

    def delete_tasks(self, ids: Sequence[int]) -> None:
        self._mark_deleted(tasks, ids)
        self.delete_annotations([row.id for row in self._stored(annotations, "task_id", ids)])

    def delete_annotations(self, ids: Sequence[int]) -> None:
        self._mark_deleted(annotations, ids)

    def keep_only(self, task_ids: Sequence[int]) -> None:
        living = select(tasks.c.id).where(tasks.c.pool_key == self._pool_key, ~tasks.c.deleted)
        self.delete_tasks(list(set(self._connection.execute(living).scalars()) - set(task_ids)))

    def update_labels(self) -> None:
        """Give the touched items their labels. One without a task is skipped, and one never annotated is left alone."""
        touched = list(items.positions_of(self._connection, self._pool_key, sorted(self._touched_ids)))
        with_task = {row.item_id for row in self._stored(tasks, "item_id", touched) if not row.deleted}
        votes: dict[str, list[str]] = defaultdict(list, {item_id: [] for item_id in self._ids_that_lost_a_vote})
        for row in sorted(self._stored(annotations, "item_id", touched), key=lambda row: (row.updated_at, row.id)):
            if row.label:  # A skip says nothing, and must not erase a label from elsewhere.
                votes[row.item_id] += [] if row.deleted else [row.label]
        voted = [item_id for item_id in touched if item_id in with_task and item_id in votes]
        labels = [Label(id=item_id, label=majority(votes[item_id])) for item_id in voted]
        labels += [Label(id=item_id, skip=True) for item_id in touched if item_id not in with_task]
        labels += [Label(id=item_id, skip=False) for item_id in (self._revived_ids & with_task) - set(voted)]
        put_labels(self._edit, labels)

        # This warning is about the pool as it is now, so it replaces the last one and makes no new version.
        pool = self._edit.pool
        warnings = [warning for warning in pool.warnings if warning.code != "annotators_disagree"]
        self._edit.save(replace(pool, warnings=warnings + disagreement(self._count_disputed())))

    def _item_ids(self, new_items: dict[int, Item]) -> dict[int, str]:
        """Items never change, so an edited text, or a new one under a reused id, is an item with an id of its own."""
        positions = items.positions_of(self._connection, self._pool_key, [item.id or "" for item in new_items.values()])
        stored_texts = items.column_at(self._connection, self._pool_key, "text", list(positions.values()))
        text_of_id = dict(zip(positions, stored_texts, strict=True))
        item_ids = {}
        for task_id, item in new_items.items():
            item_id, text = item.id or "", item.text.encode()
            is_same_text = text_of_id.setdefault(item_id, text) == text
            item_ids[task_id] = item_id if is_same_text else f"{item_id[:480]}~{xxh32_hexdigest(text)}"
        return item_ids

    def _save_if_newer(self, table: Table, rows: list[Values], *, are_current: bool) -> list[Values]:
        """Store the rows that are newer than what is stored, and give those."""
        stored = {row.id: row for row in self._stored(table, "id", [row["id"] for row in rows])}
        newer = []
        for row in {row["id"]: row for row in rows}.values():
            old = stored.get(row["id"])
            if old is not None and not are_current and not _is_newer(row, old):
                continue
            newer.append(row | {"deleted": False})
            self._touched_ids.add(row["item_id"])
            if old is None:
                continue
            self._touched_ids.add(old.item_id)
            if table is annotations and old.label:
                self._ids_that_lost_a_vote.add(old.item_id)
            if table is tasks and (old.deleted or old.item_id != row["item_id"]):
                self._revived_ids.add(row["item_id"])
        self._save(table, newer)
        return newer

    def _mark_deleted(self, table: Table, ids: Sequence[int]) -> None:
        """An id that is not known yet gets a marker too, because the news of its creation may come later."""
        stored = {row.id: row for row in self._stored(table, "id", ids)}
        self._touched_ids.update(row.item_id for row in stored.values() if not row.deleted)
        marker = {"item_id": "", "created_at": time.time(), "updated_at": time.time(), "deleted": True}
        self._save(table, [marker | {"id": unknown_id} for unknown_id in set(ids) - stored.keys()])
        for batch in in_batches(list(stored)):
            rows = update(table).where(table.c.pool_key == self._pool_key, table.c.id.in_(batch))
            self._connection.execute(rows.values(deleted=True))

    def _stored(self, table: Table, column: str, values: Iterable[Any]) -> list[Row]:
        query = select(table).where(table.c.pool_key == self._pool_key)
        batches = in_batches(list(values))
        return [row for batch in batches for row in self._connection.execute(query.where(table.c[column].in_(batch)))]

    def _save(self, table: Table, rows: Sequence[Values]) -> None:
        if rows:
            insert = insert_for(self._connection, table)
            values = {name: insert.excluded[name] for name in rows[0] if name != "id"}
            statement = insert.on_conflict_do_update(index_elements=["pool_key", "id"], set_=values)
            self._connection.execute(statement, [row | {"pool_key": self._pool_key} for row in rows])

    def _count_disputed(self) -> int:
        living = select(annotations.c.item_id).where(annotations.c.pool_key == self._pool_key, ~annotations.c.deleted)
        disputed = living.group_by(annotations.c.item_id).having(func.count(annotations.c.label.distinct()) > 1)
        return len(self._connection.execute(disputed).all())


def _is_newer(row: Values, old: Row) -> bool:
    # Label Studio reuses the id of a deleted task or annotation, so a marker only covers what was created up to then.
    return row["created_at"] > old.created_at if old.deleted else row["updated_at"] >= old.updated_at


def _times(record: Task | Annotation) -> Values:
    return {"created_at": record.created_at.timestamp(), "updated_at": record.updated_at.timestamp()}
