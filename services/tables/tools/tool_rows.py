"""What the readers of labeling tools' exports have in common."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import ValidationError
from xxhash import xxh32_hexdigest

from ...errors import InvalidError, Notice, Shape, counted, describe_faults
from ...items import as_text, label_key
from ...labels.rules import majority
from ..chats import conversation_as_text
from ..columns import no_such_column, positions_named
from ..label_cells import LabelReader
from ..options import TableOptions
from ..originals import ConvertedRecord
from ..validation import validate_answer, validate_label

Record = dict[str, Any]
Records = Iterable[tuple[str, Any]]


class Vote(NamedTuple):
    """One answer, as the tool spells it."""

    annotator: Any  # None where the export does not say
    label: Any
    at: datetime | None = None
    written_time: str = ""  # This orders the votes whose time could not be read.


@dataclass
class ToolRow:
    """One task or answer of an export."""

    place: str
    source: Record
    id: Any
    text: Any
    meta: Record
    votes: list[Vote] = field(default_factory=list)
    identity: Any = None  # Without an id, rows that have this and their text in common are one item.


def parse_record(shape: type[Shape], record: Any, place: str, what: str) -> Shape:
    """`what` names the shape for the user, as in "Argilla record"."""
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        reason = describe_faults(error.errors())
        raise InvalidError("invalid_item", f"{place} is no {what}: {reason}.", place=place, reason=reason) from None


def require_key(record: Record, role: str, wanted: str, place: str) -> str:
    if not (found := positions_named(list(record), wanted)):
        raise no_such_column(role, wanted, list(record), place, has_header=False)
    return list(record)[found[0]]


def text_keys_in(data: Record, options: TableOptions, place: str, not_texts: Collection[str] = ()) -> list[str]:
    """Without a `text`, an only string is the text."""
    strings = [name for name, value in data.items() if isinstance(value, str) and name not in not_texts]
    wanted = options.text_column or (strings if "text" not in data and len(strings) == 1 else ["text"])
    return [require_key(data, "text", name, place) for name in wanted]


def joined_text(record: Record, keys: list[str]) -> Any:
    texts = [conversation_as_text(as_text(record[key])) for key in keys if record.get(key) is not None]
    return next((text for text in texts if not isinstance(text, str)), None) or " ".join(map(str, filter(None, texts)))


def id_for_text(item_id: str, text: bytes) -> str:
    """Make an id for a text whose own id belongs to another text."""
    return f"{item_id[:480]}~{xxh32_hexdigest(text)}"


def answers_of(votes: Iterable[Vote], item_id: Any, place: str, labels: LabelReader) -> list[Record]:
    """Return a record's `annotations`: each person's latest answer. Those without a name give one, their majority's."""
    answers = [
        validate_answer(vote.annotator, label, place, vote.at)
        for vote in sorted(votes, key=lambda vote: (vote.at.timestamp() if vote.at else 0, vote.written_time))
        if (label := validate_label(vote.label, item_id, place, labels)) is not None
    ]
    winner = majority([label_key(answer["label"]) for answer in answers if answer["annotator"] is None])
    latest: dict[str | None, Record] = {}
    for answer in reversed(answers):
        if answer["annotator"] is not None or label_key(answer["label"]) == winner:
            latest.setdefault(answer["annotator"], answer)
    return list(reversed(latest.values()))


def label_fields(answers: list[Record]) -> Record:
    """An answer that is alone and has no name is a plain label."""
    if any(answer["annotator"] for answer in answers):
        return {"annotations": answers}
    return {"label": answers[0]["label"] if answers else None}


def merge_rows(rows: Iterable[ToolRow], labels: LabelReader, warnings: list[Notice]) -> Iterator[tuple[str, Record]]:
    """Make one item of all rows with the same id and text, with the answers of them all."""
    items: dict[str, list[ToolRow]] = {}
    for row in rows:
        row.id = None if row.id == "" else as_text(row.id)
        items.setdefault(repr((row.id or row.identity or row.place, row.text)), []).append(row)

    taken, repeats, disputed = set(), 0, 0
    for own_rows in items.values():
        first = own_rows[0]
        item_id = first.id
        if isinstance(item_id, str) and item_id in taken:
            item_id, repeats = id_for_text(item_id, str(first.text).encode(errors="replace")), repeats + 1
        taken.add(item_id if isinstance(item_id, str) else None)
        votes = [vote for row in own_rows for vote in row.votes]
        answers = answers_of(votes, item_id, first.place, labels)
        unnamed = [vote.label for vote in votes if vote.annotator is None]
        given = [*unnamed, *(answer["label"] for answer in answers)]
        disputed += len(set(map(labels.key_of, given)) - {None}) > 1
        meta = {name: value for name, value in first.meta.items() if value not in (None, "")}
        plain = {"id": item_id, "text": first.text, **label_fields(answers), "meta": meta or None}
        yield first.place, ConvertedRecord(plain, *(row.source for row in own_rows))

    if repeats:
        detail = (
            f"{counted(repeats, 'task repeats', 'tasks repeat')} another text's id, so ~ and a digest were added to it."
        )
        warnings.append(Notice("ids_repeat", detail, count=repeats))
    warnings.extend(disagreement_warnings(disputed))


def disagreement_warnings(count: int) -> list[Notice]:
    detail = f"Annotators disagree on {counted(count, 'task')}. The majority won, and the latest annotation broke ties."
    return [Notice("annotators_disagree", detail, count=count)] if count else []
