"""Reach the service that a one-off command works with."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from entropick.cli.flags import flags_for, given_fields
from entropick.cli.settings import allow_encoder_flag
from entropick.cli.temporary_service import temporary_service
from entropick.cli.terminal import show_warnings
from entropick.client import Client, Pool
from entropick.services.jobs.purposes.warnings import is_nearly_labeled
from entropick.services.tables.options import TableOptions

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
ROWS_OUTPUT_HELP = "Write the rows here: by its ending, .jsonl, .xlsx or else CSV. Default: CSV on stdout."

api_key_flag = click.option("--api-key", envvar="ENTROPICK_API_KEY", show_envvar=True, help="The key for --url.")
exact_flag = click.option(
    "--exact", is_flag=True, help="Put no apostrophe before a CSV cell that looks like a formula."
)


def upload_flags(command: Callable) -> Callable:
    """Add what `uploaded_pool` reads: the service, and FILE with how to read it."""
    url = click.option("--url", help="A running service. Without it, a temporary one is started.")
    file = click.argument("file", type=EXISTING_FILE)
    classes = click.option(
        "--classes",
        multiple=True,
        metavar="NAME[=DESCRIPTION]",
        help="Declares a class, which lets a model guess before the first label. Repeat the flag for each.",
    )
    with_file = file(classes(flags_for(TableOptions)(command)))
    return url(api_key_flag(allow_encoder_flag(with_file)))


def _declared_classes(values: dict[str, Any]) -> list[str | dict[str, str]]:
    entries = values["classes"]
    if len(entries) == 1 and "=" not in entries[0]:  # One class is no choice, so this must be a list.
        entries = entries[0].split(",")
    parts = [entry.partition("=") for entry in entries]
    return [{"name": name.strip(), "description": text} if text else name.strip() for name, _, text in parts]


def output_flag(flag: str, text: str) -> Callable:
    return click.option(flag, type=click.Path(dir_okay=False, path_type=Path), help=text)


def format_of(output: Path | None) -> str:
    by_ending = {".jsonl": "jsonl", ".ndjson": "jsonl", ".xlsx": "xlsx", ".ris": "ris"}
    return by_ending.get(output.suffix.lower() if output else "", "csv")


def check_outputs(values: dict[str, Any]) -> None:
    """Fail before the work, not after it."""
    if values.get("format") and not values["output"]:
        raise click.BadParameter("it is the format of --output, so name that file too.", param_hint="--format")
    for name in ("output", "report", "save-model"):
        if (path := values.get(name.replace("-", "_"))) is None:
            continue
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise click.BadParameter(f"{path} cannot be written. Does its folder exist?", param_hint=f"--{name}")
        if name == "output" and not values.get("format") and path.suffix.lower() in (".json", ".parquet"):
            or_format = ", or set --format" if "format" in values else ""
            raise click.BadParameter(f"name a .csv or a .jsonl file, or an .xlsx{or_format}.", param_hint="--output")
        for source in ("file", "model_file"):
            if source in values and path.exists() and path.samefile(values[source]):
                raise click.BadParameter(f"it would overwrite {source.upper()}.", param_hint=f"--{name}")


def save_outputs(client: Client, job_id: str, values: dict[str, Any]) -> None:
    if output := values["output"]:
        forms = {name: values[name] for name in ("original", "exact", "label") if name in values}
        file = client.export(job_id, values.get("format") or format_of(output), **forms)
        output.write_bytes(file)
        show_warnings(file.warnings)
    if report := values["report"]:
        report.write_bytes(client.report(job_id))


def has_few_blank_labels(pool: Pool) -> bool:
    """Tell whether the file is labeled but for a few cells, whose rows are then the pool's only candidates."""
    counts = pool.info.counts
    if not is_nearly_labeled(counts.labeled, counts.unlabeled):
        return False
    return all(item.label is None for item in pool.items(split="candidate"))


@contextmanager
def uploaded_pool(values: dict[str, Any], workers: int = 1) -> Iterator[tuple[Client, Pool]]:
    check_outputs(values)
    if values["url"] and values["allow_encoder"]:
        detail = "the service at --url decides which encoders it allows. Name one of those with --encoder."
        raise click.BadParameter(detail, param_hint="--allow-encoder")
    table_options = given_fields(values, TableOptions)
    TableOptions.model_validate(table_options)
    with ExitStack() as stack:
        url = values["url"] or stack.enter_context(temporary_service(workers))
        client = stack.enter_context(Client(url, values["api_key"]))
        name = click.format_filename(values["file"].name)
        pool = client.create_pool(values["file"], name=name, classes=_declared_classes(values), **table_options)
        show_warnings(pool.info.warnings)
        yield client, pool
