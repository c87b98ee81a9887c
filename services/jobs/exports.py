"""What the kinds of job use to export the items that their results name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from ..errors import InvalidError
from ..items import LabelValue, normalized_label
from ..labels.classes import Classes
from ..pools.export import label_filter, record_batches
from ..pools.originals import OriginalRecord, beside_originals, read_originals, write_originals
from ..pools.references import check_format_fits
from ..store.contents import items, pools, segments
from ..store.contents.items import StoredItem
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.engine.statements import in_batches
from ..store.labeling import item_states
from ..store.work.jobs import JobRecord
from ..tables.export_formats import FORMATS, ExportOptions, write
from ..tables.writing import Contents, Download


def require_plain_format(options: ExportOptions, what: str, *, allows_references: bool = False) -> None:
    if FORMATS[options.format].only_for_picks or (options.is_for_references and not allows_references):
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
    former_classes: Classes | None = None  # If `pool` is a later one, these are the classes that the job saw.

    def read(self, ids: Sequence[str]) -> Iterator[StoredItem]:
        return (item for _, item in self._placed(ids))

    def _placed(self, ids: Sequence[str]) -> Iterator[tuple[int, StoredItem]]:
        for positions in in_batches(self._positions(ids)):
            with self.store.read() as connection:
                pools.get(connection, self.pool.id)  # If it is deleted meanwhile, the download must break off.
                stored = items.read(connection, self.pool, positions)
            for position, item in stored.items():
                yield position, replace(item, label=None) if self.hides_labels else item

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

    def export(self, ranked: Sequence[RankedItem], columns: Sequence[str], options: ExportOptions) -> Download:
        """Write the ranked items with their texts. A column is a field of those, or of the stored item."""
        is_wanted = label_filter(self.pool.classes, options.label)
        if options.is_for_references:
            check_format_fits(self.store, self.pool, options)
            whole = self._whole_records([entry.id for entry in ranked])
            return write(Contents(record for record in whole if is_wanted(record["label"])), options)
        if options.original:
            return self._export_originals([entry.id for entry in ranked], is_wanted, options)

        def record_of(entry: RankedItem, stored: StoredItem) -> dict[str, Any]:
            fields = vars(entry) | vars(stored)
            fields["predicted_label"] = self._renamed(fields.get("predicted_label"))
            return {name: fields[name] for name in (*columns, "meta")}

        records = (record_of(entry, stored) for entry, stored in self.beside(ranked) if is_wanted(stored.label))
        return write(Contents(records, columns, [entry.name for entry in self.pool.classes.visible()]), options)

    def _whole_records(self, ids: Sequence[str]) -> Iterator[dict[str, Any]]:
        """Return the items as a pool's export has them, with their answers, in the order of `ids`."""
        positions = self._positions(ids)
        wanted = set(positions)
        found: dict[int, dict[str, Any]] = {}
        for batch in record_batches(self.store, self.pool):
            found |= {position: record for position, record in batch.items() if position in wanted}
        hidden = {"label": None, "suggestion": None} if self.hides_labels else {}
        yield from (found[position] | hidden for position in positions if position in found)

    def _export_originals(
        self, ids: Sequence[str], is_wanted: Callable[[LabelValue | None], bool], options: ExportOptions
    ) -> Download:
        require_plain_format(options, "The original records export")
        store, pool = self.store, self.pool
        labels = {position: {"label": item.label} for position, item in self._placed(ids) if is_wanted(item.label)}

        def read() -> Iterator[OriginalRecord]:
            if options.current:
                return beside_originals(store, pool, iter(labels.items()), ["label"])
            return read_originals(store, pool, list(labels))

        return write_originals(read, options, for_excel=False)

    def _renamed(self, label: LabelValue | None) -> LabelValue | None:
        """Follow a label in the job's result through the renamings, merges and removals since."""
        former = self.former_classes
        if former is None or label is None:
            return label

        def present(name: str) -> str | None:
            number = former.numbers.get(normalized_label(name))
            return name if number is None else self.pool.classes.class_name(number)

        if isinstance(label, str):
            return present(label)
        return list(dict.fromkeys(filter(None, map(present, label))))
