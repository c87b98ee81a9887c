"""Start a service, take seconds by stage and peak memory, and print them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import median
from tempfile import TemporaryDirectory

import click
import psutil

from benchmarks.speed.record import Ratios
from tests.servers import Postgres, Server

Run = dict[str, float]


@contextmanager
def service(workers: int = 1, **variables: str) -> Iterator[Server]:
    with TemporaryDirectory() as folder, Server(folder, workers, **variables) as server:
        if server.call("GET", "/readyz")["queue"] != "redis":
            raise click.ClickException("This benchmark goes through Redis. Install redis-server.")
        yield server


def on_each_database() -> Iterator[tuple[str, Server]]:
    with service() as server:
        yield "SQLite", server
    with Postgres() as postgres, service(ENTROPICK_DATABASE_URL=postgres.new_database()) as server:
        yield "PostgreSQL", server


def medians(name: str, runs: list[Run]) -> Run:
    middle = {key: median(run.get(key, 0) for run in runs) for key in runs[0]}
    click.echo(f"  {name}: " + ", ".join(f"{key} {value:.{0 if 'MB' in key else 3}f}" for key, value in middle.items()))
    return middle


def ratio(what: str, value: float) -> Ratios:
    click.echo(f"{what}: {value:.{2 if value < 10 else 1}f} times")
    return {what: value}


@contextmanager
def timed(run: Run, stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    run[stage] = run.get(stage, 0) + time.perf_counter() - started


@contextmanager
def peak_memory(run: Run, pid: int) -> Iterator[None]:
    """Of the largest process under `pid`, sampled ten times a second."""
    done, root = threading.Event(), psutil.Process(pid)
    run["peak MB"] = 0

    def sample() -> None:
        while not done.wait(0.1):
            for process in (root, *root.children(recursive=True)):
                with suppress(psutil.Error):
                    run["peak MB"] = max(run["peak MB"], process.memory_info().rss / 1e6)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield
    finally:
        done.set()
        sampler.join()
