"""From finished trials to an evaluation's result."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from entropick.services.evaluation.statistics import gain
from entropick.services.evaluation.summary import collapses, summarize

Result = dict[str, Any]


def merge_trials(result: Result, trials: list[Result]) -> tuple[Result, float]:
    """Bring an evaluation's or a selection's result up to date, and say what share of the trials is done."""
    trials = [trial for trial in trials if trial]  # one that only passed its picks on has no result
    evaluation = with_points(result.get("evaluation", result), trials)
    setup = evaluation["setup"]
    done = len(trials) / (len(setup["strategies"]) * len(setup["sizes"]) * setup["repeats"])
    return result | {"evaluation": evaluation} if "evaluation" in result else evaluation, done


def with_points(result: Result, trials: list[Result]) -> Result:
    """A point appears once all its repeats are in, and random's at its size too."""
    setup = result["setup"]
    groups = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: trial["repeat"]):
        groups[trial["strategy"], trial["size"]].append(trial)
    points = [
        _point(groups[strategy, size], groups["random", size], 1 / setup["validation_items"])
        for strategy in setup["strategies"]
        for size in setup["sizes"]
        if len(groups[strategy, size]) == len(groups["random", size]) == setup["repeats"]
    ]
    warnings = [warning for warning in result["warnings"] if warning["code"] != "one_sided_picks"]
    warnings += [asdict(notice) for notice in collapses(points, setup)]
    return result | {"points": points, "summary": summarize(points, setup), "warnings": warnings}


def _point(trials: list[Result], baseline: list[Result], resolution: float) -> Result:
    point = {name: trials[0][name] for name in ("strategy", "size", "sample_ids", "chosen", "entropies")}
    picked_once = len({trial["picks_key"] for trial in trials}) == 1
    for metric, gain_name in (("accuracy", "gain"), ("macro_f1", "macro_f1_gain")):
        scores = [trial[metric] for trial in trials]
        point[metric] = float(np.mean(scores))
        point[f"{metric}_std"] = round(float(np.std(scores, ddof=1)), 12) if len(scores) > 1 else None
        point[gain_name] = {"mean": 0.0, "low": 0.0, "high": 0.0, "p_value": None}
        if trials is not baseline:
            point[gain_name] = gain(
                scores, [trial[metric] for trial in baseline], picked_once=picked_once, resolution=resolution
            )
    for name in ("recall", "class_mix"):
        classes = dict.fromkeys(label for trial in trials for label in trial[name])
        point[name] = {label: sum(trial[name].get(label, 0) for trial in trials) / len(trials) for label in classes}
    return point | {"accuracies": [trial["accuracy"] for trial in trials]}
