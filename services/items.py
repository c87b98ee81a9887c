"""What clients send: items and classes."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import IntEnum
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
    TypeAdapter,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

MAX_NAME = 500
OTHER_SPLIT_NAMES = dict.fromkeys(("dev", "val", "valid", "eval", "test"), "validation") | {"training": "train"}
# The NumPy types in which the items' own vectors are stored.
VECTOR_TYPES = {"embedding": "<f4", "probabilities": "<f8"}


class Split(IntEnum):
    """An item's role. The numbers are stored."""

    CANDIDATE = 0
    TRAIN = 1
    VALIDATION = 2
    SKIPPED = 3
    DELETED = 4  # Only the item's position is left.


class FloatWithText(float):
    """A JSON number that remembers its text, so that the id 1.10 does not become 1.1."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        if not math.isfinite(self):
            raise ValueError(f"{text[:20]} is not a finite number")
        self.text = text


def normalized_label(label: str) -> str:
    """Labels that differ only in letter case, spacing or the encoding of accents name one class, and are equal here."""
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())


def as_it_looks(label: str) -> str:
    """Spell full-width letters and ligatures plainly, and leave invisible characters out."""
    if label.isascii():
        return label
    plain = unicodedata.normalize("NFKC", label)
    return "".join(each for each in plain if unicodedata.category(each) != "Cf" and not "\ufe00" <= each <= "\ufe0f")


def as_list(label: "LabelValue") -> list[str]:
    return [label] if isinstance(label, str) else label


def label_key(label: "LabelValue") -> frozenset[str]:
    """Two spellings of one label have one key, in whatever order they name its classes."""
    return frozenset(map(normalized_label, as_list(label)))


def as_text(value: Any) -> Any:
    """Return a JSON number or boolean as it was written. Any other value is left for validation to judge."""
    if isinstance(value, str):
        return value
    if isinstance(value, FloatWithText):
        return value.text
    return json.dumps(value) if isinstance(value, int | float) else value


def _storable(name: str) -> str:
    if "\0" in name:
        raise ValueError("holds a NUL character; remove it")
    return name


def _blank_as_none(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _from_cell(value: Any) -> Any:
    """Parse a vector that a table's cell holds as JSON text."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value) if value.strip() else None
    except RecursionError:
        raise ValueError("is nested too deeply") from None


def _trimmed(name: str) -> str:
    if not name.strip():
        raise ValueError("is only spaces")
    return unicodedata.normalize("NFC", name.strip())


def _as_class(value: Any) -> Any:
    """A query or a form can only hold a class with a description as JSON text."""
    if isinstance(value, str) and value.startswith('{"name"'):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value if isinstance(value, dict | NewClass) else {"name": value}


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("is out of range")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _was_listed(version: int) -> int:
    if version < 1:
        raise ValueError("is no item's version; list the items with versions=true")
    return version


def _split_name(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    name = value.strip().lower()
    return OTHER_SPLIT_NAMES.get(name, name) or None


_Scalar = BeforeValidator(as_text, json_schema_input_type=str | float | bool)
Name = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME), AfterValidator(_storable), _Scalar]
OptionalName = Annotated[Name | None, BeforeValidator(_blank_as_none)]
Annotator = Annotated[Name, AfterValidator(_trimmed)]
_ONE_CLASS, _SEVERAL_CLASSES = TypeAdapter(Name), TypeAdapter(Annotated[list[Annotator], Field(fail_fast=True)])


def _as_label(value: Any) -> "LabelValue":
    """A plain union would report a fault once for each of its two forms."""
    return (_SEVERAL_CLASSES if isinstance(value, list) else _ONE_CLASS).validate_python(value)


LabelValue = str | list[str]  # a class or, in a multi-label pool, a list of classes
GivenLabel = Annotated[LabelValue, PlainValidator(_as_label, json_schema_input_type=Name | list[Name])]
OptionalLabel = Annotated[GivenLabel | None, BeforeValidator(_blank_as_none)]
_Paragraph = Annotated[str, StringConstraints(max_length=5000), AfterValidator(_storable)]
_Pages = Annotated[str, StringConstraints(max_length=100_000), AfterValidator(_storable)]
Description = Annotated[_Paragraph | None, BeforeValidator(_blank_as_none)]
Guidelines = Annotated[_Pages | None, BeforeValidator(_blank_as_none)]
# The constraint makes pydantic refuse lone surrogates, which a bare str lets through.
Text = Annotated[str, StringConstraints(min_length=0), _Scalar]
Embedding = Annotated[
    list[Annotated[float, Field(ge=-1e30, le=1e30)]], Field(min_length=1, max_length=8192, fail_fast=True)
]
_Probability = Annotated[float, Field(ge=0, le=1)]
_ListedProbabilities = Annotated[list[_Probability], Field(min_length=2, fail_fast=True)]
_NamedProbabilities = Annotated[dict[Name, _Probability], Field(min_length=2)]
_LISTED: TypeAdapter[list[float]] = TypeAdapter(_ListedProbabilities)
_NAMED: TypeAdapter[dict[str, float]] = TypeAdapter(_NamedProbabilities)


def _as_probabilities(value: Any) -> list[float] | dict[str, float]:
    return (_NAMED if isinstance(value, dict) else _LISTED).validate_python(value)


Probabilities = Annotated[
    list[float] | dict[str, float],
    PlainValidator(_as_probabilities, json_schema_input_type=_ListedProbabilities | _NamedProbabilities),
]
SplitName = Literal["train", "validation", "candidate", "skipped"]
Confidence = Annotated[float, Field(ge=0, le=1)]
Version = Annotated[int, Field(le=2**31 - 1), AfterValidator(_was_listed)]
Seen = Annotated[
    Version | None,
    Field(description="The item's `version` as the writer saw it. A write from a stale view is then 409 `stale`."),
]
Desk = Annotated[
    Name | None,
    Field(description="Any name for the place, such as a browser's tab, where a batch is read. Each has its own."),
]
Seed = Annotated[int, Field(ge=0, le=2**63 - 1)]


class Strict(BaseModel):
    """A misspelled field is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class NewClass(Strict):
    name: Name
    description: Description = None


ClassList = Annotated[
    list[Annotated[NewClass, BeforeValidator(_as_class, json_schema_input_type=Name | NewClass)]], Field(fail_fast=True)
]


class Annotation(Strict):
    annotator: Annotator | None
    label: Annotated[GivenLabel, AfterValidator(lambda label: _trimmed(label) if isinstance(label, str) else label)]
    at: Annotated[datetime, AfterValidator(_in_utc)] | None = None
    final: bool = False


class SingleLabelAnnotation(Annotation):
    label: Annotated[Name, AfterValidator(_trimmed)]


class Item(Strict):
    id: OptionalName = Field(
        default=None,
        description="Default: the item's position in the pool, from 0, or a free id such as 3-2 if that is taken.",
    )
    text: Text
    label: OptionalLabel = Field(default=None, description="In a multi-label pool, a list. [] says that none applies.")
    split: Annotated[SplitName | None, BeforeValidator(_split_name)] = Field(
        default=None, description="Default: train with a label, candidate without."
    )
    meta: dict[str, Any] | None = None
    embedding: Annotated[Embedding | None, BeforeValidator(_from_cell)] = Field(
        default=None, description="Your own vector for the text, for model.kind provided."
    )
    probabilities: Annotated[Probabilities | None, BeforeValidator(_from_cell)] = Field(
        default=None,
        description="Your own model's prediction: by class name, or in the order of the declared classes. "
        "They must add up to 1, unless the pool is multi-label.",
    )
    annotations: list[Annotation] | None = Field(default=None, description="People's answers, the latest last.")
    suggestion: OptionalLabel = Field(default=None, description="The class that an LLM or a rule proposes.")
    suggestion_confidence: Confidence | None = Field(default=None, description="How sure it was of that.")

    original: SkipJsonSchema[bytes | None] = Field(default=None, exclude=True)  # Only a file's reader sets this.

    @field_validator("text", mode="before")
    @classmethod
    def _null_is_blank(cls, text: Any) -> Any:
        return "" if text is None else text

    @model_validator(mode="after")
    def _split_fits_label(self) -> Self:
        if self.label is None and self.split in ("train", "validation") and not self.annotations:
            raise ValueError(f"a {self.split} item needs a label; give it one, or leave its split out")
        if self.label is not None and self.split == "skipped":
            raise ValueError("a skipped item has no label; leave one of the two out")
        return self


ITEM_FIELDS = frozenset(Item.model_fields) - {"original"}

# An item, after the words that name its place in the upload for error messages, such as "Line 7".
PlacedItem = tuple[str, Item]


@dataclass(frozen=True)
class PlainItems:
    """A run of valid items that have no answers, suggestions or vectors, as columns of one length."""

    places: Sequence[str]
    ids: Sequence[str | None]
    texts: Sequence[str]
    encoded_texts: Sequence[bytes]
    labels: Sequence[LabelValue | None]
    splits: Sequence[SplitName | None]
    metas: Sequence[dict[str, Any] | None]
    originals: Sequence[bytes]

    def one_by_one(self) -> Iterator[PlacedItem]:
        rows = zip(self.places, self.ids, self.texts, self.labels, self.splits, self.metas, self.originals, strict=True)
        for place, item_id, text, label, split, meta, original in rows:
            yield (
                place,
                Item.model_construct(id=item_id, text=text, label=label, split=split, meta=meta, original=original),
            )


# What a file's reader yields, and the store takes.
Arrival = PlacedItem | PlainItems


def one_by_one(arrivals: Iterable[Arrival]) -> Iterator[PlacedItem]:
    for arrival in arrivals:
        yield from arrival.one_by_one() if isinstance(arrival, PlainItems) else [arrival]


class LabelingState(Strict):
    """What only a pool's export says of an item, so that its upload goes on exactly where the pool was."""

    overridden: bool = False
    skipped_by: list[Annotator | None] = []
    validation: bool = False


class ExportedItem(Item):
    labeling: LabelingState


class ItemChange(Strict):
    id: Name
    text: Text | None = None
    meta: dict[str, Any] | None = Field(default=None, description="Replaces all of it. null removes it.")
    split: Annotated[SplitName | None, BeforeValidator(_split_name)] = None
    seen: Seen = None

    @model_validator(mode="after")
    def _a_seen_text_stays_a_text(self) -> Self:
        if self.seen is not None and self.text is not None and not self.text.strip():
            raise ValueError("a text cannot be blank; delete the item instead")
        return self


def side_by_side(shapes: Iterable[type[BaseModel]]) -> tuple[type[BaseModel], ...]:
    """Return the bases of a shape that has the fields of all. Python wants each base once, and no base of a base."""
    distinct = list(dict.fromkeys(shapes))
    return tuple(own for own in distinct if not any(other is not own and issubclass(other, own) for other in distinct))
