"""Time Entropick, small-text and scikit-learn in turn on the same cores. Each figure is a median."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from matplotlib.figure import Figure

from benchmarks.datasets import Items, as_jsonl, data_flag, hide_candidate_labels, load, of_split
from benchmarks.speed import peers, workloads
from benchmarks.speed.measuring import Run
from entropick.services.reports.charts import COLOURS, GREY
from tests.servers import Postgres, Server

PARTS = ("imdb", "round", "million", "completion", "search", "workers")
PEERS = {"scikit-learn": peers.scikit_learn, "small-text": peers.small_text}


def medians(name: str, runs: list[Run]) -> Run:
    middle = {key: median(run.get(key, 0) for run in runs) for key in runs[0]}
    click.echo(f"  {name}: " + ", ".join(f"{key} {value:.{0 if 'MB' in key else 3}f}" for key, value in middle.items()))
    return middle


def ratio(what: str, value: float, target: str) -> None:
    click.echo(f"{what}: {value:.1f} times (target: {target})")


def in_own_process(peer: Callable[[Path], Run], data: Path) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(peer, data).result()


def imdb(server: Server, data: Path, runs: int, plot_file: Path) -> None:
    items = hide_candidate_labels(load(data, "imdb"))
    results: dict[str, list[Run]] = {name: [] for name in ("Entropick", *PEERS)}
    for seed in range(runs):
        results["Entropick"].append(workloads.imdb_job(server, as_jsonl(items), of_split(items, "candidate"), seed))
        for name, peer in PEERS.items():
            results[name].append(in_own_process(peer, data))
    middle = {name: medians(name, measured) for name, measured in results.items()}
    ours = middle["Entropick"]
    click.echo(f"CNN-1's accuracy on each seed: {[run['accuracy'] for run in results['Entropick']]}")
    for name, targets in {"small-text": ("5", "20"), "scikit-learn": ("1.1", "5")}.items():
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


def rounds(server: Server, data: Path, runs: int) -> None:
    body, labels = workloads.short_texts(data, 100_000)
    measured = [workloads.labeling_round(server, body, labels, kind) for kind in ("auto", "linear") * runs]
    ours, linear = medians("100,000 short texts", measured[::2]), medians("With linear", measured[1::2])
    ratio("A round against linear's", ours["round"] / linear["round"], "at most 2")
    ratio("A round against the upload and first selection", ours["upload and first selection"] / ours["round"], "10")


def million(server: Server, data: Path, runs: int) -> None:
    large_body, _ = workloads.short_texts(data, 1_000_000)
    small_body = b"".join(large_body.splitlines(keepends=True)[:100_000])
    pairs = [[workloads.large_pool(server, body) for body in (small_body, large_body)] for _ in range(runs)]
    small, large = (
        medians(name, list(each)) for name, each in zip(("100,000", "1,000,000"), zip(*pairs, strict=True), strict=True)
    )
    for strategy in ("mixed_entropy", "auto"):
        ratio(f"A million against 100,000, {strategy}", large[strategy] / small[strategy], "at most 12")
    ratio("A million, against linear", large["auto"] / large["linear"], "at most 3")
    click.echo(f"The largest process: {max(run['peak MB'] for _, run in pairs):.0f} MB (target: at most 2,000)")


def completion(server: Server, data: Path, runs: int) -> None:
    body, labels = workloads.short_texts(data, 1_000_000)
    medians("Completing a million", [workloads.completion(server, body, labels) for _ in range(runs)])


def search(data: Path, _runs: int) -> None:
    body, _ = workloads.short_texts(data, 1_000_000)
    with Postgres() as postgres:
        for database, variables in {
            "SQLite": {},
            "PostgreSQL": {"ENTROPICK_DATABASE_URL": postgres.new_database()},
        }.items():
            with TemporaryDirectory() as folder, Server(folder, **variables) as server:
                run = medians(database, [workloads.searches(server, body)])
            slowest = max(run[name] for name in workloads.SEARCHES)
            ratio(
                f"The slowest search against an unfiltered page, on {database}",
                slowest / run["unfiltered"],
                "at most 20",
            )


def _sample(items: Items) -> bytes:
    return as_jsonl([item for split in ("train", "validation", "candidate") for item in of_split(items, split, 2500)])


def two_workers(data: Path, runs: int) -> None:
    body, servers = _sample(load(data, "imdb")), []
    with Postgres() as postgres, ExitStack() as stack:
        for workers in (1, 2):
            variables = {"ENTROPICK_DATABASE_URL": postgres.new_database(), "ENTROPICK_THREADS": "1"}
            servers.append(stack.enter_context(Server(stack.enter_context(TemporaryDirectory()), workers, **variables)))
        # In turn, because the machine's speed drifts.
        measured, points = zip(*(workloads.evaluation(server, body) for server in servers * runs), strict=True)
    one, two = (medians(f"{workers} worker(s)", list(measured[workers - 1 :: 2]))["total"] for workers in (1, 2))
    ratio("An evaluation on two workers against one", one / two, "1.7")
    click.echo(f"The same results: {points.count(points[0]) == len(points)}")


def gpu(data: Path, runs: int) -> None:
    items = load(data, "imdb")
    hidden, seconds = as_jsonl(hide_candidate_labels(items)), {}
    for device in ("cpu", "cuda"):
        with TemporaryDirectory() as folder, Server(folder, ENTROPICK_DEVICE=device) as server:
            jobs, results = zip(*(workloads.first_selection(server, hidden, 0) for _ in range(runs)), strict=True)
            evaluations, points = zip(*(workloads.evaluation(server, _sample(items)) for _ in range(runs)), strict=True)
        click.echo(f"Trained on {results[0]['model']['device']}, scored on {results[0]['device']}")
        seconds[device] = medians("IMDB", list(jobs))["training"], medians("Evaluation", list(evaluations))["total"]
        same = all(result["ids"] == results[0]["ids"] for result in results) and points.count(points[0]) == runs
        click.echo(f"  The same ids and points each time: {same}")
    for number, what in enumerate(("Training CNN-1", "An evaluation")):
        ratio(f"{what} on the GPU against the CPU", seconds["cpu"][number] / seconds["cuda"][number], "none")


@click.command(help=__doc__)
@data_flag
@click.option("--part", "parts", type=click.Choice([*PARTS, "gpu"]), multiple=True, default=PARTS, show_default=True)
@click.option("--runs", default=3, show_default=True)
@click.option(
    "--plot", "plot_file", default="benchmarks/work/speed.png", show_default=True, type=click.Path(path_type=Path)
)
def main(data: Path, parts: tuple[str, ...], runs: int, plot_file: Path) -> None:
    on_one_service = {
        "imdb": partial(imdb, plot_file=plot_file),
        "round": rounds,
        "million": million,
        "completion": completion,
    }
    for part in parts:
        if part not in on_one_service:
            {"search": search, "workers": two_workers, "gpu": gpu}[part](data, runs)
            continue
        with TemporaryDirectory() as folder, Server(folder) as server:
            if server.call("GET", "/readyz")["queue"] != "redis":
                raise click.ClickException("This benchmark goes through Redis. Install redis-server.")
            on_one_service[part](server, data, runs)


if __name__ == "__main__":
    main()
