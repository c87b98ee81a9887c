"""Completions of made-up pools, whose true labels are known. No model is trained: its errors are drawn."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from entropick.services.dataset.snapshot import NO_CONFIDENCE, NO_LABEL, NO_ROWS, ProvidedVectors, Snapshot
from entropick.services.finishing.cut import Cut, Guarantee, Guesses, rank
from entropick.services.finishing.sample import Draw, choose_sample, drawn_rows
from entropick.services.items import Split
from entropick.services.tasks.single_label import SINGLE_LABEL

ITEMS, CHECKS, MAX_ERROR, CONFIDENCE = 3000, 300, 0.05, 0.95
# The chance that the model is wrong, from how unsure it is, between 0 and 1.
POOLS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "easy": lambda doubt: 0.25 * doubt**3,
    "hard": lambda doubt: 0.05 + 0.5 * doubt,
    "skewed": lambda doubt: np.where(doubt < 0.1, 0.3, 0.04),  # It is surest where it misses the rare class.
}


class SimulatedPool:
    """The model says class 0 of every item, so it is wrong where the truth is 1."""

    def __init__(self, kind: str, seed: int) -> None:
        self.generator = np.random.default_rng(seed)
        self.doubt = self.generator.random(ITEMS)
        self.truth = (self.generator.random(ITEMS) < POOLS[kind](self.doubt)).astype(int)
        self.labels, self.splits = np.full(ITEMS, NO_LABEL), np.full(ITEMS, Split.CANDIDATE, np.uint8)
        self.draws: list[Draw] = []

    def draw(self, size: int = CHECKS, among: np.ndarray | None = None) -> np.ndarray:
        eligible = (self.splits == Split.CANDIDATE) & (True if among is None else among)
        eligible[drawn_rows(self.draws)] = False
        rows = self.generator.choice(np.flatnonzero(eligible), size, replace=False)
        self.draws.append(Draw("job", 0, ITEMS, eligible, rows, NO_ROWS))
        return rows

    def label(self, rows: np.ndarray, split: Split = Split.VALIDATION) -> None:
        self.labels[rows], self.splits[rows] = self.truth[rows], split

    def remove(self, rows: np.ndarray, split: Split) -> None:
        self.labels[rows], self.splits[rows] = NO_LABEL, split

    def edit(self, rows: np.ndarray, *, now_wrong: bool) -> None:
        self.truth[rows], self.doubt[rows] = now_wrong, 0
        self.labels[rows] = np.where(self.labels[rows] == NO_LABEL, NO_LABEL, now_wrong)
        self.draws = [replace(draw, edited_rows=np.union1d(draw.edited_rows, rows)) for draw in self.draws]

    def some_wrong(self, rows: np.ndarray, fraction: float = 0.5) -> np.ndarray:
        return rows[(self.truth[rows] == 1) & (self.generator.random(len(rows)) < fraction)]

    def cut(self, loosened_by: float = 1) -> Cut:
        ids, nowhere = np.arange(ITEMS, dtype=np.uint64), np.zeros(ITEMS, bool)
        snapshot = Snapshot(
            version=1,
            classes=["0", "1"],
            named_classes={},
            task=SINGLE_LABEL,
            label_sets=np.eye(2, dtype=bool),
            labels=self.labels,
            splits=self.splits,
            suggestions=np.full(ITEMS, NO_LABEL),
            suggestion_confidences=np.full(ITEMS, NO_CONFIDENCE),
            settled=nowhere,
            text_hashes=ids,
            id_hashes=ids,
            blank=self.splits == Split.DELETED,
            provided=ProvidedVectors(nowhere, nowhere, 0, []),
            uploaded_fully_labeled=False,
            segment_bounds=np.array([0, ITEMS]),
            segment_stamps=[""],
        )
        sample, items = choose_sample(snapshot, self.draws), int((self.splits < Split.SKIPPED).sum())
        candidates = np.setdiff1d(snapshot.rows(Split.CANDIDATE), drawn_rows(self.draws))
        ranking = rank(snapshot, sample, candidates, Guesses(np.zeros(ITEMS, int), 1 - self.doubt / 2, 1 - self.doubt))
        return Cut(ranking, sample, Guarantee(MAX_ERROR, 1 - loosened_by * (1 - CONFIDENCE), items))

    def complete(self, loosened_by: float = 1) -> tuple[bool, float]:
        """Tell whether the wrong model labels exceed the reported bound, and give the model's share of the pool."""
        cut = self.cut(loosened_by)
        bound, items = cut.at(cut.end).error_bound, cut.guarantee.items
        assert bound <= MAX_ERROR + 1e-9
        return bool(self.truth[cut.model_rows].sum() > round(bound * items)), len(cut.model_rows) / items


# In each case, whatever happens to the pool is aimed at hiding the model's errors.


def plain(pool: SimulatedPool) -> None:
    pool.label(pool.draw())


def topped_up_after_training(pool: SimulatedPool) -> None:
    pool.label(pool.draw(CHECKS // 2))
    candidates = np.flatnonzero(pool.splits == Split.CANDIDATE)
    pool.label(candidates[pool.truth[candidates] == 0][:1000], Split.TRAIN)
    pool.label(pool.draw(CHECKS // 2))


def errors_unanswered(pool: SimulatedPool) -> None:
    rows = pool.draw()
    pool.label(np.setdiff1d(rows, pool.some_wrong(rows)))


def released_at_errors(pool: SimulatedPool) -> None:
    """People stop at a hard check, and release the rest. The one that they stopped at stays in the sample."""
    for _ in range(8):
        rows = pool.draw(40)
        hard = np.flatnonzero(np.isin(rows, pool.some_wrong(rows, 0.2)))
        stop = hard[0] if len(hard) else len(rows)
        pool.label(rows[:stop])
        pool.draws[-1] = replace(pool.draws[-1], rows=rows[: stop + 1])


def errors_skipped(pool: SimulatedPool) -> None:
    pool.label(rows := pool.draw())
    pool.remove(pool.some_wrong(rows), Split.SKIPPED)


def errors_deleted(pool: SimulatedPool) -> None:
    pool.label(rows := pool.draw())
    pool.remove(pool.some_wrong(rows, 0.05), Split.DELETED)


def errors_deleted_and_topped_up(pool: SimulatedPool) -> None:
    errors_deleted(pool)
    pool.label(pool.draw())


def right_candidates_deleted(pool: SimulatedPool) -> None:
    pool.label(pool.draw())
    pool.remove(np.flatnonzero((pool.splits == Split.CANDIDATE) & (pool.truth == 0))[:1000], Split.DELETED)


def texts_edited(pool: SimulatedPool) -> None:
    pool.label(rows := pool.draw())
    pool.edit(pool.some_wrong(rows, 0.05), now_wrong=False)
    pool.edit(np.flatnonzero(pool.splits == Split.CANDIDATE)[:200], now_wrong=True)


def wrong_texts_added(pool: SimulatedPool) -> None:
    is_old = np.arange(ITEMS) < ITEMS - 300
    pool.truth[~is_old], pool.doubt[~is_old] = 1, 0
    pool.label(pool.draw(among=is_old))


def wrong_texts_added_and_topped_up(pool: SimulatedPool) -> None:
    wrong_texts_added(pool)
    pool.label(pool.draw(CHECKS // 3))


def easy_validation_uploaded(pool: SimulatedPool) -> None:
    pool.label(np.flatnonzero(pool.truth == 0)[:500])
    pool.label(pool.draw())


CASES = [
    plain,
    topped_up_after_training,
    errors_unanswered,
    released_at_errors,
    errors_skipped,
    errors_deleted,
    errors_deleted_and_topped_up,
    right_candidates_deleted,
    texts_edited,
    wrong_texts_added,
    wrong_texts_added_and_topped_up,
    easy_validation_uploaded,
]


def simulate(kind: str, case: Callable[[SimulatedPool], None], draws: int, loosened_by: float = 1) -> tuple[int, float]:
    """Return how many of the draws broke the bound, and the model's mean share of the pool."""
    outcomes = []
    for seed in range(draws):
        pool = SimulatedPool(kind, seed)
        case(pool)
        outcomes.append(pool.complete(loosened_by))
    broken, shares = zip(*outcomes, strict=True)
    return sum(broken), float(np.mean(shares))
