"""The loop's model of the texts, and the pool as that model may see it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot, are_enough_to_learn
from ...dataset.training_sets import TrainingSet, make_training_set
from ...items import Split
from ...models import kernel
from ...models.choice import Scorer, choose_scorer, confirm_scorer
from ...models.hybrid.estimator import Hybrid
from ...models.hybrid.pool_shape import PoolShape
from ...models.hybrid.vectors import pretrained
from ...models.provided import Provided
from ...models.registry import ModelOptions
from ...models.trainer import Trainer
from ...settings import Settings
from ...text.embeddings import VectorsOfRows

# The kernel's scores become logits on this scale.
KERNEL_SCALE, KERNEL_SCALE_PER_LOG_CLASS = 3, 2.5
LARGEST_LOGIT = 21


def for_learning(snapshot: Snapshot) -> Snapshot:
    """Return the pool with every label that a model may see as train, and the open texts as candidates."""
    snapshot = snapshot.without_candidate_labels()
    labeled = np.r_[snapshot.rows(Split.TRAIN), snapshot.rows(Split.VALIDATION)]
    snapshot = snapshot.with_splits(labeled, NO_ROWS, np.flatnonzero(snapshot.is_open))

    names = snapshot.provided.probability_classes
    new = [name for name, position in zip(names, snapshot.positions_of_classes(names), strict=True) if position < 0]
    label_sets = np.pad(snapshot.label_sets, ((0, 0), (0, len(new))))
    if snapshot.task.name == "single_label":
        label_sets = np.eye(label_sets.shape[1], dtype=bool)
    return replace(snapshot, classes=snapshot.classes + new, label_sets=label_sets)


def text_scorer(snapshot: Snapshot, options: ModelOptions | None, settings: Settings) -> Scorer:
    """Choose the model of the texts for a snapshot from `for_learning`, or refuse the request."""
    options = options or ModelOptions()
    if options.kind == Provided.kind:  # The items' own vectors count whatever the model.
        choose_scorer(snapshot, snapshot.rows(Split.CANDIDATE), options, settings, as_in_paper=False)
        options = ModelOptions()
    # An allowed encoder stays in use however many the labels are, because the pool is embedded by then.
    rows = np.flatnonzero(snapshot.has_split(Split.CANDIDATE, Split.TRAIN))
    unlabeled = snapshot.with_splits(NO_ROWS, NO_ROWS, rows)
    unlabeled = replace(unlabeled, suggestions=np.full_like(snapshot.labels, NO_LABEL))  # They are a signal apart.
    return choose_scorer(unlabeled.without_provided_probabilities(), rows, options, settings, as_in_paper=False)


class TextModel:
    """It is a kernel where that is affordable and no other model was asked for, and otherwise the scorer."""

    def __init__(self, trainer: Trainer, snapshot: Snapshot, options: ModelOptions | None) -> None:
        self.corpus, self.trainer = trainer.corpus, trainer.without_storing()
        self.snapshot = for_learning(snapshot)
        self._options = options or ModelOptions()
        self.examples = make_training_set(self.snapshot, self.snapshot.rows(Split.TRAIN))
        self.open_rows = self.snapshot.rows(Split.CANDIDATE)

    @cached_property
    def scorer(self) -> Scorer:
        scorer = text_scorer(self.snapshot, self._options, self.corpus.settings)
        return confirm_scorer(scorer, self.corpus, np.r_[self.examples.rows, self.open_rows])

    @cached_property
    def vectors_of(self) -> VectorsOfRows:
        """A model with no dense vectors of its own gets the built-in ones."""
        return self.scorer.estimator.embed(self.corpus) or pretrained(None, self.corpus.settings).of_rows(self.corpus)

    @cached_property
    def shape(self) -> PoolShape | None:
        estimator = self.scorer.estimator
        return estimator.shape(self.corpus, self.snapshot.classes) if isinstance(estimator, Hybrid) else None

    def uses_kernel(self, known_rows: np.ndarray, rows: np.ndarray) -> bool:
        is_default = self._options.kind in ("auto", Provided.kind) and self.snapshot.task.name == "single_label"
        return is_default and kernel.is_affordable(self.corpus, known_rows, rows)

    def kernel_logits(self, rows: np.ndarray, targets: Sequence[np.ndarray], slip: float = 0) -> list[np.ndarray]:
        """Each of the `targets` is (known, classes), for the first of the `rows`. Each result is (rows, classes)."""
        vectors = self.vectors_of(rows)
        vector_sets = [vectors, self.shape.smoothed(vectors)] if self.shape else [vectors]
        with self.corpus.progress.stage("training", 0.8):
            scores = kernel.kernel_scores(self.corpus, rows, vector_sets, np.hstack(targets), slip)
        return np.hsplit(self.kernel_scale * scores, len(targets))

    @property
    def kernel_scale(self) -> np.float32:
        return np.float32(KERNEL_SCALE + KERNEL_SCALE_PER_LOG_CLASS * np.log(len(self.snapshot.classes)))

    def can_learn(self, examples: TrainingSet) -> bool:
        has_enough = are_enough_to_learn(examples.labels, self.corpus.text_hashes[examples.rows])
        return has_enough or not self.scorer.estimator.inputs.needs_labels

    def scorer_logits(self, examples: TrainingSet, rows: np.ndarray) -> np.ndarray:
        model = self.trainer.model(self.scorer.estimator, examples)
        return np.clip(self.trainer.scores(model, rows).logits, -LARGEST_LOGIT, LARGEST_LOGIT).astype(np.float32)


def centred(memberships: np.ndarray) -> np.ndarray:
    """Return the kernel's targets for these labels. A row with no class says nothing."""
    return (memberships - memberships.mean(axis=1, keepdims=True)).astype(np.float32)
