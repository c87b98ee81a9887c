import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from entropick.services.finishing.model.weighing import Signal, weighed_logits
from entropick.services.tasks.single_label import SINGLE_LABEL

LABELED, OPEN = 2000, 500


@pytest.mark.parametrize("slip", [0, 0.2])
def test_a_telling_signal_gets_its_true_scale_and_noise_gets_none(slip):
    generator = np.random.default_rng(0)
    true_logits, noise = generator.normal(0, 2, (2, LABELED + OPEN, 3))
    labels = (true_logits + generator.gumbel(size=true_logits.shape)).argmax(axis=1)[:LABELED]
    labels = (labels + (generator.random(LABELED) < slip) * generator.integers(1, 3, LABELED)) % 3
    nothing_suggested = sparse.csr_array(true_logits.shape, dtype=bool)

    signals = [Signal(true_logits / 2), Signal(noise)]
    logits = weighed_logits(signals, nothing_suggested, np.eye(3, dtype=bool)[labels], SINGLE_LABEL, slip)
    assert np.abs(softmax(logits, axis=1) - softmax(true_logits[LABELED:], axis=1)).mean() < 0.02
