"""The paper's selection on IMDB over HTTP, with the seconds of each stage."""

import json
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.datasets import Items, as_jsonl, data_flag, hide_candidate_labels, load
from tests.servers import Postgres, Server

STRATEGIES = ("min_entropy", "max_entropy", "mixed_entropy", "random")
SETUPS = ("sqlite", "postgresql", "no-redis")
SIZE, LEAST_ACCURACY = 1000, 0.86


def run(server: Server, items: Items) -> None:
    candidates = {item["id"] for item in items if item["split"] == "candidate"}
    for form, body in {"JSON Lines": as_jsonl(items), "{items}": json.dumps({"items": items}).encode()}.items():
        started = time.perf_counter()
        pool_id = server.call("POST", "/v1/pools", 201, content=body)["id"]
        click.echo(f"  {form}: {len(body) / 1e6:.0f} MB uploaded in {time.perf_counter() - started:.2f} s")
        models = []
        for strategy in STRATEGIES:
            started = time.perf_counter()
            result = server.select(pool_id, size=SIZE, strategy=strategy, purpose="train", model={"kind": "cnn"})
            stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in result["timings"].items())
            click.echo(f"    {strategy:<14}{time.perf_counter() - started:6.2f} s  ({stages})")
            if len(result["ids"]) != SIZE or len(candidates.intersection(result["ids"])) != SIZE:
                raise click.ClickException(f"{strategy} did not return {SIZE} distinct candidates.")
            models.append(result["model"])
        accuracy = models[0]["validation_accuracy"]
        click.echo(f"    CNN-1's validation accuracy: {accuracy:.4f}")
        if accuracy < LEAST_ACCURACY or len({model["id"] for model in models}) > 1:
            raise click.ClickException(f"The picks must come from one model that reaches {LEAST_ACCURACY}.")


@click.command(help=__doc__)
@data_flag
@click.option("--setup", "setups", type=click.Choice(SETUPS), multiple=True, default=SETUPS)
def main(data: Path, setups: tuple[str, ...]) -> None:
    items = hide_candidate_labels(load(data, "imdb"))
    for setup in setups:
        with ExitStack() as stack:
            folder = stack.enter_context(TemporaryDirectory())
            variables = {"PATH": folder} if setup == "no-redis" else {}
            if setup == "postgresql":
                variables["ENTROPICK_DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
            server = stack.enter_context(Server(folder, **variables))
            click.echo("Database {database}, queue {queue}".format(**server.call("GET", "/readyz")))
            run(server, items)


if __name__ == "__main__":
    main()
