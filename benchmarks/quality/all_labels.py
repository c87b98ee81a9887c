"""Whether the default keeps up with `linear` when labels are many."""

from pathlib import Path

from benchmarks.datasets import load
from benchmarks.pools import open_pool
from benchmarks.quality import NamedRuns
from benchmarks.quality.own_model import HYBRID, LINEAR, declared, with_names
from entropick.services.dataset.snapshot import NO_ROWS
from entropick.services.items import Split
from entropick.services.jobs.evaluation.successor import train_and_measure
from entropick.services.models.registry import MODEL_KINDS, ModelOptions


class AllLabels:
    """Train on all of a set but its validation items. Nothing here is random, so one seed stands for all."""

    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.trainer, snapshot = open_pool(work, f"{name} named", with_names(load(data, name)), encoder=False)
        rows = (snapshot.splits != Split.VALIDATION).nonzero()[0]
        self.snapshot = declared(snapshot).with_splits(rows, snapshot.rows(Split.VALIDATION), NO_ROWS)
        self.macro_f1: dict[str, float] = {}

    def measure(self, model: ModelOptions) -> float:
        if model.kind not in self.macro_f1:
            snapshot, corpus = self.snapshot, self.trainer.corpus
            rows, validation = snapshot.rows(Split.TRAIN), snapshot.rows(Split.VALIDATION)
            estimator = MODEL_KINDS[model.kind].from_request(model).checked(snapshot, rows, corpus.settings)
            quality = train_and_measure(estimator, corpus, snapshot, rows, validation)
            self.macro_f1[model.kind] = 100 * quality.macro_f1
        return self.macro_f1[model.kind]

    def runs(self, seed: int) -> NamedRuns:
        yield "macro-F1", lambda: {model.kind: self.measure(model) for model in (LINEAR, HYBRID)}
