"""Write an entire pool as a file."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Connection

from ..finishing.goal import Goal
from ..items import VECTOR_TYPES, LabelValue, Split, as_list
from ..labels.classes import DIGITS, Classes
from ..labels.rules import ItemLabels
from ..store.contents import items, pools, segments, snapshots
from ..store.contents.items import StoredItem
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.labeling import item_states
from ..tables.export_formats import ExportOptions, write
from ..tables.originals import digest_of, holds_its_text, unpack
from ..tables.own_exports import pool_table
from ..tables.own_exports.pool_file import pool_fields
from ..tables.writing import Contents, Download, Records
from .listing import ListedAnnotation, listed_fields
from .originals import ITEMS_PER_READ, beside_originals, read_originals, write_originals
from .references import check_format_fits

CSV_COLUMNS = ("id", "text", "label", "split", "meta")


def export_pool(store: Store, pool_id: str, options: ExportOptions) -> Download:
    with store.read() as connection:
        pool = pools.get(connection, pool_id)
    check_format_fits(store, pool, options)
    is_wanted = label_filter(pool.classes, options.label)

    def placed() -> Iterator[tuple[int, dict[str, Any]]]:
        return ((position, record) for position, record in pool_records(store, pool) if is_wanted(record["label"]))

    records = (record for _, record in placed())
    if options.original and options.current:
        file = write_originals(lambda: beside_originals(store, pool, placed(), ["label"]), options, for_excel=True)
    elif options.original:
        positions = [position for position, _ in placed()] if options.label else range(pool.item_count)
        file = write_originals(lambda: read_originals(store, pool, positions), options, for_excel=True)
    elif options.is_table:
        file = as_marked_table(records, CSV_COLUMNS, pool, options, pool_table.STATE_FIELDS)
    else:
        file = write(Contents(with_pool_fields(records, pool, options)), options)
    return file.named(pool.name or pool.id, options.label)


def label_filter(classes: Classes, name: str | None) -> Callable[[LabelValue | None], bool]:
    """Return a test of whether a label is this class, or holds it. With no name, everything passes."""
    if name is None:
        return lambda _label: True
    spelling = classes.class_name(classes.require(name))
    return lambda label: label is not None and spelling in as_list(label)


def as_marked_table(
    records: Records, columns: Sequence[str], pool: PoolRecord, options: ExportOptions, state_fields: Sequence[str]
) -> Download:
    mark = pool_table.ESCAPED_MARK if options.escapes else pool_table.EXACT_MARK
    records = pool_table.with_state(
        records, mark, pool_fields(_pool_fields(pool, is_whole=not options.label)), state_fields
    )
    return write(Contents(records, [*columns, mark], for_excel=True, is_marked=True), options)


def with_pool_fields(
    records: Iterator[dict[str, Any]], pool: PoolRecord, options: ExportOptions, always: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """A field that is null is left out, unless it is one of `always`."""
    fields = _pool_fields(pool, is_whole=not options.label)
    if pool.item_count == pool.deleted_count:
        yield fields | {"items": []}
    for number, record in enumerate(records):
        filled = {name: value for name, value in record.items() if value is not None or name in always}
        yield filled if number else filled | pool_fields(fields)


def _pool_fields(pool: PoolRecord, *, is_whole: bool) -> dict[str, Any]:
    """The order of the classes is left out of one label's items, where it would bring classes that have none."""
    classes = pool.classes
    named = [classes.entries[number] for number in classes.numbers.values() if classes.is_user_defined(number)]
    names = [entry.name for entry in named]
    order = classes.keyed_order() if is_whole else []
    columns = pool.vector_shapes.get("probabilities")
    optional = {
        "guidelines": pool.guidelines,
        "multi_label": pool.multi_label,
        "target": classes.target,
        "goal": None if pool.goal == Goal() else pool.goal.model_dump(),
        "add_classes": None if classes.declared else names,
        "class_order": None if order == names[: len(DIGITS)] else order,
        "class_descriptions": {entry.name: entry.description for entry in named if entry.description},
        "probability_classes": columns if classes.declared and columns != names else None,
    }
    fields = {"name": pool.name, "classes": names if classes.declared else None}
    return fields | {name: value for name, value in optional.items() if value}


def pool_records(store: Store, pool: PoolRecord) -> Iterator[tuple[int, dict[str, Any]]]:
    """Return each item after its position. Labels and classes are those of `pool`, whatever has changed since."""
    return chain.from_iterable(batch.items() for batch in record_batches(store, pool))


def record_batches(store: Store, pool: PoolRecord, wanted: range | None = None) -> Iterator[dict[int, dict[str, Any]]]:
    """Return the records by their positions, a few thousand at a time."""
    with store.read() as connection:
        facts = segments.load(connection, pool.key, pool.version).facts
    # A pool that is uploaded without splits gets pruned, and one with them does not, so the file must not add any.
    hides_train_split = snapshots.was_uploaded_fully_labeled(facts)
    wanted = range(len(facts)) if wanted is None else wanted
    for start in range(0, len(wanted), ITEMS_PER_READ):
        with store.read_consistently() as connection:
            now = pools.get(connection, pool.id)  # If it is deleted meanwhile, the download must break off.
            positions = wanted[start : start + ITEMS_PER_READ]
            batch = _read_records(connection, pool, positions, is_outdated=now.version > pool.version)
        if hides_train_split:
            for record in batch.values():
                record["split"] = None if record["split"] == "train" else record["split"]
        yield batch


def _read_records(
    connection: Connection, pool: PoolRecord, positions: range, *, is_outdated: bool
) -> dict[int, dict[str, Any]]:
    rows = items.rows_in(connection, pool.key, positions, "label", "split", "id", "text", "meta", "original")
    vectors = {name: items.column_at(connection, pool.key, name, positions) for name in pool.vector_shapes}
    changed = item_states.changed_states_at(connection, pool.key, pool.version, positions)
    labels_of_changed = item_states.labels_of(connection, pool, changed, is_outdated=is_outdated)

    @cache  # Most items are as they were uploaded, and those have few labels and splits among them.
    def as_uploaded(label: int | None, split: int) -> dict[str, Any]:
        return _label_fields(pool, ItemLabels.as_uploaded(pool.classes.resolve(label), split))

    records = {}
    for position, label, split, item_id, text, meta, original in rows:
        labels = labels_of_changed.get(position)
        record = records[position] = as_uploaded(label, split).copy() if labels is None else _label_fields(pool, labels)
        record["id"], record["text"], record["meta"] = item_id, text.decode(), meta and json.loads(meta)
        for name, blobs in vectors.items():
            record[name] = _vector(pool, name, blobs[position - positions.start])
        # Where the text was joined or converted, the item alone could not give its record back.
        if original and holds_its_text(original):
            fields = unpack(original).record(record["text"], record.get("embedding"))
            record["original"] = {"of": digest_of(record["text"], record["meta"]), "record": fields}
    return records


def _label_fields(pool: PoolRecord, labels: ItemLabels) -> dict[str, Any]:
    """Return a record whose id, text and meta are still to be filled in."""
    record = listed_fields(pool, StoredItem(id="", text="", label=None, split="candidate", meta=None), labels)
    return record | _exact_state(record["annotations"], labels)


def _exact_state(annotations: list[dict[str, Any]], labels: ItemLabels) -> dict[str, Any]:
    """Return what an upload needs beyond `label` and `split`. An item that is as a file gave it needs nothing."""
    is_set_aside = labels.placement.split == Split.VALIDATION and labels.split == Split.SKIPPED
    has_more = any(answer.at is not None or answer.final or labels.label is None for answer in labels.answers)
    if not (has_more or is_set_aside or labels.skipped_by - {None}):
        return {"annotations": None}
    state = {
        "overridden": labels.overridden,
        "skipped_by": sorted(labels.skipped_by, key=lambda name: name or ""),
        "validation": is_set_aside,
    }
    return {
        "annotations": [ListedAnnotation(**annotation).model_dump(mode="json") for annotation in annotations],
        "labeling": {name: value for name, value in state.items() if value},
    }


def _vector(pool: PoolRecord, name: str, blob: bytes | None) -> list[float] | dict[str, float] | None:
    if blob is None:
        return None
    values = np.frombuffer(blob, VECTOR_TYPES[name]).tolist()
    if name == "embedding":
        return values
    classes = pool.vector_shapes[name]
    has_names = classes != [str(number) for number in range(len(values))]
    return dict(zip(classes, values, strict=True)) if has_names else values
