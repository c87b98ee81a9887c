"""Label Studio's ML backend protocol, and the route through which the connector mirrors a project."""

from fastapi import APIRouter

from ...services.label_studio import backend, updates
from .. import lanes
from ..bodies import Received
from ..context import Id, Running
from ..openapi import json_body

router = APIRouter(prefix="/v1/pools/{pool_id}/label-studio", tags=["label studio"])

CONFIG = (
    '<View><Text name="text" value="$text"/>'
    '<Choices name="label" toName="text"><Choice value="billing"/></Choices></View>'
)
EXAMPLE = {"label_config": CONFIG, "tasks": [{"id": 1, "data": {"text": "I was charged twice"}}]}


@router.get("/health")
@lanes.PROBES
def backend_health(service: Running, pool_id: Id) -> dict[str, str]:
    return {"status": "UP", "model_version": backend.model_version(service.store, pool_id)}


@router.post("/setup")
@lanes.PROBES
def backend_setup(service: Running, pool_id: Id) -> dict[str, str]:
    """The body holds a token of Label Studio's, and is not read."""
    return {"model_version": backend.model_version(service.store, pool_id)}


@router.get("/versions")
@lanes.PROBES
def backend_versions(service: Running, pool_id: Id) -> dict[str, list[str]]:
    return {"versions": [backend.model_version(service.store, pool_id)]}


@router.post("/predict", openapi_extra=json_body(backend.ProjectTasks, EXAMPLE))
@lanes.PREDICTIONS
def backend_predict(service: Running, pool_id: Id, body: Received) -> backend.PreLabels:
    """One result for each task, from the pool's latest model. An evaluation's models are never used."""
    return backend.pre_label(service.store, pool_id, body.parsed(backend.ProjectTasks))


@router.post("/webhook", openapi_extra=json_body(updates.Event, {"action": "START_TRAINING"}))
@lanes.WEBHOOKS
def backend_webhook(service: Running, pool_id: Id, body: Received) -> dict[str, str | None]:
    """Mirrors tasks and annotations, and trains a new model as the labels grow."""
    return {"job_id": updates.receive_webhook(service.store, service.queue, pool_id, body.parsed(updates.Event))}


@router.put("/tasks", openapi_extra=json_body(updates.MirroredTasks, EXAMPLE))
@lanes.UPLOADS
def mirror_tasks(service: Running, pool_id: Id, body: Received) -> updates.Mirrored:
    """Tasks as they are now, each with all its annotations."""
    return updates.mirror_tasks(service.store, pool_id, body.parsed(updates.MirroredTasks))
