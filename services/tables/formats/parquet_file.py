"""Parquet."""

from ..decoding import starts_with
from ..parquet import PARQUET_MAGIC, parquet_items
from .format import TEXT_OPTIONS, Format, Source, Table


def _recognises(source: Source) -> bool:
    return starts_with(source.file, PARQUET_MAGIC)


def _read(source: Source) -> Table:
    return Table(parquet_items(source.file, source.options, source.limits, source.summary), source.summary)


PARQUET = Format("Parquet", _recognises, _read, unused_options=(*TEXT_OPTIONS, "header", "sheet"))
