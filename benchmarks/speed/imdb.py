"""The IMDB job, beside small-text and scikit-learn."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
from matplotlib.figure import Figure

from benchmarks.datasets import Items, as_jsonl, hide_candidate_labels, load, of_split
from benchmarks.speed import peers, workloads
from benchmarks.speed.measuring import Run, medians, ratio, service
from benchmarks.speed.record import Ratios
from entropick.services.reports.charts import COLOURS, GREY

PLOTTED = ("Entropick", "scikit-learn", "small-text")
LEAST_ACCURACY = 0.86


def in_own_process(peer: Callable[[Path], Run], data: Path) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(peer, data).result()


def _all_in_turn(data: Path, body: bytes, candidates: Items, seed: int) -> dict[str, Run]:
    measured: dict[str, Run] = {}
    with service() as server:
        measured["The first job"], result = workloads.first_selection(server, body, seed)
        server.call("DELETE", f"/v1/pools/{result['pool_id']}", 204)
        measured["scikit-learn"] = in_own_process(peers.scikit_learn, data)
        measured["The upload's floor"] = peers.upload_floor(body)
        measured["Entropick"] = workloads.imdb_job(server, body, candidates, seed)
    return measured | {"small-text": in_own_process(peers.small_text, data)}


def against_peers(data: Path, runs: int, plot_file: Path) -> Ratios:
    items = hide_candidate_labels(load(data, "imdb"))
    body, candidates = as_jsonl(items), of_split(items, "candidate")
    measured = [_all_in_turn(data, body, candidates, seed) for seed in range(runs)]
    middle = {name: medians(name, [run[name] for run in measured]) for name in measured[0]}
    click.echo(f"CNN-1's accuracy on each seed: {[run['Entropick']['accuracy'] for run in measured]}")
    plot({name: middle[name] for name in PLOTTED}, plot_file)

    ours, ratios = middle["Entropick"], {}
    if ours["accuracy"] < LEAST_ACCURACY:
        raise click.ClickException(f"Speed counts only if CNN-1 reaches an accuracy of {LEAST_ACCURACY}.")
    for name in ("small-text", "scikit-learn"):
        peer = middle[name]
        ratios |= ratio(f"The whole job against {name}", peer["total"] / ours["total"])
        ratios |= ratio(f"Text to scores against {name}", peer["text to scores"] / ours["text to scores"])
    first_job, floor = middle["The first job"]["total"], sum(middle["The upload's floor"].values())
    ratios |= ratio("The first job against scikit-learn", middle["scikit-learn"]["total"] / first_job)
    ratios |= ratio("The upload against its floor", floor / ours["upload"])
    ratio("Another selection against the first", ours["first selection"] / ours["another selection"])
    return ratios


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
