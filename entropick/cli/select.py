"""`entropick select`."""

from pathlib import Path
from typing import Any

import click

from entropick.cli.connection import file_flags, service_flags, uploaded_pool, writable_file
from entropick.cli.flags import flags_for, given
from entropick.cli.terminal import printable, say, show_warnings
from entropick.services.options import ModelOptions, SelectionOptions

model_flags = flags_for(ModelOptions, "model_", rename={"kind": "model", "seed": "model_seed"})


@click.command()
@flags_for(SelectionOptions, skip=["model"])
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=writable_file,
    help="Also write the picks with their texts and scores: JSON Lines for .jsonl, else CSV.",
)
@service_flags
@file_flags
@model_flags
def select(output: Path | None, **values: Any) -> None:
    """Pick from FILE, and print the ids, one a line, the best first."""
    request = given(values, SelectionOptions) | {"model": given(values, ModelOptions, "model_") or None}
    SelectionOptions.model_validate(request)
    if output is not None and output.exists() and output.samefile(values["file"]):
        raise click.BadParameter("it would overwrite FILE.", param_hint="--output")
    with uploaded_pool(values) as (client, pool_id):
        job = client.wait(client.request("POST", f"/v1/pools/{pool_id}/selections", json=request).json())
        if output is not None:
            export = {"format": "jsonl" if output.suffix.lower() in (".jsonl", ".ndjson") else "csv"}
            output.write_bytes(client.request("GET", f"/v1/jobs/{job['id']}/export", params=export).content)
    result = job["result"]
    say(f"Picked {len(result['ids'])} with {result['strategy']} for purpose {result['purpose']}. {result['reason']}")
    show_warnings(warning for warning in result["warnings"] if warning["detail"] != result["reason"])
    for item_id in result["ids"]:
        click.echo(printable(item_id))
