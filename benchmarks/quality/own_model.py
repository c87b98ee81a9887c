"""The service's own model, on unseen texts: from no labels, in rounds of 50, with the classes' names declared."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import load
from benchmarks.pools import ENCODER, open_pool
from benchmarks.quality import NamedRuns
from entropick.prediction.probabilities import probabilities
from entropick.services.dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from entropick.services.jobs.purposes.label import Label
from entropick.services.models.registry import ModelOptions
from entropick.services.models.scoring import score
from entropick.services.picking.options import PickOptions
from entropick.services.picking.picker import pick
from entropick.services.picking.plan import Plan, make_plan
from entropick.services.picking.scoring import training_set_of

TEXTS, CANDIDATES = 5000, 3000
ROUND, SIZES = 50, (0, 100, 200, 400)
RANDOM_SIZES = (100, 200, 400, 800, 1600, 3000)
SHORT_ENGLISH = ("banking77", "trec6", "agnews", "airline_tweets", "sms_spam")
SPELLED_OUT = {"pos": "positive", "neg": "negative"}
HYBRID, LINEAR = ModelOptions(kind="hybrid"), ModelOptions(kind="linear")


def with_names(items: list[dict]) -> list[dict]:
    return [item | {"label": SPELLED_OUT.get(item["label"], item["label"])} for item in items]


def declared(snapshot: Snapshot, names: list[str] | None = None) -> Snapshot:
    names = names or snapshot.classes
    return replace(snapshot, classes=names, named_classes=dict.fromkeys(names))


class OwnModel:
    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.data, self.name = data, name
        self.trainer, snapshot = open_pool(work, f"{name} own", with_names(load(data, name)[:TEXTS]), encoder=False)
        self.trainer = self.trainer.without_storing()
        self.snapshot = declared(snapshot)

    def split(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the candidates, and the unseen rows, of which a model learns nothing: not even their texts."""
        candidates, unseen = np.split(np.random.default_rng(seed).permutation(TEXTS), [CANDIDATES])
        return candidates, unseen

    def plan(self, snapshot: Snapshot, seed: int, labeled: np.ndarray, model: ModelOptions) -> Plan:
        self.trainer.corpus.settings.encoders = getattr(model, "encoder", None) or ""
        pool = snapshot.with_splits(labeled, NO_ROWS, np.setdiff1d(self.split(seed)[0], labeled))
        options = PickOptions(size=ROUND, model=model, seed=seed)
        return make_plan(pool, options, Label.aim, self.trainer.corpus.settings)

    def measured(self, plan: Plan, seed: int) -> dict:
        estimator, unseen = plan.scorer.estimator, self.split(seed)[1]
        model = self.trainer.model(estimator, training_set_of(plan, estimator))
        logits = score(model, self.trainer.corpus, unseen).logits
        quality = model.task.measure(logits, self.snapshot.memberships(unseen), model.classes)
        confidence = float(probabilities(logits).max(axis=1).mean())
        return {"f1": 100 * quality.macro_f1, "accuracy": 100 * quality.accuracy, "confidence": 100 * confidence}

    def picks(self, seed: int, model: ModelOptions, snapshot: Snapshot, size: int) -> np.ndarray:
        labeled = NO_ROWS
        while len(labeled) < size:
            labeled = np.r_[labeled, pick(self.trainer, self.plan(snapshot, seed, labeled, model), fill=True).rows]
        return labeled

    def loop(self, seed: int, model: ModelOptions, snapshot: Snapshot, sizes: tuple[int, ...] = SIZES) -> dict:
        labeled = self.picks(seed, model, snapshot, sizes[-1])
        plans = {size: self.plan(snapshot, seed, labeled[:size], model) for size in sizes}
        results = {str(size): self.measured(plan, seed) for size, plan in plans.items() if plan.uses_scores}
        is_wrong = snapshot.suggestions[labeled] != snapshot.labels[labeled]
        return results | {"wrongly suggested picks": 100 * float(is_wrong.mean())}

    def random(self, seed: int, model: ModelOptions, sizes: tuple[int, ...]) -> dict:
        """No label is held out here, so that all of them count."""
        rows, unseen = self.split(seed)
        results = {}
        for size in sizes:
            plan = self.plan(self.snapshot, seed, rows[:size], model)
            plan = replace(plan, snapshot=self.snapshot.with_splits(rows[:size], unseen, NO_ROWS))
            results[str(size)] = self.measured(plan, seed)
        return results

    def with_suggestions(self, seed: int, right_fraction: float | None) -> Snapshot:
        """The wrong ones are any other class, each as likely as the next. With no fraction, all are drawn at random."""
        generator, labels = np.random.default_rng([seed, 1]), self.snapshot.labels
        class_count = len(self.snapshot.classes)
        wrong = (labels + generator.integers(1, class_count, TEXTS)) % class_count
        suggestions = np.where(generator.random(TEXTS) < (right_fraction or 1 / class_count), labels, wrong)
        suggestions[self.split(seed)[1]] = NO_LABEL
        return replace(self.snapshot, suggestions=suggestions)

    def runs(self, seed: int) -> NamedRuns:
        numbered = declared(self.snapshot, [f"c{number + 1}" for number in range(len(self.snapshot.classes))])
        misnamed = declared(self.snapshot, [*self.snapshot.classes[1:], self.snapshot.classes[0]])
        yield "random", lambda: self.random(seed, LINEAR, RANDOM_SIZES)
        yield "hybrid", lambda: self.loop(seed, HYBRID, self.snapshot)
        yield "linear", lambda: self.loop(seed, LINEAR, self.snapshot)
        if self.name in SHORT_ENGLISH:
            yield "MiniLM", lambda: self.loop(seed, ModelOptions(kind="hybrid", encoder=ENCODER), self.snapshot)
        yield "numbered", lambda: self.loop(seed, HYBRID, numbered)
        yield "misnamed", lambda: self.loop(seed, HYBRID, misnamed)
        yield "random suggestions", lambda: self.loop(seed, HYBRID, self.with_suggestions(seed, None), SIZES[:2])
        yield "good suggestions", lambda: self.loop(seed, HYBRID, self.with_suggestions(seed, 0.8), SIZES[:2])
