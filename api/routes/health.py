"""Probes and Prometheus metrics, for whatever runs the service."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from ...services.operations.health import Readiness, check_readiness, measure_workload
from .. import lanes
from ..context import Running, Service

router = APIRouter(tags=["health"])
probes = APIRouter(tags=["health"])  # These need no key.


@probes.get("/healthz")
async def liveness() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@probes.get("/readyz")
@lanes.PROBES
def readiness(service: Running) -> Readiness:
    """The database and the queue answer, and a worker is alive."""
    return check_readiness(service.store, service.queue)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
@lanes.PROBES
def metrics(request: Request) -> Response:
    """For Prometheus: this API's requests, and the queue and the job stages of the entire service."""
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)


class JobCollector(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        stages = SummaryMetricFamily("entropick_job_stage_seconds", "Time in each stage.", labels=["kind", "stage"])
        workload = measure_workload(self._service.store, self._service.queue)
        for kind, stage, runs, seconds in workload.stage_times:
            stages.add_metric([kind, stage], runs, seconds)
        yield stages
        yield GaugeMetricFamily(
            "entropick_queue_depth", "Jobs and subjobs that wait for a worker.", workload.queued_jobs
        )
        yield GaugeMetricFamily("entropick_jobs_running", "Jobs and subjobs that a worker has.", workload.running_jobs)
        yield GaugeMetricFamily("entropick_workers", "Live workers.", workload.live_workers)
