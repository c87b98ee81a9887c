"""Start an evaluation: prepare what its trials share, and hand them to the queue."""

from dataclasses import asdict
from typing import Any

import numpy as np

from entropick.services.errors import Notice
from entropick.services.evaluation.design import cautions, make_design
from entropick.services.evaluation.made_picks import splits_for_selection
from entropick.services.evaluation.results import with_points
from entropick.services.evaluation.simulation import Simulation
from entropick.services.evaluation.successor import Successor
from entropick.services.evaluation.trials import class_mix
from entropick.services.options import EvaluationOptions, SelectionOptions
from entropick.services.selection.profile import profile
from entropick.services.selection.scoring import score_plan
from entropick.services.store.jobs import OWN_SHARE
from entropick.services.store.parts import Outcome
from entropick.services.store.snapshots import Snapshot
from entropick.services.training.workbench import Workbench

# Where one class is over this many times another, accuracy hides a model that ignores the small one.
SKEW = 2
LOW_COVERAGE = 0.7


def start_evaluation(bench: Workbench, snapshot: Snapshot, request: dict[str, Any]) -> Outcome:
    options = EvaluationOptions.model_validate(request["options"])
    design = make_design(snapshot, options, bench.corpus.settings)
    with bench.corpus.progress.stage("preparing", OWN_SHARE):
        successor = Successor(bench, snapshot, design.splits, design.purpose, options)
        vectors_id = successor.prepare_vectors()
        result = _empty_result(successor, vectors_id, design.strategies, design.sizes, design.notices)
        # Train the scorers here, once, or every worker would.
        simulation = Simulation(bench, snapshot, design.splits, design.purpose, options)
        for strategy in design.strategies[1:] if design.purpose == "train" else []:
            score_plan(bench, simulation.plan(simulation.request(strategy, 1, options.seed, options.model)))
        if reference := simulation.reference(design.strategies):
            _, scored = reference
            result |= {"model": scored.model, "profile": profile(scored, np.empty(0, int))}
    return Outcome(
        result,
        [
            {"options": request["options"], "vectors": vectors_id, "strategy": strategy, "size": size, "repeat": repeat}
            for size in (design.sizes if design.purpose == "train" else design.sizes[:1])
            for strategy in design.strategies
            for repeat in range(options.repeats)
        ],
    )


def evaluate_picks(
    bench: Workbench, snapshot: Snapshot, selection: SelectionOptions, result: dict[str, Any], picks: np.ndarray
) -> Outcome:
    """Add to a selection's result an evaluation of exactly its picks."""
    if not len(picks):
        return Outcome(result)
    options = EvaluationOptions(
        repeats=selection.repeats, model=selection.model, successor=selection.successor, seed=selection.seed
    )
    splits, notices = splits_for_selection(bench.store, snapshot, selection, picks)
    strategies = ["random", "selection" if result["strategy"] == "random" else result["strategy"]]
    successor = Successor(bench, snapshot, splits, result["purpose"], options)
    vectors_id = successor.prepare_vectors()
    evaluation = _empty_result(
        successor, vectors_id, strategies, [len(picks)], notices + cautions(snapshot, splits, options.repeats)
    )
    common = {
        "options": options.model_dump(),
        "selection": selection.model_dump(),
        "picks": picks.tolist(),
        "vectors": vectors_id,
    }
    return Outcome(
        result | {"evaluation": evaluation},
        [
            common
            | {
                "strategy": strategy,
                "chosen": result["strategy"],
                "baseline": strategy == "random",
                "size": len(picks),
                "repeat": repeat,
            }
            for strategy in strategies
            for repeat in range(options.repeats)
        ],
    )


def _empty_result(
    successor: Successor, vectors_id: str | None, strategies: list[str], sizes: list[int], notices: list[Notice]
) -> dict[str, Any]:
    snapshot, splits, options = successor.snapshot, successor.splits, successor.options
    settings = {"kind": options.successor.kind}
    if options.successor.kind == "cnn":
        settings = options.successor.model_dump()
        vectors = successor.vectors(vectors_id)
        if vectors is not None and len(vectors) and (coverage := vectors.any(axis=1).mean()) < LOW_COVERAGE:
            notices = [*notices, Notice("few_vectors", f"The embedding has only {coverage:.0%} of the vocabulary.")]
    shares = class_mix(snapshot, np.r_[splits.validation, splits.candidates]).values()
    setup = {
        "strategies": strategies,
        "sizes": sizes,
        "repeats": options.repeats,
        "successor": settings,
        "metric": "macro_f1" if max(shares) > SKEW * min(shares) else "accuracy",
        "train_items": len(splits.train),
        "validation_items": len(splits.validation),
        "candidates": len(splits.candidates),
        "candidate_mix": class_mix(snapshot, splits.candidates),
    }
    result = {
        "purpose": successor.purpose,
        "seed": options.seed,
        "pool_version": snapshot.version,
        "device": successor.bench.corpus.settings.device,
        "setup": setup,
        "model": None,
        "profile": None,
        "warnings": [asdict(notice) for notice in notices],
    }
    return with_points(result, [])
