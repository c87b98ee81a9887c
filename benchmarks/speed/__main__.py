"""Time Entropick and what it is compared with, in turn on the same cores. Each figure is a median."""

from functools import partial
from pathlib import Path

import click

from benchmarks.datasets import data_flag
from benchmarks.speed import floors, hardware, imdb, people, scale

PLOT_FILE = Path("benchmarks/work/speed.png")
PARTS = {
    "imdb": imdb.against_peers,
    "floors": floors.floors,
    "command": people.command,
    "append": people.append,
    "busy": people.busy,
    "webhooks": people.webhooks,
    "templates": people.templates,
    "load": people.under_load,
    "round": scale.rounds,
    "loop": scale.loop,
    "million": scale.million,
    "five-million": scale.five_million,
    "completion": scale.completion,
    "topics": scale.topics,
    "search": scale.search,
    "agreement": scale.agreement,
    "workers": hardware.two_workers,
    "gpu": hardware.gpu,
}


@click.command(help=__doc__)
@data_flag
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, help="Default: all but gpu.")
@click.option("--runs", default=3, show_default=True)
@click.option("--plot", "plot_file", default=PLOT_FILE, show_default=True, type=click.Path(path_type=Path))
def main(data: Path, parts: tuple[str, ...], runs: int, plot_file: Path) -> None:
    measurements = PARTS | {"imdb": partial(imdb.against_peers, plot_file=plot_file)}
    for part in parts or [name for name in PARTS if name != "gpu"]:
        measurements[part](data, runs)


if __name__ == "__main__":
    main()
