"""Routes for evaluations."""

from typing import Any

from fastapi import APIRouter, Response

from entropick.api.bodies import Received
from entropick.api.context import Id, Running
from entropick.api.openapi import json_body
from entropick.api.schemas import answers
from entropick.api.waiting import STARTS_A_JOB, Wait, start_on_pool
from entropick.services.evaluation.requests import request_evaluation
from entropick.services.options import EvaluationOptions
from entropick.services.text.vector_files import installed

router = APIRouter(prefix="/v1", tags=["evaluations"])

EXAMPLE = {"strategies": ["auto"], "simulate": True, "successor": {"kind": "linear"}}


@router.post("/pools/{pool_id}/evaluations", **STARTS_A_JOB, openapi_extra=json_body(EvaluationOptions, EXAMPLE))
async def evaluate(service: Running, pool_id: Id, body: Received, wait: Wait) -> Response:
    """For each strategy and size: select, reveal the picks' labels, train a successor on them, and measure it."""
    return await start_on_pool(service, pool_id, body, wait, EvaluationOptions, request_evaluation)


@router.get("/vectors", response_model=answers.VectorFiles)
def list_vectors(service: Running) -> Any:
    """The installed vector files, which `successor.embedding` may name."""
    return {"vectors": sorted(installed(service.store.settings))}
