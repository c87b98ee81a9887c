"""The one list of strategies, from which the API's choices and docs come."""

from dataclasses import dataclass
from typing import Literal

from entropick.services.strategies import by_score, diverse
from entropick.services.strategies.candidates import Pick
from entropick.services.strategies.teaching import teaching

Need = Literal["probabilities", "vectors", "committee"]
PAPER = "Min-entropy sampling might lead to better generalization in deep text classification"


@dataclass(frozen=True)
class Strategy:
    pick: Pick
    summary: str
    source: str
    good_for: tuple[str, ...]
    needs: tuple[Need, ...] = ("probabilities",)
    likes_model: bool = False  # uses probabilities where there are some
    balanced: bool = False  # unless the request says otherwise
    balances_itself: bool = False

    @property
    def needs_model(self) -> bool:
        return "probabilities" in self.needs

    @property
    def from_paper(self) -> bool:
        """These run as published: on CNN-1 by default, and with no filter of ours."""
        return self.source == PAPER


TRAIN, LABEL = ("train",), ("label",)

STRATEGIES = {
    "random": Strategy(by_score.random, "A uniform draw: the paper's baseline.", PAPER, TRAIN + LABEL, ()),
    "min_entropy": Strategy(by_score.min_entropy, "The lowest entropy.", PAPER, TRAIN),
    "max_entropy": Strategy(by_score.max_entropy, "The highest entropy.", PAPER, LABEL),
    "mixed_entropy": Strategy(by_score.mixed_entropy, "90% lowest and 10% highest entropy.", PAPER, TRAIN),
    "least_confidence": Strategy(
        by_score.least_confidence, "The lowest top probability.", "Lewis and Gale 1994", LABEL
    ),
    "margin": Strategy(by_score.margin, "The closest race between two classes.", "Scheffer et al. 2001", LABEL),
    "bald": Strategy(
        by_score.bald,
        "Where a committee's members are each sure, and differ.",
        "Houlsby et al. 2011",
        LABEL,
        ("probabilities", "committee"),
    ),
    "committee": Strategy(
        by_score.committee,
        "The most split vote of a committee.",
        "Seung et al. 1992",
        LABEL,
        ("probabilities", "committee"),
    ),
    "badge": Strategy(
        diverse.badge, "Large and varied gradients.", "Ash et al. 2020", LABEL, ("probabilities", "vectors")
    ),
    "coreset": Strategy(
        diverse.coreset, "The farthest from all labels.", "Sener and Savarese 2018", LABEL, ("vectors",)
    ),
    "coverage": Strategy(
        diverse.coverage,
        "Items typical of the uncertain parts of the pool.",
        "After uncertainty herding, Bae et al. 2024",
        LABEL,
        ("vectors",),
        likes_model=True,
    ),
    "variance_reduction": Strategy(
        diverse.variance_reduction,
        "The labels that settle most about the uncertain items.",
        "After Cohn et al. 1996",
        LABEL,
        ("vectors",),
        likes_model=True,
    ),
    "confident": Strategy(
        by_score.confident,
        "A draw from each class's confident items.",
        "After Sorscher et al. 2022",
        TRAIN,
        balanced=True,
    ),
    "teaching": Strategy(
        teaching,
        "Confident, balanced items from which a new model learns the scorer's predictions.",
        "After machine teaching, Zhu 2015",
        TRAIN,
        ("probabilities", "vectors"),
        balances_itself=True,
    ),
}
