"""`entropick select`."""

from typing import Any, get_args

import click

from entropick.cli.connection import file_flags, output_flag, save_outputs, service_flags, uploaded_pool
from entropick.cli.evaluate import show_evaluation
from entropick.cli.flags import flags_for, given, given_models, model_flags, successor_flags
from entropick.cli.terminal import printable, say, show_warnings
from entropick.services.jobs.exports import ExportFormat
from entropick.services.jobs.selection.request import SelectionOptions


@click.command()
@flags_for(SelectionOptions, skip=["model", "successor", "completion"])
@output_flag("--output", "Also write the picks with their texts and scores: JSON Lines for .jsonl, else CSV.")
@click.option("--format", type=click.Choice(get_args(ExportFormat)), help="Of --output, such as a labeling tool's.")
@output_flag("--report", "Also write an HTML report.")
@service_flags
@file_flags
@model_flags
@successor_flags
def select(**values: Any) -> None:
    """Pick from FILE, and print the ids, one a line, the best first."""
    request = given(values, SelectionOptions) | given_models(values)
    SelectionOptions.model_validate(request)
    if request.get("purpose") == "check" and not values["url"]:
        raise click.UsageError("A check sample counts only in the pool that it was drawn from, so it needs --url.")
    with uploaded_pool(values) as (client, pool):
        selection = pool.select(**request)
        save_outputs(client, selection.job_id, values)
    result = selection.result
    if result.purpose == "check":
        say(f"Label these in the pool {pool.id}, and start a completion there.")
    say(f"Picked {len(result.ids)} with {result.strategy} for purpose {result.purpose}. {result.reason}")
    if result.recall:
        say(result.recall.detail)
    show_warnings(warning for warning in result.warnings if warning.code != "cold_start")
    if result.evaluation:
        show_evaluation(result.evaluation, err=True)
    for item_id in result.ids:
        click.echo(printable(item_id))
