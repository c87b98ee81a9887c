"""A record as it was uploaded. Its text and its embedding are stored anyway, so it only says where those stood."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson
from pydantic_core import PydanticSerializationError, to_json
from xxhash import xxh32_hexdigest


class Original(NamedTuple):
    names: Sequence[str] | None  # None for a file without a header
    cells: list[Any]
    text_at: int | None = None  # None where the text was joined or converted, and so stays in `cells`
    embedding_at: int | None = None

    def packed(self) -> bytes:
        try:
            return to_json(tuple(self))
        except PydanticSerializationError:  # The slower encoder also spells lone surrogates and deep nesting.
            return json.dumps(self).encode()

    def with_meta(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> "Original | None":
        """What was changed in meta, or taken out, must not come back. None means that its cell is not known."""
        names, cells = list(self.names or ()), list(self.cells)
        for key in (key for key in old if key not in new or new[key] != old[key]):
            if names.count(key) != 1 or names.index(key) >= len(cells) or cells[names.index(key)] != old[key]:
                return None
            cells[names.index(key)] = new.get(key)
        return self._replace(cells=cells)

    def record(self, text: str, embedding: list[float] | None) -> dict[str, Any]:
        """A name that repeats gets its column's number, because a record's keys must differ."""
        cells = list(self.cells)
        if self.text_at is not None:
            cells[self.text_at] = text
        if self.embedding_at is not None:
            cells[self.embedding_at] = embedding
        names = self.names or ()
        record: dict[str, Any] = {}
        for index, cell in enumerate(cells):
            name = names[index] if index < len(names) else "column"
            record[name if index < len(names) and name not in record else f"{name or 'column'}_{index + 1}"] = cell
        return record


def digest_of(text: str, meta: Mapping[str, Any] | None) -> str:
    """An exported original carries this, and is dropped if someone has edited the item in the file."""
    return xxh32_hexdigest(json.dumps([text, meta or None], sort_keys=True).encode())


def unpack(stored: bytes) -> Original:
    """Return the first of an item's rows. Most items have only one."""
    return Original(*json.loads(stored.partition(b"\n")[0]))


def unpack_rows(stored: bytes) -> list[Original]:
    return [unpack(row) for row in stored.split(b"\n")]


def join_rows(packed: Iterable[bytes]) -> bytes:
    """An item that came as a row for each answer keeps them all, one a line."""
    return b"\n".join(packed)


def with_changed_meta(stored: bytes, old: Mapping[str, Any], new: Mapping[str, Any]) -> bytes | None:
    rows = [row.with_meta(old, new) for row in unpack_rows(stored)]
    return None if None in rows else join_rows(row.packed() for row in rows if row)


def holds_its_text(stored: bytes) -> bool:
    """Tell, without unpacking it, whether a row's `text_at` is None. That is the last field but one."""
    return any(row.rsplit(b",", 2)[1].endswith(b"null") for row in stored.split(b"\n"))


def pack_row(
    names: Sequence[str] | None, cells: Sequence[Any], text: str, text_at: int | None, embedding_at: int | None = None
) -> bytes:
    cells = list(cells)
    if text_at is not None and text_at < len(cells) and cells[text_at] == text:
        cells[text_at] = None
    else:
        text_at = None
    if embedding_at is not None:
        cells[embedding_at] = None
    return Original(names, cells, text_at, embedding_at).packed()


def pack_columns(names: Sequence[str] | None, columns: Sequence[Sequence[Any]], text_at: int) -> list[bytes]:
    """Do what `pack_row` does, for all the rows of some columns."""
    gaps = [None] * len(columns[text_at])
    rows = list(zip(*columns[:text_at], gaps, *columns[text_at + 1 :], strict=True))
    try:
        return [orjson.dumps((names, cells, text_at, None)) for cells in rows]
    except orjson.JSONEncodeError:  # It takes no huge integers, no lone surrogates and no subclass of float.
        return [Original(names, list(cells), text_at).packed() for cells in rows]


def pack_record(record: Mapping[str, Any], text: str, *, has_embedding: bool = False) -> bytes:
    names = list(record)
    text_at = names.index("text") if "text" in record else None
    embedding_at = names.index("embedding") if has_embedding and "embedding" in record else None
    return pack_row(names, list(record.values()), text, text_at, embedding_at)


class ConvertedRecord(dict[str, Any]):
    """A plain record that stands for one of another shape, or for several."""

    def __init__(self, plain: Mapping[str, Any], source: Mapping[str, Any], *further: Mapping[str, Any]) -> None:
        super().__init__(plain)
        self.sources = (source, *further)
