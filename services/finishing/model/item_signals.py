"""What the items bring with them says something of their labels: suggestions, and probabilities."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...dataset.snapshot import NO_CONFIDENCE, NO_LABEL, memberships_of
from ...dataset.training_sets import TrainingSet, make_training_set
from ...items import Strict
from ...models import kernel
from ...models.provided import Provided
from ...runtime.cache import Arrays
from .text_model import TextModel, centred

# Before any label says otherwise, each signal has a weight of 1 on these scales.
SUGGESTION_LEAD, CONFIDENCE_LEAD, NEIGHBOURS_SCALE = 1.5, 2, 0.5
LOWEST_OWN_LOGIT = -7  # An item's own probability of 0 must not outweigh all else.
LEAST_SUGGESTIONS, MOST_SUGGESTIONS = 20, 10_000  # to learn from


def suggested_classes(model: TextModel, rows: np.ndarray) -> np.ndarray:
    """Return (rows, classes) bool."""
    return memberships_of(model.snapshot.label_sets, model.snapshot.suggestions[rows])


def _for_suggested(model: TextModel, rows: np.ndarray, leads: np.ndarray) -> np.ndarray | None:
    """Put each row's suggested classes so far ahead of its others. `leads` is (rows,)."""
    leads = np.where(model.snapshot.suggestions[rows] == NO_LABEL, 0, leads).astype(np.float32)
    return leads[:, None] * (suggested_classes(model, rows) - np.float32(0.5)) if leads.any() else None


def _own_suggestions(model: TextModel, rows: np.ndarray) -> np.ndarray | None:
    return _for_suggested(model, rows, np.full(len(rows), SUGGESTION_LEAD))


def _confidences(model: TextModel, rows: np.ndarray) -> np.ndarray | None:
    """An LLM's confidence is no probability, so only its order counts."""
    from scipy.stats import rankdata  # It is slow to import, which no process should pay at its start.

    confidences, leads = model.snapshot.suggestion_confidences[rows], np.zeros(len(rows))
    has_one = confidences != NO_CONFIDENCE
    ranks = rankdata(confidences[has_one])
    leads[has_one] = CONFIDENCE_LEAD * (2 * ranks - len(ranks) - 1) / max(len(ranks), 1)
    return _for_suggested(model, rows, leads)


def _neighbours_suggestions(model: TextModel, rows: np.ndarray) -> np.ndarray | None:
    """What was suggested for similar texts evens out an LLM's slips, and reaches the texts that it never saw."""
    snapshot, corpus = model.snapshot, model.corpus
    all_rows = np.union1d(model.examples.rows, model.open_rows)
    suggested_rows = corpus.sample(all_rows[snapshot.suggestions[all_rows] != NO_LABEL], MOST_SUGGESTIONS)
    estimator = model.scorer.estimator
    if len(suggested_rows) < LEAST_SUGGESTIONS or estimator.traits.slow_to_fit:
        return None
    as_suggested = make_training_set(replace(snapshot, labels=snapshot.suggestions), suggested_rows)
    uses_kernel = model.uses_kernel(suggested_rows[: kernel.MOST_LABELS], all_rows)

    def learn() -> Arrays:
        return {"logits": (_by_kernel if uses_kernel else _by_halves)(model, as_suggested, all_rows)[all_rows]}

    # People's labels play no part in this, so one fit serves all batches.
    texts = (all_rows, corpus.text_hashes[all_rows], estimator.fingerprint(corpus, as_suggested.rows))
    taught = (as_suggested.rows, np.packbits(as_suggested.memberships), repr((snapshot.classes, uses_kernel)))
    logits = corpus.cache.get_or_compute(corpus.key("neighbours' suggestions", *texts, *taught), learn)["logits"]
    return np.float32(NEIGHBOURS_SCALE) * logits[np.searchsorted(all_rows, rows)]


def _by_kernel(model: TextModel, as_suggested: TrainingSet, rows: np.ndarray) -> np.ndarray:
    """Return (items, classes), in which no row rests on its own suggestion."""
    first = slice(kernel.MOST_LABELS)
    rows = np.r_[as_suggested.rows[first], np.setdiff1d(rows, as_suggested.rows[first])]
    logits = np.zeros((len(model.corpus), len(as_suggested.classes)), np.float32)
    [logits[rows]] = model.kernel_logits(rows, [centred(as_suggested.memberships[first])])
    return logits


def _by_halves(model: TextModel, as_suggested: TrainingSet, rows: np.ndarray) -> np.ndarray:
    """Like `_by_kernel`. Each half of the suggestions scores the other half, and half of the remaining rows."""
    halves = as_suggested.folds(model.corpus.text_hashes, 2)
    others = np.array_split(np.setdiff1d(rows, as_suggested.rows), len(halves))
    logits = np.zeros((len(model.corpus), len(as_suggested.classes)), np.float32)
    for half, own_others in zip(halves, others, strict=True):
        if model.can_learn(half):
            scored = np.r_[half.validation_rows, own_others]
            logits[scored] = model.scorer_logits(half, scored)
    return logits


def _own_probabilities(model: TextModel, rows: np.ndarray) -> np.ndarray | None:
    snapshot, provided = model.snapshot, model.snapshot.provided
    has_them = np.flatnonzero(provided.has_probabilities[rows])
    if not len(has_them):
        return None
    estimator = Provided(Strict(), uses_probabilities=True, probability_classes=provided.probability_classes)
    given = model.trainer.scores(estimator.fit(model.corpus, model.examples), rows[has_them]).logits
    logits = np.zeros((len(rows), len(snapshot.classes)), np.float32)
    logits[has_them] = LOWEST_OWN_LOGIT
    logits[has_them[:, None], snapshot.positions_of_classes(provided.probability_classes)] = given
    return np.clip(logits, LOWEST_OWN_LOGIT, -LOWEST_OWN_LOGIT)


# Each gives (rows, classes) of logits, or None where the pool has none of it.
ITEM_SIGNALS: list[Callable[[TextModel, np.ndarray], np.ndarray | None]] = [
    _own_suggestions,
    _confidences,
    _neighbours_suggestions,
    _own_probabilities,
]


def item_logits(model: TextModel, rows: np.ndarray) -> list[np.ndarray]:
    return [logits for signal in ITEM_SIGNALS if (logits := signal(model, rows)) is not None]
