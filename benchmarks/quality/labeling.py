"""Purpose label: from no labels, in rounds of 50."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import load, of_split, with_wrong_labels
from benchmarks.pools import open_pool
from benchmarks.quality import NamedRuns
from benchmarks.quality.successors import PlainTfidf, macro_f1
from entropick.services.jobs.evaluation.request import EvaluationOptions
from entropick.services.jobs.evaluation.simulation import Simulation
from entropick.services.jobs.evaluation.splits import Splits
from entropick.services.jobs.purposes.label import Label
from entropick.services.models.encoder.estimator import Encoder
from entropick.services.models.encoder.reference import EncoderOptions
from entropick.services.models.registry import ModelOptions

# Each seed draws its candidates from a few more. Embedding is slow, so the encoder is measured on fewer items.
CANDIDATES, DRAWN_FROM = 3000, 3500
VALIDATION, EMBEDDED_VALIDATION = 3000, 1000
ROUND, SIZES = 50, (100, 200, 400)
RANDOM_SIZES = (*SIZES, 800, 1600, 3000)
RARE_CLASSES = {"sms_spam": "spam", "airline_tweets": "positive"}
PEER_STRATEGIES = ("BreakingTies", "LeastConfidence", "PredictionEntropy")


class Loops:
    """`variant` is a set's name, with `+rare` for a 2% class or `+noisy` for 10% wrong labels."""

    def __init__(self, data: Path, work: Path, variant: str) -> None:
        self.name, _, self.twist = variant.partition("+")
        items = load(data, self.name)
        candidates, validation = of_split(items, "candidate", DRAWN_FROM), of_split(items, "validation", VALIDATION)
        pooled = candidates + validation[:EMBEDDED_VALIDATION]
        self.trainer, self.snapshot = open_pool(work, self.name, pooled)
        self.truth = np.array([self.snapshot.classes.index(item["label"]) for item in candidates + validation])
        self.tfidf = PlainTfidf([item["text"] for item in candidates + validation], chinese=self.name.endswith("_zh"))
        self.embeddings = Encoder(EncoderOptions()).embed(self.trainer.corpus)(np.arange(len(pooled)))
        self.trainer.corpus.settings.encoders = ""  # The encoder is the user's own, and the picks are made without it.

    def _draw(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The candidates' rows, and the labels that the annotator gives."""
        generator = np.random.default_rng(seed)
        rows, labels = generator.permutation(DRAWN_FROM), self.snapshot.labels
        if self.twist == "rare":
            rare = labels[rows] == self.snapshot.classes.index(RARE_CLASSES[self.name])
            rows = generator.permutation(np.r_[rows[rare][: CANDIDATES // 50], rows[~rare]][:CANDIDATES])
        if self.twist == "noisy":
            labels = with_wrong_labels(labels, generator)
        return rows[:CANDIDATES], labels

    def _curves(self, picks: np.ndarray, labels: np.ndarray, sizes: tuple[int, ...], kinds: tuple[str, ...]) -> dict:
        def measure(kind: str, rows: np.ndarray) -> float:
            if kind == "linear":
                validation = np.arange(DRAWN_FROM, len(self.truth))
                return self.tfidf.macro_f1(rows, labels[rows], validation, self.truth[validation])
            vectors = self.embeddings
            return macro_f1(vectors[rows], labels[rows], vectors[DRAWN_FROM:], self.truth[DRAWN_FROM : len(vectors)])

        return {kind: [measure(kind, picks[:size]) for size in sizes] for kind in kinds}

    def random(self, seed: int) -> dict:
        rows, labels = self._draw(seed)
        return self._curves(rows, labels, RANDOM_SIZES, ("linear", "encoder"))

    def auto(self, kind: str, seed: int) -> dict:
        rows, labels = self._draw(seed)
        options = EvaluationOptions(seed=seed, model=ModelOptions(kind=kind))
        snapshot, picks = replace(self.snapshot, labels=labels), rows[:0]
        simulation = Simulation(self.trainer, snapshot, Splits(picks, picks, rows), Label.aim, options)
        while len(picks) < SIZES[-1]:
            picks = np.r_[picks, simulation.label_round("auto", ROUND, 0, picks).rows]
        return self._curves(picks, labels, SIZES, ("linear", "encoder"))

    def peer(self, strategy: str, seed: int) -> dict:
        """small-text's strategy on the TF-IDF successor's own features, after a random first batch."""
        import small_text

        rows, labels = self._draw(seed)
        features = TfidfTransformer().fit_transform(self.tfidf.counts[rows])
        picks = np.arange(ROUND)
        while len(picks) < SIZES[-1]:
            rest = np.setdiff1d(np.arange(len(rows)), picks)
            present, known = np.unique(labels[rows[picks]], return_inverse=True)
            batch = rest[:ROUND]
            if len(present) > 1:
                model = small_text.SklearnClassifier(LogisticRegression(C=10, class_weight="balanced"), len(present))
                model.fit(small_text.SklearnDataset(features[picks], known, target_labels=np.arange(len(present))))
                pool = small_text.SklearnDataset(
                    features, np.full(len(rows), -1), target_labels=np.arange(len(present))
                )
                batch = getattr(small_text, strategy)().query(model, pool, rest, picks, known, n=ROUND)
            picks = np.r_[picks, batch]
        return self._curves(rows[picks], labels, SIZES, ("linear",))

    def runs(self, seed: int) -> NamedRuns:
        yield "random", lambda: self.random(seed)
        for kind in ("hybrid", "linear"):
            yield kind, lambda kind=kind: self.auto(kind, seed)
        for strategy in () if self.twist else PEER_STRATEGIES:
            yield strategy, lambda strategy=strategy: self.peer(strategy, seed)
