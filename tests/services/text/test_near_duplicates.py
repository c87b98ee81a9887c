from itertools import combinations, pairwise

import numpy as np

from entropick.services.text.corpus import Corpus
from entropick.services.text.near_duplicates import find_repeats, group_numbers


def test_small_edits_are_near_duplicates_and_shared_words_are_not():
    texts = [
        "my parcel has not arrived and the tracking page shows nothing new since Monday",
        "My parcel has NOT arrived, and the tracking page shows nothing new since Monday!!",
        "my parcel has not arrived and the tracking site shows nothing new since Monday",
        "since Monday nothing new: the page shows my tracking has arrived and not parcel",
        "!!!",
        "???",
        "送餐速度太慢了，等了两个小时，饭都凉了",
        "送餐速度太慢了，等了三个小时，饭都凉了",
    ]
    words, rows = Corpus.from_texts(texts).words, np.arange(len(texts))
    assert group_numbers(words, rows).tolist() == [0, 0, 0, 1, 2, 3, 4, 4]
    assert np.flatnonzero(find_repeats(words, rows)).tolist() == [1, 2, 7]


def test_planted_twins_are_found_among_thousands():
    generator = np.random.default_rng(0)
    originals = generator.integers(2000, size=(5000, 20))
    twins = originals[:300].copy()
    twins[:, 7] = 9999
    words = Corpus.from_texts([" ".join(map(str, row)) for row in np.r_[originals, twins]]).words
    assert np.flatnonzero(find_repeats(words, np.arange(5300))).tolist() == list(range(5000, 5300))


def test_no_pair_survives_among_templated_texts():
    numbers = np.random.default_rng(0).integers(40, size=(200, 3))
    texts = [f"dear customer your order has been shipped and will arrive at n{a} m{b} k{c}" for a, b, c in numbers]
    kept = np.flatnonzero(~find_repeats(Corpus.from_texts(texts).words, np.arange(200)))
    shingles = [{*words, *pairwise(words)} for words in (texts[row].split() for row in kept)]
    assert len(kept) > 20 and max(len(a & b) / len(a | b) for a, b in combinations(shingles, 2)) < 0.7
