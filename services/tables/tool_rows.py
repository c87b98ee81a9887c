"""What the readers of labeling tools' exports have in common."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from xxhash import xxh32_hexdigest

from ..errors import Notice
from ..items import LabelValue, as_text, label_key
from ..labels.rules import majority
from .chats import conversation_as_text
from .columns import no_such_column, positions_named
from .originals import ConvertedRecord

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


def require_key(record: Record, role: str, wanted: str, place: str) -> str:
    if not (found := positions_named(list(record), wanted)):
        raise no_such_column(role, wanted, list(record), place, has_header=False)
    return list(record)[found[0]]


def joined_text(record: Record, keys: list[str]) -> Any:
    texts = [conversation_as_text(as_text(record[key])) for key in keys if record.get(key) is not None]
    return next((text for text in texts if not isinstance(text, str)), None) or " ".join(map(str, filter(None, texts)))


def id_for_text(item_id: str, text: bytes) -> str:
    """Make an id for a text whose own id belongs to another text."""
    return f"{item_id[:480]}~{xxh32_hexdigest(text)}"


def merge_rows(rows: Iterable[ToolRow], warnings: list[Notice]) -> Iterator[tuple[str, Record]]:
    """Make one item of all rows with the same id and text, and give it the majority's label."""
    items: dict[str, ToolRow] = {}
    for row in rows:
        row.id = None if row.id == "" else as_text(row.id)
        first = items.setdefault(repr((row.id or row.identity or row.place, row.text)), row)
        if first is not row:
            first.votes += row.votes

    taken, repeats, disputed = set(), 0, 0
    for item in items.values():
        item_id = item.id
        if isinstance(item_id, str) and item_id in taken:
            item_id, repeats = id_for_text(item_id, str(item.text).encode(errors="replace")), repeats + 1
        taken.add(item_id if isinstance(item_id, str) else None)
        labels = [label for _, label in sorted(item.votes, key=lambda vote: vote[0])]
        keys = [label_key(label) for label in labels]
        latest_spelling = dict(zip(keys, labels, strict=True))
        label = None if (winner := majority(keys)) is None else latest_spelling[winner]
        disputed += len(latest_spelling) > 1
        meta = {name: value for name, value in item.meta.items() if value not in (None, "")}
        plain = {"id": item_id, "text": item.text, "label": label, "meta": meta or None}
        yield item.place, ConvertedRecord(plain, item.source)

    if repeats:
        detail = f"{repeats} task(s) repeat the id of another text, so their ids end in ~ and a digest of the text."
        warnings.append(Notice("ids_repeat", detail, count=repeats))
    warnings.extend(disagreement_warnings(disputed))


def disagreement_warnings(count: int) -> list[Notice]:
    detail = f"Annotators disagree on {count} task(s). The majority won, and the latest annotation broke ties."
    return [Notice("annotators_disagree", detail, count=count)] if count else []
