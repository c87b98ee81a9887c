"""Entropick as Label Studio's ML backend."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection

from entropick.services.errors import BusyError, InvalidError
from entropick.services.items import as_text
from entropick.services.options import SelectionOptions
from entropick.services.scoring.predictions import predict_new
from entropick.services.selection.requests import request_selection
from entropick.services.settings import Settings
from entropick.services.store import jobs, models, pools
from entropick.services.store.classes import fold
from entropick.services.store.database import Store
from entropick.services.store.pools import Pool
from entropick.services.store.schema import tool_annotations, tool_tasks
from entropick.services.tools.label_studio import Annotation, LabelConfig, Number, Task, parse_config
from entropick.services.tools.mirror import Mirror

NO_MODEL = "entropick-no-model"
# A webhook trains a new model once the labels have grown by this factor.
RETRAIN_GROWTH = 1.1


class _Deleted(BaseModel):
    id: Number


class _TaskAnnotation(Annotation):
    task: Number | None = None


class _Project(BaseModel):
    label_config: str | None = None


class Event(BaseModel):
    """A webhook. Bulk events hold lists under the singular keys."""

    action: str
    project: _Project = _Project()
    task: Task | list[Task] = []
    tasks: list[Task] = []
    annotation: _TaskAnnotation | list[_TaskAnnotation] = []
    annotations: list[_Deleted] = []


def model_version(connection: Connection, pool: Pool) -> str:
    latest = models.latest(connection, pool.key)
    return NO_MODEL if latest is None else latest.id


def pre_labels(store: Store, pool_id: str, tasks: Sequence[Task], config: LabelConfig) -> list[Any]:
    """One result for each task: the likeliest of the project's own choices, or an empty list."""
    with store.read() as connection:
        model = models.find(connection, model_version(connection, pools.get(connection, pool_id)))
    choices = {fold(choice): choice for choice in config.choices}
    texts = [as_text(task.data.get(config.text_key)) for task in tasks]
    if model is None:
        return [[] for _ in tasks]
    readable = [
        text.encode(errors="replace").decode()[: store.settings.max_text_chars] if isinstance(text, str) else ""
        for text in texts
    ]
    results: list[Any] = []
    for text, prediction in zip(readable, predict_new(model, store.settings, readable), strict=True):
        offered = {
            choices[fold(name)]: p for name, p in prediction["probabilities"].items() if p and fold(name) in choices
        }
        label = max(offered, key=offered.__getitem__, default=None)
        suggested = (
            label
            and text.strip()
            and {"model_version": model.id, "score": offered[label], "result": config.suggestion(label)}
        )
        results.append(suggested or [])
    return results


def receive(connection: Connection, settings: Settings, pool: Pool, event: Event) -> str | None:
    """Apply a webhook to a locked pool. Returns the id of a job that it starts, to train a newer model."""
    mirror = Mirror(connection, pool)
    if event.action == "TASKS_DELETED":
        mirror.bury(tool_tasks, [task.id for task in event.tasks if task.id is not None])
    elif event.action == "ANNOTATIONS_DELETED":
        mirror.bury(tool_annotations, [annotation.id for annotation in event.annotations])
    elif event.action in ("TASKS_CREATED", "ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_CREATED"):
        tasks = event.tasks + (event.task if isinstance(event.task, list) else [event.task])
        by_id = {task.id: task for task in tasks}
        for annotation in event.annotation if isinstance(event.annotation, list) else [event.annotation]:
            if (task := by_id.get(annotation.task) or (tasks[0] if len(tasks) == 1 else None)) is None:
                raise InvalidError("invalid_request", f"Annotation {annotation.id} came without its task.")
            task.annotations.append(annotation)
        mirror.see(tasks, parse_config(event.project.label_config or ""), current=False)
    elif event.action != "START_TRAINING":
        return None
    pool = mirror.close()
    latest = models.latest(connection, pool.key)
    learned = latest.metrics["train_items"] + latest.metrics["validation_items"] if latest else 0
    due = event.action == "START_TRAINING" or sum(pool.class_counts) > RETRAIN_GROWTH * learned
    if not due or sum(map(bool, pool.class_counts)) < 2 or jobs.page(connection, 1, None, pool.id, "queued"):
        return None
    try:
        return request_selection(connection, settings, pool, SelectionOptions(size=1, purpose="label"))
    except (BusyError, InvalidError):  # a webhook is never sent again, so its labels are stored all the same
        return None
