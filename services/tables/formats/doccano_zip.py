"""doccano's export of a project that several people label apart: a zip with a file for each, named after them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...errors import InvalidError, quoted
from ...items import Annotation, PlacedItem
from ..answer_rows import merged_answers
from ..file_summary import FileSummary
from ..originals import unpack
from ..validation import validate_answer
from ..zips.archive import Archive, Member
from .format import Format, Source, Table
from .zip_file import ZIP, read_table

SUFFIXES = (".jsonl", ".json", ".csv")
FIRST_RECORD_BYTES = 2**20
# Every example has its comments: as a key in JSON, and as a column in CSV.
COMMENTS_MARK = re.compile(rb'"Comments": ?\[|\A[^\n]*,Comments[,\r\n]')
CSV_SEPARATOR = "#"


def _recognises(source: Source) -> bool:
    if not ZIP.recognises(source):
        return False
    archive = Archive(source.file, source.limits)
    members = archive.members()
    if len(members) < 2 or any(len(member.path.parts) > 1 or member.path.suffix not in SUFFIXES for member in members):
        return False
    return any(COMMENTS_MARK.search(archive.read(member, FIRST_RECORD_BYTES)) for member in members)


def _read(source: Source) -> Table:
    archive = Archive(source.file, source.limits)
    rows = (row for member in archive.members() for row in _rows_of_user(archive, member, source))
    return Table(merged_answers(rows, source.limits, source.summary.warnings), source.summary)


def _rows_of_user(archive: Archive, member: Member, source: Source) -> Iterator[PlacedItem]:
    """A user who has confirmed no example may have an empty file."""
    if not archive.read(member, FIRST_RECORD_BYTES).strip():
        return
    user, options = member.path.stem, source.options.model_copy(update={"annotator_column": None})
    if options.multi_label and member.path.suffix == ".csv":
        options.label_separator = options.label_separator or CSV_SEPARATOR
    summary, file = FileSummary(), f"File {quoted(member.path.name)}"
    formats = tuple(other for other in source.formats if other is not DOCCANO_ZIP)  # A zip can hold itself.
    own_source = replace(source, options=options, summary=summary, formats=formats)
    try:
        for row_place, item in read_table(archive, member, own_source).items:
            place = f"{file}, {row_place.lower()}"
            if item.label is not None:
                item.annotations, item.label = [Annotation(**validate_answer(user, item.label, place))], None
            item.original = item.original and _with_annotator(item.original, user)
            yield place, item
    except InvalidError as error:
        raise InvalidError(error.code, f"{file}: {error.detail}", **error.params) from None
    source.summary.columns = summary.columns
    source.summary.warnings.extend(warning for warning in summary.warnings if warning not in source.summary.warnings)


def _with_annotator(packed: bytes, user: str) -> bytes:
    """Downloaded together, the rows must still say whose they are."""
    original = unpack(packed)
    names = list(original.names or ())
    cells = original.cells + [None] * (len(names) - len(original.cells))
    return original._replace(names=[*names, "annotator"], cells=[*cells[: len(names)], user]).packed()


DOCCANO_ZIP = Format("doccano's zip", _recognises, _read, unused_options=("annotator_column",))
