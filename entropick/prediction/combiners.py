"""From the parts' scores to a hybrid model's logits."""

from dataclasses import dataclass

import numpy as np

from .special import expit, logsumexp, softmax

# Even a class that nobody suggested keeps this much of an even chance.
UNSUGGESTED_FRACTION = 0.02
# With several labels a text, and before any label, a guess counts this much.
NAME_WEIGHT, NEAR_NAME_WEIGHT, NAMES_BESIDE_SUGGESTIONS = 0.12, 1.2, 0.3
UNSUGGESTED_CHANCE = 0.15  # A class that is less likely to be suggested than this loses.


@dataclass(frozen=True)
class Guesses:
    """What is known of some texts without any label."""

    name_scores: np.ndarray  # (texts, classes)
    suggested_logits: np.ndarray | None  # (texts, classes) from a model of the suggestions

    def probabilities(self) -> np.ndarray:
        """Return (guesses, texts, classes)."""
        scores = [self.name_scores] if self.suggested_logits is None else [self.name_scores, self.suggested_logits]
        return softmax(np.stack(scores), axis=2)

    def logits(self, scales: np.ndarray) -> np.ndarray:
        """Join the guesses. `scales` has the names' and the suggestions' weight."""
        logits = scales[0] * self.name_scores
        if self.suggested_logits is None:
            return logits
        suggested = softmax(self.suggested_logits, axis=1) + UNSUGGESTED_FRACTION / logits.shape[1]
        return logits + scales[1] * np.log(suggested)

    def take(self, positions: np.ndarray) -> "Guesses":
        suggested = None if self.suggested_logits is None else self.suggested_logits[positions]
        return Guesses(self.name_scores[positions], suggested)


@dataclass(frozen=True)
class SingleLabelCombiner:
    guess_weights: np.ndarray  # (guesses,) for the classes that have examples
    guess_scales: np.ndarray  # (2,) for those that have none
    log_shortfall: np.ndarray  # (classes,) how much rarer a class without examples is than the guesses expected
    has_examples: np.ndarray  # (classes,) bool

    def logits(self, learned: np.ndarray, guesses: Guesses) -> np.ndarray:
        """`learned` is (texts, classes), from the labels."""
        logits = learned + np.einsum("g,gij->ij", self.guess_weights, guesses.probabilities())
        if self.has_examples.all():
            return logits.astype(np.float32)
        # A class without examples gets the odds that the guesses give it against all the others together.
        guessed = guesses.logits(self.guess_scales) + self.log_shortfall
        if self.has_examples.any():
            known = self.has_examples
            guessed += logsumexp(logits[:, known]) - logsumexp(guessed[:, known])
        return np.where(self.has_examples, logits, guessed).astype(np.float32)


def as_chances(guesses: Guesses) -> np.ndarray:
    """Return (guesses, texts, classes). Some classes gain from any likeness to their name, some only near it."""
    chances = [NAME_WEIGHT * guesses.name_scores, NEAR_NAME_WEIGHT * expit(1.5 * guesses.name_scores - 5)]
    if guesses.suggested_logits is not None:
        chances = [NAMES_BESIDE_SUGGESTIONS * by_name for by_name in chances]
        chances.append(expit(guesses.suggested_logits) - UNSUGGESTED_CHANCE)
    return np.stack(chances).astype(np.float32)


@dataclass(frozen=True)
class MultiLabelCombiner:
    guess_weights: np.ndarray  # (guesses, classes)

    def logits(self, learned: np.ndarray, guesses: Guesses) -> np.ndarray:
        return (learned + np.einsum("gj,gij->ij", self.guess_weights, as_chances(guesses))).astype(np.float32)
