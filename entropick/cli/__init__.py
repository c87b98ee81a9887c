"""The `entropick` command."""

from typing import Any

import click
from pydantic import ValidationError

from entropick import __version__
from entropick.cli.backup import backup, restore
from entropick.cli.complete import complete
from entropick.cli.evaluate import evaluate
from entropick.cli.label_studio import label_studio
from entropick.cli.predict import predict
from entropick.cli.select import select
from entropick.cli.serve import serve, worker
from entropick.cli.terminal import as_flags, printable
from entropick.client import ServiceError
from entropick.services.errors import EntropickError, describe_faults


class _Commands(click.Group):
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


@click.group(
    cls=_Commands,
    commands=[backup, complete, evaluate, label_studio, predict, restore, select, serve, worker],
    context_settings={"max_content_width": 110},
)
@click.version_option(__version__)
def main() -> None:
    """Pick the texts that are worth labeling or training on."""
