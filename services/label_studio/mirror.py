"""Keep a pool in step with a Label Studio project.

An annotation is a label record like any other, which also holds its id and its times. A deleted annotation or task
leaves a marker. So an event that comes twice, or late, changes nothing.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ..errors import quoted
from ..items import Item, LabelValue, as_list, normalized_label
from ..labels.records import Action, LabelRecord, ToolAnnotation
from ..store.contents import items
from ..store.contents.pools import PoolEdit
from ..store.labeling import label_records
from ..store.labeling.label_records import StoredRecord
from ..store.labeling.labels import LabelWriter
from ..store.uploading.appends import append_items
from ..tables.options import TableOptions
from ..tables.tools.label_studio import Annotation, LabelConfig, Task
from ..tables.tools.tool_rows import disagreement_warnings, id_for_text
from ..tables.validation import validate_item
from .tasks import TaskLink, TaskLinks


class Mirror:
    """Applies the events of one request. Tasks are recorded first, and `finish` comes last."""

    def __init__(self, edit: PoolEdit) -> None:
        self._edit = edit
        self._connection = edit.connection
        self._labels = TableOptions(multi_label=edit.pool.multi_label).labels
        self._links = TaskLinks(edit.connection, edit.pool.key)
        self._touched_ids: set[str] = set()
        self._restored_ids: set[str] = set()  # items whose task has come back
        self._added: dict[int, StoredRecord] = {}  # this request's records, by the annotation's id

    @cached_property
    def _writer(self) -> LabelWriter:
        return LabelWriter(self._edit)

    def record_tasks(self, given: Sequence[Task], config: LabelConfig, *, are_current: bool) -> dict[int, str]:
        """Store tasks and their annotations, and return each task's item id.

        Tasks that `are_current` were read from Label Studio just now, and come with all their annotations.
        """
        tasks = {task.id: task for task in given if task.id is not None}
        new_items = {
            task_id: validate_item(
                {"id": task.item_id, "text": task.text(config.text_key)}, f"Task {task_id}", self._labels
            )
            for task_id, task in tasks.items()
        }
        item_ids = self._item_ids(new_items)
        links = self._link(tasks, item_ids, are_current=are_current)
        present = self._positions([link.item_id for link in links])
        texts = {link.item_id: new_items[link.id].text for link in links if link.item_id not in present}
        append_items(self._edit, [("A task", Item(id=item_id, text=text)) for item_id, text in texts.items()])

        annotations = {each.id: (task_id, each) for task_id, task in tasks.items() for each in task.annotations}
        if are_current:
            stored_ids = label_records.annotations_of_tasks(self._connection, self._edit.pool, tasks)
            self.delete_annotations([stored_id for stored_id in stored_ids if stored_id not in annotations])
        positions, latest = self._positions(list(item_ids.values())), self._latest(list(annotations))
        self._writer.load(positions.values())
        for task_id, annotation in annotations.values():
            item_id, old = item_ids[task_id], latest.get(annotation.id)
            if are_current or old is None or _is_newer(annotation, old.record):
                self._touched_ids.add(item_id)
                position = positions.get(item_id)
                label = None if position is None else annotation.label(config.from_name, item_id, self._labels)
                self._record_annotation(annotation, task_id, position, label, old)
        return item_ids

    def delete_tasks(self, ids: Sequence[int]) -> None:
        self._touched_ids |= self._links.mark_deleted(ids)
        self.delete_annotations(label_records.annotations_of_tasks(self._connection, self._edit.pool, ids))

    def keep_only(self, task_ids: Sequence[int]) -> None:
        self.delete_tasks(list(self._links.undeleted_ids() - set(task_ids)))

    def delete_annotations(self, ids: Sequence[int]) -> None:
        """An id that is not known yet gets a marker too, because the event of its creation may come later."""
        latest, now = self._latest(ids), time.time()
        for annotation_id in set(ids):
            old = latest.get(annotation_id)
            known = old and old.record.annotation
            if not (known and known.deleted):
                marker = replace(known or ToolAnnotation(annotation_id, None, now), deleted=True)
                self._withdraw(old, LabelRecord(Action.WITHDRAW, annotation=marker, origin="label-studio", at=now))

    def finish(self) -> None:
        """Skip the items that have no task left, and store everything."""
        writer, positions = self._writer, self._positions(sorted(self._touched_ids))
        with_task = {link.item_id for link in self._links.find("item_id", positions).values() if not link.deleted}
        writer.load(positions.values())
        for item_id, position in positions.items():
            if item_id not in with_task:
                writer.add(position, LabelRecord(Action.SKIP, origin="label-studio"))
            elif item_id in self._restored_ids:
                writer.add(position, LabelRecord(Action.UNSKIP, origin="label-studio"))
        writer.commit()

        # This warning is about the pool as it is now, so it replaces the last one and makes no new version.
        pool = self._edit.pool
        warnings = [warning for warning in pool.warnings if warning.code != "annotators_disagree"]
        self._edit.save(replace(pool, warnings=warnings + disagreement_warnings(pool.disputed_count)))

    def _positions(self, item_ids: Sequence[str]) -> dict[str, int]:
        return items.positions_of(self._connection, self._edit.pool.key, item_ids)

    def _latest(self, annotation_ids: Sequence[int]) -> dict[int, StoredRecord]:
        latest = label_records.latest_of_annotations(self._connection, self._edit.pool, annotation_ids) | self._added
        self._writer.load(stored.position for stored in latest.values() if stored.position is not None)
        return latest

    def _item_ids(self, new_items: dict[int, Item]) -> dict[int, str]:
        """An edited text cannot be told from a new one under a reused id, so each is an item with an id of its own."""
        positions = self._positions([item.id or "" for item in new_items.values()])
        stored_texts = items.column_at(self._connection, self._edit.pool.key, "text", list(positions.values()))
        text_of_id = dict(zip(positions, stored_texts, strict=True))
        item_ids = {}
        for task_id, item in new_items.items():
            item_id, text = item.id or "", item.text.encode()
            is_same_text = text_of_id.setdefault(item_id, text) == text
            item_ids[task_id] = item_id if is_same_text else id_for_text(item_id, text)
        return item_ids

    def _link(self, tasks: dict[int, Task], item_ids: dict[int, str], *, are_current: bool) -> list[TaskLink]:
        """Store the links that are newer than the stored ones, and return those."""
        stored, links = self._links.find("id", tasks), []
        for task_id, task in tasks.items():
            link = TaskLink(task_id, item_ids[task_id], task.created_at.timestamp(), task.updated_at.timestamp())
            if old := stored.get(task_id):
                if not (are_current or _supersedes(task, old.created_at, old.updated_at, is_deleted=old.deleted)):
                    continue
                self._touched_ids.add(old.item_id)
                if old.deleted or old.item_id != link.item_id:
                    self._restored_ids.add(link.item_id)
            self._touched_ids.add(link.item_id)
            links.append(link)
        self._links.save(links)
        return links

    def _record_annotation(
        self, given: Annotation, task_id: int, position: int | None, label: LabelValue | None, old: StoredRecord | None
    ) -> None:
        annotation = ToolAnnotation(given.id, task_id, given.created_at.timestamp())
        at = given.updated_at.timestamp()
        record = LabelRecord(
            Action.WITHDRAW, None, given.annotator, annotation=annotation, origin="label-studio", at=at
        )
        label = label and self._edit.pool.classes.present_label(label)
        if old and self._is_same(old, record, position, label):
            return
        if position is None or label is None:  # A skip says nothing, and must not erase a label from elsewhere.
            self._withdraw(old, record)
            return
        if old and old.position not in (None, position):
            self._withdraw(old, record)
        number = self._writer.classes.number_of(label, f"Task {quoted(task_id)}")
        record = replace(record, action=Action.LABEL, label=number)
        self._writer.add(position, record)
        self._added[given.id] = StoredRecord(position, record, is_current=True)

    def _is_same(self, old: StoredRecord, new: LabelRecord, position: int | None, label: LabelValue | None) -> bool:
        """An annotation has not changed just because its class has since been renamed here."""
        was = old.record
        if (was.annotation, was.annotator, was.at) != (new.annotation, new.annotator, new.at):
            return False
        if was.label is None or label is None:
            return was.label is None and label is None
        classes = self._edit.pool.classes
        stored = classes.classes_in(was.label)

        def number_of(name: str) -> int | None:
            renamed = (number for number in stored if number in classes.formerly_named(name))
            return next(renamed, classes.numbers.get(normalized_label(name)))

        return old.position == position and set(map(number_of, as_list(label))) == stored

    def _withdraw(self, old: StoredRecord | None, withdrawal: LabelRecord) -> None:
        if old and old.position is not None and old.is_current:
            self._writer.add(old.position, replace(withdrawal, annotator=old.record.annotator))
        else:
            self._writer.note(withdrawal)
        if withdrawal.annotation:
            self._added[withdrawal.annotation.id] = StoredRecord(None, withdrawal, is_current=False)


def _is_newer(annotation: Annotation, old: LabelRecord) -> bool:
    known = old.annotation
    return known is None or _supersedes(annotation, known.created_at, old.at or 0, is_deleted=known.deleted)


def _supersedes(received: Task | Annotation, created_at: float, updated_at: float, *, is_deleted: bool) -> bool:
    # Label Studio reuses the id of a deleted task or annotation, so a marker only covers what was created up to then.
    return received.created_at.timestamp() > created_at if is_deleted else received.updated_at.timestamp() >= updated_at
