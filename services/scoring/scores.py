"""Score rows of a corpus with any model, reusing what was scored before."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from entropick.services.scoring.cnn import CnnScorer
from entropick.services.scoring.linear import EmbeddingScorer, LinearScorer
from entropick.services.store.cache import Arrays, Cache, content_key
from entropick.services.store.models import Model
from entropick.services.text.corpus import Corpus

# A scorer is built from a model and a corpus, and maps rows to the arrays of `Scores`. Threads share it.
SCORERS: dict[str, Callable[[Model, Corpus], Callable[[np.ndarray], Arrays]]] = {
    "cnn": CnnScorer,
    "linear": LinearScorer,
    "encoder": EmbeddingScorer,
    "provided": EmbeddingScorer,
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
    keys = [content_key("scores", model.id, group, corpus.text_hashes[group]) for group in groups]
    cache = corpus.cache if model.id else Cache()
    parts = {key: cached for key in keys if (cached := cache.get(key)) is not None}
    if missing := {key: group for key, group in zip(keys, groups, strict=True) if key not in parts}:
        scorer = SCORERS[model.kind](model, corpus)
        # Embedding spreads each segment over the threads itself.
        spread = map if model.kind == "encoder" else corpus.in_threads
        for key, part in zip(missing, spread(scorer, missing.values()), strict=True):
            cache.put(key, part)
            parts[key] = part
    places = np.empty_like(order)
    places[order] = np.arange(len(rows))
    return Scores(*(np.concatenate([parts[key][name] for key in keys]) for name in ("logits", "known"))).take(places)
