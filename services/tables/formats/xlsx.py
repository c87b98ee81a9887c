"""Excel's workbooks."""

from ..decoding import starts_with
from ..grids.workbook import ZIP_MAGIC, workbook_items
from .format import TEXT_OPTIONS, Format, Source, Table


def _recognises(source: Source) -> bool:
    return starts_with(source.file, ZIP_MAGIC)


def _read(source: Source) -> Table:
    return Table(workbook_items(source.file, source.options, source.limits, source.summary), source.summary)


XLSX = Format("a workbook", _recognises, _read, unused_options=TEXT_OPTIONS)
