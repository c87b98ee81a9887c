"""Count how often the bound breaks, on simulated pools. It fails if that is more than chance allows."""

import click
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
@click.option("--runs", default=2000, show_default=True, help="For each case and kind of pool.")
@click.option("--processes", default=2, show_default=True)
def main(parts: list[str], runs: int, processes: int) -> None:
    worst = 0
    for part in parts:
        simulation = SIMULATIONS[part]
        click.echo(f"| One {part} | {' | '.join(POOLS)} |\n|---{'|--:' * len(POOLS)}|")
        for case in simulation.CASES:
            results = Parallel(processes)(delayed(simulation.simulate)(kind, case, runs) for kind in POOLS)
            cells = [f"{broken / runs:.1%} ({share:.0%})" for broken, share in results]
            click.echo(f"| {case.__name__.replace('_', ' ').capitalize()} | {' | '.join(cells)} |")
            worst = max(worst, *(broken for broken, _ in results))
    if worst > most_breaks(runs):
        raise click.ClickException(f"The bound broke in {worst} of {runs} runs.")


if __name__ == "__main__":
    main()
