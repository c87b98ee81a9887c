"""A selection with `evaluate`: compare exactly its picks with random picks of the same size."""

import numpy as np

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ...dataset.training_sets import default_training_set
from ...errors import InvalidError, Notice
from ...items import Split
from ...models.registry import ModelOptions
from ...picking.picker import Picks
from ...picking.plan import Plan
from ...picking.scoring import training_set_of
from ...settings import Settings
from ...store.work.subjobs import Subjob
from ..context import JobContext
from ..evaluation.design import Design, cautions, check_trial_count
from ..evaluation.request import EvaluationOptions
from ..evaluation.result import EvaluationResult
from ..evaluation.simulation import derived_seed
from ..evaluation.splits import Splits, no_labels_to_reveal, unseen_rows
from ..evaluation.successor import make_successor
from ..evaluation.trial import TrialJob, TrialRequest, prepare_trials
from .request import SelectionOptions


def _evaluation_options(request: SelectionOptions) -> EvaluationOptions:
    return EvaluationOptions(
        repeats=request.repeats, model=request.model, successor=request.successor, seed=request.seed
    )


def check_picks_can_be_evaluated(snapshot: Snapshot, plan: Plan, request: SelectionOptions, settings: Settings) -> None:
    unlabeled = int((snapshot.labels[plan.rows] == NO_LABEL).sum())
    if unlabeled or not len(plan.rows):
        raise no_labels_to_reveal(snapshot, len(plan.rows), unlabeled)
    if len(np.unique(snapshot.labels[np.r_[plan.rows, snapshot.rows(Split.TRAIN)]])) < 2:
        raise InvalidError("too_few_labels", "An evaluation needs labeled items of two classes.")
    left_over = len(plan.eligible_rows()) - len(set(request.exclude)) - plan.options.size
    if not len(_own_validation_rows(plan)) and left_over < 2:
        raise InvalidError(
            "too_few_labels",
            "The pool has no validation items, and this size leaves no candidates to stand in for them. Pick fewer, "
            "or add items with split validation.",
        )
    check_trial_count(settings, 2 * request.repeats)
    make_successor(_evaluation_options(request), snapshot, plan.rows, settings)


def start_evaluating_picks(
    context: JobContext, request: SelectionOptions, picks: Picks, excluded_rows: np.ndarray
) -> tuple[EvaluationResult, list[Subjob]]:
    """Return an evaluation that has no points yet, and the trials that will fill it."""
    snapshot, plan, size = context.snapshot, picks.plan, len(picks.rows)
    options = _evaluation_options(request)
    splits, warnings = _splits_around(snapshot, plan, plan.eligible_rows(excluded_rows), picks.rows)
    name = "selection" if plan.strategy_name == "random" else plan.strategy_name
    warnings += cautions(snapshot, splits, options)
    design = Design(splits, plan.aim, ["random", name], [size], size, warnings, splits.validation)
    result = prepare_trials(context, design, options)

    def trial(strategy: str, repeat: int, rows: np.ndarray, ran: str) -> Subjob:
        common = {"options": options, "purpose": plan.aim.purpose, "size": size, "picks": rows.tolist()}
        return TrialJob.as_subjob(TrialRequest(**common, strategy=strategy, repeat=repeat, picked_by=ran))

    def random_rows(repeat: int) -> np.ndarray:
        return snapshot.shuffled(splits.candidates, derived_seed(options.seed, repeat))[:size]

    baseline = [trial("random", repeat, random_rows(repeat), "random") for repeat in range(options.repeats)]
    ours = [trial(name, repeat, picks.rows, plan.strategy_name) for repeat in range(options.repeats)]
    return result, baseline + ours


def _own_validation_rows(plan: Plan) -> np.ndarray:
    if plan.pruning:
        return plan.snapshot.rows(Split.VALIDATION)
    if plan.scorer:
        return training_set_of(plan, plan.scorer.estimator).validation_rows
    return default_training_set(plan.snapshot, (plan.options.model or ModelOptions()).seed).validation_rows


def _splits_around(
    snapshot: Snapshot, plan: Plan, eligible: np.ndarray, picked: np.ndarray
) -> tuple[Splits, list[Notice]]:
    """Make splits for judging picks that were already made from the `eligible` rows."""
    validation, warnings = _own_validation_rows(plan), []
    if not len(validation):
        leftovers = snapshot.shuffled(eligible[~np.isin(eligible, picked)], plan.options.seed, 1, 1)
        is_copy_of_pick = np.isin(snapshot.text_hashes[leftovers], snapshot.text_hashes[picked])
        copies_last = leftovers[np.argsort(is_copy_of_pick, kind="stable")]
        validation = copies_last[: max(1, min(len(eligible) // 6, len(leftovers) // 2))]
        detail = "The pool has no validation items, so some that were not picked stand in, which can bias the result."
        warnings.append(Notice("validation_from_leftovers", f"{detail} A separate evaluation has no such bias."))
    train = NO_ROWS if plan.pruning else np.setdiff1d(snapshot.rows(Split.TRAIN), validation)
    candidates = np.setdiff1d(eligible, validation)
    return Splits(train, unseen_rows(snapshot, validation, np.r_[train, candidates]), candidates), warnings
