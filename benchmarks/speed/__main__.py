"""Time Entropick and what it is compared with, in turn on the same cores. Each figure is a median.

It fails if a ratio is clearly below the one in record.json.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from benchmarks.datasets import data_flag
from benchmarks.speed import hardware, imdb, people, prediction, record, scale

PLOT_FILE = Path("benchmarks/work/speed.png")
PARTS: dict[str, Callable[..., record.Ratios | None]] = {
    "imdb": imdb.against_peers,
    "command": people.command,
    "append": people.append,
    "busy": people.busy,
    "webhooks": people.webhooks,
    "templates": people.templates,
    "round": scale.rounds,
    "loop": scale.loop,
    "million": scale.million,
    "five-million": scale.five_million,
    "topics": scale.topics,
    "search": scale.search,
    "agreement": scale.agreement,
    "prediction": prediction.exported_model,
    "workers": hardware.two_workers,
    "gpu": hardware.gpu,
}


@click.command(help=__doc__)
@data_flag
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, help="Default: all but gpu.")
@click.option("--runs", default=3, show_default=True)
@click.option("--plot", "plot_file", default=PLOT_FILE, show_default=True, type=click.Path(path_type=Path))
@click.option("--record", "records", is_flag=True, help="Write the ratios to record.json, and check none.")
def main(data: Path, parts: tuple[str, ...], runs: int, plot_file: Path, records: bool) -> None:
    measurements = PARTS | {"imdb": partial(imdb.against_peers, plot_file=plot_file)}
    ratios: record.Ratios = {}
    for part in parts or [name for name in PARTS if name != "gpu"]:
        ratios |= measurements[part](data, runs) or {}
    if records:
        record.update(ratios)
    else:
        record.check(ratios)


if __name__ == "__main__":
    main()
