"""Describe the bodies that routes read themselves, with examples that run as they stand."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from .problems import MEDIA_TYPE, Problem

REFERENCE = "#/components/schemas/{model}"

EXAMPLE_ITEMS = [
    {"id": "a", "text": "I was charged twice, please refund one payment", "label": "billing"},
    {"id": "b", "text": "The invoice shows a charge I never made", "label": "billing"},
    {"id": "c", "text": "My parcel is late and tracking has not moved", "label": "shipping"},
    {"id": "d", "text": "The courier left the parcel at the wrong door", "label": "shipping"},
    {"id": "e", "text": "Please refund the charge for the late parcel"},
    {"id": "f", "text": "Tracking says the courier has my parcel"},
    {"id": "g", "text": "Where can I find the invoice for my payment?"},
]
EXAMPLE_CSV = "id,text,label\nx,My card was declined,billing\ny,The box arrived crushed,\n"

_SHAPES: list[type[BaseModel]] = [Problem]


def _reference(shape: type[BaseModel]) -> dict[str, str]:
    return {"$ref": REFERENCE.format(model=shape.__name__)}


def json_body(shape: type[BaseModel], example: dict[str, Any], *, or_table: bool = False) -> dict[str, Any]:
    _SHAPES.append(shape)
    content: dict[str, Any] = {"application/json": {"schema": _reference(shape), "example": example}}
    if or_table:
        file = {"type": "string", "format": "binary"}
        content |= {
            "multipart/form-data": {"schema": {"type": "object", "properties": {"file": file}, "required": ["file"]}},
            "text/csv": {"schema": {"type": "string"}, "example": EXAMPLE_CSV},
            "text/plain": {"schema": {"type": "string"}, "example": "One text a line\nThe box arrived crushed\n"},
            "application/octet-stream": {"schema": file | {"description": "XLSX, Parquet, or any of these gzipped."}},
            "application/x-ndjson": {"schema": {"type": "string"}, "example": '{"text": "The box arrived crushed"}\n'},
        }
    return {"requestBody": {"required": True, "content": content}}


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"description": description, "content": {MEDIA_TYPE: {"schema": _reference(Problem)}}}
    for status, description in {"4XX": "The request is wrong.", "5XX": "The service is in trouble."}.items()
}
PROBLEMS[400] = {
    "description": "The request is malformed. The HTTP server refuses some itself, such as an address over 64 kB.",
    "content": PROBLEMS["4XX"]["content"] | {"text/plain": {"schema": {"type": "string"}}},
}


def add_body_schemas(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        if app.openapi_schema is None:
            _, shapes = models_json_schema([(shape, "validation") for shape in _SHAPES], ref_template=REFERENCE)
            generate()["components"]["schemas"].update(shapes["$defs"])
        return generate()

    app.openapi = openapi  # type: ignore[method-assign]
