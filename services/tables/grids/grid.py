"""Rows of cells to items: find the header, and hold every row to it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ...errors import InvalidError, Notice, counted, listed
from ...items import ITEM_FIELDS, Arrival
from ..columns import Columns
from ..file_summary import FileSummary
from ..json_items import record_items
from ..options import TableOptions
from ..own_exports import pool_table
from ..references.decisions import watched_for_decisions
from ..runs import row_items
from ..tools.label_studio_exports import FLAT_MARKS
from .formulas import unescaped
from .header_rows import Headings, further_header_rows, preamble_rows

HEADER_SEARCH_ROWS = 20
SENTENCE_WORDS = 8

Row = tuple[str, list[str]]  # its place, for messages, and its cells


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
            plainly = names_only_roles(cells) and (len(set(filled)) > 1 or (index, fullest_title) == (1, 1))
            return index if fullest_title < len(filled) or plainly or options.header else None
        fullest_title = max(fullest_title, len(filled))
    return None


def _refuse_a_doubtful_header(head: Sequence[Row], options: TableOptions) -> None:
    places, rows = zip(*head, strict=True)
    if later := find_header(rows, options.model_copy(update={"header": True})):
        detail = (
            f"{places[0]} has the columns {listed(rows[0], 30)}, and none is 'text'. Name the right one with "
            f"text_column. If {places[later].lower()} is the header, under a title, set header=true."
        )
        params = {"place": places[0], "column": "text", "columns": rows[0], "header_place": places[later]}
        raise InvalidError("column_not_found", detail, **params, option="text_column")


def _looks_like_data(names: Sequence[str], rows: Sequence[Row]) -> bool:
    """A name is rarely a number or a sentence, and rarely comes again in its own column."""
    filled = [(index, name) for index, name in enumerate(names) if name.strip()]
    comes_again = any(cells[index : index + 1] == [name] for index, name in filled for _, cells in rows)
    is_no_name = any(name.strip().isdecimal() or len(name.split()) >= SENTENCE_WORDS for _, name in filled)
    return "text" not in _normalized(names) and (comes_again or is_no_name)


def _filled(rows: Iterable[Row], gaps: list[int]) -> Iterator[Row]:
    """Leave blank rows out. For each, add to `gaps` how many filled rows came before it."""
    count = 0
    for row in rows:
        if any(map(str.strip, row[1])) or row[1] == [""]:  # one quoted, empty cell is a blank text
            count += 1
            yield row
        else:
            gaps.append(count)


def _header_warnings(header: Row, found: int | None, below: list[Row], options: TableOptions) -> list[Notice]:
    place, names = header
    if found:
        detail = f"{place} is the header. The {counted(found, 'row above it was', 'rows above it were')} left out."
        return [Notice("title_skipped", detail, place=place, count=found)]
    if options.header is not None:
        return []
    if found is None:
        detail = f"{place} was taken as the header. If it is data, set header=false."
        return [Notice("header_assumed", detail, place=place, looks_like_data=False)]
    if _looks_like_data(names, below):
        detail = f"{place} was taken as the header, and looks like data."
        remedy = "If it is, set header=false and number the columns."
        return [Notice("header_assumed", f"{detail} {remedy}", place=place, looks_like_data=True)]
    return []


def _further_header_rows(columns: Columns, below: Sequence[Row], *, delimited: bool) -> int:
    rows = [cells for _, cells in below]
    # In a sheet, a name may be merged over two rows, and then stands in both.
    text = slice(columns.text[0], columns.text[0] + 1)
    has_tall_header = not delimited and bool(rows) and rows[0][text] == columns.names[text]
    return further_header_rows(columns.names, rows) or int(has_tall_header)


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


def _read_pool_fields(rows: Sequence[Row], mark: int, options: TableOptions, summary: FileSummary) -> TableOptions:
    """Note an exported pool's own fields in `summary`, and return the options to read its rows with."""
    summary.pool_fields = pool_table.pool_fields_in(rows, mark)
    if not summary.pool_fields:
        detail = "The row with the pool's name, classes and guidelines is gone or far down, so those were not read."
        summary.warn("pool_fields_missing", f"{detail} For several labels a text, set multi_label=true.")
    return options.for_pool(multi_label=True) if summary.pool_fields.get("multi_label") else options


def grid_items(
    rows: Iterable[Row], options: TableOptions, summary: FileSummary, *, delimited: bool = True
) -> Iterator[Arrival]:
    """In a `delimited` file, a row of the wrong width is a sign of a misread delimiter or quote."""
    gaps: list[int] = []
    filled = _filled(rows, gaps)
    head = list(islice(filled, HEADER_SEARCH_ROWS))
    if not head:
        raise InvalidError("empty_upload", "The table has no rows.")
    found = find_header((cells for _, cells in head), options)
    place, names = head[found or 0]
    first = count = 0 if options.header is False else (found or 0) + 1
    if options.header is False:
        width = len(names) if delimited else max(len(cells) for _, cells in head)
        names = numbered_names(width)
        if width == 1 and not options.text_column:
            options = options.model_copy(update={"text_column": ["1"]})
    summary.columns, summary.first_rows = names, [cells for _, cells in head[first:]]
    summary.header_is_assumed = found is None and options.header is None
    if FLAT_MARKS.issubset(names):
        records = [(place, dict(zip(names, cells, strict=False))) for place, cells in chain(head[first:], filled)]
        yield from record_items(records, options, summary)
        return
    if summary.header_is_assumed and not options.text_column:
        _refuse_a_doubtful_header(head, options)
    if (mark := pool_table.state_column(names)) is not None:
        options = _read_pool_fields(head[first:], mark, options, summary)
    is_escaped = pool_table.ESCAPED_MARK in names
    names = [unescaped(name) for name in names] if is_escaped else names
    columns = Columns(names, options, place, has_header=options.header is not False)
    columns.check(summary)
    summary.warnings.extend(_header_warnings((place, names), found, head[first:], options))
    if first and (further := _further_header_rows(columns, head[first:], delimited=delimited)):
        subject = counted(further, "more header row was", "more header rows were")
        detail = f"From {head[first][0].lower()} on, {subject} left out."
        summary.warn("title_skipped", detail, place=head[first][0], count=further)
        first = count = first + further
    headings = Headings(names, [cells for _, cells in head[:first]])
    named_count = max((number for number, name in enumerate(names, 1) if name.strip()), default=len(names))
    unnamed_from = max(named_count, max(columns.used) + 1)
    spilled: list[str] = []
    # Typed by hand as "id, text, label": that space belongs to the delimiter.
    spaced = delimited and len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    last_text = max(columns.text)

    def checked_rows() -> Iterator[Row]:
        nonlocal count
        for place, cells in chain(head[first:], filled):
            count += 1
            if first and headings.take(place, cells):
                continue
            if delimited and (len(cells) <= last_text or columns.spills(cells)):
                raise _ragged_row(place, len(cells), len(names))
            if spaced:
                cells = [cells[0], *(cell.removeprefix(" ") for cell in cells[1:])]
            if is_escaped:
                cells = [unescaped(cell) for cell in cells]
            if len(cells) > unnamed_from and any(map(str.strip, cells[unnamed_from:])):
                spilled.append(place)
            yield place, cells

    item_rows = checked_rows() if columns.label_positions else watched_for_decisions(checked_rows(), names, summary)
    yield from row_items(columns, item_rows)
    if count == first + len(headings.places):
        raise _only_a_header(names)
    summary.warnings.extend(headings.warnings())
    if spilled:
        subject = counted(len(spilled), "row spills", "rows spill")
        detail = f"From {spilled[0].lower()} on, {subject} into columns without a name."
        effect = "Those cells went to meta, so a text may be cut short."
        summary.warn("cells_spilled", f"{detail} {effect}", place=spilled[0], count=len(spilled))
    if "id" not in columns.roles and (inner := sum(first <= gap < count for gap in gaps)):
        detail = f"{counted(inner, 'empty row was', 'empty rows were')} left out. The ids do not count such rows."
        summary.warn("blank_rows", detail, count=inner)
