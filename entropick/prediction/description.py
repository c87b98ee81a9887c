"""What a model says of itself, in the API and in its file."""

from typing import Any

from pydantic import BaseModel, Field


class ModelMetrics(BaseModel):
    temperature: float | None = Field(
        default=None, description="Divides the logits. Null if too few labels were held out."
    )
    device: str | None = Field(default=None, description="Where it was trained.")
    train_items: int = 0
    train_accuracy: float | None = None
    validation_items: int = 0
    validation_accuracy: float | None = None
    validation_macro_f1: float | None = None
    validation_micro_f1: float | None = None
    validation_recall: dict[str, float] | None = None
    cross_validation_accuracy: float | None = Field(
        default=None, description="Over the train items, where fewer than 100 labels were held out."
    )
    cross_validation_macro_f1: float | None = None
    cross_validation_micro_f1: float | None = None
    cross_validation_recall: dict[str, float] | None = None


class Model(ModelMetrics):
    id: str | None = Field(description="Null where the items' own probabilities stood in for a model.")
    kind: str
    classes: list[str]
    settings: dict[str, Any] = Field(description="A multi-label model has `thresholds` here, by class.")
