"""Long jobs on two workers beside one, and on a GPU beside the CPU."""

from contextlib import ExitStack
from pathlib import Path

import click

from benchmarks.datasets import as_jsonl, hide_candidate_labels, load
from benchmarks.pools import TRAINABLE_ENCODER
from benchmarks.speed import workloads
from benchmarks.speed.measuring import medians, ratio, service
from benchmarks.speed.workloads import LongJob
from tests.servers import Postgres, Server


def _encoder_jobs(data: Path) -> dict[str, LongJob]:
    body, _ = workloads.short_texts(data, 16_384)
    labeled = b"".join(body.splitlines(keepends=True)[: workloads.SHORT_LABELS])
    finetuned = {"size": 100, "model": {"kind": "finetuned"}}
    return {
        "Embedding 16,384 texts": LongJob(body, "selections", {"size": 100, "model": {"kind": "encoder"}}, "items"),
        "Fine-tuning, and scoring them": LongJob(body, "selections", finetuned, "items"),
        "Pruning with three fine-tuned models": LongJob(labeled, "selections", finetuned, "items"),
    }


def _compare(what: str, job: LongJob, servers: dict[str, Server], runs: int) -> None:
    # In turn, because the machine's speed drifts.
    measured, outcomes = zip(*(job.run(server) for server in [*servers.values()] * runs), strict=True)
    slow, fast = (medians(name, list(measured[number::2]))["total"] for number, name in enumerate(servers))
    ratio(f"{what}, {' against '.join(reversed(servers))}", slow / fast)
    click.echo(f"  The same results: {outcomes.count(outcomes[0]) == len(outcomes)}")


def two_workers(data: Path, runs: int) -> None:
    jobs = {
        "An evaluation": workloads.evaluation(load(data, "imdb")),
        "Completing 500,000 texts": LongJob(workloads.short_texts(data, 500_000)[0], "completions", {}, "curve"),
        **_encoder_jobs(data),
    }
    variables = {"ENTROPICK_THREADS": "1", "ENTROPICK_QUICK_WORKERS": "0", "ENTROPICK_ENCODERS": TRAINABLE_ENCODER}
    with Postgres() as postgres, ExitStack() as stack:
        servers = {
            name: stack.enter_context(service(workers, ENTROPICK_DATABASE_URL=postgres.new_database(), **variables))
            for workers, name in enumerate(("one worker", "two workers"), 1)
        }
        for what, job in jobs.items():
            _compare(what, job, servers, runs)


def gpu(data: Path, runs: int) -> None:
    items = load(data, "imdb")
    request = {"size": 1000, "purpose": "train", "strategy": "mixed_entropy"}
    jobs = {
        "The IMDB selection": LongJob(as_jsonl(hide_candidate_labels(items)), "selections", request, "ids"),
        "An evaluation": workloads.evaluation(items),
        **_encoder_jobs(data),
    }
    with ExitStack() as stack:
        servers = {
            device: stack.enter_context(service(ENTROPICK_DEVICE=device, ENTROPICK_ENCODERS=TRAINABLE_ENCODER))
            for device in ("cpu", "cuda")
        }
        for what, job in jobs.items():
            _compare(what, job, servers, runs)
