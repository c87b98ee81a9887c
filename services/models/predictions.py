"""Predict the classes of texts that are in no pool."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from ..settings import Settings
from .memory_limits import BYTES_TO_ANSWER, check_score_size
from .probabilities import entropy, probabilities
from .registry import MODEL_KINDS
from .scoring import score
from .trained import TrainedModel


class Prediction(BaseModel):
    label: str
    probabilities: dict[str, float] = Field(description="Calibrated.")
    entropy: float = Field(description="Of those probabilities, in nats.")
    raw_entropy: float = Field(description="Before calibration, as in a selection.")


def predict(
    model: TrainedModel,
    settings: Settings,
    texts: Sequence[str] | None,
    embeddings: Sequence[Sequence[float]] | None = None,
) -> list[Prediction]:
    corpus = MODEL_KINDS[model.kind].corpus_of_inputs(model, texts, embeddings, settings)
    check_score_size(settings, len(corpus), len(model.classes), bytes_per_score=BYTES_TO_ANSWER)
    logits = score(model, corpus, np.arange(len(corpus))).logits
    calibrated = logits / np.float64(model.metrics.temperature or 1)
    rows = zip(probabilities(calibrated), entropy(calibrated).tolist(), entropy(logits).tolist(), strict=True)
    return [
        Prediction(
            label=model.classes[row.argmax()],
            probabilities=dict(zip(model.classes, row.tolist(), strict=True)),
            entropy=calibrated_entropy,
            raw_entropy=raw_entropy,
        )
        for row, calibrated_entropy, raw_entropy in rows
    ]
