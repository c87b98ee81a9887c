"""How to read a table."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from ..errors import InvalidError, Notice, listed
from ..items import Name, Strict
from .label_cells import LabelReader, MultiLabelReader

COLUMN_OPTIONS = ("text_column", "label_column", "label_columns", "annotator_column", "id_column", "ignore_column")


def _as_tab(value: Any) -> Any:
    return "\t" if value in ("tab", "\\t") else value


def _as_names(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


OneOrMoreNames = Annotated[
    list[Name],
    BeforeValidator(_as_names, json_schema_input_type=list[Name] | Name | None),
    AfterValidator(lambda names: list(dict.fromkeys(names))),
]


class TableOptions(Strict):
    text_column: list[Name] = Field(
        default_factory=list,
        description="The column of the texts: a name, or a number from 1. May repeat, to join columns.",
    )
    label_column: OneOrMoreNames = Field(
        default_factory=list,
        description="The column of the labels: a name, or a number from 1. May repeat. Each column then holds one "
        "annotator's answers or, with multi_label, one of a text's labels.",
    )
    annotator_column: Name | None = Field(
        default=None,
        description="The column that says whose answer a row is. Rows with the same id, or without ids the same "
        "text, then become one item.",
    )
    id_column: Name | None = Field(default=None, description="The column of the ids: a name, or a number from 1.")
    ignore_column: list[Name] = Field(
        default_factory=list, description="A column, such as id or split, that is only kept in meta. May repeat."
    )
    unlabeled: list[Name] = Field(default_factory=list, description="A label, such as -1, that means none. May repeat.")
    multi_label: bool | None = Field(
        default=None, description="Whether a text may have several labels. A pool cannot change this later."
    )
    label_separator: Name | None = Field(
        default=None, description="What stands between several labels in one cell, such as `#`. It implies multi_label."
    )
    label_columns: list[Name] = Field(
        default_factory=list,
        description="A class's own column, which holds 1, yes, true or x where the class applies, and else 0, no, "
        "false or nothing. May repeat. It implies multi_label.",
    )
    header: bool | None = Field(
        default=None,
        description="False if the first row is data. If true, the header is the first row that names the text "
        "column, whatever is above it.",
    )
    delimiter: Annotated[str | None, BeforeValidator(_as_tab)] = Field(
        default=None,
        description="One character, `tab`, or `none` for one text on each line. Comma, semicolon, tab and bar are "
        "recognized without it.",
    )
    quote: str | None = Field(default=None, description="One character, or `none`.")
    encoding: Name | None = Field(
        default=None,
        description="Such as `cp1251`. Unicode, Windows-1252, GB18030 and Shift JIS are recognized without it, from "
        "the first 64 MiB.",
    )
    sheet: Name | None = Field(
        default=None,
        description="A workbook's sheet: a name, or a number from 1. Default: the one visible sheet that has the "
        "text column.",
    )

    @field_validator("delimiter", "quote")
    @classmethod
    def _is_one_character(cls, mark: str | None) -> str | None:
        if mark not in (None, "none") and (len(mark or "") != 1 or mark in ("\r", "\n", "\0")):
            raise ValueError("must be one character, or none")
        return mark

    @field_validator("encoding")
    @classmethod
    def _is_a_text_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, UnicodeError):
            raise ValueError("is not a known text encoding; try utf-8, utf-16 or cp1252") from None
        return name

    @model_validator(mode="after")
    def _several_labels_have_one_form(self) -> Self:
        if self.label_columns and (self.label_column or self.label_separator):
            raise ValueError("with a column for each class (label_columns), name no label column or label separator")
        if self.label_columns or self.label_separator:
            if self.multi_label is False:
                raise ValueError("label_separator and label_columns are for multi_label=true")
            self.multi_label = True
        return self

    @property
    def labels(self) -> LabelReader:
        if self.multi_label:
            return MultiLabelReader(self.unlabeled, self.label_separator)
        return LabelReader(self.unlabeled)

    @property
    def names_columns(self) -> bool:
        return any(getattr(self, name) for name in COLUMN_OPTIONS)

    def only_label_column(self) -> str | None:
        """A labeling tool's export has its own way to hold several answers."""
        if len(self.label_column) > 1:
            detail = f"A labeling tool's export takes one label_column, and was given {listed(self.label_column)}."
            raise InvalidError("repeated_option", detail, option="label_column", values=self.label_column)
        return next(iter(self.label_column), None)

    def warnings_of_unused(self, kind_of_file: str, *names: str) -> list[Notice]:
        given = [name for name in names if getattr(self, name) not in (None, [])]
        detail = f"This is {kind_of_file}, which has no use for {' or '.join(given)}."
        return [Notice("option_unused", detail, file=kind_of_file, options=given)] if given else []

    def for_pool(self, *, multi_label: bool) -> Self:
        if self.multi_label not in (None, multi_label):
            detail = f"The pool has multi_label {str(multi_label).lower()}, and the upload says otherwise."
            remedy = "That is fixed when a pool is created, so make a new one."
            raise InvalidError("multi_label", f"{detail} {remedy}", multi_label=multi_label)
        return self.model_copy(update={"multi_label": multi_label})

    def without_columns(self) -> "TableOptions":
        """Return the options for records that a tool's reader has made plain."""
        return TableOptions(multi_label=self.multi_label, unlabeled=self.unlabeled, ignore_column=self.ignore_column)
