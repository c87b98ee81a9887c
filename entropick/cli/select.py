"""`entropick select`."""

from typing import Any

import click

from entropick.cli.connection import (
    exact_flag,
    has_few_blank_labels,
    output_flag,
    save_outputs,
    upload_flags,
    uploaded_pool,
)
from entropick.cli.evaluate import show_evaluation
from entropick.cli.flags import flags_for, given_fields, given_models, model_flags, successor_flags
from entropick.cli.terminal import printable, say, show_warnings
from entropick.services.jobs.selection.request import SelectionOptions
from entropick.services.tables.export_formats import FORMATS


@click.command()
@click.option("--size", metavar="N|P%", help="How many items to pick, or a share of the candidates, such as 10%.")
@flags_for(SelectionOptions, skip=["size", "model", "successor", "completion"])
@click.option("--original", is_flag=True, help="Write the picks as FILE has them: to --output, or in place of the ids.")
@exact_flag
@click.option("--label", metavar="CLASS", help="Write only the picks with this label, to --output or with --original.")
@output_flag("--output", "Also write the picks with their texts and scores: by its ending, .jsonl, .xlsx, .ris or CSV.")
@click.option("--format", type=click.Choice(list(FORMATS)), help="Of --output, such as a labeling tool's.")
@output_flag("--report", "Also write an HTML report.")
@upload_flags
@model_flags
@successor_flags
def select(**values: Any) -> None:
    """Pick from FILE, and print the ids, one a line, the best first."""
    values |= _size_or_share(values["size"], values["share"])
    request = given_fields(values, SelectionOptions) | given_models(values)
    SelectionOptions.model_validate(request)
    if request.get("purpose") == "check" and not values["url"]:
        raise click.UsageError("A check sample counts only in the pool that it was drawn from, so it needs --url.")
    if values["label"] and not (values["output"] or values["original"]):
        raise click.BadParameter("it chooses the rows that are written, so add --output.", param_hint="--label")
    with uploaded_pool(values) as (client, pool):
        unlabeled = pool.info.counts.unlabeled
        if _may_be_a_cut(request, unlabeled) and has_few_blank_labels(pool):
            say(f"Picking among the labeled rows. For the {unlabeled:,} without a label, add --no-prune.")
            request["prune"] = True
        selection = pool.select(**request)
        save_outputs(client, selection.job_id, values)
        prints_records = values["original"] and not values["output"]
        if prints_records:
            endings = set(values["file"].name.lower().split(".")[1:])
            form = "jsonl" if endings & {"json", "jsonl", "ndjson", "parquet"} else "csv"
            file = client.export(selection.job_id, form, original=True, exact=values["exact"], label=values["label"])
            click.echo(file, nl=False)
            show_warnings(file.warnings)
    result = selection.result
    if result.purpose == "check":
        say(f"Label these in the pool {pool.id}, and start a completion there.")
    say(f"Picked {len(result.ids)} with {result.strategy} for purpose {result.purpose}. {result.reason}")
    if result.recall:
        say(result.recall.detail)
    show_warnings(warning for warning in result.warnings if warning.code != "cold_start")
    if result.evaluation:
        show_evaluation(result.evaluation, err=True)
    for item_id in [] if prints_records else result.ids:
        click.echo(printable(item_id))


def _may_be_a_cut(request: dict[str, Any], unlabeled: int) -> bool:
    """A plain number of picks may be the last batch to label, so it only counts with purpose train."""
    if request.keys() & {"prune", "target", "annotator"}:
        return False
    if "share" in request:
        return request.get("purpose", "train") == "train"
    return request.get("purpose") == "train" and request["size"] > unlabeled


def _size_or_share(size: str | None, share: float | None) -> dict[str, float | None]:
    if size is None and share is None:
        raise click.MissingParameter(param_hint="'--size'", param_type="option")
    if size is None:
        return {}
    try:
        if size.endswith("%"):
            return {"size": None, "share": float(size[:-1]) / 100}
        return {"size": int(size)}
    except ValueError:
        raise click.BadParameter("give a whole number, or a share such as 10%.", param_hint="--size") from None
