"""Pick the few items from which a new model learns most nearly what the scorer knows.

The new model, the student, is a nearest-centroid classifier. It is judged by how well it repeats the scorer's
predictions on a random sample of the candidates.
"""

import numpy as np
from scipy.special import softmax

from entropick.prediction.probabilities import probabilities

from ..models.ranking import lowest
from ..text.geometry import Vectors, similarities, similarities_to, squared_lengths, without_unused_terms
from .balance import pick_balanced
from .by_score import confidence_in_class
from .candidates import Candidates
from .variance_reduction import variance_reduction

SHORTLIST, SAMPLE = 4000, 2000
# Past this many picks a student has the gist. A plain draw then does as well, and is less narrow.
MOST_TAUGHT = 1000
# The fraction of each class that is easy enough. A network learns from few items only if they are very clear.
EASY_TO_TEACH, EASY_TO_DRAW = 0.15, 0.9
TAUGHT = 500  # the first picks of a curriculum
SHARPNESS = 3
LEAST_SCALE, MOST_SCALE = 10.0, 1e5


def teaching(candidates: Candidates, size: int) -> np.ndarray:
    easy_fraction = EASY_TO_TEACH if size <= MOST_TAUGHT else EASY_TO_DRAW

    def draw_easy(one_class: Candidates, count: int) -> np.ndarray:
        easy_count = max(count, int(easy_fraction * len(one_class)))
        easy = lowest(-confidence_in_class(one_class), easy_count)
        return np.sort(easy)[:count]  # The candidates' own order is random.

    if size > MOST_TAUGHT:
        return pick_balanced(draw_easy, candidates, size)
    shortlist = pick_balanced(draw_easy, candidates, min(SHORTLIST, (size + len(candidates)) // 2))
    sample = candidates.take(np.arange(min(SAMPLE, len(candidates))))
    present, classes = np.unique(candidates.classes[shortlist], return_inverse=True)
    vectors = without_unused_terms(candidates.vectors(np.r_[candidates.rows[shortlist], sample.rows]))
    targets = probabilities(SHARPNESS * sample.logits[:, present]).T  # (present classes, sample)
    picks = _teach(vectors[: len(shortlist)], classes, vectors[len(shortlist) :], targets, size)
    return shortlist[picks]


def curriculum(candidates: Candidates, size: int) -> np.ndarray:
    """Pick a large training set. Clear examples teach the gist, but thousands of them are too narrow."""
    taught = teaching(candidates, min(size, TAUGHT))
    if size <= TAUGHT:
        return taught
    others = np.setdiff1d(np.arange(len(candidates)), taught)

    def spread(one_class: Candidates, count: int) -> np.ndarray:
        # Without scores, no weight goes to the uncertain items, which would teach a new model the least.
        unscored = one_class.without_scores()
        taught_in_class = taught[candidates.classes[taught] == one_class.classes[0]]
        return variance_reduction(unscored.after_labeling(candidates.rows[taught_in_class]), count)

    return np.r_[taught, others[pick_balanced(spread, candidates.take(others), size - TAUGHT)]]


class _Centroid:
    """One class of the student. Its score for a text x is x · c - |c|² / 2, where c is the mean of its picks."""

    def __init__(self, vectors: Vectors, sample: Vectors) -> None:
        """`vectors` are the items of this class that may be picked."""
        self._vectors = vectors
        to_sample = similarities(vectors, sample)  # (items, sample)
        self._mean_similarity = to_sample.mean(axis=1)  # (items,)
        to_sample -= self._mean_similarity[:, None]
        self._centred_similarity = to_sample
        self._similarity_variance = squared_lengths(to_sample) / sample.shape[0]  # (items,)

        self.picks: list[int] = []
        # These describe the sum of the picks' vectors.
        self._squared_length = 0.0
        self._growth = squared_lengths(vectors).astype(np.float64)  # (items,) what each would add to that length
        self._similarity = np.zeros(sample.shape[0])  # (sample,)

    def scores(self) -> np.ndarray:
        count = max(len(self.picks), 1)
        return self._similarity / count - self._squared_length / (2 * count**2)

    def preview(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the sample's scores after a typical next pick, and how far each item would shift them from there."""
        count = len(self.picks) + 1
        shifts = self._mean_similarity / count - (self._squared_length + self._growth) / (2 * count**2)  # (items,)
        typical_shift = np.median(shifts)
        return self._similarity / count + typical_shift, shifts - typical_shift

    def add_best(self, slopes: np.ndarray, curvature: float, shifts: np.ndarray) -> int:
        """Add the item that lowers the loss most, to second order. `slopes` are the loss's, for each sampled text."""
        count = len(self.picks) + 1
        loss_change = self._centred_similarity @ slopes.astype(np.float32) / count + shifts * slopes.sum()  # (items,)
        loss_change += curvature / 2 * (self._similarity_variance / count**2 + shifts**2)
        loss_change[self.picks] = np.inf
        pick = int(loss_change.argmin())

        self.picks.append(pick)
        self._similarity += self._centred_similarity[pick] + self._mean_similarity[pick]
        self._squared_length += self._growth[pick]
        self._growth += 2 * similarities_to(self._vectors, pick)
        return pick


def _teach(vectors: Vectors, classes: np.ndarray, sample: Vectors, targets: np.ndarray, size: int) -> np.ndarray:
    """Let the classes take turns. Each adds the item that brings the student's predictions closest to `targets`."""
    members = [np.flatnonzero(classes == number) for number in range(len(targets))]
    centroids = [_Centroid(vectors[positions], sample) for positions in members]
    # This is halfway between weighing all texts alike and weighing all classes alike.
    class_weights = (targets.mean(axis=1) + 1e-6) ** -0.5  # (classes,)
    weights = class_weights @ targets  # (sample,)
    weights /= weights.sum()

    scores = np.zeros_like(targets)  # (classes, sample)
    scale = LEAST_SCALE
    largest_first = np.argsort(-targets.sum(axis=1), kind="stable").tolist()
    picks: list[int] = []
    for number in largest_first * size:
        centroid = centroids[number]
        if len(centroid.picks) == len(members[number]):
            continue
        scale = _refit_scale(scale, scores, targets, weights)
        scores[number], shifts = centroid.preview()
        predicted = softmax(scale * scores, axis=0)[number]  # (sample,)
        slopes = weights * (predicted - targets[number])
        curvature = scale * (weights * predicted * (1 - predicted)).sum()
        picks.append(members[number][centroid.add_best(slopes, curvature, shifts)])
        scores[number] = centroid.scores()
        if len(picks) == size:
            break
    return np.array(picks)


def _refit_scale(scale: float, scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    """Take one Newton step on the factor that turns the student's scores into logits."""
    predicted = softmax(scale * scores, axis=0)  # (classes, sample)
    expected_scores = (predicted * scores).sum(axis=0)  # (sample,)
    slope = (weights * (predicted - targets) * scores).sum()
    curvature = (weights * predicted * (scores - expected_scores) ** 2).sum()
    stepped = scale - slope / (curvature + 1e-12)
    return float(np.clip(stepped, max(scale / 2, LEAST_SCALE), min(2 * scale, MOST_SCALE)))
