"""Predict the classes of texts that are in no pool."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from entropick.prediction.predictions import predictions, takes_only_texts

from ..errors import InvalidError
from ..settings import Settings
from ..text.corpus import Corpus
from .memory_limits import BYTES_TO_ANSWER, check_score_size
from .registry import MODEL_KINDS
from .scoring import score
from .trained import TrainedModel


class Prediction(BaseModel):
    label: str | list[str] = Field(description="A list if the model is multi-label.")
    labels: list[str] = Field(description="The classes of that label.")
    confidence: float = Field(description="The calibrated probability that the label is wholly right.")
    probabilities: dict[str, float] = Field(description="Calibrated.")
    entropy: float = Field(description="Of those probabilities, in nats.")
    raw_entropy: float = Field(description="Before calibration, as in a selection.")


def predict(
    model: TrainedModel,
    settings: Settings,
    texts: Sequence[str] | None,
    embeddings: Sequence[Sequence[float]] | None = None,
) -> list[Prediction]:
    corpus = _corpus_of(model, texts, embeddings, settings)
    check_score_size(settings, len(corpus), len(model.classes), bytes_per_score=BYTES_TO_ANSWER)
    logits = score(model, corpus, np.arange(len(corpus))).logits
    return [Prediction(**row) for row in predictions(logits, model.task, model.classes, model.metrics.temperature)]


def _corpus_of(
    model: TrainedModel, texts: Sequence[str] | None, embeddings: Sequence[Sequence[float]] | None, settings: Settings
) -> Corpus:
    if not MODEL_KINDS[model.kind].traits.reads_texts:
        dimensions = model.settings["dimensions"]
        if embeddings is None or any(len(vector) != dimensions for vector in embeddings):
            detail = f"This model takes embeddings, each of {dimensions} numbers."
            raise InvalidError("invalid_request", detail, dimensions=dimensions)
        return Corpus.from_texts([""] * len(embeddings), settings, embeddings)
    if texts is None or embeddings is not None:
        raise takes_only_texts(model.kind)
    for number, text in enumerate(texts):
        if len(text) > settings.max_text_chars:
            raise settings.text_too_long(f"texts.{number}", text)
    return Corpus.from_texts(texts, settings)
