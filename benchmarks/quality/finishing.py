"""How much of a pool people must read to finish it, with at most 5% wrong at 95% confidence.

Every step is a real job, which runs in this process.
"""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from benchmarks.datasets import as_jsonl, load
from benchmarks.pools import ENCODER, open_store, run_job
from benchmarks.quality import NamedRuns
from benchmarks.quality.own_model import TEXTS, with_names
from entropick.services.finishing.goal import Goal
from entropick.services.jobs.finishing.by_hand.completion import CompletionJob
from entropick.services.jobs.finishing.export import export_completed
from entropick.services.jobs.finishing.progress import PoolProgress
from entropick.services.jobs.kind import JobKind
from entropick.services.jobs.selection.job import SelectionJob
from entropick.services.labels.entries import NewLabels
from entropick.services.pools import editing
from entropick.services.pools.uploads import NewPoolOptions, create_pool
from entropick.services.store.engine.database import Store
from entropick.services.tables.export_formats import ExportOptions
from entropick.services.tables.reader import Upload

ROUND, MAX_ERROR = 100, 0.05
RANDOM_LABELS, CHECKS, FIRST_PICKS, BUDGET = 500, 300, 200, 500


class Project:
    """One pool, and a person who knows every label."""

    def __init__(
        self, store: Store, items: list[dict], seed: int, model: dict[str, str], *, named: bool = True
    ) -> None:
        self.store, self.seed, self.model = store, seed, model
        self.truth = {item["id"]: item["label"] for item in items}
        upload = Upload(io.BytesIO(as_jsonl([{"id": item["id"], "text": item["text"]} for item in items])))
        classes = sorted(set(self.truth.values())) if named else None
        self.pool_id = create_pool(store, upload, NewPoolOptions(classes=classes)).id

    def run(self, kind: type[JobKind], **request: Any) -> tuple[str, Any]:
        fields: BaseModel = kind.request_type.model_validate(request)
        return run_job(self.store, kind, self.pool_id, fields)

    def save(self, labels: dict[str, str], annotator: str | None = None, **fields: Any) -> None:
        entries = [{"id": item_id, "label": label, **fields} for item_id, label in labels.items()]
        request = NewLabels.model_validate({"labels": entries, "annotator": annotator})
        editing.set_labels(self.store, self.pool_id, request)

    def label(self, size: int, **request: Any) -> Any:
        _, selection = self.run(SelectionJob, size=size, seed=self.seed, **request)
        self.save({item_id: self.truth[item_id] for item_id in selection.ids})
        return selection

    def run_loop(self) -> list[PoolProgress]:
        """Answer batches until the pool is done, and return the progress that came with each."""
        reports: list[PoolProgress] = []
        while not (reports and reports[-1].done):
            reports.append(self.label(ROUND, purpose="finish", model=self.model).progress)
        return reports

    def finish(self) -> dict:
        """Run the loop to its end, and hold each batch's forecast against the answers that were really left."""
        *earlier, last = self.run_loop()
        left = np.array([last.answers - report.answers for report in earlier])  # (batches,)
        estimate, low, high = np.array([list(dict(report.answers_left).values()) for report in earlier]).T
        is_late = left <= last.answers / 2
        is_close = np.abs(estimate - left) <= left / 4
        return self.outcome(last.completion) | {
            "bound": 100 * last.error_bound,
            "in range": 100 * np.mean((low <= left) & (left <= high)),
            "late, within a quarter": 100 * is_close[is_late].mean(),
            "late, off by": 100 * np.mean(np.abs(estimate - left)[is_late] / left[is_late]),
        }

    def label_in_rounds(self, size: int) -> None:
        for done in range(0, size, ROUND):
            self.label(min(ROUND, size - done), model=self.model)

    def complete(self) -> tuple[str, Any]:
        return self.run(CompletionJob, model=self.model)

    def exported(self, job_id: str) -> list[dict]:
        lines = export_completed(self.store, self.pool_id, job_id, ExportOptions(format="jsonl")).chunks
        return [json.loads(line) for line in lines]

    def delivered(self, job_id: str) -> dict[str, str]:
        return {row["id"]: row["label"] for row in self.exported(job_id)}

    def outcome(self, job_id: str) -> dict:
        rows = self.exported(job_id)
        editing.delete_pool(self.store, self.pool_id)
        by_model = [row for row in rows if row["source"] == "model"]
        wrong = sum(row["label"] != self.truth[row["id"]] for row in by_model) / len(rows)
        return {
            "read": 100 - 100 * len(by_model) / len(rows),
            "wrong": 100 * wrong,
            "broken": 100 * (wrong > MAX_ERROR),
        }


class Finishing:
    """`variant` is a set's name, with `+whole` for all of its texts."""

    def __init__(self, data: Path, work: Path, variant: str) -> None:
        name, _, self.twist = variant.partition("+")
        self.items = with_names(load(data, name))[: None if self.twist else TEXTS]
        self.store = open_store(work, encoder=False)

    def _project(self, seed: int, **model: str) -> Project:
        self.store.settings.encoders = model.get("encoder", "")
        return Project(self.store, self.items, seed, model)

    def with_random_labels(self, seed: int) -> dict:
        project = self._project(seed, kind="linear")
        project.label(RANDOM_LABELS, strategy="random")
        project.label(CHECKS, purpose="check")
        return project.outcome(project.complete()[0])

    def as_advised(self, seed: int) -> dict:
        project = self._project(seed)
        project.label_in_rounds(FIRST_PICKS)
        while True:
            job_id, completion = project.complete()
            advice = completion.advice
            if advice.action in ("label_open", "done"):
                return project.outcome(job_id)
            if advice.action == "more_checks":
                project.label(advice.labels, purpose="check")
            elif advice.checks_needed:
                project.label_in_rounds(advice.labels)
            else:
                project.label(advice.labels, completion=job_id)

    def within_budget(self, seed: int) -> dict:
        project = self._project(seed)
        editing.change_pool(self.store, project.pool_id, editing.PoolChanges(goal=Goal(max_answers=BUDGET)), None)
        return project.finish()

    def runs(self, seed: int) -> NamedRuns:
        yield "loop", lambda: self._project(seed).finish()


class WithEncoder(Finishing):
    def runs(self, seed: int) -> NamedRuns:
        yield "loop, MiniLM", lambda: self._project(seed, encoder=ENCODER).finish()


class WithinBudget(Finishing):
    def runs(self, seed: int) -> NamedRuns:
        yield f"{BUDGET} answers", lambda: self.within_budget(seed)


class ByHand(Finishing):
    def runs(self, seed: int) -> NamedRuns:
        yield "advice", lambda: self.as_advised(seed)
        yield "random, TF-IDF", lambda: self.with_random_labels(seed)
