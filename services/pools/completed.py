"""Write a pool with a completion's labels beside people's."""

import json
from typing import Any

from ..errors import InvalidError
from ..store import completions, items, pools
from ..store.completions import NO_PREDICTION, StoredCompletion
from ..store.database import Store, in_batches
from ..store.pools import PoolRecord
from ..tables.completed import LEADING_COLUMNS
from ..tables.writing import Download, as_csv_with_meta, as_jsonl
from .export import PoolFormat, pool_records, with_pool_fields

# These stand in every record, also where they are null.
COLUMNS = ("label", "source", "predicted_label", "confidence")
MOST_OWN_COLUMNS = 1000


def export_completed(
    store: Store, pool_id: str, job_id: str, form: PoolFormat, *, guess_open: bool = False
) -> Download:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        completion = completions.load(connection, pool, job_id)
    records = (
        record | _verdict(completion, position, record, guess_open=guess_open)
        for position, record in pool_records(store, pool)
    )
    if form == "jsonl":
        return as_jsonl(with_pool_fields(records, pool, always=COLUMNS)).named(pool.id)

    ours = [*LEADING_COLUMNS, *(["guaranteed"] if guess_open else []), "split"]
    return as_csv_with_meta(records, ours, _meta_keys(store, pool), byte_order_mark=True).named(pool.id)


def _verdict(
    completion: StoredCompletion, position: int, record: dict[str, Any], *, guess_open: bool
) -> dict[str, Any]:
    is_seen = position < len(completion.verdicts)
    number, confidence, is_guaranteed = completion.verdicts[position].item() if is_seen else (NO_PREDICTION, 0, False)
    predicted = None if number == NO_PREDICTION else completion.labels[number]
    fields: dict[str, Any] = {"source": None, "predicted_label": predicted}
    fields["confidence"] = None if predicted is None else round(confidence, 6)
    if record["label"] is not None:
        fields["source"] = "human"
    elif predicted is not None and record["split"] != "skipped" and (is_guaranteed or guess_open):
        fields |= {"label": predicted, "source": "model"}
    if guess_open:
        fields["guaranteed"] = is_guaranteed if fields["source"] == "model" else None
    return fields


def _meta_keys(store: Store, pool: PoolRecord) -> list[str]:
    keys: dict[str, None] = {}
    for positions in in_batches(range(pool.item_count)):
        with store.read() as connection:
            for meta in filter(None, items.column_at(connection, pool.key, "meta", positions)):
                keys.update(dict.fromkeys(json.loads(meta)))
        if len(keys) > MOST_OWN_COLUMNS:
            detail = f"The items' meta has over {MOST_OWN_COLUMNS} different keys, too many for columns."
            raise InvalidError("too_many_columns", f"{detail} Export it as jsonl.")
    return list(keys)
