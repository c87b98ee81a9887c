import numpy as np
import pytest

from entropick.services.models.hybrid.vectors import StaticVectors
from entropick.services.text.corpus import Corpus
from entropick.services.topics import clustering
from entropick.services.topics.clustering import find_topics, readable_count
from tests.samples import on_subjects


def topics_of(texts, count=None, rows=None):
    corpus = Corpus.from_texts(texts)
    return find_topics(corpus, np.arange(len(texts)) if rows is None else rows, StaticVectors(corpus), count)


@pytest.mark.parametrize("sample_size", [1000, 60], ids=["all in the sample", "most beyond it"])
def test_each_subject_becomes_a_topic_and_the_largest_comes_first(monkeypatch, sample_size):
    monkeypatch.setattr(clustering, "SAMPLE_SIZE", sample_size)
    monkeypatch.setattr(clustering, "ROWS_PER_BLOCK", 50)
    topics = topics_of([item["text"] for item in on_subjects(sport=40, food=100, money=70)], 3)
    assert topics.numbers.tolist() == [2] * 40 + [0] * 100 + [1] * 70
    assert [set(topics.numbers[rows]) for rows in topics.typical_rows] == [{0}, {1}, {2}]


def test_the_order_of_the_texts_changes_nothing():
    texts = [item["text"] for item in on_subjects(sport=40, food=40, money=40)]
    assert topics_of(texts, 7).numbers.tolist() == topics_of(texts[::-1], 7).numbers[::-1].tolist()


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["alone"], [0]),
        (["the same"] * 4, [0] * 4),
        (["The same!", "the same", "THE SAME"], [0] * 3),
        (["...", "?!", "-"], [0] * 3),
        (["soup", "my bank", "my bank"], [1, 0, 0]),
    ],
)
def test_there_are_no_more_topics_than_different_texts(texts, numbers):
    assert topics_of(texts, 5).numbers.tolist() == topics_of(texts).numbers.tolist() == numbers


def test_no_rows_have_no_topics():
    assert topics_of(["soup"], rows=np.empty(0, int)).typical_rows == []


def test_the_default_count_stays_readable():
    assert [readable_count(size) for size in (1, 3, 100, 1000, 10**6)] == [1, 2, 5, 16, 30]
