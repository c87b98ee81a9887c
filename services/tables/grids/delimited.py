"""CSV and its kin. Nothing is retyped, and a line that could be read in two ways is refused."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any, Literal

from ...errors import InvalidError, quoted
from ...items import Arrival
from ...limits import Limits
from ..file_summary import FileSummary
from ..options import TableOptions
from ..own_exports.pool_file import POOL_KEY
from .grid import grid_items
from .header import Row, find_header, names_only_roles

DELIMITERS = ("\t", ",", ";", "|")
# A table of one column has no delimiter, and its commas are text.
NO_DELIMITER = "\0"
SAMPLE_LINES = 200
# Beside the longest text, room for the row's other cells.
OTHER_CELLS_CHARS = 2**22


def delimited_items(
    text: IO[str],
    options: TableOptions,
    limits: Limits,
    summary: FileSummary,
    *,
    kind: Literal["table", "text", "unknown"],
) -> Iterator[Arrival]:
    """`kind` is what the file's name or type says. Unless that is a table, it may be one text a line."""
    if options.delimiter != "none" and options.delimiter == (options.quote or '"'):
        detail = "delimiter and quote must be different characters."
        raise InvalidError("invalid_request", detail, quote=options.delimiter)
    lines = bounded_lines(text, limits)
    head = list(islice(lines, SAMPLE_LINES))
    if f",{POOL_KEY}" in head[0] and options.quote is None:  # We wrote it, so its quotes are quotes.
        options = options.model_copy(update={"quote": '"'})
    try:
        delimiter = options.delimiter or _choose_delimiter(head, options)
    except csv.Error:
        delimiter = NO_DELIMITER  # the strict reading names the line
    if delimiter == "none" or (kind != "table" and _is_plain_text(head, delimiter, options)):
        if delimiter != "none" and (kind == "unknown" or delimiter != NO_DELIMITER):
            detail = "No column is named 'text', so each line is one text. If this is a table, set text_column."
            summary.warn("lines_assumed", detail)
        rows = (
            (f"Line {n}", [line.rstrip("\r\n")] if line.strip() else []) for n, line in enumerate(chain(head, lines), 1)
        )
        return grid_items(rows, options.model_copy(update={"header": bool(options.header)}), summary)
    return grid_items(_strict_rows(chain(head, lines), delimiter, options.quote), options, summary)


def longest_row(limits: Limits) -> int:
    return 2 * limits.max_text_chars + OTHER_CELLS_CHARS  # A quote in a text is doubled.


def bounded_lines(text: IO[str], limits: Limits) -> Iterator[str]:
    longest = longest_row(limits)
    csv.field_size_limit(longest)
    for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
        if len(line) > longest:
            cause = f"Line {number} has over {longest} characters"
            raise limits.refusal("max_text_chars", cause, "Cut it, or split it.", line=number, count=longest)
        yield line if number > 1 else line.removeprefix("\ufeff")


def _is_plain_text(head: list[str], delimiter: str, options: TableOptions) -> bool:
    """Tell whether each line is one text: no option speaks of a table, and the lines do not look like one."""
    if options.names_columns or options.header or options.delimiter or options.quote not in (None, "none"):
        return False
    rows = _sample_rows(head, delimiter, options.quote)
    found = find_header(rows, options)
    if found is None:
        return sum(len(cells) > 1 and not _is_prose(cells, delimiter) for cells in rows) <= len(rows) / 2
    # "Call, text, or write" names a text column too.
    names, body = rows[found], rows[found + 1 :]
    is_even = sum(len(cells) == len(names) for cells in body) > len(body) / 2
    return len(names) > 1 and _is_prose(names, delimiter) and not (is_even or names_only_roles(names))


def _is_prose(cells: list[str], delimiter: str) -> bool:
    return delimiter in ",;" and all(cell.startswith(" ") and not cell.startswith(' "') for cell in cells[1:])


def _reader(lines: Iterable[str], delimiter: str, quote: str | None, *, strict: bool) -> Any:
    if quote == "none":
        return csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE, quotechar=None, strict=strict)
    return csv.reader(lines, delimiter=delimiter, quotechar=quote or '"', strict=strict)


def _sample_rows(head: list[str], delimiter: str, quote: str | None) -> list[list[str]]:
    return [cells for cells in _reader(head, delimiter, quote, strict=False) if any(cells)]


def _choose_delimiter(head: list[str], options: TableOptions) -> str:
    """Choose the delimiter with which a row names the text column, or else the one that gives the most even rows."""
    samples = {mark: _sample_rows(head, mark, options.quote) for mark in DELIMITERS if mark != options.quote}
    headers = {
        delimiter: (-index, len(rows[index]))
        for delimiter, rows in samples.items()
        if (index := find_header(rows, options)) is not None
    }
    if headers:
        earliest = max(headers, key=headers.__getitem__)
        return earliest if headers[earliest][1] > 1 else NO_DELIMITER

    def evenness(delimiter: str) -> float:
        widths = Counter(len(cells) for cells in samples[delimiter] if len(cells) > 1)
        return max(widths.values(), default=0) / max(len(samples[delimiter]), 1)

    best = max(samples, key=evenness)
    return best if evenness(best) > 0.5 else NO_DELIMITER


def _strict_rows(lines: Iterable[str], delimiter: str, quote: str | None) -> Iterator[Row]:
    reader = _reader(lines, delimiter, quote, strict=True)
    line = 1
    try:
        for cells in reader:
            if quote is None and reader.line_num > line and _looks_like_rows(cells, delimiter):
                raise InvalidError(
                    "ambiguous_quoting",
                    f"Lines {line} to {reader.line_num} are one row with a quoted cell, or rows with stray quotes. "
                    'Set quote=" for the first, or quote=none for the second.',
                    lines=[line, reader.line_num],
                )
            yield f"Line {line}", cells
            line = reader.line_num + 1
    except csv.Error:
        mark = quote or '"'
        detail = (
            f"Line {line}: a cell opens with {quoted(mark)} and does not end with it. If the file quotes with another "
            'character, name it, as in quote="\'". If it quotes nothing, set quote=none. Otherwise quote the whole '
            "cell, and double the quotes inside it."
        )
        raise InvalidError("bad_quoting", detail, line=line, quote=mark) from None


def _looks_like_rows(cells: list[str], delimiter: str) -> bool:
    """Tell whether each line of a row that spans several would be a complete row without its quotes.

    Commas and semicolons are common in prose, where a space follows them. Those do not count.
    """
    if delimiter in ",;":
        cells = [cell.replace(f"{delimiter} ", "") for cell in cells]
    lines = re.split("\r\n?|\n", delimiter.join(cells))
    return len(cells) > 1 and all(line.count(delimiter) == len(cells) - 1 for line in lines)
