"""What the kinds of job use to export the items that their results name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field

from ..store import items, pools, segments
from ..store.database import Store, in_batches
from ..store.items import StoredItem
from ..store.jobs import JobRecord
from ..store.pools import PoolRecord
from ..tables.tool_exports import TOOLS
from ..tables.writing import Download, as_csv, as_json_list, as_jsonl

ExportFormat = Literal["csv", "jsonl", "label-studio", "doccano", "argilla", "prodigy"]


class RankedItem(BaseModel):
    id: str
    rank: int = Field(description="From 1.")


Ranked = TypeVar("Ranked", bound=RankedItem)


@dataclass(frozen=True)
class JobItems:
    """The items of a job's pool, with the labels and the class names that they had when the job was requested."""

    store: Store
    job: JobRecord
    pool: PoolRecord

    def read(self, ids: Sequence[str]) -> Iterator[StoredItem]:
        """Deleted items are left out, even if a later item has taken the id."""
        pool = self.pool
        for batch in in_batches(ids):
            with self.store.read() as connection:
                pools.get(connection, pool.id)  # If it is deleted meanwhile, the download must break off.
                end = segments.first_position_after(connection, pool.key, pool.version)
                positions = items.positions_of(connection, pool.key, batch)
                found = [positions[item_id] for item_id in batch if item_id in positions]
                stored = items.read(connection, pool, [position for position in found if end is None or position < end])
            yield from stored.values()

    def beside(self, ranked: Sequence[Ranked]) -> Iterator[tuple[Ranked, StoredItem]]:
        by_id = {entry.id: entry for entry in ranked}
        return ((by_id[stored.id], stored) for stored in self.read(list(by_id)))

    def export(self, ranked: Sequence[RankedItem], columns: Sequence[str], form: ExportFormat) -> Download:
        """Write the ranked items with their texts. A column is a field of those, or of the stored item."""
        records = self._records(ranked, columns)
        if form == "csv":
            return as_csv(records, columns)
        if form == "jsonl":
            return as_jsonl(records)
        classes = [entry.name for entry in self.pool.classes.visible()]
        tasks = (TOOLS[form](record, classes) for record in records)
        return as_json_list(tasks) if form == "label-studio" else as_jsonl(tasks)

    def _records(self, ranked: Sequence[RankedItem], columns: Sequence[str]) -> Iterator[dict[str, Any]]:
        for entry, stored in self.beside(ranked):
            fields = vars(entry) | vars(stored)
            yield {name: fields[name] for name in (*columns, "meta")}
