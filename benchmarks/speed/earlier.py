"""Large uploads and exports, beside an earlier commit's."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.speed import workloads
from benchmarks.speed.measuring import Run, medians, ratio, service, timed
from benchmarks.speed.record import Ratios
from benchmarks.speed.releases import ITEM_BY_ITEM, check_out
from tests.servers import Server


def _times_as_fast(workload: Callable[[Server], Run], runs: int) -> Run:
    """Return a ratio for each stage. Each run has a new service."""
    variables = {ITEM_BY_ITEM: check_out(ITEM_BY_ITEM), "now": {}}
    measured: dict[str, list[Run]] = {name: [] for name in variables}
    for name in [*variables] * runs:
        with service(1, **variables[name]) as server:
            measured[name].append(workload(server))
    then, now = (medians(name, each) for name, each in measured.items())
    return {stage: then[stage] / now[stage] for stage in now}


def in_and_out(data: Path, runs: int) -> Ratios:
    body, labels = workloads.short_texts(data, 1_000_000)
    gains = _times_as_fast(lambda server: workloads.completion(server, body, labels), runs)
    uploading = ratio(f"Uploading a million texts against {ITEM_BY_ITEM}", gains["upload"], "2.5")
    return uploading | ratio(f"Exporting their completion against {ITEM_BY_ITEM}", gains["export"], "3")


def large_upload(data: Path, runs: int) -> Ratios:
    body, _ = workloads.short_texts(data, 5_000_000)

    def upload(server: Server) -> Run:
        run: Run = {}
        with timed(run, "upload"):
            workloads.upload(server, body)
        return run

    return ratio(f"Uploading five million texts against {ITEM_BY_ITEM}", _times_as_fast(upload, runs)["upload"], "2.5")
