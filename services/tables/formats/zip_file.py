"""A zip with a text in each file and a folder for each class, or with one table."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...errors import InvalidError, Notice, counted, listed, quoted
from ..decoding import decoded, starts_with
from ..grids.workbook import ZIP_MAGIC
from ..json_items import record_items
from ..options import COLUMN_OPTIONS
from ..zips.archive import Archive, Member
from ..zips.class_folders import Filing, filings
from .format import Format, Source, Table, Upload

EMPTY_ZIP_MAGIC = b"PK\x05\x06"
OFFICE_FILES = ("[Content_Types].xml", "mimetype")
FIRST_NAME_OFFSET = 30
OFFICE_FIRST_NAMES = (b"[Content_Types]", b"_rels/", b"docProps/", b"xl/")
TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".parquet", ".ris", ".nbib", ".bib")
ABOUT_THE_DATA = re.compile(r"(.*\.)?(readme|licen[cs]e)(\.\w+)?", re.IGNORECASE)
UNUSED_COLUMN_OPTIONS = [name for name in COLUMN_OPTIONS if name != "ignore_column"]  # That one may name the split.
UNUSED_FOR_TEXTS = (*UNUSED_COLUMN_OPTIONS, "header", "delimiter", "quote", "sheet")
MOST_BYTES_OF_A_CHARACTER = 4
MOST_FOLDER_DEPTH = 32
MOST_FILES_NAMED = 12


def _recognises(source: Source) -> bool:
    """A workbook is a zip too."""
    if not starts_with(source.file, ZIP_MAGIC):
        return starts_with(source.file, EMPTY_ZIP_MAGIC)
    try:
        members = Archive(source.file, source.limits).members()
    except InvalidError:  # Of a damaged file, only the first name can be read.
        source.file.seek(FIRST_NAME_OFFSET)
        return not source.file.read(FIRST_NAME_OFFSET).startswith(OFFICE_FIRST_NAMES)
    return not any(member.entry.filename in OFFICE_FILES for member in members)


def _read(source: Source) -> Table:
    archive = Archive(source.file, source.limits)
    members = archive.members()
    data = [member for member in members if _may_be_data(member)]
    tables = [member for member in data if member.path.suffix.lower() in TABLE_SUFFIXES]
    texts = [member for member in data if member.path.suffix.lower() not in TABLE_SUFFIXES]
    by_folder = filings({member.path.parts[:-1] for member in texts})
    has_classes = any(filing.label for filing in by_folder.values())

    if len(tables) > 1 and not has_classes:
        names = [str(member.path) for member in tables]
        detail = f"The zip holds several tables: {listed(names)}. Unpack it, and upload one at a time."
        raise InvalidError("ambiguous_zip", detail, files=names[:MOST_FILES_NAMED])
    if (tables or len(texts) == 1) and not has_classes:
        [table] = tables or texts
        _warn_of_left_out([member for member in members if member is not table], source)
        return read_table(archive, table, source)

    source.summary.warnings.extend(source.options.warnings_of_unused("a zip of texts", *UNUSED_FOR_TEXTS))
    if not has_classes:
        detail = "The zip has no folder for each class, so each file is one text without a label."
        source.summary.warn("no_class_folders", detail)
    filed = {member: by_folder[folder] for member in texts if (folder := member.path.parts[:-1]) in by_folder}
    records = _records(archive, members, filed, source)
    return Table(record_items(records, source.options.without_columns(), source.summary), source.summary)


def _may_be_data(member: Member) -> bool:
    parts = member.path.parts
    is_hidden = any(part.startswith(".") for part in parts)
    return not (is_hidden or member.is_link or len(parts) > MOST_FOLDER_DEPTH or ABOUT_THE_DATA.fullmatch(parts[-1]))


def read_table(archive: Archive, table: Member, source: Source) -> Table:
    content = archive.read(table, source.limits.max_json_bytes + 1)
    if len(content) > source.limits.max_json_bytes:
        cause = f"Unpacked, {quoted(str(table.path))} is too large to hold in memory"
        raise source.limits.refusal("max_json_bytes", cause, "Upload it by itself, plain or gzipped.")
    others = tuple(other for other in source.formats if other is not ZIP)  # A zip can hold itself.
    return replace(source, upload=Upload(io.BytesIO(content), table.path.name), formats=others).read()


def _records(
    archive: Archive, members: list[Member], filed: dict[Member, Filing], source: Source
) -> Iterator[tuple[str, dict[str, Any]]]:
    left_out: list[Member] = []
    guessed: dict[str, str] = {}  # the encoding of each file that is not UTF-8
    labels, keeps_splits = source.options.labels, "split" not in source.options.ignore_column
    for member in members:
        name = str(member.path)
        place, assumptions = f"File {quoted(name)}", list[Notice]()
        text = _text_of(archive, member, place, source, assumptions) if member in filed else None
        if text is None:
            left_out.append(member)
            continue
        if assumptions:
            guessed[name] = assumptions[0].params["encoding"]
        label = labels.of_cell(filed[member].label, name)
        split = filed[member].split if keeps_splits and label is not None else None
        yield place, {"text": text.rstrip("\r\n"), "label": label, "split": split, "meta": {"file": name}}
    if len(left_out) == len(members):
        raise InvalidError("empty_upload", "The zip holds no text file, and no table.")
    _warn_of_left_out(left_out, source)
    if guessed:
        encoding = " or ".join(sorted(set(guessed.values())))
        files = counted(len(guessed), "file is", "files are")
        detail = f"{files} not UTF-8, such as {listed(list(guessed)[:3])}. The encoding was taken to be"
        remedy = "If letters look wrong, set encoding."
        source.summary.warn("encoding_assumed", f"{detail} {encoding}. {remedy}", encoding=encoding, count=len(guessed))


def _text_of(archive: Archive, member: Member, place: str, source: Source, assumptions: list[Notice]) -> str | None:
    """Return None for a file that is no text, such as a picture."""
    most_bytes = MOST_BYTES_OF_A_CHARACTER * (source.limits.max_text_chars + 1)  # with a byte-order mark
    content = archive.read(member, most_bytes + 1)
    encoding = source.options.encoding or ("utf-8" if _is_utf8_text(content) else None)
    is_cut = len(content) > most_bytes
    try:
        with decoded(io.BytesIO(content), encoding, assumptions) as file:
            text = file.read()
    except InvalidError as error:
        if b"\0" in content or error.code == "not_text":
            return None
        if not is_cut:
            raise InvalidError(error.code, f"{place}: {error.detail}", **error.params, place=place) from None
        text = ""  # The cut has split a character.
    if "\0" in text:
        return None
    if is_cut:
        cause = f"{place} has over {source.limits.max_text_chars} characters"
        raise source.limits.refusal("max_text_chars", cause, "Cut it, or split it.", place=place)
    return text


def _is_utf8_text(content: bytes) -> bool:
    """This spares the usual file the detection, which takes far longer than reading it."""
    try:
        return "\0" not in content.decode()
    except UnicodeDecodeError:
        return False


def _warn_of_left_out(members: list[Member], source: Source) -> None:
    if names := [str(member.path) for member in members]:
        files_were = counted(len(names), "file of the zip was", "files of the zip were")
        detail = f"{files_were} left out: {listed(names, MOST_FILES_NAMED)}."
        rule = "A zip gives the text files in its class folders, or else its one table."
        source.summary.warn("files_skipped", f"{detail} {rule}", count=len(names), files=names[:MOST_FILES_NAMED])


ZIP = Format("a zip", _recognises, _read)
