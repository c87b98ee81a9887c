"""Score rows of a corpus with any model, reusing what was scored before."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from entropick.services.scoring.cnn import CnnScorer
from entropick.services.scoring.linear import LinearScorer
from entropick.services.scoring.probabilities import entropy, probabilities
from entropick.services.store.cache import Arrays, Cache, content_key
from entropick.services.store.models import Model
from entropick.services.text.corpus import Corpus

# A scorer is built from a model and a corpus, and maps rows to the arrays of `Scores`. Threads share it.
SCORERS: dict[str, Callable[[Model, Corpus], Callable[[np.ndarray], Arrays]]] = {
    "cnn": CnnScorer,
    "linear": LinearScorer,
}


@dataclass(frozen=True)
class Scores:
    logits: np.ndarray  # (rows, classes)
    known: np.ndarray  # False where the model knows no word of the text, so that its logits say nothing

    def take(self, positions: np.ndarray) -> "Scores":
        return Scores(self.logits[positions], self.known[positions])


def score(model: Model, corpus: Corpus, rows: np.ndarray) -> Scores:
    if not len(rows):
        return Scores(np.empty((0, len(model.classes)), np.float32), np.empty(0, bool))
    order = np.argsort(rows)
    groups = [part for part in np.split(rows[order], np.searchsorted(rows[order], corpus.segment_bounds)) if len(part)]
    keys = [content_key("scores", model.id, corpus.text_hashes[group]) for group in groups]
    cache = corpus.cache if model.id else Cache()
    parts = {key: cached for key in keys if (cached := cache.get(key)) is not None}
    if missing := {key: group for key, group in zip(keys, groups, strict=True) if key not in parts}:
        scorer = SCORERS[model.kind](model, corpus)
        for key, part in zip(missing, corpus.in_threads(scorer, missing.values()), strict=True):
            cache.put(key, part)
            parts[key] = part
    places = np.empty_like(order)
    places[order] = np.arange(len(rows))
    return Scores(*(np.concatenate([parts[key][name] for key in keys]) for name in ("logits", "known"))).take(places)


def predict(model: Model, texts: Sequence[str]) -> list[dict[str, Any]]:
    logits = score(model, Corpus.from_texts(texts), np.arange(len(texts))).logits
    return [
        {
            "label": model.classes[shares.argmax()],
            "probabilities": dict(zip(model.classes, shares.tolist(), strict=True)),
            "entropy": nats,
        }
        for shares, nats in zip(probabilities(logits), entropy(logits).tolist(), strict=True)
    ]
