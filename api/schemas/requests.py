"""The bodies that only HTTP needs."""

from typing import Annotated

from pydantic import Field

from entropick.services.items import Embedding, Item, Label, Name, Strict, Text
from entropick.services.options import SelectionOptions


class PoolFields(Strict):
    name: Name | None = None
    classes: Annotated[list[Name], Field(fail_fast=True)] | None = Field(
        default=None, description="If given, any other label is refused."
    )


class NewItems(Strict):
    items: list[Item]


class NewPool(NewItems, PoolFields):
    pass


class SelectFields(SelectionOptions, PoolFields):
    pass


class SelectRequest(NewItems, SelectFields):
    pass


class NewLabels(Strict):
    labels: list[Label] = Field(fail_fast=True)


class PredictRequest(Strict):
    text: Text | None = Field(default=None, description="In place of texts: just one.")
    texts: Annotated[list[Text], Field(max_length=10_000, fail_fast=True)] | None = None
    embeddings: Annotated[list[Embedding], Field(max_length=10_000, fail_fast=True)] | None = Field(
        default=None, description="In place of texts, for a model of kind provided."
    )
