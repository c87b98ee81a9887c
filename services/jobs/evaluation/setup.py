"""Prepare what an evaluation's trials have in common, and describe it in a result that has no points yet."""

import numpy as np

from ..context import JobContext
from .design import Design
from .request import EvaluationOptions
from .result import EvaluationResult, Setup
from .successor import confirmed_successor, prepare_successor
from .summary import summarize
from .trial import SPLITS_KEY, SUCCESSOR_KEY, class_mix


def prepare_trials(context: JobContext, design: Design, options: EvaluationOptions) -> EvaluationResult:
    snapshot, splits = context.snapshot, design.splits
    confirmed = confirmed_successor(options, snapshot, splits, context.corpus)
    successor = confirmed.estimator
    preparation = prepare_successor(successor, context.corpus, snapshot, splits, design.aim)
    context.arrays.save({SPLITS_KEY: vars(splits), SUCCESSOR_KEY: preparation.arrays})

    class_fractions = class_mix(snapshot, np.r_[splits.validation, splits.candidates]).values()
    setup = Setup(
        strategies=design.strategies,
        sizes=design.sizes,
        repeats=options.repeats,
        # Clients may read `encoder` for any kind.
        successor={"kind": successor.kind, "encoder": None} | successor.options.model_dump(),
        metric=snapshot.task.deciding_metric(list(class_fractions)),
        multi_label=context.pool.multi_label,
        train_items=len(splits.train),
        validation_items=len(splits.validation),
        candidates=len(splits.candidates),
        candidate_mix=class_mix(snapshot, splits.candidates),
    )
    return EvaluationResult(
        points=[],
        summary=summarize([], setup),
        warnings=design.warnings + confirmed.warnings + preparation.warnings,
        purpose=design.aim.purpose,
        seed=options.seed,
        pool_version=snapshot.version,
        device=context.settings.device,
        setup=setup,
        model=None,
        profile=None,
    )
