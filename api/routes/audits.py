"""The route that starts an audit."""

from fastapi import APIRouter, Response

from entropick.api.bodies import Received
from entropick.api.context import Id, Running
from entropick.api.openapi import json_body
from entropick.api.waiting import STARTS_A_JOB, Wait, start_on_pool
from entropick.services.audit.requests import request_audit
from entropick.services.options import AuditOptions

router = APIRouter(prefix="/v1", tags=["audits"])


@router.post("/pools/{pool_id}/audits", **STARTS_A_JOB, openapi_extra=json_body(AuditOptions, {"size": 20}))
async def audit(service: Running, pool_id: Id, body: Received, wait: Wait) -> Response:
    """Rank the labeled items by how likely their label is wrong, and list groups of near-duplicates."""
    return await start_on_pool(service, pool_id, body, wait, AuditOptions, request_audit)
