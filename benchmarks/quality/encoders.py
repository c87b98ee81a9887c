"""What int8 costs each encoder, as the macro-F1 of logistic regression on its vectors."""

from pathlib import Path

import numpy as np

from benchmarks.datasets import load
from benchmarks.quality import NamedRuns
from benchmarks.quality.successors import macro_f1
from entropick.services.models.encoder.loading import load_encoder
from entropick.services.models.encoder.reference import Variant
from entropick.services.settings import Settings

ENCODERS = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
)
TEXTS, LABELS = 1200, 400


class Precisions:
    def __init__(self, data: Path, work: Path, name: str) -> None:
        items = load(data, name)[:TEXTS]
        self.texts = [item["text"] for item in items]
        self.labels = np.unique([item["label"] for item in items], return_inverse=True)[1]
        self.vectors: dict[tuple[str, str], np.ndarray] = {}

    def measure(self, encoder: str, variant: Variant, seed: int) -> float:
        if (encoder, variant) not in self.vectors:
            vectors = load_encoder(Settings(encoders=encoder, threads=1), encoder, variant).embed(self.texts)
            self.vectors[encoder, variant] = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0).mean() / 10
        vectors, labels = self.vectors[encoder, variant], self.labels
        train, unseen = np.split(np.random.default_rng(seed).permutation(TEXTS), [LABELS])
        return macro_f1(vectors[train], labels[train], vectors[unseen], labels[unseen])

    def runs(self, seed: int) -> NamedRuns:
        for encoder in ENCODERS:
            yield (
                encoder.partition("/")[2],
                lambda encoder=encoder: {form: self.measure(encoder, form, seed) for form in ("float32", "int8")},
            )
