"""Open an upload in whichever format it has."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from ..settings import Settings
from .answer_rows import merged_answers
from .decoding import inflated
from .file_summary import FileSummary
from .formats.format import TABLE_TYPES, Source, Table, Upload
from .formats.registry import FORMATS
from .options import TableOptions

__all__ = ["TABLE_TYPES", "Table", "Upload", "open_table"]


@contextmanager
def open_table(
    upload: Upload, options: TableOptions, settings: Settings, summary: FileSummary | None = None
) -> Iterator[Table]:
    """Pass a `summary` to keep what is learned even if the file is refused."""
    summary = summary or FileSummary()
    with ExitStack() as exits:
        upload = replace(upload, file=exits.enter_context(inflated(upload.file, settings)))
        table = Source(upload, options, settings, summary, exits, FORMATS).read()
        if options.annotator_column and not summary.pool_fields:  # A pool's export has its answers by item.
            table = replace(table, arrivals=merged_answers(table.arrivals, settings, summary.warnings))
        yield table
