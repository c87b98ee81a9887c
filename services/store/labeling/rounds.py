"""A pool's rounds: how the labeling stood at each version that a selection saw."""

import time
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select, update

from ...finishing.intervals import Interval
from ...runtime.cache import Arrays, pack, unpack
from ..engine.statements import insert_if_absent
from ..schema import rounds

Advice = Literal["too_early", "unknown", "keep_labeling", "consider_stopping"]
NO_PREDICTIONS = b""


class Estimate(BaseModel):
    estimated_accuracy: float | None
    estimated_macro_f1: float | None
    estimated_micro_f1: float | None = None
    estimate_items: int = Field(description="How many labels the estimate rests on.")
    estimate_method: Literal["validation", "held_out", "cross_validation"] | None = Field(
        default=None,
        description="Validation items or held-out train labels if there are 100, or else cross-validation.",
    )
    estimate_biased: bool | None = Field(
        description="True if it rests on train labels. Picks are harder than the pool, so it is then mostly too low."
    )
    estimate_note: str


class Stopping(Estimate):
    labels: int
    accuracy: Interval | None = Field(default=None, description="On the check sample, with an exact 95% interval.")
    recall: dict[str, Interval] | None = None
    precision: dict[str, Interval] | None = None
    prediction_change: float | None = Field(
        description="The fraction of up to 2,000 candidates whose guess changed since the last round with fewer labels."
    )
    advice: Advice = Field(
        description="It is `consider_stopping` once more labels would cost more reading than they save on the way to "
        "the pool's goal. It cannot know of a class that was neither declared nor found."
    )
    detail: str


class Round(Stopping):
    pool_version: int
    scorer: str | None
    created_at: datetime


class EarlierRound(NamedTuple):
    pool_version: int
    predictions: Arrays


def record(
    connection: Connection, pool_key: int, version: int, scorer: str, stopping: Stopping, predictions: Arrays
) -> None:
    """Record a round, unless this pool version already has one for this kind of scorer."""
    key = {"pool_key": pool_key, "pool_version": version, "scorer": scorer}
    figures = {"labels": stopping.labels, "summary": stopping.model_dump(), "probe": pack(predictions)}
    insert_if_absent(connection, rounds, **key, **figures, created_at=time.time())


def latest_before(
    connection: Connection, pool_key: int, version: int, scorer: str, most_labels: int
) -> EarlierRound | None:
    """Find the last round before a version that had at most so many labels."""
    query = select(*rounds.c["pool_version", "probe"]).where(
        rounds.c.pool_key == pool_key,
        rounds.c.pool_version < version,
        rounds.c.scorer == scorer,
        rounds.c.labels <= most_labels,
        rounds.c.probe != NO_PREDICTIONS,
    )
    row = connection.execute(query.order_by(rounds.c.pool_version.desc()).limit(1)).first()
    return None if row is None else EarlierRound(row.pool_version, unpack(row.probe))


def drop_predictions_before(connection: Connection, pool_key: int, scorer: str, version: int) -> None:
    """A round's predictions are only kept while a later round may be compared with it. Its figures stay."""
    of_scorer = update(rounds).filter_by(pool_key=pool_key, scorer=scorer)
    older = of_scorer.where(rounds.c.pool_version < version, rounds.c.probe != NO_PREDICTIONS)
    connection.execute(older.values(probe=NO_PREDICTIONS))


def history(connection: Connection, pool_key: int) -> list[Round]:
    query = select(*rounds.c["pool_version", "scorer", "created_at", "summary"]).where(rounds.c.pool_key == pool_key)
    return [
        Round(pool_version=row.pool_version, scorer=row.scorer or None, created_at=row.created_at, **row.summary)
        for row in connection.execute(query.order_by(rounds.c.pool_version, rounds.c.created_at))
    ]
