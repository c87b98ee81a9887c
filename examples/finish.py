"""Finish a pool whose labels are known, to see how many answers the loop needs and how many labels it gets wrong."""

import csv
import json
from pathlib import Path

import click

from entropick import Client, ServiceError
from entropick.cli.temporary_service import temporary_service
from entropick.client import Pool

SAMPLE = Path(__file__).with_name("labeled-tickets.csv")
ABOUT_THE_SAMPLE = """
These tickets are made up and model-labelled, and each run draws other checks. docs/results.md has real data sets.
To try your own CSV file, with the columns text and label: scripts/demo FILE"""
BATCH_SIZE = 20


@click.command()
@click.argument("file", default=SAMPLE, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(file: Path) -> None:
    """Hide the labels of FILE, a CSV file with the columns text and label, and let them play the person."""
    rows = read_labeled_rows(file)
    texts = [{"id": str(number), "text": row["text"]} for number, row in enumerate(rows)]
    true_labels = {str(number): row["label"].strip() for number, row in enumerate(rows)}
    classes = sorted(set(true_labels.values()))
    print(f"The service gets the {len(texts):,} texts of {file.name} and {len(classes)} class names, but no label.")
    print("The file's own labels play the person who answers.\n")

    with temporary_service(worker_count=1) as url, Client(url, progress=False) as client:
        try:
            pool = client.create_pool(texts, classes=classes)
            answer_until_done(pool, true_labels)
        except ServiceError as error:
            raise click.ClickException(error.detail) from None
        report(pool, true_labels)
    if file == SAMPLE:
        print(ABOUT_THE_SAMPLE)


def read_labeled_rows(file: Path) -> list[dict[str, str]]:
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            rows = list(csv.DictReader(lines, restval=""))
    except (UnicodeDecodeError, csv.Error) as error:
        raise click.ClickException(f"{file} cannot be read as CSV in UTF-8: {error}") from None
    if not rows or not all(row.get("text", "").strip() and row.get("label", "").strip() for row in rows):
        raise click.ClickException(f"{file} needs the columns text and label, with both filled in every row.")
    return rows


def answer_until_done(pool: Pool, true_labels: dict[str, str]) -> None:
    for batch in pool.batches(size=BATCH_SIZE):
        pool.label({pick.id: true_labels[pick.id] for pick in batch})
        print(f"  {batch.result.progress.stage}: answered {len(batch)}", flush=True)


def report(pool: Pool, true_labels: dict[str, str]) -> None:
    progress = pool.progress()
    finished = [json.loads(line) for line in pool.export("jsonl", completion=progress.completion).splitlines()]
    wrong = sum(item["label"] != true_labels[item["id"]] for item in finished)
    total, guarantee = len(finished), progress.guarantee

    print(f"\nAnswers needed:       {progress.answers:,} ({progress.answers / total:.0%} of the texts)")
    print(f"Labeled by the model: {progress.counts.model:,}")
    print(f"Wrong labels:         {wrong:,} ({wrong / total:.1%} of the texts)")
    if guarantee:
        print(f"Guaranteed:           at most {guarantee.most_wrong:,} wrong, {guarantee.confidence:.0%} sure")


if __name__ == "__main__":
    main()
