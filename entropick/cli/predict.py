"""`entropick predict`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

from entropick.cli.connection import EXISTING_FILE, ROWS_OUTPUT_HELP, check_outputs, exact_flag, format_of, output_flag
from entropick.cli.flags import flags_for, given_fields
from entropick.cli.terminal import show_warnings
from entropick.local_model import LocalModel, load_model
from entropick.services.errors import InvalidError
from entropick.services.items import PlacedItem
from entropick.services.settings import Settings
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import Upload, open_table
from entropick.services.tables.writing import FileOptions, as_jsonl, as_table, with_meta_columns

COLUMNS = ("id", "text", "predicted_label", "confidence")
ITEMS_PER_BATCH = 2000


@click.command()
@click.argument("model_file", type=EXISTING_FILE)
@click.argument("file", type=EXISTING_FILE)
@output_flag("--output", ROWS_OUTPUT_HELP)
@exact_flag
@flags_for(TableOptions)
def predict(**values: Any) -> None:
    """Predict each text of FILE with an exported model. No service is needed."""
    check_outputs(values)
    if format_of(values["output"]) == "ris":
        raise click.BadParameter("name a .csv or a .jsonl file, or an .xlsx.", param_hint="--output")
    model, output = load_model(values["model_file"]), values["output"]
    options = TableOptions.model_validate(given_fields(values, TableOptions))
    if "thresholds" in model.info.settings:  # The file may then have several labels for a text too.
        options = options.for_pool(multi_label=True)
    path: Path = values["file"]
    with path.open("rb") as file, open_table(Upload(file, path.name), options, Settings()) as table:
        records = list(_predicted(model, table.items))  # A fault in a late row must not leave half a file.
    if format_of(output) == "jsonl":
        download = as_jsonl(records)
    else:
        meta_keys = list({key: None for record in records for key in record["meta"] or ()})
        download = as_table(
            *with_meta_columns(records, COLUMNS, meta_keys),
            FileOptions(format=format_of(output), exact=values["exact"]),
            for_excel=output is not None,
        )
    with click.open_file(output or "-", "wb") as target:
        target.writelines(download.chunks)
    show_warnings(download.guard.warnings() if download.guard else [])
    show_warnings(warning for warning in table.summary.warnings if warning.code != "no_label_column")


def _predicted(model: LocalModel, placed_items: Iterator[PlacedItem]) -> Iterator[dict[str, Any]]:
    numbered = enumerate(placed_items)
    while batch := list(islice(numbered, ITEMS_PER_BATCH)):
        if model.reads_texts:
            predictions = model.predict([item.text for _, (_, item) in batch])
        else:
            predictions = model.predict(embeddings=[_embedding_of(placed) for _, placed in batch])
        for (position, (_, item)), prediction in zip(batch, predictions, strict=True):
            yield {
                "id": item.id or str(position),
                "text": item.text,
                "predicted_label": prediction.label,
                "confidence": prediction.confidence,
                "probabilities": prediction.probabilities,
                "meta": item.meta,
            }


def _embedding_of(placed: PlacedItem) -> list[float]:
    place, item = placed
    if item.embedding is None:
        detail = f"{place} has no embedding, and this model predicts from those."
        raise InvalidError("vectors_missing", detail, place=place)
    return item.embedding
