"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI
from fastapi_offline import FastAPIOffline
from prometheus_client import CollectorRegistry

from entropick import __version__
from entropick.api import metrics
from entropick.api.access import require_access
from entropick.api.context import Service
from entropick.api.openapi import PROBLEMS, add_body_schemas
from entropick.api.problems import answer_errors_as_problems
from entropick.api.routes import (
    audits,
    evaluations,
    health,
    jobs,
    label_studio,
    models,
    pools,
    previews,
    selections,
    strategies,
)
from entropick.api.routes.page import add_page
from entropick.api.tracing import Tracing
from entropick.workers.recovery import sweeping

DESCRIPTION = """Which of these texts are worth labeling or training on?

To try it, run `POST /v1/select` with `wait` set to 60. The picks are in `result.ids`."""


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        with sweeping(service.store, service.queue):
            yield

    app = FastAPIOffline(
        title="Entropick",
        version=__version__,
        description=DESCRIPTION,
        redoc_url=None,
        lifespan=lifespan,
        responses=PROBLEMS,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.metrics = registry = CollectorRegistry()
    registry.register(metrics.JobCollector(service))
    app.add_middleware(Tracing, metrics=metrics.RequestMetrics(registry))
    for routes in (selections, strategies, evaluations, audits, pools, previews, jobs, models, label_studio, metrics):
        app.include_router(routes.router, dependencies=[Depends(require_access)])
    app.include_router(health.router)
    add_page(app)
    answer_errors_as_problems(app)
    add_body_schemas(app)
    return app
