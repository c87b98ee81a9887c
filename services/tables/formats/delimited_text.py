"""CSV and its kin, or one text a line."""

from typing import Literal

from ..grids.delimited import delimited_items
from .format import TABLE_TYPES, TEXT_TYPES, Format, Source, Table, Upload


def _recognises(source: Source) -> bool:
    return bool(source.opening)


def _read(source: Source) -> Table:
    items = delimited_items(source.text, source.options, source.limits, source.summary, kind=_kind(source.upload))
    return Table(items, source.summary)


def _kind(upload: Upload) -> Literal["table", "text", "unknown"]:
    if upload.has_type(TABLE_TYPES):
        return "table"
    return "text" if upload.has_type(TEXT_TYPES) else "unknown"


DELIMITED_TEXT = Format("a table or plain text", _recognises, _read)
