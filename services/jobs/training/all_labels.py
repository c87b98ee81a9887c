"""Choose and train a model on every train label, for a training job or a completion."""

from ...dataset.snapshot import Snapshot
from ...dataset.training_sets import make_training_set
from ...errors import InvalidError, Notice
from ...items import Split
from ...models.choice import Scorer, choose_scorer
from ...models.registry import ModelOptions
from ...models.trained import TrainedModel
from ...models.trainer import Trainer
from ...picking.plan import classes_without_examples
from ...settings import Settings


def scorer_on_all_labels(snapshot: Snapshot, options: ModelOptions | None, settings: Settings) -> Scorer:
    """Choose the model for a snapshot whose candidates' labels are hidden, or refuse."""
    train, candidates = snapshot.rows(Split.TRAIN), snapshot.rows(Split.CANDIDATE)
    scored_rows = candidates if len(candidates) else train
    scorer = choose_scorer(snapshot, scored_rows, options or ModelOptions(), settings, as_in_paper=False)
    if scorer.estimator.inputs.needs_labels and not snapshot.can_learn_from(train):
        detail = "This model needs train items of at least two classes."
        remedy = "Label more items, or declare the classes, from which the default model can guess the candidates."
        raise InvalidError("two_classes_needed", f"{detail} {remedy}")
    return scorer


def train_on_all_labels(trainer: Trainer, snapshot: Snapshot, scorer: Scorer) -> tuple[TrainedModel, list[Notice]]:
    estimator, rows = scorer.estimator, snapshot.rows(Split.TRAIN)
    model = trainer.model(estimator, make_training_set(snapshot, rows, snapshot.rows(Split.VALIDATION)))
    return model, scorer.warnings + (classes_without_examples(snapshot, rows, estimator) if estimator.learns else [])
