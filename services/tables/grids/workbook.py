"""XLSX workbooks.

They are read with openpyxl, a row at a time. Readers that load an entire sheet allocate the rectangle around all its
cells, so that one stray cell far away takes the process down.
"""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import IO, Any
from warnings import filterwarnings

from ...errors import EntropickError, InvalidError, Notice, listed, quoted
from ...items import Arrival
from ...limits import Limits
from ..columns import positions_named
from ..decoding import check_unpacked
from ..file_summary import FileSummary
from ..options import TableOptions
from .grid import grid_items
from .header import HEADER_SEARCH_ROWS, Row, find_header
from .merged_cells import MergedCells

ZIP_MAGIC = b"PK\x03\x04"
LAST_ROW = 2**20
# openpyxl loads these files of the zip entirely, at a hundred times their size.
SMALL_FILES, SMALL_FILE_BYTES = ("xl/styles.xml", "xl/workbook.xml"), 8 * 2**20
ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)

filterwarnings("ignore", module="openpyxl")  # they are about styles, and may quote a cell


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except EntropickError:
        raise
    except Exception:  # the zip, XML and style readers each have errors of their own
        detail = "This is a zip file, but no XLSX workbook that can be read."
        raise InvalidError("bad_workbook", f"{detail} Unpack it, or save it again as XLSX or CSV.") from None


def workbook_items(file: IO[bytes], options: TableOptions, limits: Limits, summary: FileSummary) -> Iterator[Arrival]:
    with _as_refusal():
        _check_files(zipfile.ZipFile(file).infolist(), limits)
        workbook = _load(file, results=False)
    sheet = _choose_sheet(workbook.worksheets, options, limits, summary)
    with _as_refusal(), sheet._get_source() as sheet_xml:
        merged = MergedCells(sheet_xml)
    rows = _rows(_with_results(sheet, file), limits, summary.warnings, merged)
    yield from grid_items(rows, options, summary, delimited=False)


def _check_files(files: list[zipfile.ZipInfo], limits: Limits) -> None:
    """Check the sizes that the zip's files declare. zipfile never unpacks more than that."""
    check_unpacked(sum(file.file_size for file in files), limits)
    for file in files:
        if file.filename.endswith("sharedStrings.xml") and file.file_size > limits.max_json_bytes:
            raise limits.refusal("max_json_bytes", "The workbook's texts are too large for memory", "Save it as CSV.")
        if file.filename in SMALL_FILES and file.file_size > SMALL_FILE_BYTES:
            raise InvalidError("bad_workbook", "The workbook has too many styles or names. Save its sheet as CSV.")


def _load(file: IO[bytes], *, results: bool) -> Any:
    from openpyxl import load_workbook  # a third of a second to import

    return load_workbook(file, read_only=True, data_only=results, keep_links=False)


def _cells(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs declare too few rows
    return islice(sheet.iter_rows(), LAST_ROW)


def _with_results(sheet: Any, file: IO[bytes]) -> Iterator[Sequence[Any]]:
    """A formula gives its stored result. Programs that do not calculate store none, and it then stays as written."""
    results = None
    for number, row in enumerate(_cells(sheet)):
        if results is None and any(cell.data_type == "f" for cell in row):
            results = islice(_cells(_load(file, results=True)[sheet.title]), number, None)
        pairs = zip(row, row if results is None else next(results), strict=True)
        yield [cell if result.value is None and result.data_type == "n" else result for cell, result in pairs]


def _choose_sheet(sheets: list[Any], options: TableOptions, limits: Limits, summary: FileSummary) -> Any:
    """Choose the sheet that has the text column. A hidden sheet is only read if the request names it."""
    summary.sheets = names = [sheet.title for sheet in sheets]
    if options.sheet:
        if not (found := positions_named(names, options.sheet)):
            detail = f"There is no sheet {quoted(options.sheet)}, only {listed(names)}."
            raise InvalidError("sheet_not_found", detail, sheet=options.sheet, sheets=names)
        return sheets[found[0]]
    heads = {sheet: head for sheet in sheets if sheet.sheet_state == "visible" and (head := _first_rows(sheet, limits))}
    if not heads:
        detail = f"No visible sheet has any rows. The sheets are {listed(names)}."
        raise InvalidError("empty_upload", detail, sheets=names)
    fitting = [sheet for sheet, head in heads.items() if find_header(head, options) is not None] or list(heads)
    if len(fitting) > 1:
        titles = [sheet.title for sheet in fitting]
        detail = f"Any of the sheets {listed(titles)} may hold the texts. Set sheet to one."
        raise InvalidError("ambiguous_sheet", detail, sheets=titles)
    if others := [sheet.title for sheet in heads if sheet is not fitting[0]]:
        detail = f"Sheet {quoted(fitting[0].title)} was read, and not {listed(others)}."
        summary.warn("sheets_skipped", detail, sheet=fitting[0].title, skipped=others)
    return fitting[0]


def _first_rows(sheet: Any, limits: Limits) -> list[list[str]]:
    filled = (cells for _, cells in _rows(_cells(sheet), limits, []) if cells)
    return list(islice(filled, HEADER_SEARCH_ROWS))


def _rows(
    rows: Iterator[Sequence[Any]], limits: Limits, warnings: list[Notice], merged: MergedCells | None = None
) -> Iterator[Row]:
    size = 0
    retyped: list[str] = []
    with _as_refusal():
        for number, row in enumerate(rows, 1):
            cells = [_as_text(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if merged:
                merged.fill(number, cells)
            if len(retyped) < 5:
                retyped += [cell.coordinate for cell in row if cell.value is not None and cell.data_type in "def"]
            # A workbook stores a repeated text once, and a far cell without those before it.
            check_unpacked(size := size + max(len(row), len(cells)) + sum(map(len, cells)), limits)
            yield f"Row {number}", cells
    if merged:
        warnings.extend(merged.warnings())
    if retyped:
        detail = (
            f"Cells such as {listed(retyped[:5])} hold a date, an error or a formula with no result, and are stored "
            "like 2031-12-24, #N/A or =A1. If a spreadsheet made that of a text, format it as text."
        )
        warnings.append(Notice("cells_retyped", detail, cells=retyped[:5]))


def _as_text(cell: Any) -> str:
    """Spell a cell's value as a CSV file of the sheet would."""
    value = getattr(cell.value, "text", cell.value)  # an array formula is an object
    if value is None or isinstance(value, str):
        return ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value or "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if not isinstance(value, int | float) or value % 1:
        return str(value)
    zeros = len(cell.number_format) if set(cell.number_format) == {"0"} else 0  # the format 000 shows 7 as 007
    return f"{int(value):0{zeros}}"
