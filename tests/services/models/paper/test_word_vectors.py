import gzip
import sys

import numpy as np
import pytest

from entropick.services.dataset.training_sets import TrainingSet
from entropick.services.errors import InvalidError
from entropick.services.models.paper.options import Cnn2Options
from entropick.services.models.paper.training import train_network
from entropick.services.models.paper.vector_files import read_vectors
from entropick.services.models.paper.word_vectors import most_dimensions, pretrained
from entropick.services.settings import Settings
from entropick.services.text.corpus import Corpus
from tests.samples import CUES, reviews

GLOVE = "Great 1 2\ngreat 9 9\nplot . . 7 7\ndon't 3 4\nplot 5 6\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", GLOVE.encode()),
        ("v.txt.gz", gzip.compress(GLOVE.encode())),
        ("v.vec", ("5 2\n" + GLOVE.replace("\n", " \n")).encode()),
        ("v.txt", (GLOVE + "\n").replace("\n", "\r\n").encode("utf-8-sig")),
    ],
)
def test_both_text_formats_give_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_vectors(tmp_path / name, ["plot", "absent", "great", "dont"]).tolist() == [
        [5, 6],
        [0, 0],
        [1, 2],
        [3, 4],
    ]


@pytest.mark.parametrize("line", ["plot 1", "plot 1 x", "plot", "plot nan 1"])
def test_a_broken_file_names_the_line(tmp_path, line):
    (tmp_path / "v.txt").write_text(f"a 1 2\n{line}\n")
    with pytest.raises(InvalidError, match="line 2"):
        read_vectors(tmp_path / "v.txt", ["plot"])


def test_word2vec_puts_words_that_share_contexts_together():
    pytest.importorskip("gensim")
    corpus = Corpus.from_texts([item["text"] for item in reviews(3000)])
    vocabulary, spellings = np.arange(len(corpus.words.keys)), list(corpus.words.spellings)
    vectors = pretrained(corpus, Cnn2Options(embedding="word2vec"), vocabulary, np.arange(3000))
    pos, neg = (vectors[[spellings.index(word) for word in CUES[label]]] for label in ("pos", "neg"))
    assert (pos @ pos.T).min() > (pos @ neg.T).max()


@pytest.mark.parametrize("frozen", [True, False])
def test_pretrained_vectors_change_only_when_tuned(frozen):
    corpus, rows = Corpus.from_texts([item["text"] for item in reviews(20)]), np.arange(20)
    vectors = np.random.default_rng(0).normal(size=(10, 7)).astype(np.float32)
    training_set = TrainingSet(["a", "b"], rows, rows % 2, rows[:0], rows[:0])
    model = train_network(corpus, training_set, Cnn2Options(epochs=2), 0, rows[:10], vectors, tune_vectors=not frozen)
    assert np.array_equal(model.arrays["embedding"][2:], vectors) == frozen


def test_without_gensim_only_word2vec_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    assert most_dimensions(Cnn2Options(), Settings()) == 32
    with pytest.raises(InvalidError, match="needs gensim"):
        most_dimensions(Cnn2Options(embedding="word2vec"), Settings())
