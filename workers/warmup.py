"""Train and score toy models once, so that the first job finds the libraries loaded and the loops compiled."""

import numpy as np

from entropick.services.lessons import Lesson
from entropick.services.options import ModelOptions
from entropick.services.scoring.scores import score
from entropick.services.settings import Settings
from entropick.services.store.models import Model
from entropick.services.strategies.candidates import Candidates
from entropick.services.strategies.diverse import variance_reduction
from entropick.services.text.corpus import Corpus
from entropick.services.text.tfidf import tfidf_space
from entropick.services.training.workbench import TRAINERS


def warm_up(settings: Settings) -> None:
    rows = np.arange(8)
    corpus = Corpus.from_texts([f"warm text {row % 2}" for row in rows], settings)
    lesson = Lesson(["even", "odd"], rows, rows % 2, rows[:0], rows[:0])
    for kind in ("cnn", "linear"):
        arrays, chosen = TRAINERS[kind](corpus, lesson, ModelOptions(epochs=1))
        score(Model("", kind, lesson.classes, chosen, {}, arrays), corpus, rows)
    variance_reduction(Candidates(np.empty((4, 0)), rows[:4], tfidf_space(corpus, rows), rows[4:]), 1)
