"""From rows of cells to items. `header.py` finds the header, and `body.py` holds every row to it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ...items import Arrival
from ..columns import Columns
from ..file_summary import FileSummary
from ..json_items import record_items
from ..options import TableOptions
from ..own_exports import pool_table
from ..references.decisions import watched_for_decisions
from ..runs import row_items
from ..tools.label_studio_exports import FLAT_MARKS
from .body import Body, filled_rows
from .formulas import unescaped
from .header import (
    HEADER_SEARCH_ROWS,
    Header,
    Row,
    header_warnings,
    read_header,
    refuse_a_doubtful_header,
    with_further_rows,
)


def grid_items(
    rows: Iterable[Row], options: TableOptions, summary: FileSummary, *, delimited: bool = True
) -> Iterator[Arrival]:
    """In a `delimited` file, a row of the wrong width is a sign of a misread delimiter or quote."""
    gaps: list[int] = []
    unread = filled_rows(rows, gaps)
    header = read_header(list(islice(unread, HEADER_SEARCH_ROWS)), options, delimited=delimited)
    summary.columns = header.names
    summary.first_rows = [cells for _, cells in header.rows_below]
    summary.header_is_assumed = header.found_at is None and options.header is None

    if FLAT_MARKS.issubset(header.names):  # Label Studio's CSV has the records of its JSON_MIN.
        below = chain(header.rows_below, unread)
        records = [(place, dict(zip(header.names, cells, strict=False))) for place, cells in below]
        yield from record_items(records, options, summary)
        return

    if summary.header_is_assumed and not options.text_column:
        refuse_a_doubtful_header(header, options)
    columns = _columns_of(header, options, summary)
    columns.check(summary)
    summary.warnings.extend(header_warnings(header, columns, options))
    header = with_further_rows(header, columns, summary, delimited=delimited)

    body = Body(header, columns, delimited=delimited)
    item_rows = body.checked_rows(chain(header.rows_below, unread))
    if not columns.label_positions:
        item_rows = watched_for_decisions(item_rows, columns.names, summary)
    yield from row_items(columns, item_rows)
    body.finish(summary, gaps)


def _columns_of(header: Header, options: TableOptions, summary: FileSummary) -> Columns:
    names, has_header = header.names, options.header is not False
    if not has_header and len(names) == 1 and not options.text_column:
        options = options.model_copy(update={"text_column": ["1"]})
    if (mark := pool_table.state_column(names)) is not None:
        options = _read_pool_fields(header.rows_below, mark, options, summary)
    if pool_table.ESCAPED_MARK in names:
        names = [unescaped(name) for name in names]
    return Columns(names, options, header.place, has_header=has_header)


def _read_pool_fields(rows: Sequence[Row], mark: int, options: TableOptions, summary: FileSummary) -> TableOptions:
    """Note an exported pool's own fields in `summary`, and return the options to read its rows with."""
    summary.pool_fields = pool_table.pool_fields_in(rows, mark)
    if not summary.pool_fields:
        detail = "The row with the pool's name, classes and guidelines is gone or far down, so those were not read."
        summary.warn("pool_fields_missing", f"{detail} For several labels a text, set multi_label=true.")
    return options.for_pool(multi_label=True) if summary.pool_fields.get("multi_label") else options
