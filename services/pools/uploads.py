"""Make a pool from an upload, or show how an upload would be read."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from pydantic import BaseModel, Field

from ..errors import InvalidError, Notice, validate_request
from ..items import ClassList, Description, Guidelines, LabelValue, Name, NewClass, Strict, as_list, normalized_label
from ..labels import class_changes
from ..limits import Limits
from ..settings import Settings
from ..store.contents import pools
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.engine.idempotency import Attempt, write_once
from ..store.uploading.ingest import draft_pool
from ..tables.file_summary import FileSummary
from ..tables.label_cells import joined_labels, unlabeled_markers
from ..tables.options import TableOptions
from ..tables.reader import Upload, open_table
from .description import Pool, describe

PREVIEW_ITEMS = 6
ITEMS_TO_JUDGE_LABELS = 500


class PoolFields(Strict):
    name: Name | None = None
    classes: ClassList | None = Field(default=None, description="If given, any other label is refused.")
    guidelines: Guidelines = None
    multi_label: bool = Field(default=False, description="A label is then a list of classes. This cannot be changed.")

    def as_pool(self, limits: Limits) -> PoolRecord:
        classes = class_changes.declared(self.classes or [], limits, multi_label=self.multi_label)
        return pools.new_pool(name=self.name, guidelines=self.guidelines, classes=classes)


class _RestoredFields(PoolFields):
    """A pool's export holds these too."""

    add_classes: ClassList = []
    class_descriptions: dict[Name, Description] = {}
    probability_classes: list[Name] | None = None
    target: Name | None = None

    def as_pool(self, limits: Limits) -> PoolRecord:
        pool = super().as_pool(limits)
        classes = pool.classes if self.classes else class_changes.with_added(pool.classes, self.add_classes, limits)
        known = {
            name: text for name, text in self.class_descriptions.items() if normalized_label(name) in classes.numbers
        }
        if self.target and normalized_label(self.target) in classes.numbers:
            classes = class_changes.with_target(classes, self.target)
        shapes = {"probabilities": self.probability_classes} if self.probability_classes else {}
        return replace(pool, classes=class_changes.with_descriptions(classes, known), vector_shapes=shapes)


class NewPoolOptions(TableOptions):
    name: Name | None = None
    classes: list[Name] | None = Field(default=None, description='Each a name, or {"name": …, "description": …}.')
    guidelines: Guidelines = None


class PreviewItem(BaseModel):
    id: str | None
    text: str
    label: LabelValue | None


class Preview(BaseModel):
    columns: list[str]
    sheets: list[str] = Field(default_factory=list, description="Of a workbook.")
    items: list[PreviewItem]
    warnings: list[Notice]
    error: Notice | None


def create_pool(store: Store, upload: Upload, options: NewPoolOptions, attempt: Attempt | None = None) -> Pool:
    """The fields of a JSON body win over the options, and those win over the fields of an exported pool."""
    with open_table(upload, options, store.settings) as table:
        table = table.with_first_item_read()
        exported = dict(table.summary.pool_fields)
        from_options = options.model_dump(include=set(PoolFields.model_fields), exclude_none=True)
        if exported.get("name") and options.name == upload.name:  # A file's name is only a default.
            del from_options["name"]
        fields = validate_request(_RestoredFields, exported | from_options | table.body_fields)
        with (
            draft_pool(store, fields.as_pool(store.settings), table.items, table.summary.warnings) as pool,
            store.write(long_wait=True) as connection,
        ):

            def publish() -> Pool:
                whole = _with_classes_checked(pool, table.summary, store.settings)
                pools.save(connection, whole)
                return describe(whole)

            return write_once(connection, attempt, Pool, publish)


def _with_classes_checked(pool: PoolRecord, summary: FileSummary, limits: Limits) -> PoolRecord:
    """Each of `label_columns` is a class, even if it holds no 1 yet."""
    columns = [] if pool.classes.declared else [NewClass(name=name) for name in summary.label_columns]
    classes = class_changes.with_added(pool.classes, columns, limits)
    unnamed = [entry.name for number, entry in enumerate(classes.entries) if not classes.is_user_defined(number)]
    doubts = joined_labels(unnamed, [entry.name for entry in classes.entries]) + unlabeled_markers(unnamed)
    return replace(pool, classes=classes, warnings=pool.warnings + doubts)


def preview(upload: Upload, options: TableOptions, settings: Settings) -> Preview:
    """If the items cannot be read, the error stands beside the columns that were found, so that one can be chosen."""
    summary, items, error = FileSummary(), [], None
    try:
        with open_table(upload, options, settings, summary) as table:
            first_items = islice(table.items, PREVIEW_ITEMS)
            items = [PreviewItem(id=item.id, text=item.text, label=item.label) for _, item in first_items]
            warnings = list(summary.warnings)  # Reading on would warn of rows that the preview does not show.
            labels = [item.label for item in items]
            with suppress(InvalidError):  # A client may send only the start of its file.
                for _, item in islice(table.items, ITEMS_TO_JUDGE_LABELS):
                    labels.append(item.label)
            names = list(dict.fromkeys(name for label in labels if label is not None for name in as_list(label)))
            warnings += joined_labels(names, names) + unlabeled_markers(names)
    except InvalidError as refusal:
        error, warnings = refusal.as_notice(), []
    columns = [name.encode(errors="replace").decode() for name in summary.columns]
    return Preview(columns=columns, sheets=list(summary.sheets), items=items, warnings=warnings, error=error)
