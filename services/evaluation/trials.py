"""A trial is one part of an evaluation: one strategy, one size, one repeat."""

import time
from dataclasses import asdict
from typing import Any

import numpy as np

from entropick.services.evaluation.design import make_design
from entropick.services.evaluation.made_picks import splits_for_selection
from entropick.services.evaluation.simulation import Simulation, derived_seed
from entropick.services.evaluation.successor import Successor
from entropick.services.options import EvaluationOptions, SelectionOptions
from entropick.services.selection.plan import make_plan
from entropick.services.selection.profile import profile
from entropick.services.store import items
from entropick.services.store.cache import content_key
from entropick.services.store.parts import Outcome
from entropick.services.store.snapshots import Snapshot
from entropick.services.training.workbench import Workbench

SAMPLES = 4
# A labeling loop gives its worker back after this long, so that a selection can go first.
TURN_SECONDS = 5


def run_trial(bench: Workbench, snapshot: Snapshot, request: dict[str, Any]) -> Outcome:
    """A labeling loop is a chain of trials, each of which hands its picks to the next size's."""
    options = EvaluationOptions.model_validate(request["options"])
    strategy, size, repeat = request["strategy"], request["size"], request["repeat"]
    picks, followers, entropies = np.array(request.get("picks", []), int), [], None
    if "selection" in request:
        selection = SelectionOptions.model_validate(request["selection"])
        splits, _ = splits_for_selection(bench.store, snapshot, selection, picks)
        purpose, chosen = make_plan(snapshot, selection, bench.corpus.settings).purpose, request["chosen"]
        if request["baseline"]:
            picks, chosen = snapshot.shuffled(splits.candidates, derived_seed(options.seed, repeat))[:size], "random"
    else:
        design = make_design(snapshot, options, bench.corpus.settings)
        splits, purpose = design.splits, design.purpose
        simulation = Simulation(bench, snapshot, splits, purpose, options)
        if purpose == "train":
            picks, chosen = simulation.select_once(strategy, size, repeat)
        else:
            yield_at = time.monotonic() + TURN_SECONDS
            while True:
                batch, chosen = simulation.label_round(
                    strategy, min(design.round_size, size - len(picks)), repeat, picks
                )
                picks = np.r_[picks, batch]
                if len(picks) == size or not len(batch):
                    break
                if time.monotonic() > yield_at:
                    return Outcome({}, [request | {"picks": picks.tolist()}])
            later = [later for later in design.sizes if later > size]
            followers = [request | {"size": later[0], "picks": picks.tolist()}] if later else []
        if repeat == 0 and (reference := simulation.reference(design.strategies)):
            plan, scored = reference
            entropies = (profile(scored, np.searchsorted(plan.rows, picks)) or {}).get("pick_entropies")

    seed = derived_seed(options.seed, strategy, size, repeat)
    quality = Successor(bench, snapshot, splits, purpose, options).quality(picks, seed, request["vectors"])
    with bench.store.read() as connection:
        sample_ids = items.column_at(connection, bench.pool.key, "id", picks[:SAMPLES].tolist())
    result = {
        "strategy": strategy,
        "size": size,
        "repeat": repeat,
        "class_mix": class_mix(snapshot, picks),
        "picks_key": content_key(np.sort(picks)),
        "sample_ids": sample_ids,
        "chosen": chosen,
        "entropies": entropies,
    }
    return Outcome(result | asdict(quality), followers)


def class_mix(snapshot: Snapshot, rows: np.ndarray) -> dict[str, float]:
    counts = np.bincount(snapshot.labels[rows], minlength=len(snapshot.classes))
    return {name: count / len(rows) for name, count in zip(snapshot.classes, counts.tolist(), strict=True) if count}
