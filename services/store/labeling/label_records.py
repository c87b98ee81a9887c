"""The pool's history of label records. A record is never changed, except that it stops being current."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, Select, func, select, update

from ...labels.records import Action, LabelRecord, ToolAnnotation
from ...labels.rules import ItemLabels
from ..contents.history_pages import HistoryPage
from ..contents.pools import PoolRecord
from ..engine.statements import in_batches
from ..schema import label_records as table

WAS_ANSWER = (table.c.action == Action.LABEL.value) & (table.c.source == "human")
IS_ANSWER = table.c.is_current & WAS_ANSWER
ITEMS_PER_READ = 2_000


class StoredRecord(NamedTuple):
    position: int | None  # None for news of a tool's annotation that concerns no item's label
    record: LabelRecord
    is_current: bool


def _spelled(label: int | None) -> str | None:
    return None if label is None else f"[{label}]"


def as_row(pool_key: int, number: int, stored: StoredRecord) -> tuple:
    record, annotation = stored.record, stored.record.annotation
    mirrored = (
        (annotation.id, annotation.task_id, annotation.created_at, annotation.deleted) if annotation else [None] * 4
    )
    who_said_what = (record.annotator, record.source, record.action.value, _spelled(record.label), record.final)
    when = (record.version, record.at, record.origin, stored.is_current)
    return (pool_key, number, stored.position, *who_said_what, *when, *mirrored, record.confidence)


def stored_record(row: Row) -> StoredRecord:
    _, number, position, annotator, source, action, label, final, version, at, origin, is_current, *rest = row
    *mirrored, confidence = rest
    annotation = None if mirrored[0] is None else ToolAnnotation(*mirrored)
    label = None if label is None else json.loads(label)[0]
    what_was_said = (Action(action), label, annotator, source, final, annotation, confidence)
    record = LabelRecord(*what_was_said, origin, at, version, number)
    return StoredRecord(position, record, is_current)


def _of_pool(pool: PoolRecord, *conditions: ColumnElement[bool]) -> Select:
    return select(table).where(table.c.pool_key == pool.key, *conditions)


def current(connection: Connection, pool: PoolRecord, positions: Sequence[int]) -> dict[int, list[LabelRecord]]:
    """Return each item's standing records in the order of their arrival, with the classes as they are now."""
    by_position: dict[int, list[LabelRecord]] = defaultdict(list)
    for batch in in_batches(positions):
        rows = connection.execute(_of_pool(pool, table.c.position.in_(batch), table.c.is_current))
        for row in sorted(rows, key=lambda row: row.number):
            by_position[row.position] += _with_present_classes(pool, [stored_record(row).record])
    return by_position


def standing_then(connection: Connection, pool: PoolRecord, positions: Sequence[int]) -> dict[int, list[LabelRecord]]:
    """Like `current`, for a version of the pool that is no longer its latest."""
    standing: dict[int, list[LabelRecord]] = {}
    for batch in in_batches(positions):
        newer = _positions(pool, table.c.position.in_(batch), table.c.version > pool.version)
        # Nothing says when a record stopped being current, so the history of the changed items is played again.
        replayed = dict.fromkeys(connection.execute(newer).scalars(), ItemLabels())
        older = _of_pool(pool, table.c.position.in_(list(replayed)), table.c.version <= pool.version)
        for row in connection.execute(older.order_by(table.c.number)):
            replayed[row.position] = replayed[row.position].after(stored_record(row).record)
        standing |= current(connection, pool, [position for position in batch if position not in replayed])
        standing |= {position: _with_present_classes(pool, labels.records) for position, labels in replayed.items()}
    return standing


def _with_present_classes(pool: PoolRecord, records: Iterable[LabelRecord]) -> list[LabelRecord]:
    kept = []
    for record in records:
        label = pool.classes.resolve(record.label)
        if label == record.label:
            kept.append(record)
        elif label is not None:  # A suggestion goes with its removed class.
            kept.append(replace(record, label=label))
    return kept


def retire(connection: Connection, pool_key: int, numbers: Sequence[int]) -> None:
    for batch in in_batches(numbers):
        rows = update(table).where(table.c.pool_key == pool_key, table.c.number.in_(batch))
        connection.execute(rows.values(is_current=False))


def history(connection: Connection, pool: PoolRecord, page: HistoryPage) -> list[StoredRecord]:
    """List the changes, the newest first. A file's own label is no change."""
    query = _of_pool(pool, table.c.position.is_not(None), table.c.at.is_not(None) | (table.c.origin != "upload"))
    return [stored_record(row) for row in connection.execute(page.narrow(query, table))]


def _positions(pool: PoolRecord, *conditions: ColumnElement[bool]) -> Select:
    return select(table.c.position).where(table.c.pool_key == pool.key, *conditions).group_by(table.c.position)


def answered_by(connection: Connection, pool: PoolRecord, annotator: str, start: int, limit: int) -> Sequence[int]:
    query = _positions(pool, IS_ANSWER, table.c.annotator == annotator, table.c.position >= start)
    return connection.execute(query.order_by(table.c.position).limit(limit)).scalars().all()


def answered_or_skipped_by(connection: Connection, pool: PoolRecord, annotator: str) -> Sequence[int]:
    query = _positions(pool, table.c.is_current, table.c.source == "human", table.c.annotator == annotator)
    return connection.execute(query).scalars().all()


def touched_by(
    connection: Connection, pool: PoolRecord, annotator: str, among: Iterable[int], *, only_answers: bool = False
) -> set[int]:
    """Return those of these items that someone has ever said anything of, or on which their answer stands."""
    query = _positions(pool, table.c.annotator == annotator, IS_ANSWER if only_answers else table.c.source == "human")
    batches = (query.where(table.c.position.in_(batch)) for batch in in_batches(list(among)))
    return {position for batch in batches for position in connection.execute(batch).scalars()}


def answered_by_named(connection: Connection, pool: PoolRecord, *, just_one: bool = False) -> Sequence[int]:
    """Return the items that named annotators have answered, or those that exactly one has."""
    query = _positions(pool, IS_ANSWER, table.c.annotator.is_not(None))
    if just_one:
        query = query.having(func.count(table.c.annotator.distinct()) == 1)
    return connection.execute(query).scalars().all()


def answers_since(connection: Connection, pool: PoolRecord, version: int) -> np.ndarray:
    """Return (answers, 2): the position and the version of each standing answer that came after this version."""
    query = select(table.c.position, table.c.version).where(table.c.pool_key == pool.key, IS_ANSWER)
    rows = connection.execute(query.where(table.c.version > version, table.c.version <= pool.version))
    return np.array(list(map(tuple, rows)), int).reshape(-1, 2)


def all_answers(connection: Connection, pool: PoolRecord, positions: Sequence[int]) -> list[Row]:
    """Return every answer that people have given to these items, also those that no longer stand, the oldest first."""
    query = select(*table.c["position", "annotator", "label", "final", "version", "is_current", "number"])
    query = query.filter_by(pool_key=pool.key, action=Action.LABEL.value, source="human")
    query = query.where(table.c.version <= pool.version)
    rows = (
        row for batch in in_batches(positions) for row in connection.execute(query.where(table.c.position.in_(batch)))
    )
    return sorted(rows, key=lambda row: row.number)


def latest_suggestion_version(connection: Connection, pool: PoolRecord) -> int:
    query = select(func.max(table.c.version)).filter_by(pool_key=pool.key, source="model")
    return connection.execute(query.where(table.c.version <= pool.version)).scalar() or 0


def answer_counts(connection: Connection, pool: PoolRecord) -> dict[str, int]:
    """Return, for each named annotator, on how many items an answer of theirs stands."""
    query = select(table.c.annotator, func.count(table.c.position.distinct())).filter_by(pool_key=pool.key)
    query = query.where(IS_ANSWER, table.c.annotator.is_not(None)).group_by(table.c.annotator)
    return dict(connection.execute(query).tuples().all())


def answered_again(connection: Connection, pool: PoolRecord) -> Iterator[tuple[int, list[LabelRecord]]]:
    """Give each item that was ever answered twice: its position, and people's records in the order of their arrival.

    Replaced records are among them. Classes are as they are now, and a removed one keeps its number.
    """
    for start in range(0, pool.item_count, ITEMS_PER_READ):
        is_in_range = table.c.position.between(start, start + ITEMS_PER_READ - 1)
        is_known = is_in_range & (table.c.version <= pool.version)
        # As a subquery, PostgreSQL would run this again for each row of a pool that its statistics do not know yet.
        repeated = _positions(pool, is_known, WAS_ANSWER).having(func.count() > 1).order_by(table.c.position)
        for batch in in_batches(connection.execute(repeated).scalars().all()):
            query = _of_pool(pool, is_known, table.c.source == "human", table.c.position.in_(batch))
            rows = connection.execute(query.order_by(table.c.position, table.c.number)).all()
            for position, own_rows in groupby(rows, lambda row: row.position):
                yield position, [_in_present_class(pool, stored_record(row).record) for row in own_rows]


def _in_present_class(pool: PoolRecord, record: LabelRecord) -> LabelRecord:
    label = pool.classes.resolve(record.label)
    return record if label in (None, record.label) else replace(record, label=label)


def with_answer(connection: Connection, pool: PoolRecord, class_number: int, limit: int) -> Sequence[int]:
    """Return some items to which this class is someone's answer."""
    labels = [_spelled(number) for number in pool.classes.labels_with(class_number)]
    queries = (_positions(pool, IS_ANSWER, table.c.label.in_(batch)).limit(limit) for batch in in_batches(labels))
    return [position for query in queries for position in connection.execute(query).scalars()][:limit]


def latest_of_annotations(connection: Connection, pool: PoolRecord, ids: Iterable[int]) -> dict[int, StoredRecord]:
    """Return the last record of each of a tool's annotations, by the annotation's id."""
    latest = {}
    for batch in in_batches(list(ids)):
        rows = connection.execute(_of_pool(pool, table.c.annotation_id.in_(batch)))
        latest.update({row.annotation_id: stored_record(row) for row in sorted(rows, key=lambda row: row.number)})
    return latest


def annotations_of_tasks(connection: Connection, pool: PoolRecord, task_ids: Iterable[int]) -> list[int]:
    """Return the ids of the annotations that are now on these tasks of a tool."""
    task_ids = set(task_ids)
    ever: set[int] = set()
    for batch in in_batches(list(task_ids)):
        query = select(table.c.annotation_id).where(table.c.pool_key == pool.key, table.c.task_id.in_(batch))
        ever.update(connection.execute(query).scalars())
    annotations = (stored.record.annotation for stored in latest_of_annotations(connection, pool, ever).values())
    return [annotation.id for annotation in annotations if annotation and annotation.task_id in task_ids]
