"""Several labels a text: from no labels, in rounds of 50. A figure is the mean average precision at each size."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score

from benchmarks.datasets import load, of_split
from benchmarks.pools import open_pool
from benchmarks.quality import NamedRuns
from entropick.services.dataset.snapshot import NO_ROWS
from entropick.services.jobs.evaluation.request import EvaluationOptions
from entropick.services.jobs.evaluation.simulation import Simulation
from entropick.services.jobs.evaluation.splits import Splits
from entropick.services.jobs.purposes.label import Label
from entropick.services.jobs.purposes.registry import aim_of
from entropick.services.jobs.purposes.train import Train
from entropick.services.models.scoring import score
from entropick.services.picking.options import PickOptions
from entropick.services.picking.picker import pick
from entropick.services.picking.plan import make_plan
from entropick.services.picking.scoring import training_set_of

CANDIDATES, DRAWN_FROM = 3000, 6000
ROUND, SIZES = 50, (100, 200, 400)
PEER_STRATEGIES = ("CategoryVectorInconsistencyAndRanking", "LabelCardinalityInconsistency", "AdaptiveActiveLearning")


class Loops:
    def __init__(self, data: Path, work: Path, name: str) -> None:
        items = load(data, name)
        candidates, validation = of_split(items, "candidate", DRAWN_FROM), of_split(items, "validation")
        self.trainer, snapshot = open_pool(work, name, candidates + validation, encoder=False, multi_label=True)
        self.trainer = self.trainer.without_storing()

        named = dict.fromkeys(snapshot.classes)
        if (file := data / f"{name}.classes.json").exists():
            named |= {entry["name"]: entry["description"] for entry in json.loads(file.read_text())}
        self.snapshot = replace(snapshot, named_classes=named)
        self.texts = np.array([item["text"] for item in candidates + validation], object)
        self.unseen = np.arange(len(candidates), len(self.texts))

    def _draw(self, seed: int) -> np.ndarray:
        return np.random.default_rng(seed).permutation(self.unseen[0])[:CANDIDATES]

    def _precision(self, scores: np.ndarray) -> float:
        true = self.snapshot.memberships(self.unseen)
        return 100 * average_precision_score(true[:, true.any(axis=0)], scores[:, true.any(axis=0)])

    def _curves(self, seed: int, picks_at: dict[int, np.ndarray]) -> dict:
        rows, corpus = self._draw(seed), self.trainer.corpus
        words = TfidfVectorizer(sublinear_tf=True).fit(self.texts[rows]).transform(self.texts)
        curves: dict[str, list[float]] = {"outside": [], "own": [], "own micro-F1": [], "own macro-F1": []}
        for picks in picks_at.values():
            outside = Ridge().fit(words[picks], self.snapshot.memberships(picks).astype(float))
            pool = self.snapshot.with_splits(picks, NO_ROWS, np.setdiff1d(rows, picks))
            plan = make_plan(pool, PickOptions(size=1), Label.aim, corpus.settings)
            own = self.trainer.model(plan.scorer.estimator, training_set_of(plan, plan.scorer.estimator))
            logits = score(own, corpus, self.unseen).logits
            quality = own.task.measure(logits, self.snapshot.memberships(self.unseen), own.classes)
            precisions = self._precision(outside.predict(words[self.unseen])), self._precision(logits)
            for curve, figure in zip(
                curves.values(), (*precisions, 100 * quality.micro_f1, 100 * quality.macro_f1), strict=True
            ):
                curve.append(figure)
        return curves

    def _growing(self, seed: int, picks: np.ndarray) -> dict:
        return self._curves(seed, {size: picks[:size] for size in SIZES})

    def _simulation(self, seed: int, purpose: str) -> Simulation:
        splits = Splits(NO_ROWS, NO_ROWS, self._draw(seed))
        return Simulation(self.trainer, self.snapshot, splits, aim_of(purpose), EvaluationOptions(seed=seed))

    def for_labeling(self, seed: int) -> dict:
        simulation, picks = self._simulation(seed, "label"), NO_ROWS
        while len(picks) < SIZES[-1]:
            picks = np.r_[picks, simulation.label_round("auto", ROUND, 0, picks).rows]
        return self._growing(seed, picks)

    def for_training(self, seed: int) -> dict:
        """All candidates have labels, and are pruned."""
        pool = self.snapshot.with_splits(self._draw(seed), NO_ROWS, NO_ROWS)
        plan = make_plan(pool, PickOptions(size=1, seed=seed), Train.aim, self.trainer.corpus.settings)
        return self._curves(seed, {size: pick(self.trainer, plan.with_size(size), fill=True).rows for size in SIZES})

    def peer(self, strategy: str, seed: int) -> dict:
        """small-text's strategy with logistic regression on TF-IDF, after a random first batch."""
        import small_text
        from small_text.query_strategies import multi_label as peers

        rows = self._draw(seed)
        words = TfidfVectorizer(sublinear_tf=True).fit_transform(self.texts[rows])
        true, classes = self.snapshot.memberships(rows).astype(int), np.arange(len(self.snapshot.classes))
        pool = small_text.SklearnDataset(words, sparse.csr_matrix(np.zeros_like(true)), target_labels=classes)
        picks = np.arange(ROUND)
        while len(picks) < SIZES[-1]:
            known = sparse.csr_matrix(true[picks])
            model = small_text.SklearnClassifier(
                LogisticRegression(C=10, class_weight="balanced"), len(classes), multi_label=True
            )
            model.fit(small_text.SklearnDataset(words[picks], known, target_labels=classes))
            rest = np.setdiff1d(np.arange(len(rows)), picks)
            picks = np.r_[picks, getattr(peers, strategy)().query(model, pool, rest, picks, known, n=ROUND)]
        return self._growing(seed, rows[picks])

    def runs(self, seed: int) -> NamedRuns:
        yield "random", lambda: self._growing(seed, self._draw(seed))
        yield "label", lambda: self.for_labeling(seed)
        yield "train", lambda: self.for_training(seed)
        for strategy in PEER_STRATEGIES:
            yield strategy, lambda strategy=strategy: self.peer(strategy, seed)
