"""Label Studio's ML backend protocol, and the route through which the connector mirrors a project."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from entropick.api.bodies import Received
from entropick.api.context import Id, Running
from entropick.api.openapi import json_body
from entropick.api.schemas import answers
from entropick.api.waiting import read_job
from entropick.services.store import pools
from entropick.services.tools import backend
from entropick.services.tools.label_studio import Number, Task, parse_config
from entropick.services.tools.mirror import Mirror

router = APIRouter(prefix="/v1/pools/{pool_id}/label-studio", tags=["label studio"])

CONFIG = (
    '<View><Text name="text" value="$text"/>'
    '<Choices name="label" toName="text"><Choice value="billing"/></Choices></View>'
)
EXAMPLE = {"label_config": CONFIG, "tasks": [{"id": 1, "data": {"text": "I was charged twice"}}]}


class ProjectTasks(BaseModel):
    label_config: str
    tasks: list[Task] = Field(fail_fast=True)


class MirroredTasks(ProjectTasks):
    task_ids: list[Number] | None = Field(
        default=None, description="All of the project's. Any other counts as deleted."
    )


class Mirrored(BaseModel):
    pool: answers.Pool
    item_ids: dict[int, str] = Field(description="By task id.")


def _version(service: Running, pool_id: Id) -> str:
    with service.store.read() as connection:
        return backend.model_version(connection, pools.get(connection, pool_id))


@router.get("/health")
def backend_health(service: Running, pool_id: Id) -> dict[str, str]:
    return {"status": "UP", "model_version": _version(service, pool_id)}


@router.post("/setup")
def backend_setup(service: Running, pool_id: Id) -> dict[str, str]:
    """The body holds a token of Label Studio's, and is not read."""
    return {"model_version": _version(service, pool_id)}


@router.get("/versions")
def backend_versions(service: Running, pool_id: Id) -> dict[str, list[str]]:
    return {"versions": [_version(service, pool_id)]}


@router.post("/predict", openapi_extra=json_body(ProjectTasks, EXAMPLE))
def backend_predict(service: Running, pool_id: Id, body: Received) -> dict[str, list[Any]]:
    """One result for each task, from the pool's latest model."""
    request = body.parsed(ProjectTasks)
    return {"results": backend.pre_labels(service.store, pool_id, request.tasks, parse_config(request.label_config))}


@router.post("/webhook", openapi_extra=json_body(backend.Event, {"action": "START_TRAINING"}))
def backend_webhook(service: Running, pool_id: Id, body: Received) -> dict[str, str | None]:
    """Mirrors tasks and annotations, and trains a new model as the labels grow."""
    event = body.parsed(backend.Event)
    with service.store.write() as connection:
        job_id = backend.receive(connection, body.settings, pools.get(connection, pool_id, lock=True), event)
    if job_id:
        service.queue.push(read_job(service, job_id, brief=True))
    return {"job_id": job_id}


@router.put("/tasks", response_model=Mirrored, openapi_extra=json_body(MirroredTasks, EXAMPLE))
def mirror_tasks(service: Running, pool_id: Id, body: Received) -> Any:
    """Tasks as they are now, each with all its annotations."""
    request = body.parsed(MirroredTasks)
    with service.store.write() as connection:
        mirror = Mirror(connection, pools.get(connection, pool_id, lock=True))
        item_ids = mirror.see(request.tasks, parse_config(request.label_config), current=True)
        if request.task_ids is not None:
            mirror.keep_only(request.task_ids)
        return {"pool": mirror.close().describe(), "item_ids": item_ids}
