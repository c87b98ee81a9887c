"""Lay an evaluation out on a pool. This is quick, so the API does it too, and refuses what cannot work."""

from dataclasses import dataclass

import numpy as np

from entropick.services.errors import InvalidError, Notice, listed
from entropick.services.evaluation.splits import (
    Splits,
    no_labels_to_reveal,
    own_split,
    papers_split,
    require_two_classes,
    trimmed,
)
from entropick.services.items import Split
from entropick.services.options import EvaluationOptions, Purpose
from entropick.services.selection.plan import can_learn
from entropick.services.selection.scorer_choice import choose_scorer
from entropick.services.settings import Settings
from entropick.services.store.snapshots import NO_LABEL, Snapshot
from entropick.services.strategies.registry import STRATEGIES

DEFAULT_STRATEGIES = {
    "train": ["auto", "min_entropy", "mixed_entropy", "max_entropy"],
    "label": ["auto", "max_entropy"],
}
DEFAULT_SIZES = {"train": [100, 250, 500, 1000, 2500], "label": [100, 200, 400]}
ENOUGH_VALIDATION = 200
SCARCE = 5
MAX_ROUNDS = 200


@dataclass(frozen=True)
class Design:
    splits: Splits
    purpose: Purpose
    strategies: list[str]
    sizes: list[int]
    round_size: int
    notices: list[Notice]


def make_design(snapshot: Snapshot, options: EvaluationOptions, settings: Settings) -> Design:
    offered = snapshot.rows(Split.CANDIDATE)
    unlabeled = int((snapshot.labels[offered] == NO_LABEL).sum())
    pruned = snapshot.came_plainly_labeled and not len(offered)
    purpose = options.purpose or ("train" if pruned or (len(offered) and not unlabeled) else "label")
    notices = []
    if pruned or options.simulate:
        splits = papers_split(snapshot, options.seed)
        if not pruned:
            detail = (
                "This is a simulation on the labeled items alone, split anew into train, validation and candidates."
            )
            notices.append(Notice("simulated", detail))
    elif unlabeled == len(offered):
        raise no_labels_to_reveal(snapshot, len(offered), unlabeled)
    else:
        splits = own_split(snapshot, options)
        if unlabeled:
            notices.append(Notice("unlabeled_left_out", f"{unlabeled} candidates have no label, and were left out."))
    splits = trimmed(snapshot, splits, options)
    require_two_classes(snapshot, splits)

    strategies = options.strategies or DEFAULT_STRATEGIES[purpose]
    scorer = choose_scorer(
        snapshot.recast(**vars(splits)), splits.candidates, options.model, settings, cnn_by_default=True
    )
    if purpose == "train" and not can_learn(snapshot, splits.train) and not scorer.brought_probabilities:
        stuck = [name for name in strategies if name != "auto" and STRATEGIES[name].needs_model]
        if stuck and options.strategies:
            raise InvalidError(
                "two_classes_needed",
                f"For purpose train, {stuck[0]} needs train items of at least two classes. Set simulate to split the "
                "labeled items 40/10/50, or ask for purpose label, which can start without labels.",
            )
        strategies = [name for name in strategies if name not in stuck]
        detail = "No train items teach a scorer, so the picks are a cold start. simulate sets some aside for that."
        notices.append(Notice("cold_start", detail))

    available = len(splits.candidates)
    if options.duplicates == "drop":
        available = len(np.unique(snapshot.text_hashes[splits.candidates]))
    sizes = options.sizes or _default_sizes(purpose, available)
    if too_large := [size for size in sizes if size > available]:
        detail = f"Only {available} candidates can be picked, so that stands in for size {listed(too_large)}."
        notices.append(Notice("fewer_than_requested", detail))
    sizes = sorted({min(size, available) for size in sizes})
    round_size = options.round_size or max(min(50, -(-sizes[0] // 2)), sizes[-1] // 20)
    if purpose == "label" and sizes[-1] > MAX_ROUNDS * round_size:
        raise InvalidError("too_many_rounds", f"A loop has at most {MAX_ROUNDS} rounds. Raise round_size.")
    strategies = list(dict.fromkeys(["random", *strategies]))
    return Design(splits, purpose, strategies, sizes, round_size, notices + cautions(snapshot, splits, options.repeats))


def cautions(snapshot: Snapshot, splits: Splits, repeats: int) -> list[Notice]:
    notices = []
    if (count := len(splits.validation)) < ENOUGH_VALIDATION:
        detail = f"Only {count} items measure the successor, and the intervals do not count the luck of that sample."
        notices.append(Notice("small_validation", f"{detail} More labels would settle it."))
    measured = np.bincount(snapshot.labels[splits.validation], minlength=len(snapshot.classes))
    if scarce := [snapshot.classes[n] for n in np.unique(snapshot.labels[splits.candidates]) if measured[n] < SCARCE]:
        notices.append(Notice("scarce_class", f"Under {SCARCE} validation items measure {listed(scarce)}."))
    if repeats == 1:
        notices.append(Notice("no_intervals", "One repeat gives no interval, so no win can be told from luck."))
    return notices


def _default_sizes(purpose: Purpose, available: int) -> list[int]:
    sizes = [size for size in DEFAULT_SIZES[purpose] if size <= available / 2]
    return sizes if len(sizes) > 1 else [max(1, available // parts) for parts in (8, 4, 2)]
