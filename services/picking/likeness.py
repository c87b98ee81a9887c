"""For purpose find: score how like the target the candidates are."""

import numpy as np

from ..dataset.snapshot import Snapshot
from ..dataset.training_sets import make_training_set
from ..finding.ranker import Examples, Ranker
from ..items import Split, normalized_label
from ..models.encoder.reference import EncoderOptions
from ..models.hybrid.pool_shape import name_phrases
from ..models.hybrid.vectors import pretrained
from ..text.corpus import Corpus
from .plan import Plan
from .scoring import Scored

# So many unread texts stand in as texts of other classes, which nearly all of them are.
BACKGROUND_SIZE = 100


def likeness_to_target(corpus: Corpus, plan: Plan, scored: Scored) -> np.ndarray:
    """Return a score for each of the plan's rows."""
    target, columns = plan.target or "", [normalized_label(name) for name in scored.classes]
    if plan.finds_by_scorer and len(plan.rows):
        column = np.full(len(plan.rows), columns.index(normalized_label(target)))
        return scored.task.log_probability_of(scored.scores.logits, column)

    options = plan.scorer.estimator.options if plan.scorer else None
    encoder = options.encoder if isinstance(options, EncoderOptions) else None
    ranker = corpus.derived(f"ranker {encoder}", lambda: Ranker(corpus, pretrained(encoder, corpus.settings)))
    return ranker.scores(_examples(plan.snapshot, target, plan.rows, plan.options.seed), plan.rows)


def _examples(snapshot: Snapshot, target: str, unread_rows: np.ndarray, seed: int) -> Examples:
    position = snapshot.classes.index(target)
    labeled = make_training_set(snapshot, snapshot.rows(Split.TRAIN)).rows
    is_target = snapshot.has_class(target)[labeled]

    # In a small pool, many of the class would be taught as the opposite.
    background_size = min(BACKGROUND_SIZE, len(unread_rows) // 10 + 1) if is_target.any() else 0
    background = snapshot.shuffled(unread_rows, seed, len(labeled))[:background_size]

    # A name such as "include" misleads, so it only counts until there is something better.
    description = snapshot.named_classes[target]
    phrase = description or ("" if is_target.any() else name_phrases(snapshot.classes)[position])
    return Examples(np.r_[labeled, background], np.r_[is_target, np.zeros(len(background), bool)], phrase)
