"""Apply a project's events, from a webhook or from the connector, to its pool."""

from pydantic import BaseModel, Field

from ..errors import BusyError, InvalidError
from ..jobs.queue import Queue
from ..jobs.selection.job import SelectionJob
from ..jobs.selection.request import SelectionOptions
from ..jobs.starting import start_unless_queued
from ..pools.description import Pool, describe
from ..store.contents import pools
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.work import jobs
from ..tables.tools.label_studio import Annotation, Number, Task, parse_config
from .backend import ProjectTasks, served_model
from .mirror import Mirror

CHANGES = ("TASKS_CREATED", "ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_CREATED")
HANDLED_ACTIONS = (*CHANGES, "TASKS_DELETED", "ANNOTATIONS_DELETED", "START_TRAINING")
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

    def tasks_with_annotations(self) -> list[Task]:
        tasks = self.tasks + (self.task if isinstance(self.task, list) else [self.task])
        by_id = {task.id: task for task in tasks}
        for annotation in self.annotation if isinstance(self.annotation, list) else [self.annotation]:
            task = tasks[0] if len(tasks) == 1 else by_id.get(annotation.task)
            if task is None:
                detail = f"Annotation {annotation.id} came without its task."
                raise InvalidError("invalid_request", detail, annotation=annotation.id)
            task.annotations.append(annotation)
        return tasks


class MirroredTasks(ProjectTasks):
    task_ids: list[Number] | None = Field(
        default=None, description="All of the project's. Any other counts as deleted."
    )


class Mirrored(BaseModel):
    pool: Pool
    item_ids: dict[int, str] = Field(description="By task id.")


def mirror_tasks(store: Store, pool_id: str, request: MirroredTasks) -> Mirrored:
    config = parse_config(request.label_config)
    with pools.editing(store, pool_id, long_wait=True) as edit:
        mirror = Mirror(edit)
        item_ids = mirror.record_tasks(request.tasks, config, are_current=True)
        if request.task_ids is not None:
            mirror.keep_only(request.task_ids)
        mirror.finish()
    return Mirrored(pool=describe(edit.pool), item_ids=item_ids)


def receive_webhook(store: Store, queue: Queue, pool_id: str, event: Event) -> str | None:
    """Store a webhook's event. If that starts a job to train a newer model, return the job's id."""
    pool = _store_event(store, pool_id, event)
    if pool is None or not _should_train(store, pool, was_asked=event.action == "START_TRAINING"):
        return None
    try:
        return start_unless_queued(store, queue, SelectionJob, pool_id, SelectionOptions(size=1, purpose="label"))
    except (BusyError, InvalidError):  # The labels are stored, so the webhook has done its work.
        return None


def _store_event(store: Store, pool_id: str, event: Event) -> PoolRecord | None:
    # Label Studio does not send a refused event again, so this waits long for the database.
    with pools.editing(store, pool_id, long_wait=True) as edit:
        if event.action not in HANDLED_ACTIONS:
            return None
        mirror = Mirror(edit)
        if event.action == "TASKS_DELETED":
            mirror.delete_tasks([task.id for task in event.tasks if task.id is not None])
        elif event.action == "ANNOTATIONS_DELETED":
            mirror.delete_annotations([annotation.id for annotation in event.annotations])
        elif event.action in CHANGES:
            tasks = event.tasks_with_annotations()
            mirror.record_tasks(tasks, parse_config(event.project.label_config or ""), are_current=False)
        mirror.finish()
    return edit.pool


def _should_train(store: Store, pool: PoolRecord, *, was_asked: bool) -> bool:
    with store.read() as connection:
        model = served_model(connection, pool.id)
        has_queued_job = bool(jobs.page(connection, 1, None, pool.id, "queued"))
    labels_learned = model.train_items + model.validation_items if model else 0
    label_counts = [count for count in pool.classes.label_counts() if count]
    has_grown = sum(label_counts) > RETRAIN_GROWTH * labels_learned
    has_two_labels = len(label_counts) >= 2
    return (was_asked or has_grown) and has_two_labels and not has_queued_job
