"""Predict with the file of a model that stands on nothing but words and the built-in vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .hybrid import HybridHead
from .links import Link, MultiLabelLink, SingleLabelLink, thresholds_of
from .model_file import Manifest, ModelFile, blaming_the_file
from .ngrams import hash_ngrams, ngram_rows
from .predictions import predictions, takes_only_texts
from .shapes import check_shapes, hybrid_shapes, linear_shapes
from .static_vectors import DIMENSIONS, TokenizedTexts, TokenScores, require_same_vectors, tokenize
from .terms import TermWeights, with_character_pairs
from .words import Words, join_segments, split_words


class LinearModel:
    reads_texts = True

    def __init__(self, file: ModelFile) -> None:
        self._manifest, self._arrays = file.manifest, file.arrays
        thresholds = thresholds_of(self._manifest.settings, self._manifest.classes)
        self._link: Link = SingleLabelLink() if thresholds is None else MultiLabelLink(thresholds)
        with blaming_the_file(file.path):
            self._check()
        self._term_weights = TermWeights(self._arrays)

    def predict(
        self, texts: Sequence[str] | None = None, embeddings: Sequence[Sequence[float]] | None = None
    ) -> list[dict[str, Any]]:
        manifest = self._manifest
        if texts is None or embeddings is not None:
            raise takes_only_texts(manifest.kind)
        words = join_segments([split_words([text.encode() for text in texts])])
        logits = self._logits(words, np.arange(len(texts)))
        return predictions(logits, self._link, manifest.classes, manifest.metrics.temperature)

    def _check(self) -> None:
        check_shapes(self._arrays, linear_shapes(self._arrays, len(self._manifest.classes)))

    def _logits(self, words: Words, rows: np.ndarray) -> np.ndarray:
        return self._by_terms(words, rows) + self._arrays["bias"]

    def _by_terms(self, words: Words, rows: np.ndarray) -> np.ndarray:
        terms = with_character_pairs(words)
        scores, _ = self._term_weights.scorer(terms, lambda: ngram_rows(hash_ngrams(terms.spellings)))(rows)
        return scores


class HybridModel(LinearModel):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        require_same_vectors(self._manifest.settings)
        self._token_scores = TokenScores(self._arrays["vector_weights"])
        self._head = HybridHead(self._arrays, len(self._manifest.classes), self._link.name)

    def _check(self) -> None:
        if not isinstance(self._manifest.settings["vectors_fingerprint"], str):
            raise ValueError("The vectors' fingerprint is not a string.")
        class_count = len(self._manifest.classes)
        check_shapes(self._arrays, hybrid_shapes(self._arrays, class_count, self._link.name, DIMENSIONS))

    def _logits(self, words: Words, rows: np.ndarray) -> np.ndarray:
        texts = TokenizedTexts(words, tokenize(words.spellings.tolist()))
        by_vectors = texts.scorer(self._token_scores)(rows, texts.lengths(rows))
        return self._head.logits(by_vectors, self._by_terms(words, rows))


LIGHT_KINDS = {"linear": LinearModel, "hybrid": HybridModel}


def is_light(manifest: Manifest) -> bool:
    return manifest.kind in LIGHT_KINDS and not manifest.settings.get("encoder")
