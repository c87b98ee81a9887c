"""Pools, their items and their labels."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from sqlalchemy import Connection

from entropick.api.bodies import Received, validate
from entropick.api.context import Cursor, Id, Limit, Running, paged
from entropick.api.downloads import download, downloads
from entropick.api.openapi import EXAMPLE_ITEMS, json_body
from entropick.api.schemas import answers, requests
from entropick.services.items import Strict
from entropick.services.pool_export import export_pool
from entropick.services.store import items, pools, rounds
from entropick.services.store.idempotency import write_once
from entropick.services.store.ingest import add_items, upload_pool
from entropick.services.store.labels import put_labels
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import open_table

router = APIRouter(prefix="/v1/pools", tags=["pools"])


class NewPoolOptions(requests.PoolFields, TableOptions):
    pass


@router.post(
    "",
    status_code=201,
    response_model=answers.Pool,
    openapi_extra=json_body(requests.NewPool, {"name": "tickets", "items": EXAMPLE_ITEMS}, or_table=True),
)
def create_pool(service: Running, body: Received, query: Annotated[NewPoolOptions, Query()], response: Response) -> Any:
    """Store items from JSON, or from a table sent as the body or as the multipart field `file`."""
    attempt = body.attempt()
    options = validate(NewPoolOptions, query.model_dump() | body.form)
    with open_table(body.upload, options, body.settings) as table:
        given = options.model_dump(include={"name", "classes"}, exclude_none=True)
        fields = validate(requests.PoolFields, table.origin | given | table.fields)
        pool = upload_pool(service.store, attempt, fields.name, fields.classes, table)
    response.headers["Location"] = f"/v1/pools/{pool['id']}"
    return pool


@router.get("", response_model=answers.PoolPage)
def list_pools(service: Running, limit: Limit = 100, cursor: Cursor = None) -> Any:
    """The newest first."""
    with service.store.read() as connection:
        found, next_cursor = paged(pools.page(connection, limit + 1, cursor), limit, lambda pool: pool.key)
    return {"pools": [pool.describe() for pool in found], "next_cursor": next_cursor}


@router.get("/{pool_id}", response_model=answers.Pool)
def get_pool(service: Running, pool_id: Id) -> Any:
    with service.store.read() as connection:
        return pools.get(connection, pool_id).describe()


@router.delete("/{pool_id}", status_code=204)
def delete_pool(service: Running, pool_id: Id) -> None:
    """Its items, labels, jobs and models go with it."""
    pools.remove(service.store, pool_id)


@router.post(
    "/{pool_id}/items",
    response_model=answers.Pool,
    openapi_extra=json_body(requests.NewItems, {"items": [{"text": "Can I pay by invoice?"}]}, or_table=True),
)
def append_items(service: Running, pool_id: Id, body: Received, query: Annotated[TableOptions, Query()]) -> Any:
    attempt = body.attempt()
    with open_table(body.upload, validate(TableOptions, query.model_dump() | body.form), body.settings) as table:
        validate(Strict, table.fields)

        def write(connection: Connection) -> dict[str, Any]:
            pool = pools.get(connection, pool_id, lock=True)
            return add_items(connection, pool, table.items, table.notices).describe()

        return write_once(service.store, attempt, write)


@router.get("/{pool_id}/items", response_model=answers.ItemPage)
def list_items(service: Running, pool_id: Id, limit: Limit = 100, cursor: Cursor = None) -> Any:
    """In the order in which they came, with their current labels."""
    with service.store.read() as connection:
        pool = pools.get(connection, pool_id)
        positions, next_cursor = paged(range(cursor or 0, pool.item_count), limit, lambda position: position + 1)
        return {"items": items.describe(connection, pool, pool.version, positions), "next_cursor": next_cursor}


@router.get("/{pool_id}/export", **downloads("jsonl", "csv"))
def download_pool(service: Running, pool_id: Id, format: answers.PoolFormat = "jsonl") -> Response:
    """Every item with its label. As `jsonl`, the file uploads as the same pool. `csv` is for spreadsheets."""
    with service.store.read() as connection:
        pool = pools.get(connection, pool_id)
    return download(pool.id, format, export_pool(service.store, pool, format))


@router.put(
    "/{pool_id}/labels",
    response_model=answers.Pool,
    openapi_extra=json_body(requests.NewLabels, {"labels": [{"id": "e", "label": "billing"}]}),
)
def set_labels(service: Running, pool_id: Id, body: Received) -> Any:
    """A labeled candidate moves to `train`. Null takes a label back."""
    labels = body.parsed(requests.NewLabels).labels
    with service.store.write() as connection:
        return put_labels(connection, pools.get(connection, pool_id, lock=True), labels).describe()


@router.get("/{pool_id}/rounds", response_model=answers.Rounds)
def list_rounds(service: Running, pool_id: Id) -> Any:
    """How the labeling stood at each version that a selection for purpose `label` saw, the oldest first."""
    with service.store.read() as connection:
        return {"rounds": rounds.history(connection, pools.get(connection, pool_id).key)}
