"""How far the search for one class has come, from the batches of purpose find and the labels as they are."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...finding.evidence import NO_BATCH, Evidence, SearchBatch, evidence_of
from ...finding.recall import Recall, judge_recall
from ...items import Split
from ...store.contents import items
from ...store.contents.pools import PoolRecord
from ...store.labeling import class_history, draws
from ...store.work import jobs

USUAL_RECALL = USUAL_CONFIDENCE = 0.95


class SearchProgress(Recall):
    label: str = Field(description="The class that is looked for.")


class _LastBatch(BaseModel):
    """The part of a selection's result that says what it aimed for."""

    recall: Recall


@dataclass(frozen=True)
class ClassSearch:
    is_found: np.ndarray  # (items,) bool
    is_unread: np.ndarray  # (items,) bool
    evidence: Evidence
    last_job_id: str | None
    was_reset_by_merge: bool

    @classmethod
    def load(
        cls, connection: Connection, pool: PoolRecord, snapshot: Snapshot, target: str, before_job_key: float = math.inf
    ) -> Self:
        number = pool.classes.require(target)
        stored = draws.of_pool(connection, pool, draws.FIND, target=number)
        earlier = [draw for draw in stored if draw.has_succeeded and draw.job_key < before_job_key]
        earlier.sort(key=lambda draw: (draw.pool_version, draw.job_key))
        # A batch from before a merge looked for only a part of what the class is now.
        merged_in = class_history.last_merge_into(connection, pool, number)
        since_merge = [draw for draw in earlier if draw.pool_version >= merged_in]

        is_unread = snapshot.has_split(Split.CANDIDATE)
        edited_in = items.text_versions(connection, pool.key, len(is_unread))
        batches, last_chance = _search_batches(since_merge, is_unread, edited_in)
        periods = class_history.periods_in_class(connection, pool, number)
        has_class = snapshot.has_class(target) if target in snapshot.classes else False
        return cls(
            is_found=has_class & snapshot.has_split(Split.TRAIN, Split.VALIDATION),
            is_unread=is_unread,
            evidence=evidence_of(snapshot, batches, periods, edited_in, last_chance),
            last_job_id=earlier[-1].job_id if earlier else None,
            was_reset_by_merge=bool(earlier) and not since_merge,
        )

    def judge(self, recall: float, confidence: float) -> Recall:
        return judge_recall(self.evidence, int(self.is_found.sum()), int(self.is_unread.sum()), recall, confidence)


def _search_batches(
    stored: list[draws.StoredDraw], is_unread: np.ndarray, edited_in: np.ndarray
) -> tuple[list[SearchBatch], np.ndarray]:
    """Also return, for each item, the last of the batches that could have held it."""
    last_edit = edited_in[is_unread].max(initial=0)
    batches, last_chance = [], np.full(len(is_unread), NO_BATCH)
    for number, draw in enumerate(stored):
        eligible = draw.eligible(len(is_unread))
        last_chance[eligible] = number
        is_fair = draw.pool_version >= last_edit and not (is_unread & ~eligible).any()
        batches.append(SearchBatch(draw.rows, draw.pool_version, int(eligible.sum()), is_fair))
    return batches, last_chance


def search_progress(connection: Connection, pool: PoolRecord, snapshot: Snapshot) -> SearchProgress | None:
    """Judge the search for the pool's target by the recall that its last batch asked for."""
    target = pool.classes.target
    if target is None:
        return None
    search = ClassSearch.load(connection, pool, snapshot, target)
    last = search.last_job_id and jobs.read_result(connection, jobs.get(connection, search.last_job_id), _LastBatch)
    goal = (last.recall.target, last.recall.confidence) if last else (USUAL_RECALL, USUAL_CONFIDENCE)
    return SearchProgress(**dict(search.judge(*goal)), label=target)
