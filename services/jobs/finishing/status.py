"""How far a pool is from finished: the checks that wait for an answer, and what a completion still leaves open."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from ...finishing.sample import choose_sample, drawn_rows, is_waiting
from ...finishing.sources import SourceCounts
from ...items import LabelValue
from ...store.contents import items, pools, snapshots
from ...store.engine.database import Store
from ...store.labeling import completions, item_states
from .by_hand.checks import load_draws
from .delivery import Delivery


class WaitingCheck(BaseModel):
    id: str
    job_id: str = Field(description="The selection that drew it.")
    annotator: str | None = Field(description="Whom it was drawn for. Anyone may answer it.")


class Checks(BaseModel):
    drawn: int
    answered: int = Field(description="Without those that were edited, deleted or moved to train.")
    waiting: int = Field(description="The rest of those drawn were skipped, edited, deleted or moved to train.")
    items: list[WaitingCheck] = Field(description="The first that are waiting, in the order of their draw.")


class ModelLabel(BaseModel):
    id: str
    label: LabelValue
    confidence: float


class ModelLabels(BaseModel):
    labels: list[ModelLabel]


class Completed(SourceCounts):
    error_bound: float = Field(description="The wrong model labels, at most, as a fraction of the items.")


def get_checks(store: Store, pool_id: str, limit: int) -> Checks:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        snapshot = snapshots.load(connection, pool)
        draws = load_draws(connection, pool, len(snapshot.labels))
        waiting = [(row, draw) for draw in draws for row in draw.rows[is_waiting(snapshot, draw.rows)].tolist()]
        ids = items.column_at(connection, pool.key, "id", [row for row, _ in waiting[:limit]])
    return Checks(
        drawn=len(drawn_rows(draws)),
        answered=sum(len(choose_sample(snapshot, [draw]).answered_rows) for draw in draws),
        waiting=len(waiting),
        items=[
            WaitingCheck(id=item_id, job_id=draw.job_id, annotator=draw.annotator)
            for item_id, (_, draw) in zip(ids, waiting, strict=False)
        ],
    )


def get_model_labels(store: Store, pool_id: str, job_id: str, ids: Sequence[str]) -> ModelLabels:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        job = completions.require(connection, pool, job_id)
        positions = items.positions_of(connection, pool.key, ids)
        states = item_states.states_at(connection, pool.key, pool.version, list(positions.values()))
        open_positions = [position for position, state in states.items() if state.is_open]
        guesses = completions.delivered_at(connection, pool, job, open_positions)
    labels = [
        ModelLabel(id=item_id, label=guess.label, confidence=guess.confidence)
        for item_id, position in positions.items()
        if (guess := guesses.get(position))
    ]
    return ModelLabels(labels=labels)


def count_completed(store: Store, pool_id: str, job_id: str) -> Completed:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        job = completions.require(connection, pool, job_id)
        delivery = Delivery.of(connection, pool, snapshots.load(connection, pool), job)
    return Completed(**dict(delivery.counts), error_bound=delivery.error_bound)
