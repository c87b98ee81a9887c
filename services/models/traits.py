"""What the rest of the service may know about an estimator. The defaults suit a quick model that learns from texts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from entropick.prediction.links import TaskName

from ..dataset.snapshot import Snapshot
from ..dataset.training_sets import LEAST_LABELS_TO_HOLD_OUT
from ..items import Strict
from ..tasks.task import ALL_TASKS


@dataclass(frozen=True)
class Traits:
    """What holds for every estimator of a kind."""

    tasks: tuple[TaskName, ...] = ALL_TASKS
    # A model that reads no texts takes embeddings, and so cannot predict for a labeling tool.
    reads_texts: bool = True
    # A slow kind is cross-validated in fewer folds, and is not trained when there is nothing to pick.
    slow_to_fit: bool = False
    # With fewer labels, a model trains on them all, and is measured by cross-validation if it can afford that.
    least_labels_to_hold_out: int = LEAST_LABELS_TO_HOLD_OUT
    cross_validates: bool = True
    predicts_classes_without_examples: bool = False
    runs_on_onnx_runtime: bool = False
    # Set this where `auto` should take another strategy than its usual one.
    strategy_for_labeling: str | None = None
    # Set this where the kind takes other options, or other defaults, as an evaluation's successor.
    successor_options_type: type[Strict] | None = None
    # A new worker fits a tiny model with these, to load the kind's libraries before the first job.
    warm_up_options: Strict | None = None
    # These tell of the pool's texts, and predicting does not need them, so a model file has them empty.
    private_arrays: tuple[str, ...] = ()


@dataclass(frozen=True)
class Inputs:
    """What one estimator scores from, which may depend on its options and on the pool."""

    column: Literal["text", "embedding", "probabilities"] = "text"
    classes: list[str] | None = None  # where they are not the pool's
    needs_labels: bool = True  # It can only score after it has seen labels of two classes.
    has_embeddings: bool = False  # Strategies should compare texts by what `embed` returns, and not by TF-IDF.
    uses_suggestions: bool = False
    uses_encoder: bool = False  # Encoding is then nearly all the work of scoring, and is spread in place of it.

    def predicted_classes(self, pool_classes: list[str]) -> list[str]:
        return pool_classes if self.classes is None else self.classes

    def can_score(self, snapshot: Snapshot) -> np.ndarray:
        """Tell for each item whether it has a text, and the column."""
        provided = snapshot.provided
        has_column = {"text": True, "embedding": provided.has_embedding, "probabilities": provided.has_probabilities}
        return ~snapshot.blank & has_column[self.column]
