import numpy as np
import pytest

from entropick.services.strategies import influence as module
from entropick.services.strategies.candidates import Candidates
from entropick.services.strategies.influence import influence
from entropick.services.text.embeddings import unit_rows

COUNT, WRONG = 2000, 200


def labeled_set(share_of_first=0.5, **fields):
    """The first dimension tells the class. The first `WRONG` texts have the other class's label."""
    generator = np.random.default_rng(0)
    true = (generator.random(COUNT) > share_of_first).astype(int)
    vectors = generator.normal(size=(COUNT, 100))
    vectors[:, 0] += 3 * true - 1.5
    labels = np.r_[1 - true[:WRONG], true[WRONG:]]
    logits = np.c_[np.zeros(COUNT), 3 * vectors[:, 0]].astype(np.float32)
    vectors = unit_rows(vectors)
    return Candidates(logits, np.arange(COUNT), vectors.__getitem__, labels=labels, **fields)


def test_the_picks_go_from_easy_to_hard_and_leave_wrong_labels_out():
    pool = labeled_set()
    few, many = influence(pool, 100), influence(pool, 1400)
    ease = np.abs(pool.logits[:, 1])
    assert ease[few].mean() > ease.mean() + 0.5 and ease[many].mean() < ease[few].mean() - 0.5
    assert (few < WRONG).sum() <= 3 and (many < WRONG).sum() < 70  # At random, 10 and 140 would be.


@pytest.mark.parametrize(("wants_balance", "of_first"), [(False, 160), (True, 200)])
def test_blocks_keep_the_classes_quotas(monkeypatch, wants_balance, of_first):
    monkeypatch.setattr(module, "LARGEST_BLOCK", 700)
    pool = labeled_set(0.25, wants_balance=wants_balance)
    picks = influence(pool, 400)
    assert len(set(picks)) == 400 and (pool.labels[picks] == 0).sum() == pytest.approx(of_first, abs=5)
