"""Give each request an id, a line in the log and a place in the metrics."""

import logging
import re
import secrets
import time
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..services.runtime.logs import subject
from .problems import unexpected_problem
from .turns import PROBE_PATHS

log = logging.getLogger(__name__)

REQUEST_ID = re.compile(r"[A-Za-z0-9_.-]{1,64}")
OUR_ID = re.compile(r"(pool|job|model|member)_[0-9a-f]{20}")


class Tracing:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        labels = ["method", "route"]
        self._count = Counter("entropick_requests", "Requests answered.", [*labels, "status"], registry=registry)
        self._time = Histogram(
            "entropick_request_seconds", "Time to answer, waits included.", labels, registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get("x-request-id", "")
        subject.set(given if REQUEST_ID.fullmatch(given) else f"req_{secrets.token_hex(8)}")
        started, status = time.perf_counter(), None

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers.update({"X-Request-ID": subject.get(), "X-Content-Type-Options": "nosniff"})
                headers["Referrer-Policy"] = "no-referrer"
                headers.setdefault("Cache-Control", "no-store" if scope["path"].startswith("/v1/") else "no-cache")
            await send(message)

        try:
            await self._app(scope, receive, send_marked)
        except Exception as error:
            if status is not None:
                raise
            await unexpected_problem(error)(scope, receive, send_marked)
        finally:
            self._record(scope, status or 500, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # A route's pattern, a known method and ids of ours: nothing that a client made up.
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path", "other")
        self._count.labels(method, route, status).inc()
        self._time.labels(method, route).observe(seconds)
        if route not in PROBE_PATHS:
            values = scope.get("path_params", {}).values()
            ids = "".join(f" {value}" for value in values if OUR_ID.fullmatch(str(value)))
            log.info("%s %s%s: %d in %.3f s", method, route, ids, status, seconds)
