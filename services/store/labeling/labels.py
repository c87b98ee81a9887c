"""Write labels. Each write adds records and states, so that older pool versions stay readable."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...errors import quoted
from ...items import Split
from ...labels.counting import counter_for
from ...labels.entries import Label
from ...labels.records import LabelRecord
from ...labels.rules import ItemLabels, Placement
from .. import schema
from ..contents import items
from ..contents.pools import PoolEdit
from ..engine.database import limits_of
from ..engine.statements import insert_rows
from . import draws, item_states, label_records
from .item_states import ItemState
from .label_records import StoredRecord


class LabelWriter:
    """Collects the changes of one write to the items that it has loaded, until `commit` stores them."""

    def __init__(self, edit: PoolEdit) -> None:
        self._edit = edit
        self.version = edit.pool.version + 1
        self.classes = counter_for(edit.pool.classes, limits_of(edit.connection))
        self.labels: dict[int, ItemLabels] = {}  # by position
        self._stored_labels: dict[int, ItemLabels] = {}
        self._stored_states: dict[int, ItemState] = {}
        self._new_records: list[tuple[int | None, LabelRecord]] = []
        self._changed: set[int] = set()
        self._checks: set[int] = set()

    def load(self, positions: Iterable[int]) -> None:
        connection, pool = self._edit.connection, self._edit.pool
        states = item_states.states_at(connection, pool.key, pool.version, list(set(positions) - self.labels.keys()))
        labels = item_states.labels_of(connection, pool, states)
        self._stored_states |= states
        self._stored_labels |= labels
        self.labels |= labels
        self._checks |= states.keys() & draws.check_rows(connection, pool.key).tolist()

    def add(self, position: int, record: LabelRecord) -> None:
        """A record that changes nothing is dropped, unless it is news from a tool."""
        before = self.labels[position]
        # Another machine's clock may be ahead, and the answer that arrives last must count as the latest.
        at = max([time.time(), *(answer.at or 0 for answer in before.answers)]) if record.at is None else record.at
        record = replace(record, at=at, version=self.version)
        after = before.after(record)
        if record.is_answer and position in self._checks:
            after = replace(after, placement=Placement(Split.VALIDATION, self.version))
        if record.annotation or not after.says_the_same_as(before):
            self._change(position, after)
            self._new_records.append((position, record))

    def note(self, record: LabelRecord) -> None:
        """Keep news of a tool's annotation that concerns no item's label."""
        self._new_records.append((None, record))

    def place(self, position: int, placement: Placement) -> None:
        before = self.labels[position]
        after = replace(before, placement=placement)
        if (after.split, placement.split) != (before.split, before.placement.split):
            self._change(position, after)

    def derive_again(self, positions: Sequence[int]) -> None:
        self.load(positions)
        for position in positions:
            self._change(position, self.labels[position])

    def _change(self, position: int, labels: ItemLabels) -> None:
        if position not in self._changed and not self._stored_states[position].has_records:
            # What came with the upload becomes a record too, once there is any other.
            self._new_records += [(position, record) for record in self.labels[position].records]
        self._changed.add(position)
        self.labels[position] = labels

    def commit(self, *, new_version: bool = False) -> None:
        """A write that changes no item keeps the pool's version, unless the caller has changed something else."""
        edit = self._edit
        disputed_change = self._write_states()
        self._write_records()
        pool = replace(
            edit.pool,
            record_count=edit.pool.record_count + len(self._new_records),
            disputed_count=edit.pool.disputed_count + disputed_change,
        )
        if self._changed or new_version:
            edit.save(pool.next_version(self.classes))
        elif self._new_records:
            edit.save(pool)

    def _write_states(self) -> int:
        """Return the change in the number of disputed items."""
        pool, rows, disputed_change = self._edit.pool, [], 0
        for position in sorted(self._changed):
            old, new = self._stored_states[position], ItemState.of(self.labels[position])
            self.classes.count(pool.classes.resolve(old.label), new.label)
            disputed_change += bool(new.disputed) - bool(old.disputed)
            rows.append((pool.key, position, self.version, *new))
        insert_rows(self._edit.connection, schema.item_states, rows)
        return disputed_change

    def _write_records(self) -> None:
        connection, pool = self._edit.connection, self._edit.pool
        standing = {id(record) for position in self._changed for record in self.labels[position].records}
        earlier = [record for position in self._changed for record in self._stored_labels[position].records]
        replaced = [record.number for record in earlier if record.number is not None and id(record) not in standing]
        label_records.retire(connection, pool.key, replaced)
        rows = [
            label_records.as_row(pool.key, number, StoredRecord(position, record, id(record) in standing))
            for number, (position, record) in enumerate(self._new_records, pool.record_count)
        ]
        insert_rows(connection, schema.label_records, rows)


def put_labels(edit: PoolEdit, entries: Sequence[Label]) -> None:
    positions = items.require_positions(edit.connection, edit.pool.key, [entry.id for entry in entries])
    writer = LabelWriter(edit)
    writer.load(positions.values())
    for entry in entries:
        label = None if entry.label is None else writer.classes.number_of(entry.label, f"Item {quoted(entry.id)}")
        record = LabelRecord(entry.action, label, entry.annotator, entry.source, entry.final)
        writer.add(positions[entry.id], replace(record, confidence=entry.confidence))
    writer.commit()
