"""What the readers of labeling tools' exports have in common."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from xxhash import xxh32_hexdigest

from ..errors import Notice
from ..items import LabelValue, as_text, label_key
from .chats import as_conversation
from .columns import matching, no_such_column
from .originals import Converted
from .votes import disagreement, majority

Record = dict[str, Any]
Records = Iterable[tuple[str, Any]]


@dataclass
class ToolRow:
    """One task or answer of an export."""

    place: str
    source: Record
    id: Any
    text: Any
    meta: Record
    votes: list[tuple[Any, LabelValue]] = field(default_factory=list)  # (when, label)
    identity: Any = None  # Without an id, rows that have this and their text in common are one item.


def key_of(record: Record, role: str, wanted: str, place: str) -> str:
    if not (found := matching(list(record), wanted)):
        raise no_such_column(role, wanted, list(record), place, has_header=False)
    return list(record)[found[0]]


def joined_text(record: Record, keys: list[str]) -> Any:
    texts = [as_conversation(as_text(record[key])) for key in keys if record.get(key) is not None]
    return next((text for text in texts if not isinstance(text, str)), None) or " ".join(map(str, filter(None, texts)))


def id_for_text(item_id: str, text: bytes) -> str:
    """Return an id to a text whose own id belongs to another text."""
    return f"{item_id[:480]}~{xxh32_hexdigest(text)}"


def merged(rows: Iterable[ToolRow], notices: list[Notice]) -> Iterator[tuple[str, Record]]:
    """Make one item of all rows with the same id and text, and give it the majority's label."""
    items: dict[str, ToolRow] = {}
    for row in rows:
        row.id = None if row.id == "" else as_text(row.id)
        first = items.setdefault(repr((row.id or row.identity or row.place, row.text)), row)
        if first is not row:
            first.votes += row.votes

    taken, repeats = set(), 0
    for item in items.values():
        item_id = item.id
        if isinstance(item_id, str) and item_id in taken:
            item_id, repeats = id_for_text(item_id, str(item.text).encode(errors="replace")), repeats + 1
        taken.add(item_id if isinstance(item_id, str) else None)
        label = majority([label for _, label in sorted(item.votes, key=lambda vote: vote[0])])
        meta = {name: value for name, value in item.meta.items() if value not in (None, "")}
        yield (
            item.place,
            Converted({"id": item_id, "text": item.text, "label": label, "meta": meta or None}, item.source),
        )

    if repeats:
        detail = f"{repeats} task(s) repeat the id of another text, so their ids end in ~ and a digest of the text."
        notices.append(Notice("ids_repeat", detail))
    notices.extend(disagreement(sum(len({label_key(label) for _, label in item.votes}) > 1 for item in items.values())))
