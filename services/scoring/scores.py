"""Score rows of a corpus with any model, reusing what was scored before."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from entropick.services.scoring.cnn import CnnScorer
from entropick.services.scoring.linear import EmbeddingScorer, LinearScorer
from entropick.services.store.cache import Arrays, Cache, content_key
from entropick.services.store.models import Model
from entropick.services.text.corpus import Corpus, WorkSplit

# A scorer is built from a model and a corpus, and maps rows to the arrays of `Scores`. Threads share it.
SCORERS: dict[str, Callable[[Model, Corpus], Callable[[np.ndarray], Arrays]]] = {
    "cnn": CnnScorer,
    "linear": LinearScorer,
    "encoder": EmbeddingScorer,
    "provided": EmbeddingScorer,
}


SHARES_A_WORKER = 2


@dataclass(frozen=True)
class Scores:
    logits: np.ndarray  # (rows, classes)
    known: np.ndarray  # False where the model knows no word of the text, so that its logits say nothing

    def take(self, positions: np.ndarray) -> "Scores":
        return Scores(self.logits[positions], self.known[positions])


def score(model: Model, corpus: Corpus, rows: np.ndarray, *, may_split: bool = False) -> Scores:
    """With `may_split`, much work is handed to the other workers, if there are any."""
    if not len(rows):
        return Scores(np.empty((0, len(model.classes)), np.float32), np.empty(0, bool))
    order = np.argsort(rows)
    groups = [part for part in np.split(rows[order], np.searchsorted(rows[order], corpus.segment_bounds)) if len(part)]
    keys = [content_key("scores", model.id, group, corpus.text_hashes[group]) for group in groups]
    cache = corpus.cache if model.id else Cache()
    parts = {key: stored for key in keys if model.id and (stored := corpus.stored(key)) is not None}
    if missing := {key: group for key, group in zip(keys, groups, strict=True) if key not in parts}:
        large = sum(map(len, missing.values())) >= corpus.settings.split_items
        # An encoder's work is in its embeddings, which split by themselves.
        if may_split and large and model.id and model.kind != "encoder" and corpus.helpers and corpus.helpers.count():
            raise WorkSplit("scoring", _shares(model, corpus, missing, corpus.helpers.count() + 1))
        scorer = SCORERS[model.kind](model, corpus)
        # Embedding spreads each segment over the threads itself.
        spread = map if model.kind == "encoder" else corpus.in_threads
        for key, part in zip(missing, spread(scorer, missing.values()), strict=True):
            cache.put(key, part)
            parts[key] = part
    places = np.empty_like(order)
    places[order] = np.arange(len(rows))
    return Scores(*(np.concatenate([parts[key][name] for key in keys]) for name in ("logits", "known"))).take(places)


def _shares(model: Model, corpus: Corpus, missing: dict[str, np.ndarray], workers: int) -> list[dict[str, Any]]:
    pieces = []
    for key, rows in missing.items():
        segment = int(np.searchsorted(corpus.segment_bounds, rows[0], side="right")) - 1
        wanted = np.packbits(np.bincount(rows - corpus.segment_bounds[segment]).astype(bool))
        pieces.append({"key": key, "segment": segment, "rows": base64.b64encode(wanted.tobytes()).decode()})
    count = min(len(pieces), SHARES_A_WORKER * workers)
    return [{"model": model.id, "pieces": pieces[share::count]} for share in range(count)]
