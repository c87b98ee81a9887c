"""Prometheus metrics."""

import time
from collections.abc import Iterator
from http import HTTPMethod

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from entropick.api.context import Service
from entropick.services.store import usage

router = APIRouter(tags=["health"])


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """For Prometheus: this API's requests, and the queue and the job stages of the whole service."""
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)


class JobCollector(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        stages = SummaryMetricFamily("entropick_job_stage_seconds", "Time in each stage.", labels=["kind", "stage"])
        with self._service.store.read() as connection:
            queued, running = (usage.count_jobs(connection, status) for status in ("queued", "running"))
            for kind, stage, runs, seconds in usage.stage_totals(connection):
                stages.add_metric([kind, stage], runs, seconds)
        yield stages
        yield GaugeMetricFamily("entropick_queue_depth", "Jobs and parts that wait for a worker.", queued)
        yield GaugeMetricFamily("entropick_jobs_running", "Jobs and parts that a worker has.", running)
        yield GaugeMetricFamily("entropick_workers", "Live workers.", len(self._service.queue.live_workers() or []))


class RequestMetrics:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        labels = ["method", "route"]
        self._count = Counter("entropick_requests", "Requests answered.", [*labels, "status"], registry=registry)
        self._seconds = Histogram(
            "entropick_request_seconds", "Time to answer, waits included.", labels, registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            # The route's pattern and a known method, so that clients cannot make new series.
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            route = getattr(scope.get("route"), "path", "other")
            self._count.labels(method, route, status).inc()
            self._seconds.labels(method, route).observe(time.perf_counter() - started)
