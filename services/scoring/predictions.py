"""Predict the classes of texts that are in no pool."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from entropick.services.errors import InvalidError
from entropick.services.footprint import ANSWER_CELL_BYTES, check_score_size
from entropick.services.scoring.probabilities import entropy, probabilities
from entropick.services.scoring.scores import score
from entropick.services.settings import Settings
from entropick.services.store.models import Model
from entropick.services.text.corpus import Corpus


def predict_new(
    model: Model, settings: Settings, texts: Sequence[str] | None, embeddings: Sequence[Sequence[float]] | None = None
) -> list[dict[str, Any]]:
    if model.kind == "provided":
        dimensions = model.settings["dimensions"]
        if embeddings is None or any(len(vector) != dimensions for vector in embeddings):
            raise InvalidError("invalid_request", f"This model takes embeddings, each of {dimensions} numbers.")
        texts = [""] * len(embeddings)
    elif texts is None or embeddings is not None:
        raise InvalidError("invalid_request", f"A {model.kind} model takes texts, and no embeddings.")
    for number, text in enumerate(texts):
        if len(text) > settings.max_text_chars:
            raise settings.text_too_long(f"texts.{number}", text)
    check_score_size(settings, len(texts), len(model.classes), cell_bytes=ANSWER_CELL_BYTES)
    logits = score(model, Corpus.from_texts(texts, settings, embeddings or ()), np.arange(len(texts))).logits
    calibrated = logits / np.float64(model.metrics.get("temperature") or 1)
    return [
        {
            "label": model.classes[shares.argmax()],
            "probabilities": dict(zip(model.classes, shares.tolist(), strict=True)),
            "entropy": nats,
            "raw_entropy": raw,
        }
        for shares, nats, raw in zip(
            probabilities(calibrated), entropy(calibrated).tolist(), entropy(logits).tolist(), strict=True
        )
    ]
