"""Guess the open texts' labels from all that the pool has, and say how likely each guess is to be wrong.

Each *signal* gives logits for the labeled and the open texts: a model of the texts, the classes' names, and what the
items bring with them. No signal has seen the label of the text that it scores, so people's labels show how far each
can be trusted.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot, distinct_sets
from ...items import LabelValue
from ...models.hybrid.training import NAME_SCALE_PER_LOG_CLASS
from ...models.registry import ModelOptions
from ...models.trainer import Trainer
from ..forecast import LABELS_TO_TRUST, Forecast, error_chances
from ..intervals import Interval
from ..loop import Doubts
from ..people import failing_chance
from .item_signals import item_logits, suggested_classes
from .text_model import TextModel, centred
from .weighing import Signal, weighed_logits

FOLDS = 3
LEAST_TO_HOLD_OUT = 12
# From this many labels on, one fold has enough to weigh the signals by.
ENOUGH_FOR_ONE_FOLD = 600


@dataclass(frozen=True)
class Guesses:
    labels: Sequence[LabelValue]
    predicted: np.ndarray  # (items,) a position in `labels`, or NO_LABEL where the text is not open
    doubts: Doubts
    misses: Callable[[np.ndarray], np.ndarray]  # from rows to how many of each class they hold under another guess
    suggestion_accuracy: Interval | None  # on the open texts, as the model judges it


class Guesser(TextModel):
    def __init__(self, trainer: Trainer, snapshot: Snapshot, options: ModelOptions | None, slip: float = 0) -> None:
        """`slip` is the chance that a person's label is wrong."""
        super().__init__(trainer, snapshot, options)
        self._slip = slip

    def guess(self) -> Guesses:
        snapshot, task, rows = self.snapshot, self.snapshot.task, self.open_rows
        item_count, taught = len(snapshot.labels), len(self.examples.rows)
        predicted, chances, certainty = np.full(item_count, NO_LABEL), np.ones(item_count), np.zeros(item_count)
        logits = self._logits() if len(rows) and snapshot.classes else np.zeros((len(rows), len(snapshot.classes)))
        label_sets = np.empty((0, len(snapshot.classes)), bool)
        if len(rows) and (snapshot.classes or taught):
            label_sets, predicted[rows] = distinct_sets(task.decide(logits))
            certainty[rows] = task.certainty(logits)
            confidences = np.exp(task.log_confidence(logits))
            wrong = error_chances(confidences, snapshot.class_counts(self.examples.rows), taught)
            chances[rows] = failing_chance(wrong, self._slip, len(snapshot.label_sets))

        def misses(among: np.ndarray) -> np.ndarray:
            own = logits[np.flatnonzero(np.isin(rows, among))]
            return (task.probabilities(own) * ~task.decide(own)).sum(axis=0) if own.size else np.zeros(own.shape[1])

        labels = task.to_labels(label_sets, snapshot.classes) if len(label_sets) else []
        class_count = max(len(snapshot.classes), len(labels))
        suggested_rows = rows[self._has_suggestion(rows)]
        doubts = Doubts(chances, certainty, taught, class_count, self._labels_wanted(), suggested_rows)
        return Guesses(labels, predicted, doubts, misses, self._suggestion_accuracy(logits))

    def _has_suggestion(self, rows: np.ndarray) -> np.ndarray:
        return self.snapshot.suggestions[rows] != NO_LABEL

    @property
    def _compared_count(self) -> int:
        """How many texts have both a person's label and a suggestion."""
        return int(self._has_suggestion(self.examples.rows).sum())

    def _labels_wanted(self) -> int:
        """Only the labels of texts with a suggestion show how far the suggestions can be trusted."""
        suggested_share = self._has_suggestion(self.open_rows).sum() / max(len(self.open_rows), 1)
        return max(int(LABELS_TO_TRUST * suggested_share) - self._compared_count, 0)

    def _suggestion_accuracy(self, logits: np.ndarray) -> Interval | None:
        task, has_one = self.snapshot.task, self._has_suggestion(self.open_rows)
        if not has_one.any() or not self.snapshot.classes:
            return None
        answers = task.answers(suggested_classes(self, self.open_rows[has_one]))  # (questions,)
        by_question = log_softmax(task.questions(logits[has_one]), axis=1)[np.arange(len(answers)), answers]
        chances = np.exp(by_question.reshape(has_one.sum(), -1).sum(axis=1))  # that each suggestion is wholly right
        return Forecast(1 - chances, self._compared_count, len(self.snapshot.classes)).accuracy()

    def _logits(self) -> np.ndarray:
        uses_kernel = self.uses_kernel(self.examples.rows, self.open_rows)
        held_rows, signals = self._kernel_signals() if uses_kernel else self._scorer_signals()
        suggested = sparse.csr_array(suggested_classes(self, np.r_[held_rows, self.open_rows]))
        # The labeled rows are in the order of their hashes, so the first ones are a fair sample.
        return weighed_logits(signals, suggested, self.snapshot.memberships(held_rows), self.snapshot.task, self._slip)

    def _kernel_signals(self) -> tuple[np.ndarray, list[Signal]]:
        """Return the labeled rows that the signals score, and the signals for those and the open rows."""
        examples = self.examples
        rows = np.r_[examples.rows, self.open_rows]
        from_items = item_logits(self, rows)

        # The kernel learns from the labels much of what the items' own signals say, which would then count twice. So it
        # is also fitted to the negative of each of those. The labels decide whether such a correction gets any weight.
        negatives = [-logits[: len(examples.rows)] / self.kernel_scale for logits in from_items]
        from_labels, *corrections = self.kernel_logits(rows, [centred(examples.memberships), *negatives], self._slip)

        signals = [Signal(logits) for logits in (from_labels, *from_items)]
        signals += [Signal(logits, usual_weight=0) for logits in corrections]
        if self.shape:
            name_scale = np.float32(NAME_SCALE_PER_LOG_CLASS * np.log(len(examples.classes)))
            signals.append(Signal(name_scale * self.shape.name_scores(self.vectors_of(rows))))
        return examples.rows, signals

    def _scorer_signals(self) -> tuple[np.ndarray, list[Signal]]:
        """Like `_kernel_signals`, where the model of the texts is the scorer."""
        if self.can_learn(self.examples):
            held_rows, from_labels = self._cross_validated_logits()
        else:
            held_rows, from_labels = NO_ROWS, self._logits_of_class_shares()
        from_items = item_logits(self, np.r_[held_rows, self.open_rows])
        return held_rows, [Signal(logits) for logits in (from_labels, *from_items)]

    def _cross_validated_logits(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the labeled rows that some fold holds out, and the logits of those and the open rows."""
        examples = self.examples
        folds = examples.folds(self.corpus.text_hashes, FOLDS) if len(examples.rows) >= LEAST_TO_HOLD_OUT else []
        folds = [fold for fold in folds if self.can_learn(fold)]
        if len(examples.rows) >= ENOUGH_FOR_ONE_FOLD:
            folds = folds[:1]
        held_rows = np.concatenate([NO_ROWS, *(fold.validation_rows for fold in folds)])
        held_out = [self.scorer_logits(fold, fold.validation_rows) for fold in folds]
        return held_rows, np.concatenate([*held_out, self.scorer_logits(examples, self.open_rows)])

    def _logits_of_class_shares(self) -> np.ndarray:
        """With too few labels for a model, every open text gets the classes' shares among those labels."""
        examples = self.examples
        shares = (self.snapshot.class_counts(examples.rows)[None] + 0.5) / (len(examples.rows) + 1)  # (1, classes)
        return np.repeat(examples.task.logits_of(shares).astype(np.float32), len(self.open_rows), axis=0)
