"""The one list of strategies. The API's choices, the flags and the property tests all follow from it."""

from dataclasses import dataclass
from typing import Literal

from entropick.prediction.links import TaskName

from ..models.paper import strategies as paper
from ..tasks.task import ALL_TASKS
from . import by_score, diverse
from .blend import blend
from .candidates import PickFunction
from .influence import influence
from .scarce_classes import scarce_classes
from .teaching import curriculum, teaching
from .variance_reduction import variance_reduction

Purpose = Literal["train", "label", "find"]
ONE_LABEL_ONLY: tuple[TaskName, ...] = ("single_label",)
Need = Literal["probabilities", "vectors", "committee"]

PAPER = "Min-entropy sampling might lead to better generalization in deep text classification"


@dataclass(frozen=True)
class Strategy:
    pick: PickFunction
    summary: str
    source: str
    good_for: tuple[Purpose, ...]
    needs: tuple[Need, ...] = ("probabilities",)
    uses_model_if_any: bool = False
    balanced_by_default: bool = False
    balances_itself: bool = False
    tasks: tuple[TaskName, ...] = ALL_TASKS

    @property
    def needs_model(self) -> bool:
        return "probabilities" in self.needs

    @property
    def from_paper(self) -> bool:
        """These run as published: on CNN-1 by default, and with no filter of ours."""
        return self.source == PAPER


STRATEGIES = {
    "random": Strategy(
        lambda candidates, size: paper.random(size),
        summary="A uniform draw: the paper's baseline.",
        source=PAPER,
        good_for=("train", "label", "find"),
        needs=(),
    ),
    "min_entropy": Strategy(
        lambda candidates, size: paper.min_entropy(candidates.entropy, size),
        summary="The lowest entropy.",
        tasks=ONE_LABEL_ONLY,
        source=PAPER,
        good_for=("train",),
    ),
    "max_entropy": Strategy(
        lambda candidates, size: paper.max_entropy(candidates.entropy, size),
        summary="The highest entropy.",
        tasks=ONE_LABEL_ONLY,
        source=PAPER,
        good_for=("label",),
    ),
    "mixed_entropy": Strategy(
        lambda candidates, size: paper.mixed_entropy(candidates.entropy, size, candidates.uncertain_fraction),
        summary="90% lowest and 10% highest entropy.",
        tasks=ONE_LABEL_ONLY,
        source=PAPER,
        good_for=("train",),
    ),
    "least_confidence": Strategy(
        by_score.least_confidence,
        summary="The lowest top probability.",
        source="Lewis and Gale 1994",
        good_for=("label",),
    ),
    "margin": Strategy(
        by_score.margin,
        summary="The closest race between two classes, or the nearest to a class's threshold.",
        source="Scheffer et al. 2001",
        good_for=("label",),
    ),
    "bald": Strategy(
        by_score.bald,
        summary="Where a committee's members are each sure, and differ.",
        source="Houlsby et al. 2011",
        good_for=("label",),
        needs=("probabilities", "committee"),
    ),
    "committee": Strategy(
        by_score.committee,
        summary="The most split vote of a committee.",
        source="Seung et al. 1992",
        good_for=("label",),
        needs=("probabilities", "committee"),
    ),
    "badge": Strategy(
        diverse.badge,
        summary="Large and varied gradients.",
        source="Ash et al. 2020",
        good_for=("label",),
        needs=("probabilities", "vectors"),
    ),
    "coreset": Strategy(
        diverse.coreset,
        summary="The farthest from all labels.",
        source="Sener and Savarese 2018",
        good_for=("label",),
        needs=("vectors",),
    ),
    "coverage": Strategy(
        diverse.coverage,
        summary="Items typical of the uncertain regions of the pool.",
        source="After uncertainty herding, Bae et al. 2024",
        good_for=("label",),
        needs=("vectors",),
        uses_model_if_any=True,
    ),
    "variance_reduction": Strategy(
        variance_reduction,
        summary="The labels that settle most about the uncertain items.",
        source="After Cohn et al. 1996",
        good_for=("label",),
        needs=("vectors",),
        uses_model_if_any=True,
    ),
    "blend": Strategy(
        blend,
        summary="Half by coverage of the scorer's pretrained vectors, and half by variance_reduction on words.",
        tasks=ONE_LABEL_ONLY,
        source="Entropick",
        good_for=("label",),
        needs=("vectors",),
        uses_model_if_any=True,
    ),
    "scarce_classes": Strategy(
        scarce_classes,
        summary="Half the likeliest texts of the classes with the fewest labels, and half by variance_reduction.",
        source="Entropick",
        good_for=("label", "train"),
        needs=("vectors",),
        uses_model_if_any=True,
    ),
    "confident": Strategy(
        by_score.confident,
        summary="A draw from each class's confident items.",
        source="After Sorscher et al. 2022",
        good_for=("train",),
        balanced_by_default=True,
    ),
    "teaching": Strategy(
        teaching,
        summary="Confident, balanced items from which a new model learns the scorer's predictions.",
        tasks=ONE_LABEL_ONLY,
        source="After machine teaching, Zhu 2015",
        good_for=("train",),
        needs=("probabilities", "vectors"),
        balances_itself=True,
    ),
    "curriculum": Strategy(
        curriculum,
        summary="For thousands of picks: 500 by teaching, and the rest spread over each class's words.",
        tasks=ONE_LABEL_ONLY,
        source="After curriculum learning, Bengio et al. 2009",
        good_for=("train",),
        needs=("probabilities", "vectors"),
        balances_itself=True,
    ),
    "influence": Strategy(
        influence,
        summary="For a large share of a set: the items that do most for a linear model trained on the picks.",
        tasks=ONE_LABEL_ONLY,
        source="After influence functions, Koh and Liang 2017",
        good_for=("train",),
        needs=("probabilities", "vectors"),
        balances_itself=True,
    ),
}
