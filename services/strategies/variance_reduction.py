"""Pick the labels that most shrink a Bayesian linear model's variance on the uncertain candidates.

That variance depends on which texts have labels, and not on what the labels are, so an entire batch can be planned.
Labeling text j lowers the variance at text i by covariance(i, j)² / (variance(j) + noise).
"""

import numpy as np

from ..models.ranking import lowest
from .diverse import TARGETS
from .posterior import LABEL_NOISE, posterior_of
from .shortlists import Shortlist, on_shortlists

# A cold start gives this fraction of its picks to the least known regions of the pool. Otherwise, a small topic would
# lose to the details of the large ones.
EXPLORING_FRACTION = 0.1


@on_shortlists
def variance_reduction(shortlist: Shortlist, size: int) -> np.ndarray:
    weights = shortlist.uncertainty()  # (candidates,)
    targets = lowest(-weights, TARGETS)
    scale = np.sqrt(weights[targets])  # (targets,)
    own_weights = weights.copy()
    own_weights[targets] = 0  # A target's own variance is in `influence` already.

    # The posterior stays as it was before this batch. Each pick adds a row to `updates`, and the covariance of two
    # texts is then the posterior's, less the dot product of their columns there.
    posterior = posterior_of(shortlist.vectors, shortlist.labeled_vectors, targets, scale)
    variance, influence = posterior.variance, posterior.influence  # (candidates,) each
    updates = np.zeros((size, len(weights)), np.float32)
    is_cold_start = not shortlist.candidates.has_model
    picks: list[int] = []
    for done in range(size):
        variance = np.maximum(variance, 0)  # Rounding can take it below.
        gains = (influence + own_weights * variance**2) / (variance + LABEL_NOISE)
        gains[picks] = -np.inf
        if is_cold_start and done >= size * (1 - EXPLORING_FRACTION):
            highest_variance = variance[np.isfinite(gains)].max()
            gains[variance < highest_variance / 2 - 1e-6] = -np.inf
        pick = int(gains.argmax())
        picks.append(pick)

        earlier = updates[:done]  # (picks so far, candidates)
        covariance = posterior.covariance_with(pick) - earlier[:, pick] @ earlier  # (candidates,)
        update = covariance / np.sqrt(variance[pick] + LABEL_NOISE)
        at_targets = update[targets] * scale  # (targets,)
        explained_earlier = (earlier[:, targets] @ (at_targets * scale)) @ earlier  # (candidates,)
        overlap = posterior.covariance_with_targets(at_targets) - explained_earlier
        influence += update * (update * (at_targets @ at_targets) - 2 * overlap)
        variance -= update**2
        updates[done] = update
    return np.array(picks)
