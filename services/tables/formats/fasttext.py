"""fastText's lines, such as `__label__billing I was charged twice`."""

import re
from collections.abc import Iterator
from typing import Any

from ..grids.delimited import bounded_lines
from ..json_items import record_items
from .format import Format, Source, Table

LABEL = re.compile(r"(?:^|\s+)__label__(\S+)")


def _recognises(source: Source) -> bool:
    return bool(LABEL.match(source.opening)) and not source.options.delimiter


def _read(source: Source) -> Table:
    records = _records(bounded_lines(source.text, source.limits))
    return Table(record_items(records, source.options, source.summary), source.summary)


def _records(lines: Iterator[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"Line {number}", {"text": LABEL.sub("", line).strip(), "label": LABEL.findall(line) or None}


FASTTEXT = Format("fastText's format", _recognises, _read)
