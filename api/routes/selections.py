"""Routes that start a selection."""

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection

from entropick.api.bodies import Received, validate
from entropick.api.context import Id, Running
from entropick.api.openapi import EXAMPLE_ITEMS, json_body
from entropick.api.schemas import requests
from entropick.api.waiting import STARTS_A_JOB, Wait, start, start_on_pool
from entropick.services.errors import InvalidError
from entropick.services.options import SelectionOptions
from entropick.services.selection.requests import request_selection
from entropick.services.store import pools
from entropick.services.store.idempotency import write_once
from entropick.services.store.ingest import add_items
from entropick.services.tables.findings import Findings
from entropick.services.tables.json_items import numbered, record_items
from entropick.services.tables.options import TableOptions

router = APIRouter(prefix="/v1", tags=["selections"])


@router.post(
    "/select", **STARTS_A_JOB, openapi_extra=json_body(requests.SelectRequest, {"size": 2, "items": EXAMPLE_ITEMS})
)
async def select(service: Running, body: Received, wait: Wait) -> Response:
    """A pool and a selection in one call. The pool stays, as the job's `pool_id`."""

    def accept() -> str:
        attempt, fields = body.attempt(), body.json()
        records = fields.pop("items", None)
        if not isinstance(records, list) or not records:
            raise InvalidError("invalid_request", 'items: send a list of at least one item, such as {"text": "..."}.')
        options = validate(requests.SelectFields, fields)

        def write(connection: Connection) -> str:
            notices = Findings()
            pool = pools.create(connection, options.name, options.classes)
            pool = add_items(connection, pool, record_items(numbered(records), TableOptions(), notices), notices)
            return request_selection(connection, body.settings, pool, options, pool.warnings)

        return write_once(service.store, attempt, write)

    return await start(service, await run_in_threadpool(accept), wait)


@router.post("/pools/{pool_id}/selections", **STARTS_A_JOB, openapi_extra=json_body(SelectionOptions, {"size": 2}))
async def select_from_pool(service: Running, pool_id: Id, body: Received, wait: Wait) -> Response:
    """Pick from the pool as it is now. Labels that arrive later do not change this job."""
    return await start_on_pool(service, pool_id, body, wait, SelectionOptions, request_selection)
