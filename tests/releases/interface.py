"""The names that programs may rely on: commands and their flags, settings, and the client's classes and arguments."""

import inspect
from importlib import import_module

import click
from pydantic import BaseModel

from entropick.cli import main
from entropick.services.settings import Settings

CLIENT_NAMES = {
    "entropick": ["Client", "ServiceError"],
    "entropick.client": ["Client", "Pool", "Selection", "ServiceError"],
    "entropick.client.pools": ["Client", "Pool", "Selection", "Pick", "Evaluation"],
    "entropick.client.results": ["Selection", "Pick", "Evaluation", "Completion"],
}


def describe_interface():
    settings = {name: None if field.default_factory else field.default for name, field in Settings.model_fields.items()}
    client = {
        f"{module}.{name}": _members(getattr(import_module(module), name))
        for module, names in CLIENT_NAMES.items()
        for name in names
    }
    return {"commands": dict(_commands(main, "entropick")), "settings": settings, "client": client}


def _commands(command, name):
    """Each command's name, with its flags. A flag's value is the list of its choices."""
    flags = {
        flag: list(getattr(parameter.type, "choices", []))
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
    }
    yield name, flags
    if isinstance(command, click.Group):
        context = click.Context(command)
        for subcommand in command.list_commands(context):
            yield from _commands(command.get_command(context, subcommand), f"{name} {subcommand}")


def _members(public_class):
    """Each public member's name, with the names of its arguments in order."""
    if issubclass(public_class, BaseModel):
        return {name: [] for name in public_class.model_fields}
    return {
        name: list(inspect.signature(member).parameters) if inspect.isfunction(member) else []
        for name, member in inspect.getmembers(public_class)
        if name == "__init__" or not name.startswith("_")
    }
