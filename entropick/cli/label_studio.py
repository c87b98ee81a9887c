"""`entropick label-studio sync`."""

import time
from typing import Any

import click

from entropick.cli.connection import api_key_flag
from entropick.cli.flags import flags_for, given_fields, given_models, model_flags
from entropick.cli.terminal import say, show_warnings
from entropick.client import Client, ServiceError, answers
from entropick.label_studio.project import Project
from entropick.label_studio.sync import Connector, SyncResult
from entropick.services.jobs.selection.request import SelectionOptions

SELECTION_FIELDS = ("strategy", "seed", "balance", "duplicates", "target", "recall", "confidence")


@click.group("label-studio")
def label_studio() -> None:
    """Work with Label Studio."""


@label_studio.command()
@click.option("--project", required=True, type=int, help="The number in the project's address.")
@click.option(
    "--label-studio-url",
    envvar="LABEL_STUDIO_URL",
    show_envvar=True,
    default="http://127.0.0.1:8080",
    show_default=True,
)
@click.option(
    "--token",
    envvar="LABEL_STUDIO_API_KEY",
    show_envvar=True,
    required=True,
    help="A personal or legacy token, from Account & Settings. It is neither stored nor sent to Entropick.",
)
@click.option("--url", default="http://127.0.0.1:8000", show_default=True, help="The running Entropick service.")
@api_key_flag
@click.option("--pool", help="The pool to mirror into. Default: one of the project's own.")
@click.option("--size", default=50, show_default=True, type=click.IntRange(1), help="Picks in a batch.")
@click.option("--suggest", is_flag=True, help="Show the model's guess as a pre-label.")
@click.option(
    "--watch",
    is_flag=True,
    help="Pick again whenever half of a batch is done, and wait out a restart of either service.",
)
@click.option("--interval", default=10.0, show_default=True, type=click.FloatRange(0.1), help="Seconds between polls.")
@flags_for(SelectionOptions, skip=SelectionOptions.model_fields.keys() - set(SELECTION_FIELDS))
@model_flags
def sync(watch: bool, interval: float, **values: Any) -> None:
    """Mirror a project's tasks and annotations, select, and make Label Studio show the picks first."""
    request = given_fields(values, SelectionOptions) | {"model": given_models(values)["model"]}
    SelectionOptions.model_validate(request)
    project = Project(values["label_studio_url"], values["token"].strip(), values["project"])
    with Client(values["url"], values["api_key"], progress=not watch) as client:
        connector = Connector(project, client, request, values["suggest"], values["pool"])
        last_error = None
        while True:
            try:
                _show(connector.sync())
                last_error = None
            except ServiceError as error:
                if not watch or error.status in (401, 403, 404):
                    raise
                if error.detail != last_error:
                    say(f"{error.detail} Trying again every {interval:g} s.")
                last_error = error.detail
            if not watch:
                return
            time.sleep(interval)


def _show(synced: SyncResult) -> None:
    if synced.selection is None:
        return
    pool, result = answers.Pool.model_validate(synced.pool), synced.selection.result
    say(
        f"Pool {pool.id}: {pool.counts.labeled} of {pool.counts.items} labeled. "
        f"{len(result.ids)} picks are next under Label All Tasks."
    )
    if progress := result.stopping or result.recall:
        say(progress.detail)
    show_warnings([*pool.warnings, *result.warnings])
