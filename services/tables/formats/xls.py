"""Excel's old format, which also wraps a workbook that has a password. It is refused by name."""

from ...errors import InvalidError
from ..decoding import starts_with
from .format import Format, Source, Table

OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"


def _recognises(source: Source) -> bool:
    return starts_with(source.file, OFFICE_MAGIC)


def _refuse(source: Source) -> Table:
    detail = "This is an old .xls file, or one with a password. Save it as XLSX without one, or as CSV."
    raise InvalidError("bad_workbook", detail)


XLS = Format("an old workbook", _recognises, _refuse)
