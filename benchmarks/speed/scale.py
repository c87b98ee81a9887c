"""Large pools, beside smaller ones or the same work with no service."""

from pathlib import Path
from random import Random

from benchmarks.datasets import as_jsonl
from benchmarks.speed import peers, workloads
from benchmarks.speed.measuring import Run, medians, on_each_database, ratio, service, timed
from benchmarks.speed.record import Ratios


def rounds(data: Path, runs: int) -> None:
    body, labels = workloads.short_texts(data, 100_000)
    with service() as server:
        measured = [workloads.labeling_round(server, body, labels, kind) for kind in ("auto", "linear") * runs]
    ours, linear = medians("100,000 short texts", measured[::2]), medians("With linear", measured[1::2])
    ratio("A round against linear's", ours["round"] / linear["round"])
    ratio("A round against the upload and first selection", ours["upload and first selection"] / ours["round"])


def loop(data: Path, _runs: int) -> None:
    body, labels = workloads.short_texts(data, 100_000)
    for label_count in (500, 10_000):
        with service() as server:
            seconds = workloads.loop_beside_rounds(server, body, labels, label_count)
        for stage, runs in seconds.items():
            run = medians(f"From {label_count:,} labels, {len(runs)} batches to {stage}", runs)
            slowest = max(own["batch"] for own in runs)
            ratio("The median batch against a round", run["batch"] / run["round"])
            ratio("The slowest", slowest / run["round"])


def _whole_project(data: Path, count: int, runs: int) -> Ratios:
    body, labels = workloads.short_texts(data, count)
    ours: list[Run] = []
    alone: list[Run] = []
    for _ in range(runs):
        with service() as server:
            ours.append(workloads.project(server, body, labels))
        alone.append(peers.short_texts_in_scikit_learn(body) | peers.upload_floor(body))
    project, peer = medians(f"{count:,} short texts", ours), medians("With no service", alone)
    floor = peer["decoding JSON"] + peer["inserting"]
    uploading = ratio(f"Uploading {count:,} texts against its floor", floor / project["upload"])
    return uploading | ratio(f"Picking from {count:,} against scikit-learn", peer["selection"] / project["selection"])


def million(data: Path, runs: int) -> Ratios:
    return _whole_project(data, 1_000_000, runs)


def five_million(data: Path, runs: int) -> Ratios:
    return _whole_project(data, 5_000_000, runs)


def topics(data: Path, runs: int) -> None:
    large_body, _ = workloads.short_texts(data, 1_000_000)
    bodies = {"100,000": b"".join(large_body.splitlines(keepends=True)[:100_000]), "1,000,000": large_body}
    with service() as server:
        measured = [{name: workloads.topics(server, body) for name, body in bodies.items()} for _ in range(runs)]
    small, large = (medians(name, [run[name] for run in measured]) for name in bodies)
    ratio("Topics of a million against 100,000", large["topics"] / small["topics"])


def search(data: Path, _runs: int) -> None:
    body, _ = workloads.short_texts(data, 1_000_000)
    for database, server in on_each_database():
        run = medians(database, [workloads.searches(server, body)])
        slowest = max(run[name] for name in workloads.SEARCHES)
        ratio(f"The slowest search against an unfiltered page, {database}", slowest / run["unfiltered"])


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
        ratio(f"Agreement on ten times the answers, {database}", large / small)
