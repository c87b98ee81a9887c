"""Train the successor on some rows, and measure it."""

from dataclasses import dataclass

import numpy as np

from entropick.services.evaluation.splits import Splits
from entropick.services.lessons import make_lesson
from entropick.services.options import EvaluationOptions, ModelOptions, Purpose
from entropick.services.scoring.metrics import Quality, measure
from entropick.services.scoring.scores import score
from entropick.services.selection.plan import can_learn
from entropick.services.store import models
from entropick.services.store.cache import content_key
from entropick.services.store.models import Model
from entropick.services.store.snapshots import Snapshot
from entropick.services.text.vocabulary import most_frequent
from entropick.services.text.words import WORDS_VERSION
from entropick.services.training.cnn import train_on_vocabulary
from entropick.services.training.word_vectors import pretrained
from entropick.services.training.workbench import TRAINERS, Workbench


@dataclass(frozen=True)
class Successor:
    bench: Workbench
    snapshot: Snapshot
    splits: Splits
    purpose: Purpose
    options: EvaluationOptions

    def vocabulary(self) -> np.ndarray:
        """CNN-1's, as in the paper. Where there is no one CNN-1, the whole pool's."""
        model = self.options.model or ModelOptions()
        rows = np.r_[self.splits.train, self.splits.validation]
        if (
            self.purpose == "label"
            or model.kind not in ("auto", "cnn")
            or not can_learn(self.snapshot, self.splits.train)
        ):
            rows = np.arange(len(self.snapshot.labels))
        corpus = self.bench.corpus
        key = content_key("vocabulary", WORDS_VERSION, str(model.vocabulary_size), corpus.text_hashes, rows)
        return corpus.cache.get_or_compute(
            key, lambda: {"ids": most_frequent(corpus.words, rows, model.vocabulary_size)}
        )["ids"]

    def prepare_vectors(self) -> str | None:
        """Store the pretrained vectors, so that workers need neither the file nor to train word2vec. Their id."""
        options, bench = self.options.successor, self.bench
        if options.embedding == "learned":
            return None
        unmeasured = np.setdiff1d(np.arange(len(self.snapshot.labels)), self.splits.validation)
        vectors = pretrained(bench.corpus, options, self.vocabulary(), self.snapshot.shuffled(unmeasured, 0))
        vectors_id = f"vectors_{content_key(bench.pool.id, vectors)[:20]}"
        with bench.store.write() as connection:
            models.save(connection, bench.pool.key, Model(vectors_id, "vectors", [], {}, {}, {"vectors": vectors}))
        return vectors_id

    def vectors(self, vectors_id: str | None) -> np.ndarray | None:
        with self.bench.store.read() as connection:
            return models.get(connection, vectors_id).arrays["vectors"] if vectors_id else None

    def quality(self, picks: np.ndarray, seed: int, vectors_id: str | None) -> Quality:
        """The lesson has no validation rows, so they can choose nothing."""
        corpus, options = self.bench.corpus, self.options.successor
        rows = picks if self.purpose == "train" else np.r_[self.splits.train, picks]
        lesson = make_lesson(self.snapshot, rows, rows[:0])
        if options.kind == "cnn":
            vocabulary = self.vocabulary()
            arrays, settings = train_on_vocabulary(
                corpus, lesson, options, seed, vocabulary, self.vectors(vectors_id), frozen=not options.tune_embedding
            )
        else:
            arrays, settings = TRAINERS[options.kind](
                corpus, lesson, ModelOptions(kind=options.kind, encoder=options.encoder, ngrams=False)
            )
        model = Model("", options.kind, lesson.classes, settings, {}, arrays)
        predicted = score(model, corpus, self.splits.validation).logits.argmax(axis=1)
        return measure(predicted, self.snapshot.labels[self.splits.validation], lesson.classes)
