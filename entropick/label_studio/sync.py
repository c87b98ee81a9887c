"""Mirror a project into a pool, select, and make Label Studio show the picks first.

Nothing is kept on disk. After a restart, the pool is found by its name, and all tasks are read again.
"""

import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from xxhash import xxh32_hexdigest

from entropick.client import Client, Pool, Selection, ServiceError
from entropick.label_studio.project import UNCERTAINTY_SAMPLING, Json, Project
from entropick.services.items import LabelValue, as_list
from entropick.services.tables.tools.label_studio import LabelConfig, parse_config

TASK_FIELDS = ("id", "data", "annotations", "created_at", "updated_at")
# A change may be committed after a later one was read, so each poll looks back this far.
LOOK_BACK = timedelta(seconds=30)


@dataclass(frozen=True)
class SyncResult:
    pool: Json  # as the service describes it
    selection: Selection | None  # None if the batch on show is still good


@dataclass
class Connector:
    project: Project
    client: Client
    request: dict[str, Any]  # the selection's fields
    suggest: bool = False
    pool_id: str | None = None
    _items: dict[int, str] = field(default_factory=dict)  # by task id
    _annotated: set[int] = field(default_factory=set)  # skips too
    _read_until: datetime | None = None
    _batch: list[int] = field(default_factory=list)
    _selected_at: int | None = None  # the pool's version

    def sync(self) -> SyncResult:
        project = self.project.read()
        config = parse_config(project["label_config"])
        pool = self._pool(project, config)
        described = self._mirror(pool, project["label_config"])
        open_tasks = [task for task in self._batch if task in self._items and task not in self._annotated]
        # The next batch is made when half of this one is done, so that annotators never run out.
        if 2 * len(open_tasks) > len(self._batch) or (described["version"] == self._selected_at and not self._batch):
            return SyncResult(described, None)

        tasks = {item_id: task for task, item_id in self._items.items() if task not in self._annotated}
        others = [item.id for item in pool.items() if item.split == "candidate" and item.id not in tasks]
        selection = pool.select(purpose="find" if "target" in self.request else "label", exclude=others, **self.request)
        ranked = [
            (tasks[pick.id], self._pre_label(config, pick.predicted_label))
            for pick in selection.result.items
            if pick.id in tasks  # A webhook may have added other items meanwhile.
        ]
        version = f"entropick-{described['version']}-{xxh32_hexdigest(repr(ranked).encode())}"
        if ranked and (project["model_version"], project["sampling"]) != (version, UNCERTAINTY_SAMPLING):
            if self.suggest and not project["show_collab_predictions"]:
                self.project.change(show_collab_predictions=True)
            self.project.show_first(version, ranked)
        self._batch, self._selected_at = [task for task, _ in ranked], described["version"]
        return SyncResult(described, selection)

    def _pre_label(self, config: LabelConfig, label: LabelValue | None) -> list[Json]:
        chosen = config.choices_among(as_list(label)) if self.suggest and label else []
        return config.suggestion(chosen if config.is_multiple else chosen[:1])

    def _pool(self, project: Json, config: LabelConfig) -> Pool:
        if self.pool_id:
            return self.client.pool(self.pool_id)
        # With its time of creation, because project numbers repeat across Label Studios.
        name = f"Label Studio project {project['id']}, created {project['created_at']}"
        pool = next((pool for pool in self.client.pools() if pool.info.name == name), None)
        pool = pool or self.client.create_pool([], name=name, multi_label=config.is_multiple)
        self.pool_id = pool.id
        return pool

    def _mirror(self, pool: Pool, label_config: str) -> Json:
        def send(**body: Any) -> Json:
            path = f"/v1/pools/{pool.id}/label-studio/tasks"
            return self.client.request("PUT", path, json={"label_config": label_config, **body}).json()

        latest, started = self._read_until, time.monotonic()
        changed_after = (latest - LOOK_BACK).strftime("%Y-%m-%dT%H:%M:%S.%fZ") if latest else None
        for tasks in self.project.task_pages(changed_after):
            answer = send(tasks=[{name: task[name] for name in TASK_FIELDS} for task in tasks])
            self._items |= {int(task): item_id for task, item_id in answer["item_ids"].items()}
            self._annotated -= {task["id"] for task in tasks}
            self._annotated |= {task["id"] for task in tasks if task["annotations"]}
            changes = [datetime.fromisoformat(task["updated_at"]) for task in tasks]
            latest = max(filter(None, [latest, *changes]), default=None)
        task_ids_now = self.project.task_ids()
        if task_ids_now is None:
            raise ServiceError("unreachable", "The project's tasks changed while they were read. Sync again.")
        # A task that paging hid is found by reading everything again next time.
        complete = task_ids_now <= self._items.keys()
        # A task on an early page may have changed while the later ones were read.
        if not complete or latest != self._read_until:
            self._read_until = latest - timedelta(seconds=time.monotonic() - started) if latest and complete else None
        self._items = {task: item_id for task, item_id in self._items.items() if task in task_ids_now}
        return send(tasks=[], task_ids=sorted(task_ids_now))["pool"]
