"""Labels, and the people who give them."""

from typing import Annotated

from fastapi import APIRouter, Query

from ...services.labels.agreement import Agreement
from ...services.labels.entries import NewLabels
from ...services.pools import annotators, editing
from ...services.pools.description import Pool
from .. import lanes
from ..bodies import Received
from ..context import Id, Running
from ..openapi import json_body
from ..requests import HistoryQuery

router = APIRouter(prefix="/v1/pools/{pool_id}", tags=["labels"])


@router.put("/labels", openapi_extra=json_body(NewLabels, {"labels": [{"id": "e", "label": "billing"}]}))
@lanes.EDITS
def set_labels(service: Running, pool_id: Id, body: Received) -> Pool:
    """A labeled candidate moves to `train`. Each named annotator has one answer, and null takes that one back."""
    return editing.set_labels(service.store, pool_id, body.parsed(NewLabels))


@router.post("/release", status_code=204)
@lanes.EDITS
def release_batches(service: Running, pool_id: Id, holder: annotators.Holder) -> None:
    """End everything that is reserved for one annotator, or only at one desk. Checks that were drawn for them stay."""
    annotators.release_batches(service.store, pool_id, holder)


@router.get("/history")
def list_history(service: Running, pool_id: Id, query: Annotated[HistoryQuery, Query()]) -> annotators.History:
    """The changes to labels, and with `edits` to texts, the newest first."""
    return annotators.list_history(service.store, pool_id, query, query.limit, query.cursor)


@router.get("/agreement")
def get_agreement(service: Running, pool_id: Id) -> Agreement:
    """How many items each annotator has answered, and how far they agree."""
    return annotators.get_agreement(service.store, pool_id)
