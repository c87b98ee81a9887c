"""An option that is given twice is never half ignored. The framework would take its last value."""

from collections.abc import Iterable, Mapping
from typing import Any

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from ..services.errors import InvalidError, listed


def _takes_several(schema: Mapping[str, Any]) -> bool:
    return any(choice.get("type") == "array" for choice in schema.get("anyOf", [schema]))


def _refusal(name: str, values: list[str], remedy: str) -> InvalidError:
    detail = f"{name} is given more than once, as {listed(values)}. {remedy}"
    return InvalidError("repeated_option", detail, option=name, values=values)


def _differing(pairs: Iterable[tuple[str, Any]]) -> dict[str, list[str]]:
    values: dict[str, dict[str, None]] = {}
    for name, value in pairs:
        values.setdefault(name, {})[str(value)] = None
    return {name: list(distinct) for name, distinct in values.items() if len(distinct) > 1}


def _refuse_for_single_values(differing: dict[str, list[str]], schemas: Mapping[str, Mapping[str, Any]]) -> None:
    for name, values in differing.items():
        if name in schemas and not _takes_several(schemas[name]):
            raise _refusal(name, values, "It takes one value.")


async def refuse_repeats_in_query(request: Request) -> None:
    """The route's own description says which of its options take several values."""
    if differing := _differing(request.query_params.multi_items()):
        document = await run_in_threadpool(request.app.openapi)
        operation = document["paths"][request.scope["route"].path_format][request.method.lower()]
        schemas = {parameter["name"]: parameter["schema"] for parameter in operation.get("parameters", [])}
        _refuse_for_single_values(differing, schemas)


def form_options(request: Request, form: FormData, schemas: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Return a form's fields beside its file. An option may also be in the query, if it says the same there."""
    pairs = [(name, value) for name, value in form.multi_items() if name != "file"]
    _refuse_for_single_values(_differing(pairs), schemas)
    fields = {}
    for name in dict(pairs):
        in_form, in_query = list(map(str, form.getlist(name))), request.query_params.getlist(name)
        if in_query and list(dict.fromkeys(in_query)) != list(dict.fromkeys(in_form)):
            raise _refusal(name, in_query + in_form, "Give it in the query or in the form.")
        fields[name] = form.getlist(name) if _takes_several(schemas.get(name, {})) else form[name]
    return fields
