"""The IMDB job, beside small-text and scikit-learn."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
from matplotlib.figure import Figure

from benchmarks.datasets import as_jsonl, hide_candidate_labels, load, of_split
from benchmarks.speed import peers, workloads
from benchmarks.speed.measuring import Run, medians, ratio, service
from entropick.services.reports.charts import COLOURS, GREY

PEERS = {"scikit-learn": peers.scikit_learn, "small-text": peers.small_text}


def in_own_process(peer: Callable[[Path], Run], data: Path) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(peer, data).result()


def against_peers(data: Path, runs: int, plot_file: Path) -> None:
    items = hide_candidate_labels(load(data, "imdb"))
    results: dict[str, list[Run]] = {name: [] for name in ("Entropick", *PEERS)}
    body, candidates = as_jsonl(items), of_split(items, "candidate")
    with service() as server:
        for seed in range(runs):
            results["Entropick"].append(workloads.imdb_job(server, body, candidates, seed))
            for name, peer in PEERS.items():
                results[name].append(in_own_process(peer, data))
    middle = {name: medians(name, measured) for name, measured in results.items()}
    ours = middle["Entropick"]
    click.echo(f"CNN-1's accuracy on each seed: {[run['accuracy'] for run in results['Entropick']]}")
    for name, targets in {"small-text": ("5.5", "20"), "scikit-learn": ("1.1", "5")}.items():
        ratio(f"The whole job against {name}", middle[name]["total"] / ours["total"], targets[0])
        ratio(f"Text to scores against {name}", middle[name]["text to scores"] / ours["text to scores"], targets[1])
    ratio("Another selection against the first", ours["first selection"] / ours["another selection"], "30")
    plot(middle, plot_file)


def plot(middle: dict[str, Run], file: Path) -> None:
    figure = Figure(figsize=(9, 2.3), layout="constrained")
    titles = {"total": "The whole IMDB job", "text to scores": "Raw text to scores, 25,000 reviews"}
    for axes, (key, title) in zip(figure.subplots(1, 2, sharey=True), titles.items(), strict=True):
        bars = axes.barh(list(middle), [run[key] for run in middle.values()], color=[COLOURS[0], GREY, GREY])
        axes.bar_label(bars, fmt="%.1f s", padding=3)
        axes.set(title=title, xlabel="Seconds", xmargin=0.15, ylim=(2.6, -0.6))
        axes.spines[["top", "right"]].set_visible(False)
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=100)
