"""Evaluate purpose find. A search is the subjob for one strategy and one repeat: it reads until it has found all."""

import math
import time
from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ...errors import InvalidError, Notice, counted, quoted
from ...finding.evidence import count_reads_since_find
from ...items import Split
from ...models.trainer import Trainer
from ...picking.options import PickOptions
from ...picking.picker import pick
from ...picking.plan import Plan, confirm_plan, make_plan, with_named_target
from ...settings import Settings
from ..kind import JobKind, Outcome
from ..purposes.find import Find
from .design import Design, check_round_count, unlabeled_left_out
from .request import EvaluationOptions
from .result import Search
from .simulation import derived_seed
from .splits import Splits, no_labels_to_reveal
from .trial import TURN_SECONDS

# By default a round reads this many texts, or this fraction of those read so far.
LEAST_ROUND, ROUND_FRACTION = 10, 1 / 15
CURVE_POINTS = 100
ENOUGH_TO_FIND = 20


def design_searches(snapshot: Snapshot, options: EvaluationOptions) -> Design:
    """Nothing needs validating, so the labeled validation items are searched too."""
    snapshot, target = with_named_target(snapshot, options.target or "")
    candidates, train = snapshot.rows(Split.CANDIDATE), snapshot.rows(Split.TRAIN)
    labeled = candidates[snapshot.labels[candidates] != NO_LABEL]
    if options.simulate or snapshot.is_for_pruning:
        # The search starts from none of the labels, unless the request asks for some.
        shuffled = snapshot.shuffled(np.r_[train, labeled], options.seed)
        train, labeled = np.split(shuffled, [options.initial_labels or 0])
    elif not len(labeled):
        raise no_labels_to_reveal(snapshot, len(candidates), len(candidates))
    train = snapshot.shuffled(train, options.seed)[: options.initial_labels]
    warnings = unlabeled_left_out(snapshot)
    splits = Splits(train, NO_ROWS, np.sort(np.r_[labeled, snapshot.rows(Split.VALIDATION)]))

    count, to_find = len(splits.candidates), int(snapshot.has_class(target)[splits.candidates].sum())
    if not to_find:
        detail = f"No labeled text that could be searched is {quoted(target)}, so there is nothing to find."
        remedy = "A simulation searches all the labeled texts."
        raise InvalidError("too_few_labels", f"{detail} {remedy}", count=count, label=target)
    if to_find < ENOUGH_TO_FIND:
        detail = f"Only {counted(to_find, 'text is', 'texts are')} to be found, so the last one decides the result."
        warnings.append(Notice("scarce_class", detail, count=to_find, classes=[target]))
    if options.round_size:
        check_round_count(count, options.round_size)

    sizes = options.sizes or np.linspace(0, count, CURVE_POINTS + 1)[1:].round().astype(int).tolist()
    strategies = list(dict.fromkeys(["random", *(options.strategies or ["auto"])]))
    sizes = sorted({min(max(size, 1), count) for size in sizes})
    return Design(splits, Find.aim, strategies, sizes, options.round_size or LEAST_ROUND, warnings, NO_ROWS)


def plan_round(
    snapshot: Snapshot, splits: Splits, options: EvaluationOptions, settings: Settings, size: int = 1, seed: int = 0
) -> Plan:
    request = PickOptions(size=size, target=options.target, model=options.model, seed=seed, duplicates="keep")
    plan = make_plan(splits.applied_to(snapshot), request, Find.aim, settings)
    return plan if plan.finds_by_scorer else replace(plan, uses_scores=False)  # Nobody looks at these picks' scores.


def round_size(read_count: int) -> int:
    return max(LEAST_ROUND, math.floor(ROUND_FRACTION * read_count))


def next_round(
    trainer: Trainer, snapshot: Snapshot, splits: Splits, options: EvaluationOptions, seed: int, read: np.ndarray
) -> np.ndarray:
    """Return the rows that a user who has labeled `read` would get next."""
    size = options.round_size or round_size(len(read))
    now = Splits(np.r_[splits.train, read], NO_ROWS, np.setdiff1d(splits.candidates, read))
    plan = confirm_plan(plan_round(snapshot, now, options, trainer.corpus.settings, size, seed), trainer.corpus)
    is_find = snapshot.has_class(plan.target or "")[read]
    return pick(trainer.without_storing(), replace(plan, reads_since_find=count_reads_since_find(is_find))).rows


class SearchRequest(BaseModel):
    options: EvaluationOptions
    strategy: str
    repeat: int
    read: list[int] = []  # the rows so far


class SearchJob(JobKind[SearchRequest, Search]):
    name = "search"
    request_type = SearchRequest
    result_type = Search

    def run(self) -> Outcome[Search]:
        context, request, options = self.context, self.request, self.request.options
        snapshot, target = with_named_target(context.snapshot, options.target or "")
        splits, is_target = design_searches(snapshot, options).splits, snapshot.has_class(target)
        seed, read = derived_seed(options.seed, request.repeat, request.strategy), np.array(request.read, int)
        if request.strategy == "random":
            read = snapshot.shuffled(splits.candidates, seed)

        turn_ends = time.monotonic() + TURN_SECONDS
        while is_target[read].sum() < is_target[splits.candidates].sum():
            if time.monotonic() > turn_ends:
                return Outcome(subjobs=[self.as_subjob(request.model_copy(update={"read": read.tolist()}))])
            read = np.r_[read, next_round(context.trainer, snapshot, splits, options, seed, read)]
        finds_at = (np.flatnonzero(is_target[read]) + 1).tolist()
        return Outcome(Search(strategy=request.strategy, repeat=request.repeat, finds_at=finds_at))
