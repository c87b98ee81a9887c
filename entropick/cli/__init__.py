"""The `entropick` command."""

import re
from typing import Any

import click
from pydantic import ValidationError

from entropick.cli.backup import backup, restore
from entropick.cli.evaluate import evaluate
from entropick.cli.label_studio import label_studio
from entropick.cli.select import select
from entropick.cli.serve import serve, worker
from entropick.cli.terminal import printable
from entropick.client import ServiceError
from entropick.services.errors import EntropickError, describe_faults


def _as_flags(detail: str) -> str:
    """The service's remedies name its parameters."""
    detail = re.sub(r"\b(text|label|id)_column\b", r"--\1-column", detail)
    return (
        detail.replace("header=true", "--header")
        .replace("header=false", "--no-header")
        .replace("quote=", "--quote=")
        .replace("Set sheet", "Set --sheet")
    )


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (EntropickError, ServiceError) as error:
            raise click.ClickException(printable(_as_flags(error.detail))) from None
        except ValidationError as error:
            source = "An ENTROPICK_ variable is wrong: " if error.title == "Settings" else ""
            raise click.UsageError(f"{source}{describe_faults(error.errors())}.") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[backup, evaluate, label_studio, restore, select, serve, worker],
    context_settings={"max_content_width": 110},
)
@click.version_option(package_name="entropick")
def main() -> None:
    """Pick the texts that are worth labeling or training on."""
