"""Pick the few items from which a new model learns most nearly what the scorer knows."""

import numpy as np
from scipy.special import softmax

from entropick.services.scoring.probabilities import probabilities
from entropick.services.strategies.balance import pick_balanced
from entropick.services.strategies.by_score import confidence_in_class
from entropick.services.strategies.candidates import Candidates, Vectors, lowest
from entropick.services.strategies.geometry import compact, similarities, similarities_to, squared_lengths

SHORTLIST, AUDIENCE = 4000, 2000
# Past this many picks a student has the gist, and a plain draw does as well, and is less narrow.
MOST_TAUGHT = 1000
# The share of each class that is easy enough: a network learns from few items only if they are very clear.
TEACHING_SHARE, DRAWING_SHARE = 0.15, 0.9
SHARPNESS = 3
LEAST_SCALE = 10.0


def teaching(candidates: Candidates, size: int) -> np.ndarray:
    easy_share = TEACHING_SHARE if size <= MOST_TAUGHT else DRAWING_SHARE

    def draw_easy(group: Candidates, count: int) -> np.ndarray:
        return np.sort(lowest(-confidence_in_class(group), max(count, int(easy_share * len(group)))))[:count]

    if size > MOST_TAUGHT:
        return pick_balanced(draw_easy, candidates, size)
    shortlist = pick_balanced(draw_easy, candidates, min(SHORTLIST, (size + len(candidates)) // 2))
    audience = candidates.take(np.arange(min(AUDIENCE, len(candidates))))
    present, classes = np.unique(candidates.classes[shortlist], return_inverse=True)
    vectors = compact(candidates.vectors(np.r_[candidates.rows[shortlist], audience.rows]))
    wanted = probabilities(SHARPNESS * audience.logits[:, present]).T
    return shortlist[_teach(vectors[: len(shortlist)], classes, vectors[len(shortlist) :], wanted, size)]


class _Centroid:
    """One class of the student, a nearest-centroid classifier, with the items that it may still be shown."""

    def __init__(self, vectors: Vectors, audience: Vectors) -> None:
        self._vectors = vectors
        self._alike = similarities(vectors, audience)
        self._mean = self._alike.mean(axis=1)
        self._alike -= self._mean[:, None]
        self._spread = squared_lengths(self._alike) / audience.shape[0]
        self._growth = squared_lengths(vectors).astype(np.float64)  # what each item would add to `_square`
        self._square = 0.0  # the squared length of the picks' sum
        self._total = np.zeros(audience.shape[0])  # that sum's similarity to each of the audience
        self.picks: list[int] = []

    @property
    def exhausted(self) -> bool:
        return len(self.picks) == len(self._mean)

    def scores(self) -> np.ndarray:
        count = max(len(self.picks), 1)
        return self._total / count - self._square / (2 * count**2)

    def preview(self) -> tuple[np.ndarray, np.ndarray]:
        """The audience's scores after a typical next pick, and how far each item would shift them all from there."""
        count = len(self.picks) + 1
        shifts = self._mean / count - (self._square + self._growth) / (2 * count**2)
        typical = np.median(shifts)
        return self._total / count + typical, shifts - typical

    def add_best(self, slopes: np.ndarray, curvature: float, shifts: np.ndarray) -> int:
        """Add the item that lowers the loss most, to second order."""
        count = len(self.picks) + 1
        change = self._alike @ slopes.astype(np.float32) / count + shifts * slopes.sum()
        change += curvature / 2 * (self._spread / count**2 + shifts**2)
        change[self.picks] = np.inf
        self.picks.append(pick := int(change.argmin()))
        self._total += self._alike[pick] + self._mean[pick]
        self._square += self._growth[pick]
        self._growth += 2 * similarities_to(self._vectors, pick)
        return pick


def _teach(vectors: Vectors, classes: np.ndarray, audience: Vectors, wanted: np.ndarray, size: int) -> np.ndarray:
    """Classes take turns. Each adds the item that brings the student's predictions closest to `wanted`."""
    members = [np.flatnonzero(classes == number) for number in range(len(wanted))]
    centroids = [_Centroid(vectors[positions], audience) for positions in members]
    weights = (wanted.mean(axis=1) + 1e-6) ** -0.5 @ wanted  # halfway between even items and even classes
    weights /= weights.sum()
    scores, scale = np.zeros_like(wanted), LEAST_SCALE
    picks: list[int] = []
    for number in np.argsort(-wanted.sum(axis=1), kind="stable").tolist() * size:
        centroid = centroids[number]
        if centroid.exhausted:
            continue
        scale = _refit(scale, scores, wanted, weights)
        scores[number], shifts = centroid.preview()
        predicted = softmax(scale * scores, axis=0)[number]
        curvature = scale * (weights * predicted * (1 - predicted)).sum()
        picks.append(members[number][centroid.add_best(weights * (predicted - wanted[number]), curvature, shifts)])
        scores[number] = centroid.scores()
        if len(picks) == size:
            break
    return np.array(picks)


def _refit(scale: float, scores: np.ndarray, wanted: np.ndarray, weights: np.ndarray) -> float:
    """One Newton step on the factor that turns the student's scores into logits."""
    predicted = softmax(scale * scores, axis=0)
    slope = (weights * (predicted - wanted) * scores).sum()
    curvature = (weights * predicted * (scores - (predicted * scores).sum(axis=0)) ** 2).sum()
    return float(np.clip(scale - slope / (curvature + 1e-12), max(scale / 2, LEAST_SCALE), min(2 * scale, 1e5)))
