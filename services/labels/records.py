"""A label record: who said what of an item, and when."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Source = Literal["human", "model"]
Origin = Literal["api", "upload", "move", "label-studio"]


class Action(StrEnum):
    LABEL = "label"
    WITHDRAW = "withdraw"
    SKIP = "skip"
    UNSKIP = "unskip"


@dataclass(frozen=True)
class ToolAnnotation:
    """The annotation in a labeling tool that a record mirrors."""

    id: int
    task_id: int | None
    created_at: float
    deleted: bool = False


@dataclass(frozen=True)
class LabelRecord:
    """Two records are equal if they say the same, whenever and however they came."""

    action: Action
    label: int | None = None  # as the pool's `Classes` number it
    annotator: str | None = None
    source: Source = "human"
    final: bool = False
    annotation: ToolAnnotation | None = None
    confidence: float | None = None  # of a model, in its suggestion
    origin: Origin = field(default="api", compare=False)
    at: float | None = field(default=None, compare=False)  # Nobody knows when a file's own label was given.
    version: int = field(default=0, compare=False)  # the pool version that it made
    number: int | None = field(default=None, compare=False)  # its place in the pool's history, once it is stored

    @property
    def is_answer(self) -> bool:
        return self.action == Action.LABEL and self.source == "human"
