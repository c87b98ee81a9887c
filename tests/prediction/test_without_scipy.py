"""What stands in for SciPy gives its results, on which stored models' answers rest."""

import numpy as np
import pytest
import scipy.special

from entropick.prediction import sparse_rows, special
from entropick.prediction.sparse_rows import SparseRows


def random_ones(generator, row_count, width):
    offsets = np.r_[0, generator.integers(0, 30, row_count).cumsum()]
    return SparseRows.of_ones(generator.integers(0, width, offsets[-1]), offsets, width)


@pytest.mark.parametrize("outputs", [1, 7])
def test_sparse_products_have_the_same_bits_either_way(monkeypatch, outputs):
    generator = np.random.default_rng(0)
    texts, words = random_ones(generator, 60, 40), random_ones(generator, 40, 90)
    kept, dense = np.arange(3, 80, 2), generator.standard_normal((90, outputs), np.float32)
    by_scipy = (texts.as_scipy() @ words.as_scipy()) @ dense, words.as_scipy()[:, kept] @ dense[kept]

    for few_entries in (0, np.inf):
        monkeypatch.setattr(sparse_rows, "FEW_ENTRIES", few_entries)
        ours = texts.count_through(words).times(dense), words.only_columns(kept).times(dense[kept])
        np.testing.assert_equal(ours, by_scipy)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number_type", [np.float32, np.float64])
def test_the_special_functions_are_scipys(number_type):
    logits = np.array([[-1e9, -200, -3, 0], [0.5, 0.5, -1, 0.25], [1e9, 40, 7, -1e-8]], number_type)
    chances = np.array([0, 1e-30, 0.35, 0.5, 1], number_type)
    pairs = [
        (special.expit(logits), scipy.special.expit(logits)),
        (special.log_expit(logits), scipy.special.log_expit(logits)),
        (special.logit(chances), scipy.special.logit(chances)),
        (special.entr(chances), scipy.special.entr(chances)),
        (special.softmax(logits, axis=1), scipy.special.softmax(logits, axis=1)),
        (special.logsumexp(logits), scipy.special.logsumexp(logits, axis=1, keepdims=True)),
    ]
    for ours, theirs in pairs:
        assert ours.dtype == number_type
        np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-37)
