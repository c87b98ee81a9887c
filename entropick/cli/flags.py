"""Flags made from the request models, so that the command line offers what the API does."""

from collections.abc import Callable, Collection
from typing import Any

import click
from pydantic import BaseModel

from entropick.services.models.registry import ModelOptions, SuccessorOptions

Decorator = Callable[[Callable], Callable]

TYPES: dict[str, Any] = {"integer": int, "number": float, "string": str}


class _Several(click.ParamType):
    name = "list"

    def __init__(self, kind: Any) -> None:
        self._kind = click.types.convert_type(kind)

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> tuple:
        return tuple(self._kind.convert(entry.strip(), param, ctx) for entry in value.split(","))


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
    choice = click.Choice(kind["enum"]) if "enum" in kind else TYPES.get(kind.get("type"), str)
    if multiple and (kind.get("type") == "integer" or "enum" in kind):
        return click.option(
            f"--{flag}",
            parameter,
            type=_Several(choice),
            multiple=True,
            help=f"Comma-separated. {text}",
            callback=lambda _context, _flag, groups: sum(groups, ()),
        )
    if multiple and "repeat" not in text:
        text += " Repeat the flag for each."
    return click.option(f"--{flag}", parameter, type=choice, multiple=multiple, required=required, help=text)


def given(values: dict[str, Any], shape: type[BaseModel], prefix: str = "") -> dict[str, Any]:
    """Collect the fields of `shape` whose flags the user set."""
    fields = {name: values.get(prefix + name) for name in shape.model_fields}
    return {name: list(v) if isinstance(v, tuple) else v for name, v in fields.items() if v not in (None, ())}


model_flags = flags_for(ModelOptions, "model_", rename={"kind": "model", "seed": "model_seed"})
_in_both = SuccessorOptions.model_fields.keys() & ModelOptions.model_fields.keys()
successor_flags = flags_for(
    SuccessorOptions, "successor_", rename={name: f"successor_{name}" for name in _in_both} | {"kind": "successor"}
)


def given_models(values: dict[str, Any]) -> dict[str, Any]:
    return {
        "model": given(values, ModelOptions, "model_") or None,
        "successor": given(values, SuccessorOptions, "successor_"),
    }
