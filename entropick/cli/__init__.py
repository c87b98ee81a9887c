"""The `entropick` command."""

from importlib import import_module
from typing import Any

import click
from pydantic import ValidationError

from entropick import __version__
from entropick.cli.imports import importing
from entropick.cli.repeats import refuse_repeated_flags
from entropick.cli.terminal import as_flags, printable
from entropick.client import ServiceError
from entropick.services.errors import EntropickError, describe_faults

# A command's module is imported when it is asked for, so that a backup does not wait for the models' libraries.
COMMAND_MODULES = {
    "backup": "backup",
    "complete": "complete",
    "evaluate": "evaluate",
    "label-studio": "label_studio",
    "predict": "predict",
    "restore": "backup",
    "select": "select",
    "serve": "serve",
    "topics": "topics",
    "worker": "serve",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMAND_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For a mistyped name, Click suggests one of the commands that have been added.
        wanted = {cmd_name} if cmd_name in COMMAND_MODULES else set(COMMAND_MODULES)
        for name in sorted(wanted - set(self.commands)):
            with importing():
                module = import_module(f"entropick.cli.{COMMAND_MODULES[name]}")
            self.add_command(getattr(module, name.replace("-", "_")))
        return super().get_command(ctx, cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and any(parameter.name == "file" for parameter in command.params):
            refuse_repeated_flags(command, arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (EntropickError, ServiceError) as error:
            raise click.ClickException(printable(as_flags(error.detail))) from None
        except ValidationError as error:
            faults = error.errors()
            for fault in faults if error.title == "Settings" else []:
                fault["loc"] = (f"ENTROPICK_{fault['loc'][0]}".upper(),)
            raise click.UsageError(f"{describe_faults(faults)}.") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"max_content_width": 110})
@click.version_option(__version__)
def main() -> None:
    """Pick the texts that are worth labeling or training on."""
