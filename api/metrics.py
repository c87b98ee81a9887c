"""Prometheus metrics."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from ..services.operations.health import measure_workload
from . import lanes
from .context import Service

router = APIRouter(tags=["health"])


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
        for total in workload.stage_times:
            stages.add_metric([total.kind, total.stage], total.runs, total.seconds)
        yield stages
        yield GaugeMetricFamily(
            "entropick_queue_depth", "Jobs and subjobs that wait for a worker.", workload.queued_jobs
        )
        yield GaugeMetricFamily("entropick_jobs_running", "Jobs and subjobs that a worker has.", workload.running_jobs)
        yield GaugeMetricFamily("entropick_workers", "Live workers.", workload.live_workers)


class RequestMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        labels = ["method", "route"]
        self._count = Counter("entropick_requests", "Requests answered.", [*labels, "status"], registry=registry)
        self._seconds = Histogram(
            "entropick_request_seconds", "Time to answer, waits included.", labels, registry=registry
        )

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        self._count.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
