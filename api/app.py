"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from anyio import to_thread
from fastapi import Depends, FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CollectorRegistry
from starlette.types import Lifespan

from ..workers.sweeper import sweeping
from .access import admit
from .context import Service
from .lanes import READING_THREADS
from .openapi import PROBLEMS, add_body_schemas
from .problems import answer_errors_as_problems
from .repeats import refuse_repeats_in_query
from .rewriting import HeadAsGet, PathPrefix
from .routes import finishing, health, jobs, label_studio, labels, members, models, pools, starting_jobs
from .tracing import Tracing
from .turns import TakingTurns

DESCRIPTION = """Which of these texts are worth labeling or training on?

To try it, run `POST /v1/select` with `wait` set to 60. The picks are in `result.ids`.

Every `GET` route also answers `HEAD`."""
WEB_FOLDER = Path(__file__).parent / "web"
# Inline styles and data images are for the report, which the page shows in a frame.
POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = READING_THREADS
        with sweeping(service.store, service.queue):
            yield

    app = app_of_routes(lifespan)
    app.state.service = service
    app.state.metrics = registry = CollectorRegistry()
    registry.register(health.JobCollector(service))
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
        docs_url=None,  # `_add_pages` gives one with relative links.
        redoc_url=None,
        servers=[{"url": "."}],
        lifespan=lifespan,
        responses=PROBLEMS,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    for routes in (starting_jobs, pools, labels, finishing, members, jobs, models, label_studio, health):
        app.include_router(routes.router, dependencies=[Depends(admit), Depends(refuse_repeats_in_query)])
    app.include_router(health.probes)
    _add_pages(app)
    answer_errors_as_problems(app)
    add_body_schemas(app)
    return app


def _add_pages(app: FastAPI) -> None:
    """The web app holds no data, and uses only the public routes."""

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(WEB_FOLDER / "index.html", headers={"Content-Security-Policy": POLICY})

    @app.get("/docs", include_in_schema=False)
    def reference() -> HTMLResponse:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="Entropick's API",
            swagger_js_url="static-offline-docs/swagger-ui-bundle.js",
            swagger_css_url="static-offline-docs/swagger-ui.css",
            swagger_favicon_url="web/icon.svg",
            swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        )

    app.mount("/web", StaticFiles(directory=WEB_FOLDER))
