"""From finished searches to an evaluation's recall curves."""

import math
from collections.abc import Sequence

import numpy as np

from ...errors import quoted
from ...picking.plan import with_named_target
from ..context import JobContext
from .design import Design
from .request import EvaluationOptions
from .result import EvaluationResult, Finding, RecallCurve, Search, Setup
from .statistics import gain_over_random
from .trial import empty_result

RECALL = 0.95


def work_saved(finds_at: Sequence[int] | np.ndarray, candidates: int) -> float:
    """WSS@95 (Cohen et al. 2006): the fraction left unread at 95% recall, less the 5% that random reading leaves."""
    return RECALL - _read_to_find_most(finds_at) / candidates


def _read_to_find_most(finds_at: Sequence[int] | np.ndarray) -> int:
    return int(finds_at[math.ceil(RECALL * len(finds_at) - 1e-9) - 1])


def before_searches(context: JobContext, design: Design, options: EvaluationOptions) -> EvaluationResult:
    snapshot, target = with_named_target(context.snapshot, options.target or "")
    to_find = snapshot.has_class(target)[design.splits.candidates].sum()
    result = empty_result(context, design, options, "wss_95")
    result.finding = Finding(target=target, to_find=to_find, curves=[])
    result.summary.text = "No search is finished yet."
    result.device = "cpu"
    return result


def with_searches(result: EvaluationResult, searches: Sequence[Search]) -> tuple[EvaluationResult, float]:
    """A curve appears once all its repeats are in, and random's too."""
    setup, finding = result.setup, result.finding
    assert finding is not None
    in_order = sorted(searches, key=lambda search: search.repeat)
    runs = {name: [search.finds_at for search in in_order if search.strategy == name] for name in setup.strategies}
    finding.curves = [
        _curve(name, runs[name], runs["random"], setup)
        for name in setup.strategies
        if len(runs[name]) == len(runs["random"]) == setup.repeats
    ]
    if finding.curves:
        result.summary.text = _headline(finding, setup)
    return result, len(searches) / (len(setup.strategies) * setup.repeats)


def _curve(strategy: str, runs: list[list[int]], random_runs: list[list[int]], setup: Setup) -> RecallCurve:
    saved, saved_at_random = ([work_saved(run, setup.candidates) for run in each] for each in (runs, random_runs))
    recalls = [np.searchsorted(run, setup.sizes, side="right") / len(run) for run in runs]  # (repeats, sizes)
    gain = gain_over_random(saved, saved_at_random, picked_once=False, resolution=1 / setup.candidates)
    return RecallCurve(
        strategy=strategy,
        recall=np.mean(recalls, axis=0).tolist(),
        wss_95=np.mean(saved),
        wss_95_gain=None if strategy == "random" else gain,
        read_for_first=np.mean([run[0] for run in runs]),
        read_for_95=np.mean([_read_to_find_most(run) for run in runs]),
    )


def _headline(finding: Finding, setup: Setup) -> str:
    baseline, best = finding.curves[0], finding.curves[-1]
    text = (
        f"{best.strategy} finds 95% of the {finding.to_find:,} {quoted(finding.target)} texts after reading "
        f"{best.read_for_95:,.0f} of {setup.candidates:,}. Its WSS@95 is {best.wss_95:.1%}."
    )
    if best.wss_95_gain is None:
        return text
    verdicts = {"better": "", "worse": " That is better.", "unknown": " One repeat cannot tell a win from luck."}
    verdict = verdicts.get(best.wss_95_gain.verdict, " The difference may be luck.")
    return f"{text} Random reads {baseline.read_for_95:,.0f}.{verdict}"
