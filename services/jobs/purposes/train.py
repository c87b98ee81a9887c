"""Purpose train: the picks will train a model on their own."""

from ...picking.plan import Aim, Choice, Situation, spreading_strategy
from ...strategies.teaching import MOST_TAUGHT
from .picking import PickingPurpose
from .purpose import BatchOptions

LARGE_SHARE = 0.2


def _auto_strategy(situation: Situation) -> Choice:
    if not situation.can_score:
        return spreading_strategy(situation)
    if situation.size > min(MOST_TAUGHT, LARGE_SHARE * situation.candidate_count):
        return "influence", "The picks will train a model on their own, so they are those that do most for one."
    return "teaching", "The picks will train a model on their own, so they are confident, balanced and varied."


class Train(PickingPurpose[BatchOptions]):
    name = "train"
    summary = "picks the texts to train a model on"
    unfit_options = ()
    aim = Aim(name, _auto_strategy, joins_labels=False, prunes_once_used_up=lambda _snapshot: True)
