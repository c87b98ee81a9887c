"""Flags made from the request models, so that the command line offers what the API does."""

from collections.abc import Callable, Collection
from typing import Any

import click
from pydantic import BaseModel

from entropick.services.models.registry import ModelOptions, SuccessorOptions

Decorator = Callable[[Callable], Callable]

NUMBER_TYPES: dict[str, click.ParamType] = {"integer": click.INT, "number": click.FLOAT}


def flags_for(
    shape: type[BaseModel], prefix: str = "", *, rename: dict[str, str] | None = None, skip: Collection[str] = ()
) -> Decorator:
    """Each field becomes a flag, whose value arrives as the parameter `prefix + name`."""
    schema = shape.model_json_schema()

    def decorate(command: Callable) -> Callable:
        for name, field in reversed(schema["properties"].items()):
            if name not in skip:
                flag = (rename or {}).get(name, name).replace("_", "-")
                command = _flag(flag, prefix + name, field, required=name in schema.get("required", ()))(command)
        return command

    return decorate


def _flag(flag: str, parameter: str, field: dict[str, Any], *, required: bool) -> Decorator:
    kind = field.get("anyOf", [field])[0]
    default = "" if field.get("default") is None else f" [default: {field['default']}]"
    text = (field.get("description", "").replace("`", "") + default).strip()
    if kind["type"] == "boolean":
        return click.option(f"--{flag}/--no-{flag}", parameter, default=None, help=text)
    multiple = kind["type"] == "array"
    kind = kind["items"] if multiple else kind
    value_type = click.Choice(kind["enum"]) if "enum" in kind else NUMBER_TYPES.get(kind.get("type"), click.STRING)

    def split_at_commas(context: click.Context, option: click.Parameter, lists: tuple[str, ...]) -> tuple:
        return tuple(value_type(entry.strip(), option, context) for entries in lists for entry in entries.split(","))

    if multiple and (kind.get("type") == "integer" or "enum" in kind):
        text = f"Comma-separated. {text}"
        return click.option(f"--{flag}", parameter, metavar="LIST", multiple=True, callback=split_at_commas, help=text)
    if multiple and "repeat" not in text:
        text += " Repeat the flag for each."
    return click.option(f"--{flag}", parameter, type=value_type, multiple=multiple, required=required, help=text)


def given_fields(values: dict[str, Any], shape: type[BaseModel], prefix: str = "") -> dict[str, Any]:
    """A flag that the user did not set is left out."""
    fields = {name: values.get(prefix + name) for name in shape.model_fields}
    return {name: list(v) if isinstance(v, tuple) else v for name, v in fields.items() if v not in (None, ())}


model_flags = flags_for(ModelOptions, "model_", rename={"kind": "model", "seed": "model_seed"})
_in_both = SuccessorOptions.model_fields.keys() & ModelOptions.model_fields.keys()
successor_flags = flags_for(
    SuccessorOptions, "successor_", rename={name: f"successor_{name}" for name in _in_both} | {"kind": "successor"}
)


def given_models(values: dict[str, Any]) -> dict[str, Any]:
    return {
        "model": given_fields(values, ModelOptions, "model_") or None,
        "successor": given_fields(values, SuccessorOptions, "successor_"),
    }
