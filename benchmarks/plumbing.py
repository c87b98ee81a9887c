"""Time each hand-written piece against the library that could replace it, on IMDB reviews."""

import re
import timeit
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
import torch
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from benchmarks.datasets import data_flag, load
from entropick.prediction.terms import tfidf_times_weights
from entropick.prediction.words import split_words
from entropick.services.models.paper.gradients import by_autograd, by_hand
from entropick.services.models.paper.network import Network
from entropick.services.models.paper.options import Cnn1Options
from entropick.services.models.paper.preprocessing import FIRST_WORD, Tokenizer, most_frequent
from entropick.services.models.paper.vector_files import read_vectors
from entropick.services.runtime.memory import keep_freed_memory
from entropick.services.text.corpus import Corpus
from entropick.services.text.geometry import similarities
from entropick.services.text.tfidf import count_terms, tfidf, tfidf_space

REVIEWS, VOCABULARY = 10_000, 5000


def compare(what: str, ours: Callable[[], object], library: str, theirs: Callable[[], object]) -> None:
    our_seconds, their_seconds = (min(timeit.repeat(work, number=1, repeat=3)) for work in (ours, theirs))
    click.echo(f"{what}: {our_seconds:.3f} s. {library} takes {their_seconds / our_seconds:.1f} times as long.")


def splitting(texts: list[str]) -> None:
    encoded = [text.encode() for text in texts]

    def with_re() -> object:
        numbers: dict[str, int] = {}
        words = (word for text in texts for word in re.findall(r"\w+", text.lower().replace("'", "")))
        return np.array([numbers.setdefault(word, len(numbers)) for word in words])

    compare("Splitting and numbering words", lambda: split_words(encoded), "A regular expression", with_re)


def linear_scores(corpus: Corpus) -> None:
    words, rows = corpus.words, np.arange(len(corpus))
    idf, weights = np.ones(len(words.keys), np.float32), np.ones((len(words.keys), 2), np.float32)
    compare(
        "Linear scores",
        lambda: tfidf_times_weights(words.ids, words.offsets, rows, idf, weights, idf > 0),
        "SciPy",
        lambda: tfidf(count_terms(words, rows), idf) @ weights,
    )


def text_similarities(corpus: Corpus) -> None:
    vectors = tfidf_space(corpus, np.arange(5000))(np.arange(4000))
    left, right = vectors[:3000], vectors[3000:]
    compare(
        "A shortlist's similarities", lambda: similarities(left, right), "SciPy", lambda: (left @ right.T).toarray()
    )


def gradients(corpus: Corpus, vocabulary: np.ndarray, pooling: str) -> None:
    network = Network(FIRST_WORD + VOCABULARY, 2, Cnn1Options(pooling=pooling))
    tokens = Tokenizer(corpus.words, corpus.words.keys[vocabulary], 200, "last").padded(np.arange(3200))
    batches, labels = torch.from_numpy(tokens).split(32), torch.arange(32) % 2
    compare(
        f"100 steps' gradients, {pooling} pooling",
        lambda: [by_hand(network, batch, labels)[-1] for batch in batches],
        "Autograd",
        lambda: [by_autograd(network, batch, labels)[-1] for batch in batches],
    )


@click.command(help=__doc__)
@data_flag
@click.option("--glove", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(data: Path, glove: Path) -> None:
    keep_freed_memory()
    threadpool_limits(1)
    texts = [item["text"] for item in load(data, "imdb")[:REVIEWS]]
    corpus = Corpus.from_texts(texts)
    vocabulary = most_frequent(corpus.words, np.arange(REVIEWS), VOCABULARY)
    splitting(texts)
    linear_scores(corpus)
    text_similarities(corpus)
    for pooling in ("local", "global"):
        gradients(corpus, vocabulary, pooling)
    compare(
        "Reading a vector file",
        lambda: read_vectors(glove, list(corpus.words.spellings[vocabulary])),
        "gensim",
        lambda: KeyedVectors.load_word2vec_format(str(glove), no_header=True),
    )


if __name__ == "__main__":
    main()
