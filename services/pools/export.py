"""Write an entire pool as a file."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from ..finishing.goal import Goal
from ..items import VECTOR_TYPES, Split
from ..labels.rules import ItemLabels
from ..store.contents import items, pools, segments, snapshots
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store, in_batches
from ..tables import pool_table
from ..tables.originals import digest_of, unpack
from ..tables.pool_file import pool_fields
from ..tables.writing import Download, FileOptions, Records, as_jsonl, as_table
from .listing import ListedAnnotation, listed_fields, read_with_labels
from .originals import ITEMS_PER_READ, beside_originals, read_originals, write_originals

PoolFormat = Literal["jsonl", "csv", "xlsx"]
CSV_COLUMNS = ("id", "text", "label", "split", "meta")


def export_pool(store: Store, pool_id: str, options: FileOptions, *, current: bool) -> Download:
    with store.read() as connection:
        pool = pools.get(connection, pool_id)
    records = (record for _, record in pool_records(store, pool))
    if options.original and current:
        file = write_originals(
            lambda: beside_originals(store, pool, pool_records(store, pool), ["label"]), options, for_excel=True
        )
    elif options.original:
        file = write_originals(lambda: read_originals(store, pool, range(pool.item_count)), options, for_excel=True)
    elif options.format == "jsonl":
        file = as_jsonl(with_pool_fields(records, pool))
    else:
        file = as_marked_table(records, CSV_COLUMNS, pool, options, pool_table.STATE_FIELDS)
    return file.named(pool.name or pool.id)


def as_marked_table(
    records: Records, columns: Sequence[str], pool: PoolRecord, options: FileOptions, state_fields: Sequence[str]
) -> Download:
    mark = pool_table.ESCAPED_MARK if options.escapes else pool_table.EXACT_MARK
    records = pool_table.with_state(records, mark, pool_fields(_pool_fields(pool)), state_fields)
    return as_table(records, [*columns, mark], options, for_excel=True, is_marked=True)


def with_pool_fields(
    records: Iterator[dict[str, Any]], pool: PoolRecord, always: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """A field that is null is left out, unless it is one of `always`."""
    fields = _pool_fields(pool)
    if pool.item_count == pool.deleted_count:
        yield fields | {"items": []}
    for number, record in enumerate(records):
        filled = {name: value for name, value in record.items() if value is not None or name in always}
        yield filled if number else filled | pool_fields(fields)


def _pool_fields(pool: PoolRecord) -> dict[str, Any]:
    classes = pool.classes
    named = [classes.entries[number] for number in classes.numbers.values() if classes.is_user_defined(number)]
    names = [entry.name for entry in named]
    columns = pool.vector_shapes.get("probabilities")
    optional = {
        "guidelines": pool.guidelines,
        "multi_label": pool.multi_label,
        "target": classes.target,
        "goal": None if pool.goal == Goal() else pool.goal.model_dump(),
        "add_classes": None if classes.declared else names,
        "class_descriptions": {entry.name: entry.description for entry in named if entry.description},
        "probability_classes": columns if classes.declared and columns != names else None,
    }
    fields = {"name": pool.name, "classes": names if classes.declared else None}
    return fields | {name: value for name, value in optional.items() if value}


def pool_records(store: Store, pool: PoolRecord) -> Iterator[tuple[int, dict[str, Any]]]:
    """Return each item after its position. It has its labels as they are when it is read."""
    with store.read() as connection:
        facts = segments.load(connection, pool.key, pool.version).facts
    # A pool that is uploaded without splits gets pruned, and one with them does not, so the file must not add any.
    hides_train_split = snapshots.was_uploaded_fully_labeled(facts)
    for positions in in_batches(range(len(facts)), ITEMS_PER_READ):
        with store.read_consistently() as connection:
            now = pools.get(connection, pool.id)  # If it is deleted meanwhile, the download must break off.
            found = read_with_labels(connection, now, positions)
            vectors = {name: items.column_at(connection, pool.key, name, positions) for name in pool.vector_shapes}
            originals = items.column_at(connection, pool.key, "original", positions)
        for position, item, labels in found:
            record = listed_fields(now, item, labels)
            record |= _exact_state(record["annotations"], labels)
            record |= {name: _vector(pool, name, blobs[position - positions[0]]) for name, blobs in vectors.items()}
            # Where the text was joined or converted, the item alone could not give its record back.
            if (packed := originals[position - positions[0]]) and (original := unpack(packed)).text_at is None:
                fields = original.record(item.text, record.get("embedding"))
                record["original"] = {"of": digest_of(item.text, item.meta), "record": fields}
            if hides_train_split and record["split"] == "train":
                record["split"] = None
            yield position, record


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
