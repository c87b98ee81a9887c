"""Find a table's header among its first rows, and say so where that was a guess."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ...errors import InvalidError, Notice, counted, listed
from ...items import ITEM_FIELDS
from ..columns import Columns
from ..file_summary import FileSummary
from ..options import TableOptions
from .header_rows import further_header_rows, preamble_rows

HEADER_SEARCH_ROWS = 20
SENTENCE_WORDS = 8

Row = tuple[str, list[str]]  # its place, for messages, and its cells


@dataclass(frozen=True)
class Header:
    place: str
    names: list[str]
    found_at: int | None  # None if no row names the text column
    top_rows: list[Row]  # its own, after any titles. A file without a header has none.
    rows_below: list[Row]  # as far as they have been read


def _normalized(cells: Sequence[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells if cell.strip()]


def numbered_names(count: int) -> list[str]:
    return [f"column_{number}" for number in range(1, count + 1)]


def names_only_roles(cells: Sequence[str]) -> bool:
    return ITEM_FIELDS.issuperset(_normalized(cells))


def find_header(rows: Iterable[Sequence[str]], options: TableOptions) -> int | None:
    """Find the row after a known preamble, or else the first that names the text column.

    A row above it with as many cells may be the real header, with this one as data. So it then only counts if it names
    nothing but the fields of an item, or if the request says that there is a header.
    """
    wanted = {name.strip().casefold() for name in options.text_column or ["text"] if not name.isdecimal()}
    if options.header is False:
        return None
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    if preamble := preamble_rows(head):
        return preamble
    if not wanted:
        return None
    fullest_title = 0
    for index, cells in enumerate(head):
        if wanted <= set(filled := _normalized(cells)):
            is_wider_than_titles = len(filled) > fullest_title
            is_below_one_cell = index == 1 and fullest_title == 1
            has_only_field_names = names_only_roles(cells) and (len(set(filled)) > 1 or is_below_one_cell)
            return index if is_wider_than_titles or has_only_field_names or options.header else None
        fullest_title = max(fullest_title, len(filled))
    return None


def read_header(head: list[Row], options: TableOptions, *, delimited: bool) -> Header:
    """`head` has the table's first rows. If no header is found, the first row is taken for one."""
    if not head:
        raise InvalidError("empty_upload", "The table has no rows.")
    if options.header is False:
        place, first_cells = head[0]
        width = len(first_cells) if delimited else max(len(cells) for _, cells in head)
        return Header(place, numbered_names(width), None, top_rows=[], rows_below=head)
    found_at = find_header((cells for _, cells in head), options)
    index = found_at or 0
    place, names = head[index]
    return Header(place, names, found_at, top_rows=head[: index + 1], rows_below=head[index + 1 :])


def refuse_a_doubtful_header(header: Header, options: TableOptions) -> None:
    """Refuse a table whose first row has no `text` while a later one does, because either may be the header."""
    places, rows = zip(*header.top_rows, *header.rows_below, strict=True)
    if later := find_header(rows, options.model_copy(update={"header": True})):
        detail = (
            f"{places[0]} has the columns {listed(rows[0], 30)}, and none is 'text'. Name the right one with "
            f"text_column. If {places[later].lower()} is the header, under a title, set header=true."
        )
        params = {"place": places[0], "column": "text", "columns": rows[0], "header_place": places[later]}
        raise InvalidError("column_not_found", detail, **params, option="text_column")


def header_warnings(header: Header, columns: Columns, options: TableOptions) -> list[Notice]:
    place = header.place
    if title_count := header.found_at:
        rows_were = counted(title_count, "row above it was", "rows above it were")
        detail = f"{place} is the header. The {rows_were} left out."
        return [Notice("title_skipped", detail, place=place, count=title_count)]
    if options.header is not None:
        return []
    if header.found_at is None:
        detail = f"{place} was taken as the header. If it is data, set header=false."
        return [Notice("header_assumed", detail, place=place, looks_like_data=False)]
    if _looks_like_data(columns.names, header.rows_below):
        detail = f"{place} was taken as the header, and looks like data."
        remedy = "If it is, set header=false and number the columns."
        return [Notice("header_assumed", f"{detail} {remedy}", place=place, looks_like_data=True)]
    return []


def _looks_like_data(names: Sequence[str], rows: Sequence[Row]) -> bool:
    """A name is rarely a number or a sentence, and rarely comes again in its own column."""
    filled = [(index, name) for index, name in enumerate(names) if name.strip()]
    comes_again = any(cells[index : index + 1] == [name] for index, name in filled for _, cells in rows)
    is_no_name = any(name.strip().isdecimal() or len(name.split()) >= SENTENCE_WORDS for _, name in filled)
    return "text" not in _normalized(names) and (comes_again or is_no_name)


def with_further_rows(header: Header, columns: Columns, summary: FileSummary, *, delimited: bool) -> Header:
    """Add the rows below the names that belong to the header too, such as a survey's questions."""
    below = header.rows_below
    if not header.top_rows or not below:
        return header
    rows = [cells for _, cells in below]
    # In a sheet, a name may be merged over two rows, and then stands in both.
    text = slice(columns.text[0], columns.text[0] + 1)
    is_two_rows_tall = not delimited and rows[0][text] == columns.names[text]
    count = further_header_rows(columns.names, rows) or int(is_two_rows_tall)
    if count:
        place, rows_were = below[0][0], counted(count, "more header row was", "more header rows were")
        summary.warn("title_skipped", f"From {place.lower()} on, {rows_were} left out.", place=place, count=count)
    return replace(header, top_rows=header.top_rows + below[:count], rows_below=below[count:])
