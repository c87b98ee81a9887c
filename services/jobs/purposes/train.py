"""Purpose train: the picks will train a model on their own."""

from ...errors import Notice
from ...items import Split
from ...models.estimator import Estimator
from ...picking.plan import Aim, Choice, spreading_strategy
from ...strategies.teaching import MOST_TAUGHT
from .picking import PickingPurpose
from .purpose import BatchOptions, BatchResult


def _auto_strategy(estimator: Estimator, size: int, can_score: bool) -> Choice:
    if not can_score:
        return spreading_strategy(estimator, size, can_score)
    if size > MOST_TAUGHT and (name := estimator.traits.strategy_for_large_training):
        return name, "The picks will train a model on their own, so they are balanced, and go from clear to varied."
    return "teaching", "The picks will train a model on their own, so they are confident, balanced and varied."


class Train(PickingPurpose[BatchOptions]):
    name = "train"
    summary = "picks the texts to train a model on"
    aim = Aim(name, _auto_strategy, joins_labels=False, prunes_once_used_up=lambda _snapshot: True)

    def select(self) -> BatchResult:
        result, plan = super().select(), self.plan
        candidates, labeled = len(plan.rows), len(plan.snapshot.rows(Split.TRAIN))
        if not plan.pruning and candidates < min(self.request.size, labeled):
            detail = (
                f"The picks come from the {candidates} candidates alone. "
                f"To pick among the {labeled} labeled items, set prune: true."
            )
            result.warnings.append(Notice("labeled_items_left_out", detail, candidates=candidates, labeled=labeled))
        return result
