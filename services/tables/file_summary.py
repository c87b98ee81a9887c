"""What a reader learns about a file, beside its items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import Notice

FIRST_ROWS = 20


@dataclass
class FileSummary:
    """A reader fills this in as it goes, so it is only complete once the items have been read."""

    warnings: list[Notice] = field(default_factory=list)
    columns: Sequence[str] = ()  # that the table starts with
    first_rows: Sequence[Sequence[Any]] = ()  # the cells below those names, to guess from
    header_is_assumed: bool = False
    label_columns: Sequence[str] = ()  # as the file spells them
    sheets: Sequence[str] = ()
    pool_fields: Mapping[str, Any] = field(default_factory=dict)  # that the file gives its pool, such as classes

    def warn(self, code: str, detail: str, /, **params: object) -> None:
        self.warnings.append(Notice(code, detail, **params))
