"""For purpose find: look the target up among the pool's classes."""

from dataclasses import replace

from ..dataset.snapshot import NO_LABEL, Snapshot
from ..errors import InvalidError, listed, quoted


def with_named_target(snapshot: Snapshot, target: str) -> tuple[Snapshot, str]:
    """Return the pool and the target's name there. The request has named that class, so it is no secret."""
    [position] = snapshot.positions_of_classes([target])
    if position == NO_LABEL:
        known = listed(snapshot.classes) or "it has none"
        detail = f"target: {quoted(target)} is not one of the pool's classes: {known}."
        remedy = "Add it to the classes, best with a description."
        raise InvalidError("unknown_class", f"{detail} {remedy}", label=target, classes=snapshot.classes)
    name = snapshot.classes[position]
    return replace(snapshot, named_classes={name: None} | snapshot.named_classes), name
