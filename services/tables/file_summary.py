"""What a reader learns as it goes."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import Notice


class FileSummary(list[Notice]):
    """The warnings so far, the columns that the table starts with, and a workbook's sheets."""

    columns: Sequence[str] = ()
    label_columns: Sequence[str] = ()  # as the file spells them
    sheets: Sequence[str] = ()
    pool_fields: Mapping[str, Any] = {}  # of the pool that the file was exported from
