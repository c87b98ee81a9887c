"""Guess the open texts' labels from all that the pool has, and say how likely each guess is to be wrong.

Each *signal* gives logits for the labeled and the open texts: a model of the texts, the classes' names, the items'
suggestions and their own probabilities. No signal has seen the label of the text that it scores, so people's labels
show how far each can be trusted.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot, distinct_sets, memberships_of
from ...dataset.training_sets import TrainingSet, make_training_set
from ...finishing.forecast import error_chances
from ...finishing.loop import Doubts
from ...finishing.people import failing_chance
from ...items import LabelValue, Split, Strict
from ...models import kernel
from ...models.choice import Scorer, choose_scorer, confirm_scorer
from ...models.estimator import Estimator
from ...models.hybrid.estimator import Hybrid
from ...models.hybrid.training import NAME_SCALE_PER_LOG_CLASS
from ...models.hybrid.trust import most_probable_parameters
from ...models.hybrid.vectors import pretrained
from ...models.provided import Provided
from ...models.registry import ModelOptions
from ...models.trainer import Trainer
from ...settings import Settings

FOLDS = 3
LEAST_TO_HOLD_OUT = 12
# From this many labels on, one fold has enough to weigh the signals by.
ENOUGH_FOR_ONE_FOLD = 600
MOST_TO_WEIGH_BY = 3000
# Before any label says otherwise, each signal has a weight of 1 on these scales.
KERNEL_SCALE, KERNEL_SCALE_PER_LOG_CLASS, SUGGESTION_LEAD = 3, 2.5, 1.5
LOWEST_OWN_LOGIT = -7  # An item's own probability of 0 must not outweigh all else.


@dataclass(frozen=True)
class Guesses:
    labels: Sequence[LabelValue]
    predicted: np.ndarray  # (items,) a position in `labels`, or NO_LABEL where the text is not open
    doubts: Doubts
    misses: Callable[[np.ndarray], np.ndarray]  # from rows to how many of each class they hold under another guess


def for_learning(snapshot: Snapshot) -> Snapshot:
    """Return the pool with every label that a model may see as train, and the open texts as candidates."""
    snapshot = snapshot.without_candidate_labels()
    labeled = np.r_[snapshot.rows(Split.TRAIN), snapshot.rows(Split.VALIDATION)]
    is_open = snapshot.has_split(Split.CANDIDATE, Split.TRAIN, Split.VALIDATION) & (snapshot.labels == NO_LABEL)
    snapshot = snapshot.with_splits(labeled, NO_ROWS, np.flatnonzero(is_open))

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


class Guesser:
    def __init__(self, trainer: Trainer, snapshot: Snapshot, options: ModelOptions | None, slip: float = 0) -> None:
        """`slip` is the chance that a person's label is wrong."""
        self._slip = slip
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
    def vectors_of(self) -> Callable[[np.ndarray], np.ndarray]:
        """A model with no dense vectors of its own gets the built-in ones."""
        return self.scorer.estimator.embed(self.corpus) or pretrained(None, self.corpus.settings).of_rows(self.corpus)

    def guess(self) -> Guesses:
        snapshot, task, rows = self.snapshot, self.snapshot.task, self.open_rows
        item_count, taught = len(snapshot.labels), len(self.examples.rows)
        predicted, chances, certainty = np.full(item_count, NO_LABEL), np.ones(item_count), np.zeros(item_count)
        logits = self._logits() if len(rows) and snapshot.classes else np.zeros((len(rows), len(snapshot.classes)))
        label_sets = np.empty((0, len(snapshot.classes)), bool)
        if len(rows) and (snapshot.classes or taught):
            label_sets, predicted[rows] = distinct_sets(task.decide(logits))
            certainty[rows] = task.certainty(logits)
            wrong = error_chances(
                np.exp(task.log_confidence(logits)), snapshot.class_counts(self.examples.rows), taught
            )
            chances[rows] = failing_chance(wrong, self._slip, len(snapshot.label_sets))

        def misses(among: np.ndarray) -> np.ndarray:
            own = logits[np.flatnonzero(np.isin(rows, among))]
            return (task.probabilities(own) * ~task.decide(own)).sum(axis=0) if own.size else np.zeros(own.shape[1])

        labels = task.to_labels(label_sets, snapshot.classes) if len(label_sets) else []
        doubts = Doubts(chances, certainty, taught, max(len(snapshot.classes), len(labels)))
        return Guesses(labels, predicted, doubts, misses)

    def _logits(self) -> np.ndarray:
        held_rows, signals = self._text_signals()
        rows = np.r_[held_rows, self.open_rows]
        signals += [logits for signal in ITEM_SIGNALS if (logits := signal(self, rows)) is not None]
        stacked = np.stack(signals)  # (signals, held + open, classes)
        # The labeled rows are in the order of their hashes, so the first ones are a fair sample.
        weights = self._weights(stacked[:, : len(held_rows)][:, :MOST_TO_WEIGH_BY], held_rows[:MOST_TO_WEIGH_BY])
        return np.tensordot(weights.astype(np.float32), stacked[:, len(held_rows) :], 1)

    def _weights(self, signals: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Weigh the signals by these rows' labels. This allows for people's slips, or the model would be blamed."""
        task = self.snapshot.task
        answers = task.answers(self.snapshot.memberships(rows))
        slip = self._slip * len(rows) / max(len(answers), 1)  # for each question

        def logits_of_answers(weights: np.ndarray) -> np.ndarray:
            logits = task.questions(np.tensordot(weights, signals, 1))  # (questions, possible answers)
            if not slip or logits.shape[1] < 2:
                return logits
            chances = softmax(logits, axis=1)
            return np.log((1 - slip) * chances + slip * (1 - chances) / (logits.shape[1] - 1))

        return most_probable_parameters(logits_of_answers, answers, usual=[1.0] * len(signals), spread=1)

    def _text_signals(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return the labeled rows that the signals score, and each signal's logits for those and the open rows."""
        examples, estimator = self.examples, self.scorer.estimator
        is_default = self._options.kind in ("auto", Provided.kind) and examples.task.name == "single_label"
        if is_default and kernel.is_affordable(self.corpus, examples.rows, self.open_rows):
            return examples.rows, self._kernel_signals(estimator)

        if not self._can_learn(estimator, examples):
            counts = self.snapshot.class_counts(examples.rows)
            usual = examples.task.logits_of((counts[None] + 0.5) / (len(examples.rows) + 1)).astype(np.float32)
            return NO_ROWS, [np.repeat(usual, len(self.open_rows), axis=0)]
        folds = examples.folds(self.corpus.text_hashes, FOLDS) if len(examples.rows) >= LEAST_TO_HOLD_OUT else []
        folds = [fold for fold in folds if self._can_learn(estimator, fold)]
        folds = folds[:1] if len(examples.rows) >= ENOUGH_FOR_ONE_FOLD else folds
        work = [*((fold, fold.validation_rows) for fold in folds), (examples, self.open_rows)]
        logits = [self.trainer.scores(self.trainer.model(estimator, taught), rows).logits for taught, rows in work]
        held_rows = np.concatenate([NO_ROWS, *(fold.validation_rows for fold in folds)])
        return held_rows, [_bounded(np.concatenate(logits), 3 * LOWEST_OWN_LOGIT)]

    def _can_learn(self, estimator: Estimator, examples: TrainingSet) -> bool:
        return not estimator.inputs.needs_labels or self.snapshot.can_learn_from(examples.rows)

    def _kernel_signals(self, estimator: Estimator) -> list[np.ndarray]:
        corpus, examples, rows = self.corpus, self.examples, np.r_[self.examples.rows, self.open_rows]
        vectors, log_classes = self.vectors_of(rows), np.log(len(examples.classes))
        vector_sets, signals = [vectors], []
        if isinstance(estimator, Hybrid):
            shape = estimator.shape(corpus, examples.classes)
            vector_sets.append(shape.smoothed(vectors))
            signals.append(np.float32(NAME_SCALE_PER_LOG_CLASS * log_classes) * shape.name_scores(vectors))
        with corpus.progress.stage("training", 0.8):
            scores = kernel.kernel_scores(corpus, rows, vector_sets, examples.memberships, self._slip)
        return [np.float32(KERNEL_SCALE + KERNEL_SCALE_PER_LOG_CLASS * log_classes) * scores, *signals]


def _bounded(logits: np.ndarray, lowest: float) -> np.ndarray:
    return np.clip(logits, lowest, -lowest).astype(np.float32)


def _own_suggestions(guesser: Guesser, rows: np.ndarray) -> np.ndarray | None:
    snapshot = guesser.snapshot
    has_one = snapshot.suggestions[rows] != NO_LABEL
    if not has_one.any():
        return None
    is_suggested = memberships_of(snapshot.label_sets, snapshot.suggestions[rows])  # (rows, classes)
    return (SUGGESTION_LEAD * (is_suggested - 0.5) * has_one[:, None]).astype(np.float32)


def _own_probabilities(guesser: Guesser, rows: np.ndarray) -> np.ndarray | None:
    snapshot, provided = guesser.snapshot, guesser.snapshot.provided
    has_them = np.flatnonzero(provided.has_probabilities[rows])
    if not len(has_them):
        return None
    estimator = Provided(Strict(), uses_probabilities=True, probability_classes=provided.probability_classes)
    given = guesser.trainer.scores(estimator.fit(guesser.corpus, guesser.examples), rows[has_them]).logits
    logits = np.zeros((len(rows), len(snapshot.classes)), np.float32)
    logits[has_them] = LOWEST_OWN_LOGIT
    logits[has_them[:, None], snapshot.positions_of_classes(provided.probability_classes)] = given
    return _bounded(logits, LOWEST_OWN_LOGIT)


# What the items bring with them. Each gives (rows, classes) of logits, or None where the pool has none of it.
ITEM_SIGNALS: list[Callable[[Guesser, np.ndarray], np.ndarray | None]] = [_own_suggestions, _own_probabilities]
