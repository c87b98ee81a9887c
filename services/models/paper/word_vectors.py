"""CNN-2's pretrained embeddings: word2vec on the pool's own texts, or vectors from a file."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from entropick.prediction.words import Words

from ...errors import InvalidError
from ...settings import Settings
from ...text.corpus import Corpus
from . import vector_files
from .options import Cnn2Options

# Word2vec reads about this many words in all, so that a small pool gets many passes.
WORDS_READ = 20_000_000
LEAST_EPOCHS, MOST_EPOCHS = 2, 30
# Files differ in scale, and the network's learning rate suits this standard deviation.
SPREAD = 0.3


def most_dimensions(options: Cnn2Options, settings: Settings) -> int:
    """Refuse an embedding that is not available, and return the size that its vectors can have."""
    if options.embedding == "word2vec" and find_spec("gensim") is None:
        raise InvalidError(
            "word2vec_unavailable",
            "The embedding word2vec needs gensim, which is not installed: it has no release for Python 3.14. "
            "Use learned or a vector file, or run the service on Python 3.13.",
        )
    if options.embedding in vector_files.BUILT_IN:
        return options.embedding_dim
    vector_files.find(settings, options.embedding)
    return vector_files.MAX_DIMENSIONS


def pretrained(corpus: Corpus, options: Cnn2Options, vocabulary: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return (vocabulary, dimensions), with zeros for a word that has no vector. Word2vec learns from `rows`."""
    with corpus.progress.stage("embedding", 0.5):
        if options.embedding == "word2vec":
            vectors = _word2vec(corpus.words.take(rows), vocabulary, options.embedding_dim)
        else:
            path = vector_files.find(corpus.settings, options.embedding)
            vectors = vector_files.read_vectors(path, list(corpus.words.spellings[vocabulary]))
    found = vectors.any(axis=1)  # (vocabulary,)
    if found.sum() > 1:
        vectors[found] -= vectors[found].mean(axis=0)
        vectors *= SPREAD / (vectors[found].std() or SPREAD)
    return vectors


class _Sentences:
    """Each text's words from the vocabulary. gensim reads them once for each epoch, so a generator will not do."""

    def __init__(self, words: Words, vocabulary: np.ndarray) -> None:
        self._words = words
        self._in_vocabulary = np.isin(np.arange(len(words.keys)), vocabulary)

    def __iter__(self) -> Iterator[list[str]]:
        for ids in np.split(self._words.ids, self._words.offsets[1:-1]):
            kept_ids = ids[self._in_vocabulary[ids]]
            yield self._words.spellings[kept_ids].tolist()


def _word2vec(words: Words, vocabulary: np.ndarray, dimensions: int) -> np.ndarray:
    from gensim.models import Word2Vec  # It takes a second to import, and is seldom needed.

    vectors = np.zeros((len(vocabulary), dimensions), np.float32)
    counts = np.bincount(words.ids, minlength=len(words.keys))[vocabulary]
    present = np.flatnonzero(counts)
    if len(present) > 1:
        spellings = words.spellings[vocabulary[present]].tolist()
        # Several workers would make the vectors differ from run to run.
        model = Word2Vec(vector_size=dimensions, min_count=1, workers=1, seed=0)
        model.build_vocab_from_freq(dict(zip(spellings, counts[present].tolist(), strict=True)))
        epochs = int(np.clip(WORDS_READ // counts.sum(), LEAST_EPOCHS, MOST_EPOCHS))
        model.train(_Sentences(words, vocabulary), total_words=int(counts.sum()), epochs=epochs)
        vectors[present] = model.wv[spellings]
    return vectors
