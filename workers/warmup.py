"""Train and run toy models once, so that the first job finds the libraries loaded and the loops compiled."""

import numpy as np

from entropick.prediction.compiled import INTERPRETED_ELEMENTS

from ..services.dataset.training_sets import TrainingSet
from ..services.models.registry import MODEL_KINDS
from ..services.models.scoring import score
from ..services.settings import Settings
from ..services.text.corpus import Corpus


def warm_up(settings: Settings) -> None:
    if not settings.warm_up:
        return
    rows = np.arange(8)
    repeats = INTERPRETED_ELEMENTS // len(rows)  # With fewer words, the loops would not be compiled.
    corpus = Corpus.from_texts([f"warm text {row % 2} " * repeats for row in rows], settings)
    training_set = TrainingSet(["even", "odd"], rows, rows % 2)
    for kind in MODEL_KINDS.values():
        options = kind.traits.warm_up_options
        if options is not None and not (settings.quick_only and kind.traits.slow_to_fit):
            score(kind(options).fit(corpus, training_set), corpus, rows)
