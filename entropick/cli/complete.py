"""`entropick complete`."""

from typing import Any

import click

from entropick.cli.asking import add_suggestions, asking_flags, check_asking_flags, model_for_answers
from entropick.cli.connection import ROWS_OUTPUT_HELP, exact_flag, format_of, output_flag, upload_flags, uploaded_pool
from entropick.cli.flags import given_fields, model_flags
from entropick.cli.terminal import say, show_warnings
from entropick.services.models.registry import ModelOptions


@click.command()
@output_flag("--output", f"{ROWS_OUTPUT_HELP} For references, .ris too.")
@exact_flag
@click.option("--label", metavar="CLASS", help="Write only the rows that end up with this label.")
@output_flag("--save-model", "Also write the model, for entropick predict.")
@upload_flags
@model_flags
@asking_flags
def complete(**values: Any) -> None:
    """Write a partly labeled FILE with a label and a confidence for every row. These carry no guarantee.

    With --max-items, --max-tokens or --max-cost, an LLM is first asked about the unlabeled rows, and the model
    weighs its answers with the file's labels. The command shows the estimate, and then spends without asking you.
    A file with no labels needs --classes.
    """
    options = model_for_answers(values, given_fields(values, ModelOptions, "model_"))
    ModelOptions.model_validate(options)
    check_asking_flags(values)
    output = values["output"]
    with uploaded_pool(values) as (client, pool):
        add_suggestions(pool, values)
        if values["estimate"]:
            return
        completion = pool.complete(model=options or None)
        forms = {"exact": values["exact"], "label": values["label"]}
        rows = pool.export(format_of(output), completion=completion.job_id, guess_open=True, **forms)
        with click.open_file(output or "-", "wb") as file:
            file.write(rows)
        show_warnings(rows.warnings)
        if values["save_model"]:
            if completion.model.id is None:
                detail = "The file's own probabilities gave the labels, so there is no model to save."
                raise click.ClickException(detail)
            values["save_model"].write_bytes(client.export_model(completion.model.id))

    show_warnings(warning for warning in completion.warnings if warning.code != "too_few_checks")
    counts = completion.counts
    say(f"{counts.human} rows had a label, and the {completion.model.kind} model labeled {counts.open}.")
    if counts.open:
        where = f"on the pool {pool.id}" if values["url"] else "on a pool in entropick serve"
        say(
            "The model's labels carry no guarantee, because no check sample has measured them. For one, label at least "
            f'{completion.advice.checks_needed} random texts {where}: select them with purpose "check", and then '
            "start a completion. docs/reference/finishing.md shows each step."
        )
