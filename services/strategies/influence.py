"""Cut a set to the texts that do most for a model that is trained on the picks alone.

A student learns from a draft of the picks, and is judged on all candidates. Each text's *influence* is how much the
student's loss would fall if that text counted more (Koh and Liang 2017). Influence adds up over some rounds, and the
texts with the most are the next draft.

Nothing here says how hard the picks should be. While they are few, clear texts help most. Once the student has the
gist, those add little and harder ones win. A wrong label tends to harm, so few of those are picked.
"""

import math

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax

from entropick.prediction.probabilities import probabilities

from ..models.ranking import lowest
from ..text.geometry import Vectors
from ..text.tfidf import document_frequencies
from .balance import interleave, weighted_quotas
from .candidates import Candidates
from .student import Student

ROUNDS, FIRST_LESSONS = 16, 3
PACE = 0.4  # of the first round, in deviations of the random start. Later rounds move less.
# The student is judged by a text's label and by the scorer's view of it, which softens the labels that are doubtful.
LABEL_SHARE = 0.5
SHARPENINGS, SHARPENING_SAMPLE = np.geomspace(1, 40, 12, dtype=np.float32), 600
# Blocks of candidates are cut one by one, so memory does not grow with the pool.
LARGEST_BLOCK, SMALLEST_BLOCK, SCORES_PER_BLOCK = 25_000, 4000, 2_000_000
CANDIDATES_PER_PICK = 10
LEAST_KNOWN_LENGTH = 0.1


def influence(candidates: Candidates, size: int) -> np.ndarray:
    _, classes = np.unique(candidates.classes, return_inverse=True)
    class_sizes = np.bincount(classes)
    # By default, this is halfway between the pool's own mix of classes and an even one.
    shares = np.ones(len(class_sizes)) if candidates.wants_balance else np.sqrt(class_sizes)
    quotas = weighted_quotas(class_sizes, shares, size)

    block_size = int(np.clip(SCORES_PER_BLOCK // len(quotas), SMALLEST_BLOCK, LARGEST_BLOCK))
    members = _sample_by_class(classes, quotas, least_fraction=block_size / len(candidates))
    block_count = min(math.ceil(sum(map(len, members)) / block_size), int(quotas.max()))
    picks = []
    for block in range(block_count):  # Each class's candidates and its quota are dealt out to the blocks in turn.
        positions = np.sort(np.concatenate([own[block::block_count] for own in members]))
        block_quotas = np.array([len(range(block, quota, block_count)) for quota in quotas])
        present = np.unique(classes[positions])
        kept = _cut(candidates.take(positions), block_quotas[present])
        picks.append(positions[kept])
    return interleave(*picks)


def _sample_by_class(classes: np.ndarray, quotas: np.ndarray, least_fraction: float) -> list[np.ndarray]:
    """Return enough positions of each class to choose its quota from. The candidates' own order is random."""
    samples = []
    for number, quota in enumerate(quotas):
        own = np.flatnonzero(classes == number)
        samples.append(own[: max(CANDIDATES_PER_PICK * quota, int(least_fraction * len(own)))])
    return samples


def _cut(candidates: Candidates, quotas: np.ndarray) -> np.ndarray:
    """Pick so many of each class that occurs. The classes take turns in the ranking."""
    block = _Block(candidates, quotas)
    generator = np.random.default_rng(candidates.seed)
    merits = generator.normal(size=len(candidates))  # So the first draft is a random one.
    for done in range(ROUNDS):
        draft = block.best_by(merits)
        for _ in range(1 if done else FIRST_LESSONS):
            block.teach(draft)
        is_first_half = generator.random((len(candidates), 1)) < 0.5
        influences = block.influences(draft, is_first_half)
        merits += PACE / math.sqrt(done + 1) * influences / (influences.std() or 1)
    return block.best_by(merits)


class _Block:
    """Some candidates, and the student that learns from drafts of them. A draft is positions among them."""

    def __init__(self, candidates: Candidates, quotas: np.ndarray) -> None:
        present, classes = np.unique(candidates.classes, return_inverse=True)
        self._quotas = quotas
        self._members = [np.flatnonzero(classes == number) for number in range(len(present))]

        features_of = candidates.features or candidates.vectors
        self._terms = _without_lone_terms(features_of(candidates.rows))
        self._vectors = _with_bias(self._terms)
        self._student = Student(self._vectors.shape[1], len(present))

        # The student learns from the labels, and is judged by the targets. Both are (candidates, classes).
        scored = probabilities(candidates.logits[:, present]).astype(np.float32)
        are_labels_hidden = candidates.labels is None
        self._labels = scored if are_labels_hidden else np.eye(len(present), dtype=np.float32)[classes]
        self._targets = LABEL_SHARE * self._labels + (1 - LABEL_SHARE) * scored

        # In training all classes count alike. In judging, a class counts as the root of its size.
        self._training_weights = (quotas.mean() / np.maximum(quotas, 1)).astype(np.float32)[classes, None]
        self._judging_weights = (np.bincount(classes) ** -0.5).astype(np.float32)[classes, None]

    def best_by(self, merits: np.ndarray) -> np.ndarray:
        by_class = [own[lowest(-merits[own], quota)] for own, quota in zip(self._members, self._quotas, strict=True)]
        return interleave(*by_class)

    def teach(self, draft: np.ndarray) -> None:
        self._student.learn(self._vectors[draft], self._labels[draft], self._training_weights[draft])

    def influences(self, draft: np.ndarray, is_first_half: np.ndarray) -> np.ndarray:
        """Return (candidates,): how far the student's loss would fall if each counted more in its training."""
        student, vectors = self._student, self._vectors
        # The gradients of the two losses by the logits. Both are (candidates, classes).
        judged = _with_bias(_as_read_after(self._terms, draft))
        judged_logits = _sharpened(judged @ student.weights, self._targets, draft)
        judging_errors = self._judging_weights * (softmax(judged_logits, axis=1) - self._targets)
        training_errors = self._training_weights * (softmax(vectors @ student.weights, axis=1) - self._labels)

        def logit_changes(is_judged: np.ndarray) -> np.ndarray:
            """Return how far every candidate's logits would fall in a step that lowers these candidates' loss."""
            return vectors @ student.step_for(judged.T @ (judging_errors * is_judged))

        # Each half is valued by its effect on the other. By its effect on itself, a wrong label would look useful.
        for_first_half, for_second_half = logit_changes(is_first_half), logit_changes(~is_first_half)
        return (np.where(is_first_half, for_second_half, for_first_half) * training_errors).sum(axis=1)


def _without_lone_terms(vectors: Vectors) -> Vectors:
    """A term that only one text has cannot link it to another."""
    return vectors[:, document_frequencies(vectors) > 1] if sparse.issparse(vectors) else vectors


def _as_read_after(vectors: Vectors, draft: np.ndarray) -> Vectors:
    """A model drops the words that its training set lacks, so a text's known words count for more."""
    if not sparse.issparse(vectors):
        return vectors
    is_known = (document_frequencies(vectors[draft]) > 0).astype(np.float32)  # (terms,)
    known_lengths = np.sqrt(vectors.power(2) @ is_known)  # (texts,)
    return sparse.diags_array(1 / np.maximum(known_lengths, LEAST_KNOWN_LENGTH)) @ vectors


def _with_bias(vectors: Vectors) -> Vectors:
    ones = np.ones((vectors.shape[0], 1), np.float32)
    return sparse.hstack([vectors, ones], format="csr") if sparse.issparse(vectors) else np.hstack([vectors, ones])


def _sharpened(logits: np.ndarray, targets: np.ndarray, draft: np.ndarray) -> np.ndarray:
    """The penalty leaves the student unsure of everything. Only its mistakes should count, and not that."""
    unseen = np.setdiff1d(np.arange(len(logits)), draft)[:SHARPENING_SAMPLE]
    fits = [(targets[unseen] * log_softmax(factor * logits[unseen], axis=1)).sum() for factor in SHARPENINGS]
    return SHARPENINGS[np.argmax(fits)] * logits
