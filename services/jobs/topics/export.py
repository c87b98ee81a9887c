"""Write every item with its topic."""

from collections.abc import Iterator
from typing import Any

from ...pools.export import label_filter
from ...pools.originals import ITEMS_PER_READ, beside_originals, write_originals
from ...store.contents import items, pools
from ...store.engine.statements import in_batches
from ...store.work import topic_numbers
from ...tables.export_formats import ExportOptions, write_records
from ...tables.writing import Download
from ..exports import JobItems, require_plain_format

COLUMNS = ("id", "text", "topic", "label", "split")


def export_topics(job_items: JobItems, options: ExportOptions) -> Download:
    require_plain_format(options, "Topics export")
    store, pool = job_items.store, job_items.pool
    is_wanted = label_filter(pool.classes, options.label)

    def placed() -> Iterator[tuple[int, dict[str, Any]]]:
        return ((position, record) for position, record in _records(job_items) if is_wanted(record["label"]))

    if options.original:
        added = ["topic", "label"] if options.current else ["topic"]
        return write_originals(lambda: beside_originals(store, pool, placed(), added), options, for_excel=False)
    return write_records((record for _, record in placed()), COLUMNS, options)


def _records(job_items: JobItems) -> Iterator[tuple[int, dict[str, Any]]]:
    """Return each item that the job saw, after its position. A blank or a replaced text has no topic."""
    store, pool = job_items.store, job_items.pool
    with store.read() as connection:
        numbers = topic_numbers.load(connection, job_items.job)
    for positions in in_batches(range(len(numbers)), ITEMS_PER_READ):
        with store.read() as connection:
            pools.get(connection, pool.id)  # If it is deleted meanwhile, the download must break off.
            stored = items.read(connection, pool, positions)
        for position, item in stored.items():
            if job_items.only_open and (item.label is not None or item.split == "skipped"):
                continue
            number = int(numbers[position])
            fields = vars(item) | {"topic": None if number == topic_numbers.NO_TOPIC else number}
            yield position, {name: fields[name] for name in (*COLUMNS, "meta")}
