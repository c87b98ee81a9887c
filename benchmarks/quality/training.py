"""Purpose train: the picks alone teach CNN-2, and a plain TF-IDF model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import load
from benchmarks.pools import open_pool
from benchmarks.quality import NamedRuns
from benchmarks.quality.successors import PlainTfidf, prepared_cnn_2
from entropick.services.items import Split
from entropick.services.jobs.evaluation.request import EvaluationOptions
from entropick.services.jobs.evaluation.simulation import Simulation, derived_seed
from entropick.services.jobs.evaluation.splits import Splits
from entropick.services.jobs.evaluation.successor import train_and_measure
from entropick.services.jobs.purposes.train import Train

SIZES, OTHER_SIZES, FEW_LABELS_SIZES = (100, 250, 500, 1000), (100, 500), (100, 250, 500)
FEW_LABELS = 3000


class Picks:
    """`variant` is a set's name, with `+few` where the scorer has only 3,000 of its labels."""

    def __init__(self, data: Path, work: Path, variant: str) -> None:
        name, _, self.twist = variant.partition("+")
        items = load(data, name)
        self.trainer, self.snapshot = open_pool(work, f"{name} whole", items, encoder=False)
        self.tfidf = PlainTfidf([item["text"] for item in items], chinese=name.endswith("_zh"))
        self.has_train = len(self.snapshot.rows(Split.TRAIN)) > 0
        self.sizes = FEW_LABELS_SIZES if self.twist else SIZES if self.has_train else OTHER_SIZES

    def _splits(self, seed: int) -> Splits:
        generator = np.random.default_rng(seed)
        train, validation, candidates = map(self.snapshot.rows, (Split.TRAIN, Split.VALIDATION, Split.CANDIDATE))
        if self.twist:
            train = generator.permutation(train)[:FEW_LABELS]
        if not self.has_train:
            train, candidates = np.split(generator.permutation(candidates), [min(FEW_LABELS, len(candidates) // 2)])
        return Splits(train, validation, candidates)

    def curves(self, strategy: str, seed: int) -> dict:
        splits, labels = self._splits(seed), self.snapshot.labels
        options, corpus = EvaluationOptions(seed=seed), self.trainer.corpus
        simulation = Simulation(self.trainer, self.snapshot, splits, Train.aim, options)
        cnn_2 = prepared_cnn_2(corpus, self.snapshot, splits, seed)
        curves: dict = {"sizes": self.sizes, "cnn": [], "linear": []}
        for size in self.sizes:
            picks = simulation.select_once(strategy, size, 0).rows
            curves["linear"].append(
                self.tfidf.macro_f1(picks, labels[picks], splits.validation, labels[splits.validation])
            )
            if not self.twist:
                seeded = replace(cnn_2, seed=derived_seed(seed, strategy, size))
                quality = train_and_measure(seeded, corpus, self.snapshot, picks, splits.validation)
                curves["cnn"].append(100 * quality.macro_f1)
        return curves

    def runs(self, seed: int) -> NamedRuns:
        for strategy in ("random", "auto"):
            yield strategy, lambda strategy=strategy: self.curves(strategy, seed)
