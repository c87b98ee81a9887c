"""Label Studio's tasks, annotations and labeling configuration, as far as we use them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any
from xml.etree import ElementTree

from pydantic import AfterValidator, BaseModel, Field

from ..errors import InvalidError, listed
from ..items import MAX_NAME, LabelValue, as_text, label_key, normalized_label
from .label_cells import OneLabel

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
        """Give those of the classes that the project offers, in its own spelling."""
        return [choice for choice in self.choices if normalized_label(choice) in label_key(names)]

    def suggestion(self, chosen: list[str]) -> list[dict[str, Any]]:
        region = {"from_name": self.from_name, "to_name": self.to_name, "type": "choices"}
        return [region | {"value": {"choices": chosen}}] if chosen else []


def parse_config(xml: str) -> LabelConfig:
    """Read the first Choices tag of a labeling configuration, and find the text that it is about."""
    try:
        tags = list(ElementTree.fromstring(xml).iter())
    except (ElementTree.ParseError, ValueError) as error:
        raise InvalidError("bad_label_config", f"The labeling configuration is not valid XML: {error}.") from None
    sources = {tag.get("name"): tag.get("value", "") for tag in tags if tag.tag in ("Text", "HyperText")}
    for tag in tags:
        if tag.tag == "Choices" and (source := sources.get(tag.get("toName"), "")).startswith("$"):
            choices = [choice.get("alias") or choice.get("value", "") for choice in tag.iter("Choice")]
            return LabelConfig(
                tag.get("name", ""), tag.get("toName", ""), source[1:], choices, tag.get("choice") == "multiple"
            )
    raise InvalidError("bad_label_config", "The project must classify text: a Choices tag whose toName is a Text tag.")


class _Value(BaseModel):
    choices: list[str | int] = []


class _Region(BaseModel):
    type: str = ""
    from_name: str = ""
    to_name: str = ""
    value: _Value = _Value()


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

    def label(self, from_name: str | None, item_id: str, labels: OneLabel) -> LabelValue | None:
        """Give the chosen label. It is None for a skip, and where choosing nothing is no answer."""
        regions = [r for r in self.result or [] if r.type == "choices" and from_name in (None, r.from_name)]
        return None if self.was_cancelled else labels.of_choices([c for r in regions for c in r.value.choices], item_id)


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
        if key not in self.data:
            detail = f"Task {self.id} has no {key!r} in its data, only {listed(list(self.data))}."
            raise InvalidError("column_not_found", f"{detail} In a file, name the right one with text_column.")
        return self.data[key]
