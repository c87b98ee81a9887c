"""Parquet files, where the `parquet` extra is installed."""

import math
from collections.abc import Iterator
from typing import IO, Any

from ..errors import InvalidError
from ..items import Arrival
from ..limits import Limits
from .columns import Columns
from .decoding import check_unpacked
from .file_summary import FileSummary
from .options import TableOptions
from .runs import row_items

PARQUET_MAGIC = b"PAR1\x15"
BATCH_ROWS = 128


def parquet_items(file: IO[bytes], options: TableOptions, limits: Limits, summary: FileSummary) -> Iterator[Arrival]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        detail = "This service cannot read Parquet. Its operator can install that with: pip install '.[parquet]'."
        raise InvalidError("parquet_not_installed", f"{detail} CSV and JSON Lines need nothing.") from None
    try:
        table = parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        sizes = [table.metadata.row_group(number).total_byte_size for number in range(table.num_row_groups)]
        check_unpacked(sum(sizes), limits)
        if not table.metadata.num_rows:
            raise InvalidError("empty_upload", "The table has no rows.")
        summary.columns = table.schema_arrow.names
        columns = Columns(summary.columns, options, "The file")
        columns.check(summary)
        # One value that is stored once may be in every row of a batch.
        batches = table.iter_batches(min(BATCH_ROWS, limits.max_body_bytes // max(*sizes, 1)), use_threads=False)
        yield from row_items(columns, _rows(batches, limits))
    except (ArrowException, OSError, ValueError, OverflowError):
        detail = "The Parquet file is damaged, or holds bytes that are no text."
        raise InvalidError("bad_parquet", f"{detail} Save it again, with plain columns.") from None


def _rows(batches: Iterator[Any], limits: Limits) -> Iterator[tuple[str, list[Any]]]:
    size = count = 0
    for batch in batches:
        check_unpacked(size := size + batch.nbytes, limits)
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            count += 1
            yield f"Row {count}", [_as_json(cell) for cell in cells]


def _as_json(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else value if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        return {name: _as_json(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    return value.decode() if isinstance(value, bytes) else str(value)
