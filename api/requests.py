"""The request bodies that only HTTP needs. A job's request is with its kind, in `services/jobs`."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from ..services.items import Embedding, Item, Name, Strict, Text
from ..services.jobs.selection.request import SelectionOptions
from ..services.pools.annotators import HistoryFilters
from ..services.pools.listing import WantedItems
from ..services.pools.uploads import PoolFields
from ..services.tables.export_formats import ExportOptions, JobFormat, PoolFormat
from .context import Cursor, Limit


class NewItems(Strict):
    items: list[Item]


class NewPool(NewItems, PoolFields):
    pass


class SelectFields(SelectionOptions, PoolFields):
    def selection(self) -> SelectionOptions:
        fields = self.model_dump(include=set(SelectionOptions.model_fields), exclude_unset=True)
        return SelectionOptions.model_validate(fields)


class SelectRequest(NewItems, SelectFields):
    pass


class Paging(BaseModel):
    limit: Limit = 100
    cursor: Cursor = None


class ItemQuery(WantedItems, Paging):
    pass


class HistoryQuery(HistoryFilters, Paging):
    pass


class JobExportQuery(ExportOptions):
    format: JobFormat = "csv"
    current: bool = Field(
        default=False,
        description="Give today's labels and class names, and not those that the job saw. "
        "With original: add each item's label as entropick_label.",
    )
    only_open: bool = Field(default=False, description="Leave out the items that are labeled or skipped by now.")


class ExportQuery(ExportOptions):
    format: PoolFormat = "jsonl"
    completion: Name | None = Field(default=None, description="A completion's job id. Its labels join people's.")
    current: bool = Field(default=False, description="With original: add each item's label as entropick_label.")
    guess_open: bool = Field(
        default=False,
        description="With completion: give the open items the model's guess too, and add `guaranteed`, which is false "
        "for those. A loop has no guess for a text that was added after it.",
    )
    only_added: bool = Field(default=False, description="With completion: only the items that its loop added.")

    @model_validator(mode="after")
    def _has_its_completion(self) -> Self:
        for name in ("guess_open", "only_added"):
            if getattr(self, name) and self.completion is None:
                raise ValueError(f"{name} needs a completion")
        return self


class PredictRequest(Strict):
    text: Text | None = Field(default=None, description="In place of texts: just one.")
    texts: Annotated[list[Text], Field(max_length=10_000, fail_fast=True)] | None = None
    embeddings: Annotated[list[Embedding], Field(max_length=10_000, fail_fast=True)] | None = Field(
        default=None, description="In place of texts, for a model of kind provided."
    )

    @model_validator(mode="after")
    def _one_text_joins_texts(self) -> Self:
        if self.text is not None:
            if self.texts is not None:
                raise ValueError("Send text or texts, and not both")
            self.texts = [self.text]
        return self
