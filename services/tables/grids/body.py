"""Hold the rows below a table's header to its columns."""

from collections.abc import Iterable, Iterator, Sequence

from ...errors import InvalidError, counted
from ..columns import Columns
from ..file_summary import FileSummary
from ..own_exports import pool_table
from .formulas import unescaped
from .header import Header, Row
from .header_rows import Headings


class Body:
    """Read all of `checked_rows`, and then call `finish`."""

    def __init__(self, header: Header, columns: Columns, *, delimited: bool) -> None:
        self._columns = columns
        self._delimited = delimited
        self._top_row_count = len(header.top_rows)
        self._headings = Headings(columns.names, [cells for _, cells in header.top_rows])
        self._row_count = 0
        self._spilled_places: list[str] = []

    def checked_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows that are items, with their cells as they were meant."""
        columns, names, delimited = self._columns, self._columns.names, self._delimited
        has_header = self._top_row_count > 0
        last_text, first_unnamed = max(columns.text), _first_unnamed(columns)
        # Typed by hand as "id, text, label": that space belongs to the delimiter.
        is_spaced = delimited and len(names) > 1 and all(name.startswith(" ") for name in names[1:])
        is_escaped = pool_table.ESCAPED_MARK in names

        for place, cells in rows:
            self._row_count += 1
            if has_header and self._headings.take(place, cells):
                continue
            if delimited and (len(cells) <= last_text or columns.spills(cells)):
                raise _ragged_row(place, len(cells), len(names))
            if is_spaced:
                cells = [cells[0], *(cell.removeprefix(" ") for cell in cells[1:])]
            if is_escaped:
                cells = [unescaped(cell) for cell in cells]
            if len(cells) > first_unnamed and any(map(str.strip, cells[first_unnamed:])):
                self._spilled_places.append(place)
            yield place, cells

    def finish(self, summary: FileSummary, gaps: Sequence[int]) -> None:
        """Refuse a table with no item, and warn of what was left out. `gaps` is as in `filled_rows`."""
        if self._row_count == len(self._headings.places):
            raise _only_a_header(self._columns.names)
        summary.warnings.extend(self._headings.warnings())

        if spilled := self._spilled_places:
            rows_spill = counted(len(spilled), "row spills", "rows spill")
            detail = f"From {spilled[0].lower()} on, {rows_spill} into columns without a name."
            effect = "Those cells went to meta, so a text may be cut short."
            summary.warn("cells_spilled", f"{detail} {effect}", place=spilled[0], count=len(spilled))

        # Without an id column, an item's id is its position, which then no longer follows from its row's number.
        blank_count = sum(0 <= gap - self._top_row_count < self._row_count for gap in gaps)
        if blank_count and "id" not in self._columns.roles:
            rows_were = counted(blank_count, "empty row was", "empty rows were")
            summary.warn("blank_rows", f"{rows_were} left out. The ids do not count such rows.", count=blank_count)


def filled_rows(rows: Iterable[Row], gaps: list[int]) -> Iterator[Row]:
    """Leave blank rows out. For each, add to `gaps` how many filled rows came before it."""
    count = 0
    for row in rows:
        if any(map(str.strip, row[1])) or row[1] == [""]:  # one quoted, empty cell is a blank text
            count += 1
            yield row
        else:
            gaps.append(count)


def _first_unnamed(columns: Columns) -> int:
    """Return the position from which on no column has a name or a role."""
    named = [index for index, name in enumerate(columns.names) if name.strip()]
    last_named = max(named, default=len(columns.names) - 1)
    return max(last_named, *columns.used) + 1


def _ragged_row(place: str, cell_count: int, column_count: int) -> InvalidError:
    detail = (
        f"{place} has {counted(cell_count, 'cell')}, and the table has {counted(column_count, 'column')}. "
        "Quote texts that hold the delimiter or a line break, or set delimiter and quote to what the file uses."
    )
    return InvalidError("ragged_row", detail, place=place, cell_count=cell_count, column_count=column_count)


def _only_a_header(names: Sequence[str]) -> InvalidError:
    if pool_table.state_column(names) is None:
        return InvalidError("empty_upload", "The table has a header and no rows. With curl, use --data-binary, not -d.")
    remedy = "To copy an empty pool with its classes and guidelines, export it as jsonl."
    return InvalidError("empty_upload", f"This is a pool's download that holds no items. {remedy}")
