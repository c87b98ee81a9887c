"""Rows of cells to items: find the header, and hold every row to it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from entropick.services.errors import InvalidError, Notice
from entropick.services.items import Item
from entropick.services.tables.columns import Columns
from entropick.services.tables.options import TableOptions

HEADER_SEARCH_ROWS = 20

Row = tuple[str, list[str]]  # its place, for messages, and its cells


def find_header(rows: Sequence[Row], options: TableOptions) -> int | None:
    """The first row that names the text column."""
    wanted = {name.strip().casefold() for name in options.text_column or ["text"] if not name.isdecimal()}
    if options.header is False or not wanted:
        return None
    return next((i for i, (_, cells) in enumerate(rows) if wanted <= {c.strip().casefold() for c in cells}), None)


def grid_items(rows: Iterable[Row], options: TableOptions, notices: list[Notice]) -> Iterator[tuple[str, Item]]:
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    head = list(islice(filled, HEADER_SEARCH_ROWS))
    if not head:
        raise InvalidError("empty_upload", "The table has no rows.")
    found = find_header(head, options)
    place, names = head[found or 0]
    if options.header is False:
        names = [f"column_{number}" for number in range(1, len(names) + 1)]
    else:
        head = head[(found or 0) + 1 :]
    columns = Columns(names, options, place)
    columns.require_named()
    notices.extend(columns.notices())
    if found:
        notices.append(Notice("title_skipped", f"{place} is the header. The {found} row(s) above it were left out."))
    elif found is None and options.header is None:
        notices.append(Notice("header_assumed", f"{place} was taken as the header. If it is data, set header=false."))

    for place, cells in chain(head, filled):
        if len(cells) <= max(columns.text) or any(cell.strip() for cell in cells[len(names) :]):
            raise InvalidError(
                "ragged_row",
                f"{place} has {len(cells)} cell(s), and the table has {len(names)} column(s). Quote texts that hold "
                "the delimiter or a line break, or set delimiter and quote to what the file uses.",
            )
        yield place, columns.item(cells + [""] * (len(names) - len(cells)), place)
