"""Count how often a completion's bound breaks, on simulated pools. It fails if that is more than chance allows."""

import click
from scipy.stats import binom

from benchmarks.simulated_pools import CASES, CONFIDENCE, POOLS, following_the_advice, simulate


def most_breaks(draws: int) -> int:
    """An exact bound breaks more often than this in only one simulation of a thousand."""
    return int(binom.ppf(0.999, draws, 1 - CONFIDENCE))


@click.command(help=__doc__)
@click.option("--draws", default=2000, show_default=True, help="For each case and kind of pool.")
def main(draws: int) -> None:
    click.echo(f"| Case | {' | '.join(POOLS)} |\n|---{'|--:' * len(POOLS)}|")
    worst = 0
    for case in (*CASES, following_the_advice):
        count = draws if case in CASES else draws // 4  # Following the advice takes many completions.
        results = [simulate(kind, case, count) for kind in POOLS]
        cells = [f"{broken / count:.1%} ({share:.0%})" for broken, share in results]
        click.echo(f"| {case.__name__.replace('_', ' ').capitalize()} | {' | '.join(cells)} |")
        if case in CASES:
            worst = max(worst, *(broken for broken, _ in results))
    if worst > most_breaks(draws):
        raise click.ClickException(f"The bound broke in {worst} of {draws} draws.")


if __name__ == "__main__":
    main()
