"""A cell that is merged over several rows holds for each of them. Over several columns, it stays in the first."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from ...errors import InvalidError, Notice, listed

MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']\$?([A-Z]{1,3})\$?(\d{1,7}):\$?[A-Z]{1,3}\$?(\d{1,7})["']\s*/?>""")
CHUNK_BYTES, LONGEST_TAG = 2**20, 200
MOST_RANGES = 2**19
EXAMPLES = 5


def _ranges(sheet_xml: IO[bytes]) -> Iterator[tuple[str, int, int]]:
    """Yield each range's first column, first row and last row.

    They follow the rows in the file, and openpyxl only gives them if it loads the entire sheet. A cell's text cannot
    be taken for a tag, because its angle brackets are escaped.
    """
    rest = b""
    while chunk := sheet_xml.read(CHUNK_BYTES):
        data, end = rest + chunk, 0
        for match in MERGED_RANGE.finditer(data):
            yield match[1].decode(), int(match[2]), int(match[3])
            end = match.end()
        rest = data[end:][-LONGEST_TAG:]


def _column_index(letters: str) -> int:
    from openpyxl.utils import column_index_from_string  # Only a workbook should wait for this import.

    return column_index_from_string(letters) - 1


class MergedCells:
    def __init__(self, sheet_xml: IO[bytes]) -> None:
        self._starting: dict[int, list[tuple[str, int]]] = defaultdict(list)  # by first row: the column and last row
        self._open: dict[int, tuple[str, int, str]] = {}  # by column index: the value, last row and first cell
        self._examples: list[str] = []
        for count, (column, first_row, last_row) in enumerate(_ranges(sheet_xml)):
            if count == MOST_RANGES:
                raise InvalidError("bad_workbook", "The sheet has too many merged cells. Unmerge and fill them.")
            if last_row > first_row:
                self._starting[first_row].append((column, last_row))

    def fill(self, number: int, cells: list[str]) -> None:
        """Fill in row `number`. A row with nothing of its own stays empty, so a merge never makes items."""
        if not cells:
            return
        for index, (value, last_row, first_cell) in list(self._open.items()):
            if number > last_row:
                del self._open[index]
                continue
            cells.extend([""] * (index + 1 - len(cells)))
            cells[index] = cells[index] or value
            if len(self._examples) < EXAMPLES and first_cell not in self._examples:
                self._examples.append(first_cell)
        for column, last_row in self._starting.pop(number, ()):
            index = _column_index(column)
            if index < len(cells) and cells[index]:
                self._open[index] = (cells[index], last_row, f"{column}{number}")

    def warnings(self) -> list[Notice]:
        detail = f"Cells such as {listed(self._examples)} are merged over several rows. Each row got their value."
        return [Notice("merged_cells", detail, cells=self._examples)] if self._examples else []
