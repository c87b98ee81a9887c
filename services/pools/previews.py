"""Show how an upload would be read, and store nothing."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from pydantic import BaseModel, Field, ValidationError

from ..errors import InvalidError, Notice
from ..finishing.goal import Goal
from ..items import ClassList, Guidelines, Item, LabelValue, Name, as_list
from ..labels.uploaded import leading_label
from ..store.contents import pools
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.uploading.repeats import count_known
from ..tables.class_warnings import joined_labels, unlabeled_markers
from ..tables.file_summary import FileSummary
from ..tables.grids.guessing import Guess, guess_layout, sendable
from ..tables.options import TableOptions
from ..tables.reader import Upload, open_table

SHOWN_ITEMS = 6
FURTHER_ITEMS_TO_JUDGE = 500


class PreviewOptions(TableOptions):
    pool_id: Name | None = Field(default=None, description="Read the file as an addition to this pool.")


class PreviewItem(BaseModel):
    id: str | None
    text: str
    label: LabelValue | None


class PoolInFile(BaseModel):
    """What a file says about its pool, as a pool's export does."""

    name: Name | None = None
    guidelines: Guidelines = None
    multi_label: bool = False
    target: Name | None = None
    goal: Goal | None = None


class _ClassesInFile(BaseModel):
    classes: ClassList | None = None
    add_classes: ClassList = []


class Preview(BaseModel):
    columns: list[str]
    sheets: list[str] = Field(default_factory=list, description="Of a workbook.")
    items: list[PreviewItem]
    warnings: list[Notice]
    error: Notice | None
    classes: list[str] = Field(default=[], description="Those that the file names, or that its first items have.")
    pool: PoolInFile = Field(default_factory=PoolInFile)
    guess: Guess | None = Field(default=None, description="Where the texts seem to be, if their column was not found.")


def preview(store: Store, upload: Upload, options: PreviewOptions) -> Preview:
    """If the items cannot be read, the error stands beside the columns that were found, so that one can be chosen."""
    pool = None
    if options.pool_id:
        with store.read() as connection:
            pool = pools.get(connection, options.pool_id)
        options = options.for_pool(multi_label=pool.multi_label)
    summary = FileSummary()
    try:
        found = _read(store, upload, options, summary, pool)
    except InvalidError as refusal:
        lacks_texts = refusal.code == "column_not_found" and refusal.params.get("option") == "text_column"
        has_later_header = "header_place" in refusal.params
        guess = guess_layout(summary) if lacks_texts and not has_later_header else None
        found = Preview(columns=[], items=[], warnings=[], error=refusal.as_notice(), guess=guess)
    found.columns = list(map(sendable, summary.columns))
    found.sheets = list(summary.sheets)
    return found


def _read(
    store: Store, upload: Upload, options: TableOptions, summary: FileSummary, pool: PoolRecord | None
) -> Preview:
    with open_table(upload, options, store.settings, summary) as table:
        items = [item for _, item in islice(table.items, SHOWN_ITEMS)]
        warnings = list(summary.warnings)  # Reading on would warn of rows that the preview does not show.
        with suppress(InvalidError):  # A client may send only the start of its file.
            items.extend(item for _, item in islice(table.items, FURTHER_ITEMS_TO_JUDGE))
    labels = [label for label in map(leading_label, items) if label is not None]
    names = list(dict.fromkeys(name for label in labels for name in as_list(label)))
    warnings += joined_labels(names, names) + unlabeled_markers(names)
    warnings += _warnings_of_known(store, pool, items) if pool else []
    shown = [PreviewItem(id=item.id, text=item.text, label=leading_label(item)) for item in items[:SHOWN_ITEMS]]
    found = Preview(columns=[], items=shown, warnings=warnings, error=None, classes=names)
    with suppress(ValidationError):  # Creating the pool says what is wrong with these fields.
        fields = {**summary.pool_fields, **table.body_fields}
        found.pool = PoolInFile.model_validate(fields)
        listed = _ClassesInFile.model_validate(fields)
        found.classes = list(dict.fromkeys([*(each.name for each in listed.classes or listed.add_classes), *names]))
    return found


def _warnings_of_known(store: Store, pool: PoolRecord, items: Sequence[Item]) -> list[Notice]:
    texts = [item.text for item in items if item.id is None and item.text.strip()]
    with store.read() as connection:
        count = count_known(connection, pool, texts)
    detail = f"The pool already has {count:,} of the file's first {len(items):,} texts, and would get them again."
    return [Notice("texts_would_repeat", detail, count=count, among=len(items))] if count else []
