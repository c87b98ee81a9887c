"""Pools and their items."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ...services.jobs.finishing.export import export_completed
from ...services.members import reading
from ...services.pools import editing, export, listing, previews, uploads
from ...services.pools.description import Pool
from ...services.tables.options import TableOptions
from .. import lanes
from ..access import Caller, open_to_members
from ..bodies import Received
from ..context import Cursor, Id, Limit, Running
from ..downloads import downloads, stream
from ..openapi import EXAMPLE_ITEMS, json_body
from ..requests import ExportQuery, ItemQuery, NewItems, NewPool

router = APIRouter(prefix="/v1", tags=["pools"])


@router.post(
    "/pools",
    status_code=201,
    openapi_extra=json_body(NewPool, {"name": "tickets", "items": EXAMPLE_ITEMS}, or_table=True),
)
@lanes.UPLOADS
def create_pool(
    service: Running, body: Received, query: Annotated[uploads.NewPoolOptions, Query()], response: Response
) -> Pool:
    """Store items from JSON, or from a table sent as the body or as the multipart field `file`."""
    pool = uploads.create_pool(service.store, body.upload, body.with_form_fields(query), body.attempt())
    response.headers["Location"] = f"/v1/pools/{pool.id}"
    return pool


@router.get("/pools")
def list_pools(
    service: Running,
    q: Annotated[str | None, Query(max_length=1000, description="Pools whose name holds all these words.")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> listing.PoolPage:
    """The newest first."""
    return listing.list_pools(service.store, limit, cursor, q)


@router.get("/pools/{pool_id}")
@open_to_members
def get_pool(service: Running, member: Caller, pool_id: Id) -> Pool:
    pool = listing.get_pool(service.store, pool_id)
    return reading.as_members_see(pool) if member else pool


@router.patch("/pools/{pool_id}", openapi_extra=json_body(editing.PoolChanges, {"guidelines": "A refund is billing."}))
@lanes.EDITS
def change_pool(service: Running, pool_id: Id, body: Received) -> Pool:
    """Name the pool, or change its guidelines, goal or classes. Old jobs and models keep the names that they had."""
    return editing.change_pool(service.store, pool_id, body.parsed(editing.PoolChanges), body.attempt())


@router.delete("/pools/{pool_id}", status_code=204)
@lanes.EDITS
def delete_pool(service: Running, pool_id: Id) -> None:
    """Its items, labels, jobs and models go with it."""
    editing.delete_pool(service.store, pool_id)


@router.post(
    "/pools/{pool_id}/items",
    openapi_extra=json_body(NewItems, {"items": [{"text": "Can I pay by invoice?"}]}, or_table=True),
)
@lanes.UPLOADS
def append_items(service: Running, pool_id: Id, body: Received, query: Annotated[TableOptions, Query()]) -> Pool:
    """Add items from JSON or from a table, as when a pool is created."""
    return uploads.add_items(service.store, pool_id, body.upload, body.with_form_fields(query), body.attempt())


@router.get("/pools/{pool_id}/items")
@open_to_members
def list_items(service: Running, member: Caller, pool_id: Id, query: Annotated[ItemQuery, Query()]) -> listing.ItemPage:
    """The items that pass all the filters, in the order in which they came, with their current labels.

    A member sees no answers to a text that waits for theirs. An annotator reads only their own texts and answers.
    """
    if member:
        return reading.list_items(service.store, member, query, query.limit, query.cursor)
    return listing.list_items(service.store, pool_id, query, query.limit, query.cursor)


@router.patch(
    "/pools/{pool_id}/items",
    openapi_extra=json_body(editing.ItemChanges, {"items": [{"id": "g", "text": "Where is my invoice?"}]}),
)
@lanes.EDITS
def change_items(service: Running, pool_id: Id, body: Received) -> Pool:
    """Edit texts or meta, or move items to another split. A replaced text is erased."""
    return editing.change_items(service.store, pool_id, body.parsed(editing.ItemChanges), body.attempt())


@router.post("/pools/{pool_id}/items/delete", openapi_extra=json_body(editing.ItemIds, {"ids": ["f"]}))
@lanes.EDITS
def delete_items(service: Running, pool_id: Id, body: Received) -> Pool:
    """Erase items, with their labels and their history."""
    return editing.delete_items(service.store, pool_id, body.parsed(editing.ItemIds), body.attempt())


@router.get("/pools/{pool_id}/export", **downloads("jsonl", "csv", "xlsx", "ris"))
@lanes.DOWNLOADS
def download_pool(service: Running, pool_id: Id, query: Annotated[ExportQuery, Query()]) -> Response:
    """Every item with its label. Without `original`, the file uploads as the same pool."""
    if query.completion is None:
        file = export.export_pool(service.store, pool_id, query)
    else:
        choices = {"guess_open": query.guess_open, "only_added": query.only_added}
        file = export_completed(service.store, pool_id, query.completion, query, **choices)
    return stream(file, count_escapes=query.count_escapes)


@router.get("/pools/{pool_id}/rounds")
def list_rounds(service: Running, pool_id: Id) -> listing.Rounds:
    """How the labeling stood at each version that a selection for purpose `label` saw, the oldest first."""
    return listing.list_rounds(service.store, pool_id)


@router.post("/previews", openapi_extra=json_body(NewItems, {"items": EXAMPLE_ITEMS}, or_table=True))
@lanes.UPLOADS
def preview_table(
    service: Running, body: Received, query: Annotated[previews.PreviewOptions, Query()]
) -> previews.Preview:
    """Show a table's columns and first items, and store nothing. If the items cannot be read, `error` says why."""
    return previews.preview(service.store, body.upload, body.with_form_fields(query))
