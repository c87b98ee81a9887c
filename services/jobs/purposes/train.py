"""Purpose train: the picks will train a model on their own."""

from ...models.estimator import Estimator
from ...picking.plan import Aim, Choice, spreading_strategy
from ...strategies.teaching import MOST_TAUGHT
from .picking import PickingPurpose
from .purpose import BatchOptions


def _auto_strategy(estimator: Estimator, size: int, can_score: bool) -> Choice:
    if not can_score:
        return spreading_strategy(estimator, size, can_score)
    if size > MOST_TAUGHT and (name := estimator.traits.strategy_for_large_training):
        return name, "The picks will train a model on their own, so they are balanced, and go from clear to varied."
    return "teaching", "The picks will train a model on their own, so they are confident, balanced and varied."


class Train(PickingPurpose[BatchOptions]):
    name = "train"
    summary = "picks the texts to train a model on"
    unfit_options = ()
    aim = Aim(name, _auto_strategy, joins_labels=False, prunes_once_used_up=lambda _snapshot: True)
