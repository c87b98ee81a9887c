"""Parquet files, where the `parquet` extra is installed."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from ..errors import InvalidError
from ..items import Arrival, normalized_label
from ..limits import Limits
from .columns import Columns
from .decoding import check_unpacked
from .file_summary import FIRST_ROWS, FileSummary
from .options import TableOptions
from .parquet_classes import class_names_by_column, with_class_names
from .runs import row_items

PARQUET_MAGIC = b"PAR1\x15"
BATCH_ROWS = 128

Row = tuple[str, list[Any]]  # its place, for messages, and its cells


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
        # One value that is stored once may be in every row of a batch.
        batches = table.iter_batches(min(BATCH_ROWS, limits.max_body_bytes // max(*sizes, 1)), use_threads=False)
        if columns.missing:
            summary.first_rows = [cells for _, cells in islice(_rows(batches, limits), FIRST_ROWS)]
        columns.check(summary)
        class_names = _class_names(columns, table.schema_arrow.metadata)
        if "label" in columns.roles:
            _declare(class_names.get(columns.roles["label"], []), options, limits, summary)
        yield from row_items(columns, _with_names(_rows(batches, limits), columns, class_names))
    except (ArrowException, OSError, ValueError, OverflowError):
        detail = "The Parquet file is damaged, or holds bytes that are no text."
        raise InvalidError("bad_parquet", f"{detail} Save it again, with plain columns.") from None


def _class_names(columns: Columns, metadata: dict[bytes, bytes] | None) -> dict[int, list[str]]:
    """Return the names by the position of their column. A column that is one class's own keeps its 0 and 1."""
    by_column = class_names_by_column(metadata)
    named = {index: by_column[name] for index, name in enumerate(columns.names) if name in by_column}
    return {index: names for index, names in named.items() if index not in columns.flags.values()}


def _declare(names: list[str], options: TableOptions, limits: Limits, summary: FileSummary) -> None:
    """Names that cannot all be classes are left to the checks that any file's labels get."""
    unlabeled = set(map(normalized_label, options.unlabeled))
    classes = [name for name in names if name.strip() and normalized_label(name) not in unlabeled]
    if 0 < len(classes) <= limits.max_classes and len(set(map(normalized_label, classes))) == len(classes):
        summary.pool_fields = {"classes": classes}


def _with_names(rows: Iterator[Row], columns: Columns, class_names: dict[int, list[str]]) -> Iterator[Row]:
    for place, cells in rows:
        for index, names in class_names.items():
            cells[index] = with_class_names(cells[index], names, columns.names[index], place)
        yield place, cells


def _rows(batches: Iterator[Any], limits: Limits) -> Iterator[Row]:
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
        if math.isnan(value):
            return None
        return value if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        return {name: _as_json(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    return value.decode() if isinstance(value, bytes) else str(value)
