"""Count how often the bound breaks, on simulated pools. It fails if that is more than chance allows."""

import click
import numpy as np
from joblib import Parallel, delayed
from scipy.stats import binom

from benchmarks import simulated_loops, simulated_pools
from benchmarks.simulated_pools import CONFIDENCE, POOLS

SIMULATIONS = {"loop": simulated_loops, "completion": simulated_pools}


def most_breaks(runs: int) -> int:
    """An exact bound breaks more often than this in only one simulation of a thousand."""
    return int(binom.ppf(0.999, runs, 1 - CONFIDENCE))


@click.command(help=__doc__)
@click.option("--part", "parts", type=click.Choice(list(SIMULATIONS)), multiple=True, default=list(SIMULATIONS))
@click.option("--runs", default=700, show_default=True, help="For each case and kind of pool.")
@click.option("--processes", default=2, show_default=True)
def main(parts: list[str], runs: int, processes: int) -> None:
    for part in parts:
        simulation, broken = SIMULATIONS[part], []
        click.echo(f"| One {part} | {' | '.join(POOLS)} | All kinds |\n|---{'|--:' * (len(POOLS) + 1)}|")
        for case in simulation.CASES:
            results = Parallel(processes)(delayed(simulation.simulate)(kind, case, runs) for kind in POOLS)
            broken.append([count for count, _ in results])
            cells = [f"{count / runs:.1%} ({share:.0%})" for count, share in results]
            name = case.__name__.replace("_", " ").capitalize()
            click.echo(f"| {name} | {' | '.join(cells)} | {np.mean(broken[-1]) / runs:.1%} |")
        by_kind = " | ".join(f"{count / runs:.1%}" for count in np.mean(broken, axis=0))
        click.echo(f"| **All cases** | {by_kind} | {np.mean(broken) / runs:.1%} |")
        if (worst := np.max(broken)) > most_breaks(runs):
            raise click.ClickException(f"The bound broke in {worst} of {runs} runs.")


if __name__ == "__main__":
    main()
