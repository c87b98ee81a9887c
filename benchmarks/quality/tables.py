"""The runs' results as Markdown. Results are by variant, then by run, then a list over the seeds."""

import numpy as np
from scipy.special import stdtrit

from benchmarks.quality.labeling import PEER_STRATEGIES, RANDOM_SIZES, SIZES
from entropick.services.jobs.evaluation.statistics import labels_to_match

Results = dict[str, dict[str, list[dict]]]


def interval(values: np.ndarray, sign: str = "+") -> str:
    """The mean over seeds, with its 95% interval."""
    margin = (
        stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / len(values) ** 0.5 if len(values) > 1 else np.nan
    )
    return f"{np.mean(values):{sign}.1f} ±{margin:.1f}"


def table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]) + "\n"


def with_mean(figures: dict[str, list[float]]) -> list[list[str]]:
    """Return a row for each set, and one for the mean of each column's figures."""
    rows = figures | {"**Mean**": np.nanmean(list(figures.values()), axis=0).tolist()}
    return [[name, *("" if np.isnan(value) else f"{value:.1f}" for value in row)] for name, row in rows.items()]


def means(results: Results) -> str:
    """Every figure of every run, as its mean over the seeds."""
    first = next(iter(results.values()))
    columns = [(run, key) for run, seeds in first.items() for key in seeds[0]]
    figures = {name: [_scores(runs, *column).mean() for column in columns] for name, runs in results.items()}
    return table(["Set", *(f"{run}: {key}" for run, key in columns)], with_mean(figures))


def means_by_run(results: Results) -> str:
    """The same with a row for each run, where the runs are many and have the same figures."""
    keys = list(next(iter(next(iter(results.values())).values()))[0])
    rows = [
        [name, run, *(" / ".join(f"{mean:.1f}" for mean in _scores(runs, run, key).mean(axis=0)) for key in keys)]
        for name, runs in results.items()
        for run in runs
    ]
    return table(["Set", "Picks", *keys], rows)


def fine_tuning(results: Results) -> str:
    rows = []
    for name, runs in results.items():
        random = _scores(runs, "random", "f1")
        gains = [interval(_scores(runs, purpose, "f1") - random) for purpose in ("label", "train")]
        rows.append([name, f"{random.mean():.1f}", *gains])
    return table(["Set", "Random", "Purpose `label`", "Purpose `train`"], rows)


def _scores(runs: dict[str, list[dict]], run: str, successor: str) -> np.ndarray:
    """(seeds, sizes)."""
    return np.array([result[successor] for result in runs[run]])


def labeling(results: Results) -> str:
    plain = [variant for variant in results if "+" not in variant]
    if not plain:
        return "The labeling table needs one set without a +.\n"

    def gains(variant: str, run: str, successor: str) -> np.ndarray:
        runs = results[variant]
        return (_scores(runs, run, successor) - _scores(runs, "random", successor)[:, : len(SIZES)]).mean(axis=1)

    def to_match(variant: str) -> str:
        ours, theirs = (_scores(results[variant], run, "linear").mean(axis=0) for run in ("hybrid", "random"))
        labels = labels_to_match(ours[-1], RANDOM_SIZES, theirs)
        return f"over {RANDOM_SIZES[-1]:,}" if labels is None else f"{round(labels, -1):,}"

    peer = max(PEER_STRATEGIES, key=lambda run: np.mean([gains(variant, run, "linear") for variant in plain]))
    columns = {
        "TF-IDF, `auto`": ("hybrid", "linear"),
        "With scorer `linear`": ("linear", "linear"),
        f"small-text {peer}": (peer, "linear"),
        "MiniLM, `auto`": ("hybrid", "encoder"),
        "MiniLM, with scorer `linear`": ("linear", "encoder"),
    }
    rows = [
        [
            variant,
            f"{_scores(runs, 'random', 'linear')[:, : len(SIZES)].mean():.1f}",
            *(interval(gains(variant, *column)) if column[0] in runs else "" for column in columns.values()),
            to_match(variant),
        ]
        for variant, runs in results.items()
    ]
    overall = [interval(np.mean([gains(name, *column) for name in plain], axis=0)) for column in columns.values()]
    rows.insert(len(plain), [f"**Mean of {len(plain)}**", "", *(f"**{mean}**" for mean in overall), ""])
    return table(["Set", "TF-IDF, random", *columns, f"Random labels for `auto`'s {SIZES[-1]}"], rows)


def training(results: Results) -> str:
    rows = []
    for variant, runs in results.items():
        for successor, name, headline in (("cnn", "CNN-2", 1000), ("linear", "TF-IDF", 500)):
            gains = _scores(runs, "auto", successor) - _scores(runs, "random", successor)
            if gains.size:
                sizes = np.array(runs["auto"][0]["sizes"])
                cells = ", ".join(f"{size:,}: {interval(gain)}" for size, gain in zip(sizes, gains.T, strict=True))
                rows.append([variant, name, f"**{interval(gains[:, sizes <= headline].mean(axis=1))}**", cells])
    return table(["Set", "Successor", "Mean", "At each size"], rows)


def suspects(results: Results) -> str:
    rankers = list(next(iter(results.values()))["precision"][0])
    rows = [
        [name, *(interval(_scores(runs, "precision", ranker), "") for ranker in rankers)]
        for name, runs in results.items()
    ]
    return table(["Set", *rankers], rows)
