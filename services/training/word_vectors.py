"""Pretrained embeddings for a vocabulary."""

from collections.abc import Iterator

import numpy as np

from entropick.services.options import SuccessorOptions
from entropick.services.text import vector_files
from entropick.services.text.corpus import Corpus
from entropick.services.text.words import Words

# Word2vec reads about this many words in all, so that a small pool gets many passes.
WORDS_READ = 20_000_000
LEAST_EPOCHS, MOST_EPOCHS = 2, 30
# Files differ in scale, and the network's learning rate suits one.
SPREAD = 0.3


def pretrained(corpus: Corpus, successor: SuccessorOptions, vocabulary: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A vector for each word of the vocabulary, of zeros where there is none. Word2vec learns from `rows`."""
    with corpus.progress.stage("embedding", 0.5):
        if successor.embedding == "word2vec":
            vectors = _word2vec(corpus.words.take(rows), vocabulary, successor.embedding_dim)
        else:
            path = vector_files.find(corpus.settings, successor.embedding)
            vectors = vector_files.read_vectors(path, list(corpus.words.spellings[vocabulary]))
    found = vectors.any(axis=1)
    if found.sum() > 1:
        vectors[found] -= vectors[found].mean(axis=0)
        vectors *= SPREAD / (vectors[found].std() or SPREAD)
    return vectors


class _Sentences:
    """Gensim reads its corpus once for each epoch, so a generator will not do."""

    def __init__(self, words: Words, vocabulary: np.ndarray) -> None:
        self._words = words
        self._wanted = np.isin(np.arange(len(words.keys)), vocabulary)

    def __iter__(self) -> Iterator[list[str]]:
        for ids in np.split(self._words.ids, self._words.offsets[1:-1]):
            yield self._words.spellings[ids[self._wanted[ids]]].tolist()


def _word2vec(words: Words, vocabulary: np.ndarray, dimensions: int) -> np.ndarray:
    from gensim.models import Word2Vec  # a second to import, and seldom needed

    vectors = np.zeros((len(vocabulary), dimensions), np.float32)
    counts = np.bincount(words.ids, minlength=len(words.keys))[vocabulary]
    present = np.flatnonzero(counts)
    if len(present) > 1:
        spellings = words.spellings[vocabulary[present]].tolist()
        # One worker, because several would make the vectors differ from run to run.
        model = Word2Vec(vector_size=dimensions, min_count=1, workers=1, seed=0)
        model.build_vocab_from_freq(dict(zip(spellings, counts[present].tolist(), strict=True)))
        epochs = int(np.clip(WORDS_READ // counts.sum(), LEAST_EPOCHS, MOST_EPOCHS))
        model.train(_Sentences(words, vocabulary), total_words=int(counts.sum()), epochs=epochs)
        vectors[present] = model.wv[spellings]
    return vectors
