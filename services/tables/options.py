"""How to read a table."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from ..items import Name, Strict


def _spelled_tab(value: Any) -> Any:
    return "\t" if value in ("tab", "\\t") else value


class TableOptions(Strict):
    text_column: list[Name] = Field(default_factory=list, description="A name, or a number from 1. May repeat.")
    label_column: Name | None = Field(default=None, description="A name, or a number from 1.")
    id_column: Name | None = Field(default=None, description="A name, or a number from 1.")
    header: bool | None = Field(default=None, description="Whether a row names the columns.")
    delimiter: Annotated[str | None, BeforeValidator(_spelled_tab)] = Field(
        default=None, pattern=r"^([^\r\n\x00]|none)$", description="One character, `tab`, or `none` for a text a line."
    )
    quote: str | None = Field(default=None, pattern=r"^([^\r\n\x00]|none)$", description="One character, or `none`.")
    encoding: Name | None = Field(default=None, description="Such as `cp1251` or `shift_jis`.")
    sheet: Name | None = Field(default=None, description="Of a workbook: a name, or a number from 1.")

    @field_validator("encoding")
    @classmethod
    def _is_a_text_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, UnicodeError):
            raise ValueError("is not a known text encoding; try utf-8, utf-16 or cp1252") from None
        return name
