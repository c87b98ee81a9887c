"""What the kinds of job use to export the items that their results name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from ..errors import InvalidError
from ..pools.originals import read_originals, write_originals
from ..store.contents import items, pools, segments
from ..store.contents.items import StoredItem
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store, in_batches
from ..store.labeling import item_states
from ..store.work.jobs import JobRecord
from ..tables.tool_exports import TOOLS
from ..tables.writing import Download, FileOptions, as_json_list, as_jsonl, as_table

ExportFormat = Literal["csv", "jsonl", "xlsx", "label-studio", "doccano", "argilla", "prodigy"]


def require_plain_format(options: FileOptions, what: str) -> None:
    if options.format in TOOLS:
        raise InvalidError("invalid_request", f"{what} as csv, jsonl or xlsx.", format=options.format)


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
    only_open: bool = False
    hides_labels: bool = False

    def read(self, ids: Sequence[str]) -> Iterator[StoredItem]:
        for positions in in_batches(self._positions(ids)):
            with self.store.read() as connection:
                pools.get(connection, self.pool.id)  # If it is deleted meanwhile, the download must break off.
                stored = items.read(connection, self.pool, positions)
            yield from (replace(item, label=None) if self.hides_labels else item for item in stored.values())

    def _positions(self, ids: Sequence[str]) -> list[int]:
        """Deleted items are left out, even if a later item has taken the id."""
        with self.store.read() as connection:
            end = segments.first_position_after(connection, self.pool.key, self.job.pool_version)
            positions = items.positions_of(connection, self.pool.key, ids)
            found = [positions[item_id] for item_id in ids if item_id in positions]
            if self.only_open:
                states = item_states.states_at(connection, self.pool.key, self.pool.version, found)
                found = [position for position in found if position in states and states[position].is_open]
        return [position for position in found if end is None or position < end]

    def beside(self, ranked: Sequence[Ranked]) -> Iterator[tuple[Ranked, StoredItem]]:
        by_id = {entry.id: entry for entry in ranked}
        return ((by_id[stored.id], stored) for stored in self.read(list(by_id)))

    def export(self, ranked: Sequence[RankedItem], columns: Sequence[str], options: FileOptions) -> Download:
        """Write the ranked items with their texts. A column is a field of those, or of the stored item."""
        if options.original:
            require_plain_format(options, "The original records export")
            positions = self._positions([entry.id for entry in ranked])
            return write_originals(lambda: read_originals(self.store, self.pool, positions), options, for_excel=False)
        all_fields = (vars(entry) | vars(stored) for entry, stored in self.beside(ranked))
        records = ({name: fields[name] for name in (*columns, "meta")} for fields in all_fields)
        form = options.format
        if form in ("csv", "xlsx"):
            return as_table(records, columns, options)
        if form == "jsonl":
            return as_jsonl(records)
        classes = [entry.name for entry in self.pool.classes.visible()]
        tasks = (TOOLS[form](record, classes) for record in records)
        return as_json_list(tasks) if form == "label-studio" else as_jsonl(tasks)
