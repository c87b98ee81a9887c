"""Label Studio's tasks, annotations and labeling configuration, as far as we use them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any
from xml.etree import ElementTree

from pydantic import AfterValidator, BaseModel, Field

from ...errors import InvalidError, listed
from ...items import MAX_NAME, LabelValue, as_text, label_key, normalized_label
from ..label_cells import LabelReader
from ..validation import validate_item

# The key in a task's data that holds an item's id. Not `id`, which the JSON_MIN export overwrites.
ITEM_KEY = "item_id"
Number = Annotated[int, Field(ge=0, lt=2**63)]
Moment = Annotated[datetime, AfterValidator(lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC))]
LONG_AGO = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class LabelConfig:
    from_name: str
    to_name: str
    text_key: str
    choices: list[str]
    is_multiple: bool = False

    def choices_among(self, names: list[str]) -> list[str]:
        """Return those of the classes that the project offers, in its own spelling."""
        return [choice for choice in self.choices if normalized_label(choice) in label_key(names)]

    def suggestion(self, chosen: list[str]) -> list[dict[str, Any]]:
        region = {"from_name": self.from_name, "to_name": self.to_name, "type": "choices"}
        return [region | {"value": {"choices": chosen}}] if chosen else []


def parse_config(xml: str) -> LabelConfig:
    """Read the first Choices tag of a labeling configuration, and find the text that it is about."""
    try:
        tags = list(ElementTree.fromstring(xml).iter())
    except (ElementTree.ParseError, ValueError) as error:
        detail = f"The labeling configuration is not valid XML: {error}."
        raise InvalidError("bad_label_config", detail, reason=error) from None
    sources = {tag.get("name"): tag for tag in tags if tag.tag in ("Text", "HyperText")}
    for tag in tags:
        source = sources.get(tag.get("toName"))
        if tag.tag != "Choices" or _is_on(tag, "perRegion", "true") or source is None:
            continue
        if _is_on(source, "valueType", "url"):
            detail = 'The text has valueType="url", so a task holds only its address, and Entropick fetches nothing.'
            raise InvalidError("bad_label_config", f"{detail} Import the texts themselves.")
        if (key := source.get("value", "")).startswith("$"):
            choices = [choice.get("alias") or choice.get("value", "") for choice in tag.iter("Choice")]
            is_multiple = _is_on(tag, "choice", "multiple")
            return LabelConfig(tag.get("name", ""), tag.get("toName", ""), key[1:], choices, is_multiple)
    detail = (
        "The project must classify whole texts: a Choices tag that is not perRegion, and whose toName is a Text tag."
    )
    raise InvalidError("bad_label_config", detail)


def _is_on(tag: ElementTree.Element, attribute: str, value: str) -> bool:
    """Label Studio reads attributes in any letter case."""
    return any((name.lower(), given.lower()) == (attribute.lower(), value) for name, given in tag.items())


def flattened(data: dict[str, Any], depth: int = 8) -> dict[str, Any]:
    """Name nested values as a labeling configuration does, such as doc.body."""
    flat: dict[str, Any] = {}
    for name, value in data.items():
        if isinstance(value, dict) and value and depth:
            flat |= {f"{name}.{inner}": leaf for inner, leaf in flattened(value, depth - 1).items()}
        else:
            flat[name] = value
    return flat


class Value(BaseModel):
    choices: list[str | int] = []
    taxonomy: list[list[str | int]] = []
    start: Any = None

    @property
    def chosen(self) -> list[str]:
        return [*map(str, self.choices), *(" / ".join(map(str, path)) for path in self.taxonomy)]

    @property
    def is_about_a_region(self) -> bool:
        return self.start is not None


class _Region(BaseModel):
    type: str = ""
    from_name: str = ""
    to_name: str = ""
    value: Value = Value()


class Annotation(BaseModel):
    id: Number = 0
    result: list[_Region] | None = None
    was_cancelled: bool = False
    completed_by: Any = None  # a user's number, or an object with it
    created_at: Moment = LONG_AGO
    updated_at: Moment = LONG_AGO

    @property
    def annotator(self) -> str:
        """Webhooks give only a user's number, so that is the name, whatever else is known."""
        user = self.completed_by.get("id") if isinstance(self.completed_by, dict) else self.completed_by
        return f"label-studio user {user}"[:MAX_NAME] if isinstance(user, int) else f"label-studio annotation {self.id}"

    def choices_by_tag(self) -> dict[str, list[str]]:
        """Choices about a part of the text are left out."""
        by_tag: dict[str, list[str]] = {}
        for region in self.result or []:
            if region.type in ("choices", "taxonomy") and not region.value.is_about_a_region:
                by_tag.setdefault(region.from_name, []).extend(region.value.chosen)
        return by_tag

    def label(self, from_name: str | None, item_id: str, labels: LabelReader) -> LabelValue | None:
        """Return the chosen label. It is None for a skip, and where choosing nothing is no answer."""
        chosen = [name for tag, names in self.choices_by_tag().items() if from_name in (None, tag) for name in names]
        if self.was_cancelled:
            return None
        # A choice gets the checks of any other label, such as for a NUL, which PostgreSQL cannot store.
        return validate_item({"id": item_id, "text": "", "label": chosen}, "A task", labels).label


class Task(BaseModel):
    id: Number | None = None
    data: dict[str, Any] = {}
    meta: dict[str, Any] | None = None
    annotations: list[Annotation] = []
    created_at: Moment = LONG_AGO
    updated_at: Moment = LONG_AGO

    @property
    def item_id(self) -> Any:
        given = (self.data.get(ITEM_KEY), self.data.get("id"), self.id)
        return next((as_text(value) for value in given if value not in (None, "")), None)

    def text(self, key: str) -> Any:
        data = flattened(self.data) | self.data
        if key not in data:
            detail = f"Task {self.id} has no {key!r} in its data, only {listed(list(data))}."
            raise InvalidError("column_not_found", detail, task_id=self.id, column=key, columns=list(data))
        return data[key]
