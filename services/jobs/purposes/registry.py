"""The one list of purposes. A selection's request, its result and its flags follow from it."""

from typing import cast

from ...dataset.snapshot import Snapshot
from ...picking.plan import Aim
from .check import Check
from .find import Find
from .finish import Finish
from .label import Label
from .picking import PickingPurpose
from .purpose import Purpose
from .train import Train

_PURPOSES: list[type[Purpose]] = [
    Train,
    Label,
    Find,
    Check,
    Finish,
]
PURPOSES = {purpose.name: purpose for purpose in _PURPOSES}


def aim_of(name: str) -> Aim:
    """Only a purpose whose picks come from a strategy has one."""
    return cast(type[PickingPurpose], PURPOSES[name]).aim


def default_purpose(snapshot: Snapshot, *, prune: bool = False) -> type[Train | Label]:
    """Texts that all have labels can only be worth training on."""
    return Train if prune or snapshot.is_for_pruning or snapshot.candidates_are_labeled else Label
