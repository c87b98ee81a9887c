"""Purpose find, beside ASReview's ranking and buscarpy's stop. A round reads 10, or a fifteenth of the labels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.datasets import Items, load
from benchmarks.pools import open_pool
from benchmarks.quality import NamedRuns
from entropick.services.dataset.snapshot import NO_ROWS, Snapshot
from entropick.services.finding.evidence import Evidence
from entropick.services.finding.recall import more_to_read
from entropick.services.jobs.evaluation.recall_curves import RECALL, work_saved
from entropick.services.jobs.evaluation.request import EvaluationOptions
from entropick.services.jobs.evaluation.searches import next_round, round_size
from entropick.services.jobs.evaluation.splits import Splits

TEXTS, CONFIDENCE = 3000, 0.95
# Each set's class, and a description that a language model wrote from the review's title or the class's name.
SETS = {
    "review_depression": ("include", "Animal models of depression, with a behavioural test in rats or mice"),
    "review_software": ("include", "A systematic literature review or mapping study in software engineering"),
    "review_nudging": ("include", "Nudging healthcare professionals toward evidence-based practice, as with reminders"),
    "review_ace_inhibitors": ("include", "A trial of ACE inhibitors for hypertension, heart failure or nephropathy"),
    "review_antihistamines": ("include", "A trial of newer antihistamines for allergic rhinitis or urticaria"),
    "review_beta_blockers": ("include", "A trial of beta blockers for hypertension, angina, heart failure or migraine"),
    "review_hypoglycemics": ("include", "A trial of oral hypoglycemics, such as sulfonylureas, for type 2 diabetes"),
    "banking77": ("lost_or_stolen_card", "The customer's card is lost or was stolen"),
    "trec6": ("abbreviation", "Asks what an abbreviation or acronym stands for"),
}


def _asreview_cycle() -> Any:
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    return ActiveLearningCycle.from_meta(get_ai_config()["value"])


def _buscarpy_stops(is_target: np.ndarray, count: int) -> bool:
    from buscarpy import calculate_h0

    return calculate_h0(is_target.astype(int), count, RECALL) < 1 - CONFIDENCE


class Searches:
    def __init__(self, data: Path, work: Path, name: str) -> None:
        target, self.description = SETS[name]
        self.open(work, name, load(data, name)[:TEXTS], {target})

    def open(self, work: Path, name: str, items: Items, targets: set[str]) -> None:
        """The classes are numbered, so that only the description can say what is sought."""
        self.texts = [item["text"] for item in items]
        self.is_target = np.array([item["label"] in targets for item in items])
        numbered = [
            {"text": text, "label": f"c{int(flag)}"} for text, flag in zip(self.texts, self.is_target, strict=True)
        ]
        self.trainer, self.snapshot = open_pool(work, f"{type(self).__name__} {name}", numbered, encoder=False)

    def first_labels(self, seed: int) -> np.ndarray:
        generator = np.random.default_rng(seed)
        return np.array([generator.choice(np.flatnonzero(self.is_target == flag)) for flag in (True, False)])

    def rounds(self, seed: int, first: np.ndarray, snapshot: Snapshot | None = None) -> Iterator[np.ndarray]:
        """Return the rows that have been read, after each round."""
        splits, read = Splits(first, NO_ROWS, np.setdiff1d(np.arange(len(self.texts)), first)), NO_ROWS
        while len(read) < len(splits.candidates):
            options = EvaluationOptions(target="c1")
            read = np.r_[read, next_round(self.trainer, snapshot or self.snapshot, splits, options, seed, read)]
            yield np.r_[first, read]

    def until_found(self, rounds: Iterator[np.ndarray], count: float) -> np.ndarray:
        return next(read for read in rounds if self.is_target[read].sum() >= count)

    def wss(self, read: np.ndarray) -> float:
        unread = np.setdiff1d(np.arange(len(self.texts)), read)
        return 100 * work_saved(np.flatnonzero(self.is_target[np.r_[read, unread]]) + 1, len(self.texts))

    def ours(self, seed: int) -> dict:
        rounds = self.rounds(seed, self.first_labels(seed))
        return {"WSS@95": self.wss(self.until_found(rounds, RECALL * self.is_target.sum()))}

    @cached_property
    def peer_features(self) -> sparse.csr_matrix:
        return _asreview_cycle().transform(pd.DataFrame({"title": "", "abstract": self.texts}))

    def peer(self, seed: int) -> dict:
        from asreview import Simulate

        cycle = _asreview_cycle()
        cycle.n_query = lambda results: round_size(len(results) - 2)
        labels = self.is_target.astype(int)
        simulation = Simulate(self.peer_features, labels, cycle, print_progress=False, skip_transform=True)
        simulation.label(self.first_labels(seed))
        simulation.review()
        return {"WSS@95": self.wss(simulation._results["record_id"].to_numpy(int))}

    def described(self, seed: int) -> dict:
        snapshot = replace(self.snapshot, named_classes={"c1": self.description})
        read = self.until_found(self.rounds(seed, NO_ROWS, snapshot), RECALL * self.is_target.sum())
        at_random = (len(self.texts) + 1) / (self.is_target.sum() + 1)
        return {"WSS@95": self.wss(read), "first": int(self.is_target[read].argmax()) + 1, "first at random": at_random}

    def runs(self, seed: int) -> NamedRuns:
        yield "ASReview", lambda: self.peer(seed)
        yield "find", lambda: self.ours(seed)
        yield "description", lambda: self.described(seed)


class Stops(Searches):
    """Both tests are asked after every round of one search."""

    def stops(self, seed: int) -> dict:
        count, stopped_at = len(self.texts), {}
        for read in self.rounds(seed, self.first_labels(seed)):
            is_target = self.is_target[read]
            reading = Evidence(is_target[2:], 1 / (count - np.arange(2, len(read))))
            if not more_to_read(reading, is_target.sum(), count - len(read), RECALL, CONFIDENCE):
                stopped_at.setdefault("ours", read)
            if _buscarpy_stops(is_target, count):
                stopped_at.setdefault("buscarpy", read)
            if len(stopped_at) == 2:
                break
        figures = {}
        for name in ("ours", "buscarpy"):
            read = stopped_at.get(name, np.arange(count))
            figures[f"{name} saves"] = 100 * (1 - len(read) / count)
            figures[f"{name} too early"] = 100 * float(self.is_target[read].sum() < RECALL * self.is_target.sum())
        return figures

    def blind_stops(self, seed: int) -> dict:
        """The hardest case that the test allows for: the texts come in a random order."""
        generator, count, too_early = np.random.default_rng(seed), len(self.texts), []
        for _ in range(10):
            is_target = generator.permutation(self.is_target)
            short_at = range(10, np.searchsorted(is_target.cumsum(), RECALL * is_target.sum()) + 1, 10)
            last_asked = {int(is_target[:read].sum()): read for read in short_at}  # before each next find
            ours = (
                more_to_read(Evidence(is_target[:n], 1 / (count - np.arange(n))), found, count - n, RECALL, CONFIDENCE)
                for found, n in last_asked.items()
            )
            latest = list(last_asked.values())[-8:]  # It is slow, and asking it less often can only flatter it.
            theirs = (_buscarpy_stops(is_target[:read], count) for read in latest)
            too_early.append((not all(ours), any(theirs)))
        return dict(zip(("ours too early", "buscarpy too early"), 100 * np.mean(too_early, axis=0), strict=True))

    def runs(self, seed: int) -> NamedRuns:
        yield "find", lambda: self.stops(seed)
        yield "random order", lambda: self.blind_stops(seed)


class SecondCluster(Stops):
    """The class is two unrelated ones, of 40 texts and 10, and the search starts in the larger."""

    def __init__(self, data: Path, work: Path, name: str) -> None:
        large, small = {"banking77": ("pin_blocked", "exchange_rate"), "agnews": ("Business", "Sports")}[name]
        items = load(data, name)
        sought = [
            *[item for item in items if item["label"] == large][:40],
            *[item for item in items if item["label"] == small][:10],
        ]
        others = [item for item in items if item["label"] not in (large, small)]
        self.open(work, name, sought + others[: TEXTS - len(sought)], {large, small})

    def first_labels(self, seed: int) -> np.ndarray:
        return np.array([seed % 40, 50 + seed])

    def runs(self, seed: int) -> NamedRuns:
        yield "ASReview", lambda: self.peer(seed)
        yield "find", lambda: self.ours(seed)
        yield "stop", lambda: self.stops(seed)
