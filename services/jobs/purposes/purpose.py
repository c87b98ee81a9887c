"""What a purpose is, and the request and the result that all purposes share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from pydantic import BaseModel, Field, model_validator
from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...errors import Notice
from ...items import Annotator, Desk, LabelValue, Name, Split
from ...models.trained import UsedModel
from ...picking.options import PickOptions, Size
from ...picking.profile import Profile
from ...settings import Settings
from ...store.contents.pools import PoolRecord
from ...store.work.jobs import JobRecord, Priority
from ..context import JobContext
from ..exports import RankedItem
from ..kind import Outcome

ANNOTATORS_HOLD_SECONDS = 3600


class BatchOptions(PickOptions):
    # With a share, the job works the size out. A factory keeps this stand-in out of the OpenAPI document.
    size: Size = Field(
        default_factory=lambda: 1, description="How many items to pick. If fewer are left, you get those and a warning."
    )
    share: float | None = Field(
        default=None, gt=0, le=1, description="In place of size: a fraction of the candidates, rounded to at least one."
    )
    exclude: list[Name] = Field(default_factory=list, fail_fast=True, description="Ids that must not be picked.")
    reserve_seconds: float | None = Field(
        default=None, gt=0, le=30 * 86400, description="Hold the picks this long, so that no other selection gets them."
    )
    annotator: Annotator | None = Field(
        default=None, description="Who will label the picks. They are held for an hour, unless reserve_seconds is set."
    )
    desk: Desk = None
    overlap: float = Field(
        default=0,
        ge=0,
        le=1,
        description="The fraction of the batch that is drawn at random from the texts which exactly one other "
        "annotator has answered. Those picks come last, and have no scores.",
    )

    @model_validator(mode="before")
    @classmethod
    def _has_a_size_or_a_share(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        if (fields.get("size") is None) == (fields.get("share") is None):
            raise ValueError("size: give either how many items to pick, or a share of the candidates")
        return {name: value for name, value in fields.items() if (name, value) != ("size", None)}

    @model_validator(mode="after")
    def _overlap_is_for_an_annotator(self) -> Self:
        if self.overlap and self.annotator is None:
            raise ValueError("overlap needs an annotator, whose own answers it leaves out")
        return self

    @property
    def hold_seconds(self) -> float | None:
        return self.reserve_seconds or (ANNOTATORS_HOLD_SECONDS if self.annotator or self.desk else None)

    @property
    def overlap_count(self) -> int:
        return int(self.size * self.overlap + 0.5)


class Pick(RankedItem):
    entropy: float | None = Field(description="In nats, before calibration.")
    predicted_label: LabelValue | None = Field(description="The model's guess. A check has none.")
    confidence: float | None = Field(description="The calibrated probability of that guess.")


class BatchResult(BaseModel):
    ids: list[str] = Field(description="The picks, the best first.")
    items: list[Pick]
    strategy: str = Field(description="The strategy that ran, which is auto's choice if you asked for auto.")
    reason: str
    purpose: str
    seed: int
    pool_version: int
    model: UsedModel | None
    warnings: list[Notice]
    timings: dict[str, float] = Field(description="Seconds in each stage.")
    device: str = Field(description="Where the scores were computed: cpu or cuda.")
    reserved_until: datetime | None
    profile: Profile | None


Options = TypeVar("Options", bound=BatchOptions)


class Purpose(ABC, Generic[Options]):
    """An instance makes one selection. A subclass needs `name`, `summary` and `select`."""

    name: ClassVar[str]
    summary: ClassVar[str]  # It ends a sentence that begins with the purpose's name.
    # Extend these for fields of the purpose's own, which then appear in the API, the flags and the client.
    options_type: ClassVar[type[BatchOptions]] = BatchOptions
    result_type: ClassVar[type[BatchResult]] = BatchResult
    unfit_options: ClassVar[tuple[str, ...]] = ("evaluate",)  # An evaluation must know how to simulate a purpose.
    hides_labels: ClassVar[bool] = False  # A batch's file then lacks the labels that its picks had already.

    def __init__(self, context: JobContext, request: Options) -> None:
        self.context = context
        self.request = self.sized(request, context.snapshot)
        self.was_given_a_share = request.share is not None

    # In the API, before the job is queued

    @classmethod
    def check_request(cls, request: BaseModel) -> None:
        """Raise a `ValueError` for options that do not go with this purpose."""
        for name in cls.unfit_options:
            if getattr(request, name, None):
                raise ValueError(f"purpose {cls.name} {cls.summary}, so leave {name} out")

    @classmethod
    def check_references(cls, request: Options, connection: Connection, pool: PoolRecord) -> None:
        """Refuse a request that names something which the store does not have."""

    @classmethod
    def check(cls, request: Options, snapshot: Snapshot, settings: Settings) -> Priority:
        """Refuse a request that cannot work on this pool."""
        return Priority.INTERACTIVE

    @classmethod
    def sized(cls, request: Options, snapshot: Snapshot) -> Options:
        """Turn a share into the nearest size, which is at least 1."""
        if request.share is None:
            return request
        size = int(request.share * len(cls.pickable_rows(request, snapshot)) + 0.5)
        return request.model_copy(update={"size": max(size, 1), "share": None})

    @classmethod
    def pickable_rows(cls, request: Options, snapshot: Snapshot) -> np.ndarray:
        return snapshot.rows(Split.CANDIDATE)

    # In a worker

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        """Return the steps before `select`. They may hand work to other workers."""
        return []

    @abstractmethod
    def select(self) -> BatchResult: ...

    @cached_property
    def excluded(self) -> dict[str, int]:
        """The rows of the ids in `exclude`."""
        return self.context.rows_of(self.request.exclude)

    @property
    def excluded_rows(self) -> np.ndarray:
        return np.array(list(self.excluded.values()), int)

    def unscored_result(self, rows: np.ndarray, strategy: str, reason: str) -> BatchResult:
        context = self.context
        ids = context.ids_of(rows)
        unscored = {"entropy": None, "predicted_label": None, "confidence": None}
        return BatchResult(
            ids=ids,
            items=[Pick(id=item_id, rank=rank, **unscored) for rank, item_id in enumerate(ids, 1)],
            strategy=strategy,
            reason=reason,
            purpose=self.name,
            seed=self.request.seed,
            pool_version=context.snapshot.version,
            model=None,
            warnings=list(context.checkpoint.upload_warnings),
            timings=context.progress.timings,
            device="cpu",
            reserved_until=None,
            profile=None,
        )

    # In the API, once there is a result

    @classmethod
    def release(cls, connection: Connection, job: JobRecord) -> None:
        """Take back what the batch recorded, besides its holds. The pool is locked."""

    @classmethod
    def without_erased_words(cls, result: Any, is_erased: Callable[[str], bool]) -> Any:
        """Return the result without the words that only deleted or replaced texts held."""
        return result
