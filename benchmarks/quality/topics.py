"""Topics at the true number of classes, beside BERTopic's: normalized mutual information, and CPU seconds."""

import time
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.datasets import load
from benchmarks.pools import ENCODER
from benchmarks.quality import NamedRuns
from entropick.services.models.encoder.loading import load_encoder
from entropick.services.models.hybrid.vectors import StaticVectors
from entropick.services.settings import Settings
from entropick.services.text.corpus import Corpus
from entropick.services.topics.clustering import find_topics
from entropick.services.topics.keywords import words_of_groups

NO_TOPIC = -1
WARM_UP_TEXTS = 4100  # From this size on, UMAP searches for neighbours in another way, with loops of its own.


class TrueCount:
    most_texts: int | None = None

    def __init__(self, data: Path, work: Path, name: str) -> None:
        items = load(data, name)[: self.most_texts]
        self.texts, self.labels = [item["text"] for item in items], [item["label"] for item in items]
        self.count = len(set(self.labels))
        self.settings = Settings(encoders=ENCODER, threads=1)

    @cached_property
    def embedded(self) -> np.ndarray:
        return load_encoder(self.settings, ENCODER, "quickest").embed(self.texts)

    def ours(self, seed: int, *, with_encoder: bool) -> dict:
        vectors = self.embedded if with_encoder else None
        started = time.process_time()
        corpus, rows = Corpus.from_texts(self.texts, self.settings), np.arange(len(self.texts))
        vectors_of = vectors.__getitem__ if with_encoder else StaticVectors(corpus)
        numbers = find_topics(corpus, rows, vectors_of, self.count, seed).numbers
        words_of_groups(corpus, [rows[numbers == number] for number in range(self.count)], rows, 8)
        return self.scored(numbers, time.process_time() - started)

    def bertopic(self, seed: int, *, with_k_means: bool) -> dict:
        """By default it finds its own number of topics and merges them. Its texts with no topic count as one more."""
        from bertopic import BERTopic

        vectors = self.embedded
        _compile_umap()
        started = time.process_time()
        clustering = (
            {"hdbscan_model": KMeans(self.count, random_state=seed)} if with_k_means else {"nr_topics": self.count + 1}
        )
        numbers, _ = BERTopic(umap_model=_umap(seed), **clustering).fit_transform(self.texts, vectors)
        scores = self.scored(np.array(numbers), time.process_time() - started)
        return scores | {"% in no topic": 100 * np.mean(np.array(numbers) == NO_TOPIC)}

    def scored(self, numbers: np.ndarray, seconds: float) -> dict:
        return {"NMI": 100 * normalized_mutual_info_score(self.labels, numbers), "seconds": seconds}

    def runs(self, seed: int) -> NamedRuns:
        yield "built-in vectors", lambda: self.ours(seed, with_encoder=False)


class BesideBertopic(TrueCount):
    """Both get the same MiniLM vectors, whose time counts for neither."""

    most_texts = 5000

    def runs(self, seed: int) -> NamedRuns:
        yield from super().runs(seed)
        yield "MiniLM", lambda: self.ours(seed, with_encoder=True)
        yield "BERTopic", lambda: self.bertopic(seed, with_k_means=False)
        yield "BERTopic with k-means", lambda: self.bertopic(seed, with_k_means=True)


def _umap(seed: int, **options: int) -> Any:
    """These are BERTopic's own settings, with a seed."""
    from umap import UMAP

    return UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed, **options)


@cache
def _compile_umap() -> None:
    """Numba's compiling is left out of BERTopic's time."""
    _umap(0, n_epochs=11).fit(np.random.default_rng(0).random((WARM_UP_TEXTS, 8), np.float32))
