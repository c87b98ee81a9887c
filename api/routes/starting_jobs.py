"""Start each kind of job, upload and select in a single call, and list what jobs can be started with."""

from fastapi import APIRouter, Response

from ...services.errors import invalid_request, validate_request
from ...services.jobs.kind import JobKind, Route
from ...services.jobs.registry import JOB_KINDS
from ...services.jobs.starting import select_from_new_pool, start_job
from ...services.members import asking
from ...services.operations import capabilities
from ...services.tables.file_summary import FileSummary
from ...services.tables.json_items import numbered, record_items
from ...services.tables.options import TableOptions
from .. import lanes
from ..access import Caller, open_to
from ..bodies import Received
from ..context import Id, Running
from ..openapi import EXAMPLE_ITEMS, json_body
from ..requests import SelectFields, SelectRequest
from ..waiting import STARTS_A_JOB, Wait, answer_with_new_job

router = APIRouter(prefix="/v1")


@router.post(
    "/select",
    tags=["selections"],
    openapi_extra=json_body(SelectRequest, {"size": 2, "items": EXAMPLE_ITEMS}),
    **STARTS_A_JOB,
)
async def select(service: Running, member: Caller, body: Received, wait: Wait) -> Response:
    """A pool and a selection in one call. The pool stays, as the job's `pool_id`."""

    def start() -> str:
        attempt, document = body.attempt(), body.json()
        records = document.pop("items", None)
        if not isinstance(records, list) or not records:
            remedy = 'send a list of at least one item, such as {"text": "..."}'
            raise invalid_request([{"loc": ["items"], "type": "missing", "msg": remedy}])
        fields, summary = validate_request(SelectFields, document), FileSummary()
        return select_from_new_pool(
            service.store,
            service.queue,
            fields.selection(),
            attempt,
            fields=fields,
            items=record_items(numbered(records), TableOptions(multi_label=fields.multi_label), summary),
            warnings=summary.warnings,
        )

    return await answer_with_new_job(service, member, await lanes.UPLOADS.run(start), wait)


def _add_route(kind: type[JobKind], route: Route) -> None:
    async def start_on_pool(service: Running, member: Caller, pool_id: Id, body: Received, wait: Wait) -> Response:
        def start() -> str:
            request = asking.read_request(member, kind, body.json()) if member else body.parsed(kind.request_type)
            asker = member.name if member else None
            return start_job(service.store, service.queue, kind, pool_id, request, body.attempt(), asker=asker)

        return await answer_with_new_job(service, member, await lanes.JOB_STARTS.run(start, pool_id), wait)

    start_on_pool.__doc__ = route.description
    router.add_api_route(
        f"/pools/{{pool_id}}/{route.path}",
        open_to(*asking.ROLES_BY_KIND.get(kind.name, ()))(start_on_pool),
        methods=["POST"],
        name=route.operation_id,
        tags=[route.path],
        openapi_extra=json_body(kind.request_type, route.example),
        **STARTS_A_JOB,
    )


for _kind in JOB_KINDS.values():
    if _kind.route:
        _add_route(_kind, _kind.route)


@router.get("/strategies", tags=["selections"])
def list_strategies(service: Running) -> capabilities.Strategies:
    """Each strategy with what it needs and is good for, and the encoders and the LLM that the operator allows."""
    return capabilities.list_strategies(service.store.settings)


@router.get("/vectors", tags=["evaluations"])
def list_vectors(service: Running) -> capabilities.VectorFiles:
    """The installed vector files, which `successor.embedding` may name."""
    return capabilities.list_vector_files(service.store.settings)
