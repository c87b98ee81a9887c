"""From logits to the answers of `/predict`."""

from itertools import compress
from typing import Any

import numpy as np

from .errors import InvalidError
from .links import Link


def predictions(logits: np.ndarray, link: Link, classes: list[str], temperature: float | None) -> list[dict[str, Any]]:
    calibrated = logits / np.float64(temperature or 1)
    memberships = link.decide(logits)
    columns = {
        "label": link.to_labels(memberships, classes),
        "labels": [list(compress(classes, row)) for row in memberships.tolist()],
        "confidence": np.exp(link.log_confidence(calibrated)).tolist(),
        "probabilities": [dict(zip(classes, row, strict=True)) for row in link.probabilities(calibrated).tolist()],
        "entropy": link.entropy(calibrated).tolist(),
        "raw_entropy": link.entropy(logits).tolist(),
    }
    return [{name: column[row] for name, column in columns.items()} for row in range(len(logits))]


def takes_only_texts(kind: str) -> InvalidError:
    return InvalidError("invalid_request", f"A model of kind {kind} takes texts, and no embeddings.", kind=kind)
