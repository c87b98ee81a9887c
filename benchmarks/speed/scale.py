"""Large pools, beside smaller ones."""

from pathlib import Path
from random import Random

import click

from benchmarks.datasets import as_jsonl
from benchmarks.speed import workloads
from benchmarks.speed.measuring import Run, medians, on_each_database, ratio, service, timed


def rounds(data: Path, runs: int) -> None:
    body, labels = workloads.short_texts(data, 100_000)
    with service() as server:
        measured = [workloads.labeling_round(server, body, labels, kind) for kind in ("auto", "linear") * runs]
    ours, linear = medians("100,000 short texts", measured[::2]), medians("With linear", measured[1::2])
    ratio("A round against linear's", ours["round"] / linear["round"], "at most 2")
    ratio("A round against the upload and first selection", ours["upload and first selection"] / ours["round"], "10")


def loop(data: Path, _runs: int) -> None:
    body, labels = workloads.short_texts(data, 100_000)
    for label_count in (500, 10_000):
        with service() as server:
            seconds = workloads.loop_beside_rounds(server, body, labels, label_count)
        for stage, runs in seconds.items():
            run = medians(f"From {label_count:,} labels, {len(runs)} batches to {stage}", runs)
            slowest = max(own["batch"] for own in runs)
            ratio("The median batch against a round", run["batch"] / run["round"], "at most 2")
            ratio("The slowest", slowest / run["round"], "at most 2")


def million(data: Path, runs: int) -> None:
    large_body, _ = workloads.short_texts(data, 1_000_000)
    small_body = b"".join(large_body.splitlines(keepends=True)[:100_000])
    with service() as server:
        pairs = [[workloads.large_pool(server, body) for body in (small_body, large_body)] for _ in range(runs)]
    small, large = (
        medians(name, list(each)) for name, each in zip(("100,000", "1,000,000"), zip(*pairs, strict=True), strict=True)
    )
    for strategy in ("mixed_entropy", "auto"):
        ratio(f"A million against 100,000, {strategy}", large[strategy] / small[strategy], "at most 12")
    ratio("A million, against linear", large["auto"] / large["linear"], "at most 3")
    click.echo(f"The largest process: {max(run['peak MB'] for _, run in pairs):.0f} MB (target: at most 2,000)")


def topics(data: Path, runs: int) -> None:
    large_body, _ = workloads.short_texts(data, 1_000_000)
    bodies = {"100,000": b"".join(large_body.splitlines(keepends=True)[:100_000]), "1,000,000": large_body}
    with service() as server:
        measured = [{name: workloads.topics(server, body) for name, body in bodies.items()} for _ in range(runs)]
    small, large = (medians(name, [run[name] for run in measured]) for name in bodies)
    ratio("Topics of a million against 100,000", large["topics"] / small["topics"], "at most 12")
    click.echo(f"The largest process: {large['peak MB']:.0f} MB (target: at most 2,000)")


def search(data: Path, _runs: int) -> None:
    body, _ = workloads.short_texts(data, 1_000_000)
    for database, server in on_each_database():
        run = medians(database, [workloads.searches(server, body)])
        slowest = max(run[name] for name in workloads.SEARCHES)
        ratio(f"The slowest search against an unfiltered page, {database}", slowest / run["unfiltered"], "at most 20")


def _answered_by_three(item_count: int) -> bytes:
    generator = Random(0)

    def answers() -> list[dict[str, str]]:
        return [{"annotator": name, "label": generator.choice("aaab")} for name in ("first", "second", "third")]

    return as_jsonl([{"text": f"text {number}", "annotations": answers()} for number in range(item_count)])


def agreement(_data: Path, runs: int) -> None:
    item_counts = {"30,000 answers": 10_000, "300,000 answers": 100_000}
    for database, server in on_each_database():
        pool_ids = {name: workloads.upload(server, _answered_by_three(count)) for name, count in item_counts.items()}
        measured: list[Run] = [{} for _ in range(runs)]
        for run in measured:
            for name, pool_id in pool_ids.items():
                with timed(run, name):
                    server.call("GET", f"/v1/pools/{pool_id}/agreement")
        small, large = medians(database, measured).values()
        ratio(f"Agreement on ten times the answers, {database}", large / small, "at most 12")


def five_million(data: Path, runs: int) -> None:
    body, labels = workloads.short_texts(data, 5_000_000)
    bodies = {"500,000": body[: body.index(b'{"id": "500000"')], "5,000,000": body}
    measured: dict[str, list[Run]] = {name: [] for name in bodies}
    for name in [*bodies] * runs:
        with service() as server:
            measured[name].append(workloads.project(server, bodies[name], labels))
    small, large = (medians(name, each) for name, each in measured.items())
    ratio("Five million against 500,000", large["total"] / small["total"], "at most 12")
    click.echo(f"The largest process: {large['peak MB']:.0f} MB (target: at most 4,000)")
