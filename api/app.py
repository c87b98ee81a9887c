"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import Depends, FastAPI
from fastapi_offline import FastAPIOffline
from prometheus_client import CollectorRegistry
from starlette.types import Lifespan

from ..workers.sweeper import sweeping
from . import metrics
from .access import require_access
from .context import Service
from .lanes import READING_THREADS
from .methods import HeadAsGet
from .openapi import PROBLEMS, add_body_schemas
from .problems import answer_errors_as_problems
from .proxies import PathPrefix
from .routes import capabilities, finishing, health, jobs, label_studio, labels, models, pools, starting_jobs
from .routes.page import add_page
from .tracing import Tracing
from .turns import TakingTurns

DESCRIPTION = """Which of these texts are worth labeling or training on?

To try it, run `POST /v1/select` with `wait` set to 60. The picks are in `result.ids`."""


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = READING_THREADS
        with sweeping(service.store, service.queue):
            yield

    app = app_of_routes(lifespan)
    app.state.service = service
    app.state.metrics = registry = CollectorRegistry()
    registry.register(metrics.JobCollector(service))
    if service.store.engine.name == "sqlite":
        app.add_middleware(TakingTurns)
    app.add_middleware(Tracing, registry=registry)
    app.add_middleware(HeadAsGet)
    app.add_middleware(PathPrefix, prefix=service.store.settings.path_prefix)
    return app


def app_of_routes(lifespan: Lifespan[FastAPI] | None = None) -> FastAPI:
    """With no service behind it, this app can still give its OpenAPI document."""
    app = FastAPIOffline(
        title="Entropick",
        version=version("entropick"),
        description=DESCRIPTION,
        docs_url=None,  # `add_page` gives one with relative links.
        redoc_url=None,
        servers=[{"url": "."}],
        lifespan=lifespan,
        responses=PROBLEMS,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    for routes in (starting_jobs, capabilities, pools, labels, finishing, jobs, models, label_studio, metrics):
        app.include_router(routes.router, dependencies=[Depends(require_access)])
    app.include_router(health.router)
    add_page(app)
    answer_errors_as_problems(app)
    add_body_schemas(app)
    return app
