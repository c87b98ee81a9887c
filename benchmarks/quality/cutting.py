"""Purpose train at the sizes to which people cut a training set. Each figure is in macro-F1, on other texts."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import load, with_wrong_labels
from benchmarks.pools import open_pool
from benchmarks.quality import NamedRuns
from benchmarks.quality.successors import PlainTfidf, finetuned_macro_f1, prepared_cnn_2
from entropick.services.dataset.snapshot import NO_ROWS
from entropick.services.jobs.evaluation.splits import Splits
from entropick.services.jobs.evaluation.successor import train_and_measure
from entropick.services.jobs.purposes.train import Train
from entropick.services.picking.options import PickOptions
from entropick.services.picking.picker import pick
from entropick.services.picking.plan import make_plan

TEXTS, MEASURING_TEXTS, SCORERS_LABELS = 4000, 2500, 500


class Cuts:
    """`variant` is a set's name. `+whole` cuts all of it, and `+noisy` makes a tenth of the labels wrong."""

    shares: tuple[float, ...] = (0.1, 0.3, 0.5, 0.7)
    hides_labels = False

    def __init__(self, data: Path, work: Path, variant: str) -> None:
        name, _, self.twist = variant.partition("+")
        self.items = load(data, name)[: None if self.twist == "whole" else TEXTS + MEASURING_TEXTS + SCORERS_LABELS]
        self.trainer, self.true = open_pool(work, f"{variant} cut", self.items, encoder=False)
        self.snapshot = self.true
        self.tfidf = PlainTfidf([item["text"] for item in self.items], chinese=name.endswith("_zh"))

    def _splits(self, seed: int) -> Splits:
        rows = np.random.default_rng(seed).permutation(len(self.items))
        count = len(rows) - MEASURING_TEXTS - SCORERS_LABELS if self.twist == "whole" else TEXTS
        candidates, train, validation = np.split(rows, [count, count + SCORERS_LABELS])
        if self.twist == "noisy":
            labels = self.true.labels.copy()
            labels[candidates] = with_wrong_labels(labels[candidates], np.random.default_rng(seed))
            self.snapshot = replace(self.true, labels=labels)
        return Splits(train, validation, candidates)

    def _picks(self, splits: Splits, size: int, seed: int) -> np.ndarray:
        if self.hides_labels:
            pool = self.snapshot.with_splits(splits.train, NO_ROWS, splits.candidates)
        else:
            pool = self.snapshot.with_splits(splits.candidates, NO_ROWS, NO_ROWS)
        plan = make_plan(pool, PickOptions(size=size, seed=seed), Train.aim, self.trainer.corpus.settings)
        return pick(self.trainer, plan).rows

    def macro_f1(self, rows: np.ndarray, splits: Splits, _seed: int) -> float:
        labels = self.snapshot.labels
        return self.tfidf.macro_f1(rows, labels[rows], splits.validation, labels[splits.validation])

    def gains(self, seed: int) -> dict:
        splits, figures = self._splits(seed), {}
        of_all = self.macro_f1(splits.candidates, splits, seed)
        for share in self.shares:
            size = round(share * len(splits.candidates))
            ours = self.macro_f1(self._picks(splits, size, seed), splits, seed)
            figures[f"{share:.0%}"] = ours - self.macro_f1(splits.candidates[:size], splits, seed)
            if share == 0.5:
                figures["half against all"] = ours - of_all
        return figures | {"all": of_all}

    def runs(self, seed: int) -> NamedRuns:
        yield "gain", lambda: self.gains(seed)


class WithHiddenLabels(Cuts):
    shares = (0.3, 0.5, 0.7)
    hides_labels = True


class Halves(Cuts):
    shares = (0.5,)


class ForCnn(Halves):
    def macro_f1(self, rows: np.ndarray, splits: Splits, seed: int) -> float:
        corpus, alone = self.trainer.corpus, Splits(NO_ROWS, splits.validation, splits.candidates)
        cnn_2 = replace(prepared_cnn_2(corpus, self.snapshot, alone, seed), seed=seed)
        return 100 * train_and_measure(cnn_2, corpus, self.snapshot, rows, splits.validation).macro_f1


class ForEncoder(Halves):
    def macro_f1(self, rows: np.ndarray, splits: Splits, seed: int) -> float:
        return finetuned_macro_f1(self.trainer.corpus, self.snapshot, rows, splits.validation, seed)
