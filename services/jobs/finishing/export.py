"""Write a pool with a completion's labels beside people's."""

import json
from collections.abc import Iterator
from typing import Any

from ...pools.export import as_marked_table, pool_records, with_pool_fields
from ...pools.originals import beside_originals, check_column_count, write_originals
from ...store.contents import items, pools
from ...store.contents.pools import PoolRecord
from ...store.engine.database import Store, in_batches
from ...store.labeling import completions
from ...store.labeling.completions import StoredCompletion
from ...tables.completion_reupload import LEADING_COLUMNS
from ...tables.pool_table import LABEL_FIELDS
from ...tables.writing import Download, FileOptions, as_jsonl, with_meta_columns

# These stand in every record, also where they are null.
COLUMNS = ("label", "source", "predicted_label", "confidence")


def export_completed(
    store: Store, pool_id: str, job_id: str, options: FileOptions, *, guess_open: bool = False, only_added: bool = False
) -> Download:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        completion = completions.load(connection, pool, job_id)
    wanted = range(completion.first_position, len(completion.verdicts)) if only_added else range(pool.item_count)

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for position, record in pool_records(store, pool):
            if position in wanted:
                yield position, record | _verdict(completion, position, record, guess_open=guess_open)

    added = [*COLUMNS, *(["guaranteed"] if guess_open else [])]
    if options.original:
        file = write_originals(lambda: beside_originals(store, pool, records(), added), options, for_excel=True)
    elif options.format == "jsonl":
        file = as_jsonl(with_pool_fields((record for _, record in records()), pool, always=COLUMNS))
    else:
        ours = [*dict.fromkeys([*LEADING_COLUMNS, *added]), "split"]
        rows, columns = with_meta_columns((record for _, record in records()), ours, _meta_keys(store, pool))
        file = as_marked_table(rows, columns, pool, options, LABEL_FIELDS)
    return file.named(pool.name or pool.id)


def _verdict(
    completion: StoredCompletion, position: int, record: dict[str, Any], *, guess_open: bool
) -> dict[str, Any]:
    is_open = record["label"] is None and record["split"] != "skipped"
    guess = completion.guess_at(position, is_open=is_open)
    fields: dict[str, Any] = {"source": None if record["label"] is None else "human", "predicted_label": guess.label}
    fields["confidence"] = guess.confidence and round(guess.confidence, 6)
    if guess.is_delivered or (guess_open and is_open and guess.label is not None):
        fields |= {"label": guess.label, "source": "model"}
    if guess_open:
        fields["guaranteed"] = guess.is_delivered if fields["source"] == "model" else None
    return fields


def _meta_keys(store: Store, pool: PoolRecord) -> list[str]:
    keys: dict[str, None] = {}
    for positions in in_batches(range(pool.item_count)):
        with store.read() as connection:
            for meta in filter(None, items.column_at(connection, pool.key, "meta", positions)):
                keys.update(dict.fromkeys(json.loads(meta)))
        check_column_count(len(keys))
    return list(keys)
