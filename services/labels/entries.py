"""What a request to save labels holds."""

from typing import Self

from pydantic import Field, model_validator

from ..errors import InvalidError, quoted
from ..items import Annotator, Confidence, Name, OptionalLabel, Seen, Strict, label_key
from .records import Action, Source


class Label(Strict):
    id: Name
    label: OptionalLabel = Field(
        default=None, description="A list in a multi-label pool. null takes a label or a skip back."
    )
    skip: bool | None = Field(default=None, description="In place of a label. True: never pick it. False: undo that.")
    annotator: Annotator | None = Field(default=None, description="Who says so.")
    source: Source = Field(
        default="human",
        description="model: a suggestion from an LLM or a rule. It replaces the last one, and labels nothing.",
    )
    confidence: Confidence | None = Field(default=None, description="Of a suggestion: how sure its model was.")
    final: bool = Field(default=False, description="Settle the item's label, whatever the answers say.")
    seen: Seen = None

    @model_validator(mode="after")
    def _one_thing_to_do(self) -> Self:
        if (self.label is not None and self.skip) or (self.skip is None and "label" not in self.model_fields_set):
            raise ValueError("give a label, or null, or skip: true")
        if self.final and self.label is None:
            raise ValueError("final needs a label")
        return self

    @property
    def action(self) -> Action:
        if self.label is not None:
            return Action.LABEL
        if self.skip:
            return Action.SKIP
        return Action.WITHDRAW if "label" in self.model_fields_set else Action.UNSKIP


class NewLabels(Strict):
    labels: list[Label] = Field(fail_fast=True)
    annotator: Annotator | None = Field(default=None, description="For the entries that name none.")
    source: Source = Field(default="human", description="For the entries that name none.")
    known_classes: bool = Field(
        default=False,
        description="Never add a class: a former name stands for its renamed class, and any other is refused. "
        "This suits a client whose list of classes may be out of date.",
    )

    def entries(self) -> list[Label]:
        """Return the entries with their annotator and source, without repeats. Contradictions are refused."""
        distinct: dict[tuple, Label] = {}
        for given in self.labels:
            source = given.source if "source" in given.model_fields_set else self.source
            entry = given.model_copy(update={"annotator": given.annotator or self.annotator, "source": source})
            if source == "model" and (entry.final or entry.action in (Action.SKIP, Action.UNSKIP)):
                detail = f"Item {quoted(entry.id)}: only a person can skip an item or settle its label."
                raise InvalidError("invalid_request", detail, id=entry.id)
            if source == "human" and entry.confidence is not None:
                detail = f'Item {quoted(entry.id)}: only a label with source "model" takes a confidence.'
                raise InvalidError("invalid_request", detail, id=entry.id)
            first = distinct.setdefault((entry.id, entry.annotator, source), entry)
            _require_agreement(first, entry)
            first.final |= entry.final
        return list(distinct.values())


def _require_agreement(first: Label, second: Label) -> None:
    first_key, second_key = (None if each.label is None else label_key(each.label) for each in (first, second))
    if first_key != second_key or bool(first.skip) != bool(second.skip):
        both = " and ".join("a skip" if each.skip else quoted(each.label) for each in (first, second))
        detail = f"Item {quoted(first.id)} is given both {both}. Send one of them."
        raise InvalidError("conflicting_labels", detail, id=first.id, labels=[first.label, second.label])
