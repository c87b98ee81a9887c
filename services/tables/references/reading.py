"""From a file of references to items."""

import re
from collections.abc import Callable, Iterator

from ..formats.format import TABLE_TYPES, Format, Source, Table
from ..grids.delimited import bounded_lines
from ..json_items import record_items
from ..originals import ConvertedRecord
from .decisions import DecisionReader
from .fields import Fields, meta_of, text_of
from .tagged_lines import Dialect, Tags, tagged_references

PREAMBLE_CHARS = 1000  # Some databases write a few lines about the export first.


def reference_format(
    dialect: Dialect, recognises: Callable[[Source], bool], fields_of: Callable[[Tags], Fields]
) -> Format:
    def records(source: Source) -> Iterator[tuple[str, ConvertedRecord]]:
        decisions = DecisionReader(source.options.labels)
        lines = bounded_lines(source.text, source.limits)
        for number, tags in enumerate(tagged_references(lines, dialect, source.limits, source.summary), 1):
            place, fields = f"Reference {number}", fields_of(tags)
            plain = {"text": text_of(fields), "meta": meta_of(fields)}
            yield place, ConvertedRecord(plain | decisions.item_fields(fields.get("notes", []), place), source=fields)
        decisions.warn(source.summary)

    def read(source: Source) -> Table:
        return Table(record_items(records(source), source.options, source.summary), source.summary)

    return Format(dialect.name, recognises, read, unused_options=("quote", "header"))


def opens_with(source: Source, start: re.Pattern[str], *, preamble_chars: int = PREAMBLE_CHARS) -> bool:
    """A file that is named as a table gets no preamble, because a cell may quote a reference."""
    opening = source.opening.lstrip("\ufeff")
    found = start.search(opening)
    if found is None or source.options.delimiter:
        return False
    return found.start() <= (0 if source.upload.has_type(TABLE_TYPES) else preamble_chars)
