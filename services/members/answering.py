"""A member's answers."""

from ..labels.entries import Label, NewLabels
from ..pools import editing
from ..pools.description import Pool
from ..store.contents.members import MemberRecord
from ..store.engine.database import Store
from .own_texts import require_own_texts
from .reading import as_members_see
from .rights import refusal, require_own_name, require_role


def set_labels(store: Store, member: MemberRecord, labels: NewLabels) -> Pool:
    """If one entry is refused, none is saved."""
    speakers: list[NewLabels | Label] = [labels, *labels.labels]
    for speaker in speakers:
        require_own_name(member, speaker.annotator)
        if speaker.source != "human":
            raise refusal(member, "save a model's suggestions")
    if any(entry.final for entry in labels.labels):
        require_role(member, ["reviewer"], "give a final label")
    if member.role == "annotator":
        require_own_texts(store, member, [entry.id for entry in labels.labels])
    own_labels = labels.model_copy(update={"annotator": member.name})
    return as_members_see(editing.set_labels(store, member.pool_id, own_labels))
