"""Suspect labels: with a tenth of them flipped, the precision of the top tenth, beside cleanlab's."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import load, of_split, with_wrong_labels
from benchmarks.pools import open_pool
from benchmarks.quality import NamedRuns
from entropick.prediction.probabilities import probabilities
from entropick.services.jobs.audit.job import out_of_fold_logits
from entropick.services.models.label_noise import doubt_labels
from entropick.services.models.linear import Linear, LinearOptions

ITEMS = 3000


class Flips:
    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.trainer, self.snapshot = open_pool(work, f"{name} audit", of_split(load(data, name), "candidate", ITEMS))

    def precisions(self, seed: int) -> dict:
        from cleanlab.filter import find_label_issues
        from cleanlab.rank import get_label_quality_scores

        noisy = with_wrong_labels(self.snapshot.labels, np.random.default_rng(seed))
        rows, logits = out_of_fold_logits(self.trainer, replace(self.snapshot, labels=noisy), Linear(LinearOptions()))
        labels, wrong, predicted = noisy[rows], (noisy != self.snapshot.labels)[rows], probabilities(logits)
        quality = get_label_quality_scores(labels, predicted)
        rankings = {
            "Entropick": np.argsort(-doubt_labels(self.snapshot.task, logits, self.snapshot.label_sets[labels]).wrong),
            "cleanlab, quality scores": np.argsort(quality),
            "cleanlab, issues first": np.lexsort((quality, ~find_label_issues(labels, predicted, n_jobs=1))),
        }
        return {name: 100 * wrong[order[: len(rows) // 10]].mean() for name, order in rankings.items()}

    def runs(self, seed: int) -> NamedRuns:
        yield "precision", lambda: self.precisions(seed)
