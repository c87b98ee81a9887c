"""The labeled sets that benchmarks read: gzipped JSON Lines of {id, text, label, split}."""

import gzip
import json
from pathlib import Path
from typing import Any

import click
import numpy as np

Items = list[dict[str, Any]]

data_flag = click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with imdb.jsonl.gz and the other sets. docs/results.md describes them.",
)


def load(folder: Path, name: str) -> Items:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def hide_candidate_labels(items: Items) -> Items:
    return [item | {"label": None} if item["split"] == "candidate" else item for item in items]


def as_jsonl(items: Items) -> bytes:
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items).encode()


def of_split(items: Items, split: str, most: int | None = None) -> Items:
    """The files are shuffled, so the first rows are a fair sample."""
    return [item for item in items if item["split"] == split][:most]


def with_wrong_labels(labels: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A tenth of them swapped for another class, each as likely as the next."""
    classes, noisy = labels.max() + 1, labels.copy()
    flipped = generator.permutation(len(labels))[: len(labels) // 10]
    noisy[flipped] = (labels[flipped] + generator.integers(1, classes, len(flipped))) % classes
    return noisy
