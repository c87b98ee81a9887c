"""CSV and its kin. Nothing is retyped, and a line that could be read in two ways is refused."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from entropick.services.errors import InvalidError, quoted
from entropick.services.items import Arrival
from entropick.services.tables.findings import Findings
from entropick.services.tables.grid import HEADER_SEARCH_ROWS, Row, find_header, grid_items
from entropick.services.tables.options import TableOptions

DELIMITERS = ("\t", ",", ";", "|")
# A table of one column has no delimiter, and its commas are text.
NO_DELIMITER = "\0"
SAMPLE_LINES = 200

csv.field_size_limit(2**31 - 1)


def delimited_items(text: IO[str], options: TableOptions, notices: Findings) -> Iterator[tuple[str, Arrival]]:
    if options.delimiter == (options.quote or '"'):
        raise InvalidError("invalid_request", "delimiter and quote must be different characters.")
    head = list(islice(text, SAMPLE_LINES))
    delimiter = options.delimiter or _choose_delimiter(head, options)
    return grid_items(_strict_rows(chain(head, text), delimiter, options.quote), options, notices)


def _reader(lines: Iterable[str], delimiter: str, quote: str | None, *, strict: bool) -> Any:
    if quote == "none":
        return csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE, quotechar=None, strict=strict)
    return csv.reader(lines, delimiter=delimiter, quotechar=quote or '"', strict=strict)


def _choose_delimiter(head: list[str], options: TableOptions) -> str:
    """The one under which a row names the text column. Failing that, the one that gives the most even rows."""
    samples = {
        delimiter: [("", cells) for cells in _reader(head, delimiter, options.quote, strict=False) if any(cells)]
        for delimiter in DELIMITERS
        if delimiter != options.quote
    }
    headers = {
        delimiter: (-index, len(rows[index][1]))
        for delimiter, rows in samples.items()
        if (index := find_header(rows[:HEADER_SEARCH_ROWS], options)) is not None
    }
    if headers:
        earliest = max(headers, key=headers.__getitem__)
        return earliest if headers[earliest][1] > 1 else NO_DELIMITER

    def evenness(delimiter: str) -> float:
        widths = Counter(len(cells) for _, cells in samples[delimiter] if len(cells) > 1)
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
                )
            yield f"Line {line}", cells
            line = reader.line_num + 1
    except csv.Error:
        mark = quoted(quote or '"')
        raise InvalidError(
            "bad_quoting",
            f"Line {line}: a cell opens with {mark} and does not end with it. If that is a plain character in this "
            "file, set quote=none, or set quote to the character that the file quotes with. Otherwise quote the whole "
            "cell, and double the quotes inside it.",
        ) from None


def _looks_like_rows(cells: list[str], delimiter: str) -> bool:
    """Whether each line of a row that spans several would be a whole row without its quotes.

    Commas and semicolons are common in prose, where a space follows them. Those do not count.
    """
    prose = delimiter + " " if delimiter in ",;" else "\0\0"
    lines = delimiter.join(cell.replace(prose, "") for cell in cells).split("\n")
    return len(cells) > 1 and all(line.count(delimiter) == len(cells) - 1 for line in lines)
