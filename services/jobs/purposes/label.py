"""Purpose label: the picks will join the labels, and teach the model the most."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator
from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...errors import Notice
from ...items import Name, Split
from ...picking.plan import Aim, Plan, spreading_strategy
from ...settings import Settings
from ...store.contents.pools import PoolRecord
from ...store.labeling import completions
from ...store.labeling.rounds import Stopping
from ..finishing.by_hand.open_items import OpenItems, with_unlabeled_as_candidates
from ..finishing.by_hand.stopping import record_round
from .picking import PickingPurpose
from .purpose import BatchOptions, BatchResult


class LabelOptions(BatchOptions):
    completion: Name | None = Field(
        default=None, description="A completion's job id. Pick among its open items, repeated texts included."
    )

    @model_validator(mode="after")
    def _open_items_are_for_labeling(self) -> Self:
        if self.completion is None:
            return self
        if self.prune or getattr(self, "evaluate", False) or self.purpose not in (None, Label.name):
            raise ValueError("a completion's open items are for purpose label, with neither prune nor evaluate")
        self.purpose, self.duplicates = Label.name, "keep"
        return self


class LabelResult(BatchResult):
    stopping: Stopping | None = Field(description="For purpose label, unless the strategy needed no model.")


class Label(PickingPurpose[LabelOptions]):
    name = "label"
    summary = "picks the texts whose labels teach the model most"
    options_type = LabelOptions
    result_type = LabelResult
    unfit_options = ()
    aim = Aim(name, spreading_strategy, prunes_once_used_up=lambda snapshot: snapshot.uploaded_fully_labeled)

    @classmethod
    def check_references(cls, request: LabelOptions, connection: Connection, pool: PoolRecord) -> None:
        if request.completion:
            completions.require(connection, pool, request.completion)

    @classmethod
    def pickable_rows(cls, request: LabelOptions, snapshot: Snapshot) -> np.ndarray:
        return snapshot.rows(Split.CANDIDATE) if request.completion else super().pickable_rows(request, snapshot)

    @classmethod
    def make_plan(cls, request: LabelOptions, snapshot: Snapshot, settings: Settings) -> Plan:
        if request.completion:
            snapshot = replace(with_unlabeled_as_candidates(snapshot), uploaded_fully_labeled=False)
        plan = super().make_plan(request, snapshot, settings)
        if plan.pruning:
            detail = "These items have labels already. Add unlabeled ones to label more."
            plan.warnings.insert(0, Notice("already_labeled", detail))
        return plan

    @cached_property
    def open_items(self) -> OpenItems | None:
        return OpenItems(self.context, self.request.completion) if self.request.completion else None

    @property
    def excluded_rows(self) -> np.ndarray:
        excluded = super().excluded_rows
        return np.r_[excluded, self.open_items.closed_rows()] if self.open_items else excluded

    def select(self) -> LabelResult:
        result = super().select()
        if self.open_items:
            result.warnings = self.open_items.with_own_warnings(result.warnings, self.batch.picks)
        return LabelResult(**dict(result), stopping=record_round(self.context, self.batch.picks))
