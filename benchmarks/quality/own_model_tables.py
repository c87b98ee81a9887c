"""The tables and the plot of the service's own model."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from benchmarks.quality.own_model import RANDOM_SIZES, SIZES
from benchmarks.quality.tables import Results, interval, table, with_mean
from entropick.services.jobs.evaluation.statistics import labels_to_match
from entropick.services.reports.charts import COLOURS, GREY, STYLE

Runs = dict[str, list[dict]]
LINES = {
    "MiniLM": ("hybrid with MiniLM, auto", COLOURS[2]),
    "hybrid": ("hybrid, auto (the default)", COLOURS[0]),
    "linear": ("linear, auto", COLOURS[1]),
    "random": ("linear, random picks", GREY),
}


def _mean(runs: Runs, run: str, sizes: tuple[int, ...] = SIZES[1:], metric: str = "f1") -> float:
    if run not in runs:
        return np.nan
    return float(np.mean([result[str(size)][metric] for result in runs[run] for size in sizes]))


def _random_labels_to_match(runs: Runs, size: int) -> str:
    curve = [_mean(runs, "random", (labels,)) for labels in RANDOM_SIZES]
    labels = labels_to_match(_mean(runs, "hybrid", (size,)), RANDOM_SIZES, curve)
    return f"over {RANDOM_SIZES[-1]:,}" if labels is None else f"{round(labels, -1):,}"


def own_model(results: Results) -> str:
    def quality(runs: Runs) -> list[float]:
        return [*(_mean(runs, run) for run in ("random", "linear", "hybrid", "MiniLM")), _mean(runs, "hybrid", (0,))]

    def guesses(runs: Runs) -> list[float]:
        without_labels = [_mean(runs, "hybrid", (0,), metric) for metric in ("confidence", "accuracy")]
        return [*without_labels, _mean(runs, "numbered"), _mean(runs, "misnamed")]

    def suggestions(runs: Runs) -> list[float]:
        at_100 = [_mean(runs, run, (100,)) for run in ("hybrid", "random suggestions", "good suggestions")]
        wrong = np.mean([result["wrongly suggested picks"] for result in runs["good suggestions"]])
        return [*at_100, _mean(runs, "good suggestions", (0,)), float(wrong)]

    rows = with_mean({name: quality(runs) for name, runs in results.items()})
    for row in rows:
        row += [_random_labels_to_match(results[row[0]], size) if row[0] in results else "" for size in (100, 400)]
    head = ["Set", "Random picks, `linear`", "`linear`", "`hybrid`", "With MiniLM", "`hybrid`, no labels"]
    by_seed = [[np.mean([run[str(size)]["f1"] for size in SIZES[1:]]) for run in r["hybrid"]] for r in results.values()]
    return "\n".join(
        [
            table([*head, "Random labels for our 100", "For our 400"], rows),
            f"The default's mean, over the seeds: {interval(np.mean(by_seed, axis=0), '')}\n",
            table(
                ["Set", "Confidence, no labels", "Accuracy, no labels", "Names c1, c2, …", "Each other's names"],
                with_mean({name: guesses(runs) for name, runs in results.items()}),
            ),
            table(
                ["Set", "100 labels", "And random suggestions", "And good ones", "Good ones alone", "Wrong in picks"],
                with_mean({name: suggestions(runs) for name, runs in results.items()}),
            ),
        ]
    )


def plot(results: Results, file: Path) -> None:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(10, 5), layout="constrained")
        for axes, (name, runs) in zip(figure.subplots(2, 4, sharex=True).flat, results.items(), strict=False):
            for run, (label, colour) in LINES.items():
                sizes = [size for size in SIZES if run in runs and str(size) in runs[run][0]]
                axes.plot(sizes, [_mean(runs, run, (size,)) for size in sizes], "o-", color=colour, label=label, ms=3)
            axes.set(title=name, xticks=SIZES)
            axes.grid(alpha=0.25)
        figure.supxlabel("Labels")
        figure.supylabel("Macro-F1 on unseen texts")
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
        figure.savefig(file, dpi=100)
