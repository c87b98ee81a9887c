"""Make the successor, train it on some picks, and measure it."""

import numpy as np

from ...dataset.snapshot import Snapshot
from ...dataset.training_sets import make_training_set
from ...models.abilities import Preparation, PreparesTrials
from ...models.choice import require_task
from ...models.estimator import Confirmed, Estimator
from ...models.linear import Linear
from ...models.registry import MODEL_KINDS
from ...models.scoring import score
from ...picking.plan import Aim
from ...settings import Settings
from ...tasks.task import Quality
from ...text.corpus import Corpus
from .request import EvaluationOptions
from .splits import Splits


def make_successor(options: EvaluationOptions, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Estimator:
    """Return a successor that can learn from `rows`, or refuse the request."""
    kind = MODEL_KINDS[options.successor.kind]
    if "kind" not in options.successor.model_fields_set and snapshot.task.name not in kind.traits.tasks:
        kind = Linear
    require_task(kind, snapshot.task.name, "successor")
    successor = kind.as_successor(options.successor, options.model_or_default)
    return successor.checked(snapshot.without_provided_probabilities(), rows, settings)


def confirmed_successor(options: EvaluationOptions, snapshot: Snapshot, splits: Splits, corpus: Corpus) -> Confirmed:
    """In a worker, give the successor for these splits. It learns nothing from the validation texts."""
    successor = make_successor(options, splits.applied_to(snapshot), splits.candidates, corpus.settings)
    return successor.confirmed(corpus, splits.candidates)


def prepare_successor(
    successor: Estimator, corpus: Corpus, snapshot: Snapshot, splits: Splits, aim: Aim
) -> Preparation:
    if not isinstance(successor, PreparesTrials):
        return Preparation()
    has_one_scorer = not aim.joins_labels and snapshot.can_learn_from(splits.train)
    unmeasured_rows = np.setdiff1d(np.arange(len(corpus)), splits.validation)
    scorer_rows = np.r_[splits.train, splits.validation] if has_one_scorer else None
    return successor.prepare(corpus, scorer_rows, snapshot.shuffled(unmeasured_rows, 0))


def train_and_measure(
    successor: Estimator, corpus: Corpus, snapshot: Snapshot, rows: np.ndarray, validation_rows: np.ndarray
) -> Quality:
    """Train on `rows`, and measure on `validation_rows`, which the training never sees."""
    model = successor.fit(corpus, make_training_set(snapshot, rows))
    logits = score(model, corpus, validation_rows).logits
    return model.task.measure(logits, snapshot.memberships(validation_rows), snapshot.classes)
