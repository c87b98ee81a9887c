"""The runs' results as Markdown. Results are by variant, then by run, then a list over the seeds."""

import numpy as np
from scipy.special import stdtrit

from benchmarks.quality.labeling import PEER_STRATEGIES, RANDOM_SIZES, SIZES
from entropick.services.jobs.evaluation.statistics import labels_to_match

Results = dict[str, dict[str, list[dict]]]
KINDS = ("linear", "encoder")


def interval(values: np.ndarray, sign: str = "+") -> str:
    """The mean over seeds, with its 95% interval."""
    margin = (
        stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / len(values) ** 0.5 if len(values) > 1 else np.nan
    )
    return f"{np.mean(values):{sign}.1f} ±{margin:.1f}"


def table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]) + "\n"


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

    def to_match(variant: str, kind: str) -> str:
        ours, theirs = (_scores(results[variant], run, kind).mean(axis=0) for run in (f"auto {kind}", "random"))
        labels = labels_to_match(ours[-1], RANDOM_SIZES, theirs)
        return f"over {RANDOM_SIZES[-1]:,}" if labels is None else f"{round(labels, -1):,}"

    text = ""
    for kind, other in zip(KINDS, reversed(KINDS), strict=True):
        peers = [f"{strategy} {kind}" for strategy in PEER_STRATEGIES]
        peer = max(peers, key=lambda run, kind=kind: np.mean([gains(variant, run, kind) for variant in plain]))
        columns = [(f"auto {kind}", kind), (peer, kind), (f"auto {kind}", other)]
        rows = [
            [
                variant,
                f"{_scores(runs, 'random', kind)[:, : len(SIZES)].mean():.1f}",
                *(interval(gains(variant, *column)) if column[0] in runs else "" for column in columns),
                to_match(variant, kind),
            ]
            for variant, runs in results.items()
        ]
        means = [interval(np.mean([gains(variant, *column) for variant in plain], axis=0)) for column in columns]
        rows.insert(len(plain), [f"**Mean of {len(plain)}**", "", *(f"**{mean}**" for mean in means), ""])
        head = [f"Scorer `{kind}`", "Random", "`auto`", f"small-text {peer.split()[0]}", "`auto`, other successor"]
        text += table([*head, f"Random labels for `auto`'s {SIZES[-1]}"], rows) + "\n"
    return text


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
