"""Labels, and the people who give them."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from ...services.errors import validate_request
from ...services.labels.agreement import Agreement
from ...services.labels.entries import NewLabels
from ...services.members import answering, reading, rights
from ...services.pools import annotators, editing
from ...services.pools.annotators import Holder
from ...services.pools.description import Pool
from .. import lanes
from ..access import Caller, open_to, open_to_members
from ..bodies import Received
from ..context import Id, Running
from ..openapi import json_body
from ..requests import HistoryQuery

router = APIRouter(prefix="/v1/pools/{pool_id}", tags=["labels"])


@router.put("/labels", openapi_extra=json_body(NewLabels, {"labels": [{"id": "e", "label": "billing"}]}))
@open_to_members
@lanes.EDITS
def set_labels(service: Running, member: Caller, pool_id: Id, body: Received) -> Pool:
    """Save answers, skips, final labels or suggestions. Each named annotator has one answer, which null takes back."""
    if member:
        return answering.set_labels(service.store, member, body.parsed(NewLabels))
    return editing.set_labels(service.store, pool_id, body.parsed(NewLabels))


class _Release(BaseModel):
    """Programs know this route's faults by names such as `body.annotator`."""

    body: Holder


@router.post("/release", status_code=204, openapi_extra=json_body(Holder, {"annotator": "first"}))
@open_to_members
@lanes.EDITS
def release_batches(service: Running, member: Caller, pool_id: Id, body: Received) -> None:
    """Release the batches held for one annotator, or only those at one desk. Checks that were drawn for them stay."""
    if member:
        holder = rights.under_own_name(member, Holder, body.json())
    else:
        holder = validate_request(_Release, {"body": body.json()}).body
    annotators.release_batches(service.store, pool_id, holder)


@router.get("/history")
@open_to_members
def list_history(
    service: Running, member: Caller, pool_id: Id, query: Annotated[HistoryQuery, Query()]
) -> annotators.History:
    """The changes to labels, and with `edits` to texts, the newest first."""
    if member:
        return reading.list_history(service.store, member, query, query.limit, query.cursor)
    return annotators.list_history(service.store, pool_id, query, query.limit, query.cursor)


@router.get("/agreement")
@open_to("reviewer")
def get_agreement(service: Running, pool_id: Id) -> Agreement:
    """How many items each annotator has answered, and how far they agree."""
    return annotators.get_agreement(service.store, pool_id)
