"""Make one item of the rows that each hold one person's answer to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..errors import InvalidError, Notice, counted, quoted
from ..items import Annotation, Arrival, Item, PlacedItem, as_list, label_key, one_by_one
from ..limits import Limits
from .originals import join_rows

ROW_BYTES = 800  # About what a row takes in memory, beside its cells.
# The rows of one item may leave these out, and may not differ in them.
SHARED_FIELDS = ("text", "split", "embedding", "probabilities", "suggestion", "suggestion_confidence")


@dataclass(slots=True)
class _ItemRows:
    place: str
    item: Item  # as its first row has it
    answers: dict[str | None, Annotation] = field(default_factory=dict)  # by annotator, the latest last
    metas: list[dict[str, Any]] = field(default_factory=list)
    originals: list[bytes] = field(default_factory=list)
    replaced_count: int = 0

    def add(self, place: str, row: Item) -> None:
        for name in SHARED_FIELDS:
            own, new = getattr(self.item, name), getattr(row, name)
            if own in (None, ""):
                setattr(self.item, name, new)
            elif new not in (None, "", own):
                raise _conflict(row, name, [self.place, place])
        unnamed = [] if row.label is None else [Annotation(annotator=None, label=row.label)]
        for answer in [*unnamed, *(row.annotations or [])]:
            self._add_answer(answer)
        self.metas.append(row.meta or {})
        if row.original:
            self.originals.append(row.original)

    def _add_answer(self, answer: Annotation) -> None:
        earlier = self.answers.pop(answer.annotator, None)
        if earlier and isinstance(earlier.label, list):  # A multi-label table may have a row for each class.
            answer.label = list(dict.fromkeys([*earlier.label, *as_list(answer.label)]))
        elif earlier and label_key(earlier.label) != label_key(answer.label):
            self.replaced_count += 1
        self.answers[answer.annotator] = answer

    def as_item(self) -> Item:
        merged = {
            "label": None,
            "annotations": list(self.answers.values()) or None,
            "meta": _merged_meta(self.metas) or None,
            "original": join_rows(self.originals) or None,
        }
        return self.item.model_copy(update=merged)


def _merged_meta(metas: list[dict[str, Any]]) -> dict[str, Any]:
    """Where the rows differ, as in the time of an answer, keep a list with each row's value."""
    merged = {}
    for name in dict.fromkeys(name for meta in metas for name in meta):
        values = [meta.get(name) for meta in metas]
        merged[name] = values[0] if all(value == values[0] for value in values) else values
    return merged


def _conflict(row: Item, name: str, places: list[str]) -> InvalidError:
    shared = "one text" if row.id is None else f"the id {quoted(row.id)}"
    option = "split" if name == "split" else "id"
    detail = f"{places[0]} and {places[1].lower()} have {shared}, so they are one item, but they differ in {name}."
    remedy = f"Make them agree. If the file's {option} means something else, set ignore_column={option}."
    return InvalidError("conflicting_rows", f"{detail} {remedy}", id=row.id, field=name, places=places)


def merged_answers(rows: Iterable[Arrival], limits: Limits, warnings: list[Notice]) -> Iterator[PlacedItem]:
    """Rows are one item if they share an id or, without ids, a text. They may be far apart, so all are read first."""
    items: dict[tuple[str, str], _ItemRows] = {}
    fault, size = None, 0
    try:
        for place, row in one_by_one(rows):
            key = ("text", row.text) if row.id is None else ("id", row.id)
            if key not in items:
                items[key] = _ItemRows(place, row)
                size += len(row.text)
            items[key].add(place, row)
            size += ROW_BYTES + len(row.original or b"")
            if size > limits.max_body_bytes:
                remedy = "Send it in parts, with all rows of an item in one part."
                raise limits.refusal("max_body_bytes", "The table is too large to gather its answers", remedy)
    except InvalidError as error:
        fault = error  # A preview may be of a file that is cut off, and still shows its first items.

    if replaced := [item for item in items.values() if item.replaced_count]:
        count, place = sum(item.replaced_count for item in replaced), replaced[0].place
        detail = f"A person's later answer replaced {counted(count, 'earlier one')}, first for {place.lower()}."
        warnings.append(Notice("answers_replaced", detail, count=count, place=place))
    yield from ((item.place, item.as_item()) for item in items.values())
    if fault:
        raise fault
