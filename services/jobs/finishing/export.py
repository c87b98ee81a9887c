"""Write a pool with a completion's labels beside people's."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...items import LabelValue
from ...pools.export import as_marked_table, label_filter, record_batches, with_pool_fields
from ...pools.originals import beside_originals, check_column_count, write_originals
from ...pools.references import check_format_fits
from ...store.contents import items, pools
from ...store.contents.pools import PoolRecord
from ...store.engine.database import Store
from ...store.engine.statements import in_batches
from ...store.labeling import completions
from ...store.labeling.completions import NO_PREDICTION, StoredCompletion
from ...tables.export_formats import ExportOptions, write
from ...tables.own_exports.completion_reupload import LEADING_COLUMNS
from ...tables.own_exports.pool_table import LABEL_FIELDS
from ...tables.writing import Contents, Download, with_meta_columns

# These stand in every record, also where they are null.
COLUMNS = ("label", "source", "predicted_label", "confidence")


def export_completed(
    store: Store,
    pool_id: str,
    job_id: str,
    options: ExportOptions,
    *,
    guess_open: bool = False,
    only_added: bool = False,
) -> Download:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        completion = completions.load(connection, pool, job_id)
    check_format_fits(store, pool, options)
    wanted = range(completion.first_position, len(completion.verdicts)) if only_added else range(pool.item_count)
    is_wanted = label_filter(pool.classes, options.label)

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for batch in record_batches(store, pool, wanted):
            for record, guess in zip(batch.values(), _guesses(completion, list(batch)), strict=True):
                _add_verdict(record, *guess, guess_open=guess_open)
            yield from ((position, record) for position, record in batch.items() if is_wanted(record["label"]))

    added = [*COLUMNS, *(["guaranteed"] if guess_open else [])]
    if options.original:
        file = write_originals(lambda: beside_originals(store, pool, records(), added), options, for_excel=True)
    elif not options.is_table:
        lines = with_pool_fields((record for _, record in records()), pool, options, always=COLUMNS)
        file = write(Contents(lines), options)
    else:
        ours = [*dict.fromkeys([*LEADING_COLUMNS, *added]), "split"]
        rows, columns = with_meta_columns((record for _, record in records()), ours, _meta_keys(store, pool))
        file = as_marked_table(rows, columns, pool, options, LABEL_FIELDS)
    return file.named(pool.name or pool.id, options.label)


def _guesses(completion: StoredCompletion, positions: list[int]) -> Iterator[tuple[LabelValue | None, float, bool]]:
    """Return each item's predicted label, its confidence, and whether that was delivered. Later items have none."""
    seen = [position for position in positions if position < len(completion.verdicts)]
    verdicts = completion.verdicts[seen]
    labels = [
        None if number == NO_PREDICTION else completion.labels[number] for number in verdicts["predicted"].tolist()
    ]
    confidences = np.round(verdicts["confidence"].astype(float), 6)
    yield from zip(labels, confidences.tolist(), verdicts["by_model"].tolist(), strict=True)
    yield from [(None, 0.0, False)] * (len(positions) - len(seen))


def _add_verdict(
    record: dict[str, Any], predicted: LabelValue | None, confidence: float, is_delivered: bool, *, guess_open: bool
) -> None:
    """A person's label or skip closes an item, and so takes the model's label away."""
    is_open = record["label"] is None and record["split"] != "skipped"
    if is_open and predicted is not None and (is_delivered or guess_open):
        record["label"], record["source"] = predicted, "model"
    else:
        record["source"] = None if record["label"] is None else "human"
    record["predicted_label"] = predicted
    record["confidence"] = None if predicted is None else confidence
    if guess_open:
        record["guaranteed"] = is_delivered if record["source"] == "model" else None


def _meta_keys(store: Store, pool: PoolRecord) -> list[str]:
    keys: dict[str, None] = {}
    for positions in in_batches(range(pool.item_count)):
        with store.read() as connection:
            for meta in filter(None, items.column_at(connection, pool.key, "meta", positions)):
                keys.update(dict.fromkeys(json.loads(meta)))
        check_column_count(len(keys))
    return list(keys)
