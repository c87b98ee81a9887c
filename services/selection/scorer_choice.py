"""Which scorer a request gets."""

from dataclasses import dataclass

import numpy as np

from entropick.services.errors import InvalidError
from entropick.services.footprint import check_linear_size, check_network_size, network_bytes
from entropick.services.items import Split
from entropick.services.options import ModelOptions
from entropick.services.settings import Settings
from entropick.services.store.snapshots import Snapshot
from entropick.services.text import encoders

# An encoder is worth its time while labels are few, and while the pool takes minutes and not hours to embed.
ENCODER_LABELS, ENCODER_ITEMS = 2000, 50_000


@dataclass(frozen=True)
class ScorerChoice:
    options: ModelOptions  # with its kind settled
    reason: str
    brought_probabilities: bool = False
    brought_embeddings: bool = False
    optional_encoder: bool = False  # gives way to linear if it cannot be loaded, or cannot read the texts

    @property
    def embeds(self) -> bool:
        return self.options.kind == "encoder" or self.brought_embeddings


def choose_scorer(
    snapshot: Snapshot, rows: np.ndarray, asked: ModelOptions | None, settings: Settings, *, cnn_by_default: bool
) -> ScorerChoice:
    """`rows` are the ones to be scored."""
    options, train = asked or ModelOptions(), snapshot.rows(Split.TRAIN)
    kind = "encoder" if options.kind == "auto" and options.encoder else options.kind
    used = np.r_[rows, train, snapshot.rows(Split.VALIDATION)]
    probabilities = bool(len(rows) and snapshot.brought["probabilities"][rows].all())
    embeddings = bool(len(used) and snapshot.brought["embedding"][used].all())
    reason, optional = f"The request named the {kind} scorer.", False
    if kind == "auto":
        if cnn_by_default:
            kind, reason = "cnn", "Its scorer is CNN-1, as in the paper."
        elif probabilities or embeddings:
            kind, reason = (
                "provided",
                f"The items' own {'probabilities' if probabilities else 'embeddings'} score them.",
            )
        elif encoders.allowed(settings) and len(train) < ENCODER_LABELS and len(used) <= ENCODER_ITEMS:
            kind, reason, optional = "encoder", "The encoder scores, because it needs the fewest labels.", True
        else:
            kind, reason = "linear", "The linear scorer is quick, and needs no pretrained model."
    if kind == "provided" and len(rows) and not (probabilities or embeddings):
        lacking = [
            int((~snapshot.brought[name][part]).sum()) for name, part in (("probabilities", rows), ("embedding", used))
        ]
        raise InvalidError(
            "vectors_missing",
            f"Kind provided needs probabilities on every candidate, or an embedding on every item. {lacking[0]} "
            f"candidates have no probabilities, and {lacking[1]} items have no embedding.",
        )
    if kind == "cnn":
        check_network_size(settings, "model", network_bytes(options, options.vocabulary_size, len(snapshot.classes)))
    if kind == "provided" and embeddings and not probabilities:
        check_linear_size(settings, snapshot.pool.vector_shapes["embedding"], len(snapshot.classes))
    encoder = encoders.resolve(settings, options.encoder) if kind == "encoder" else None
    options = options.model_copy(update={"kind": kind, "encoder": encoder})
    return ScorerChoice(
        options, reason, kind == "provided" and probabilities, kind == "provided" and embeddings, optional
    )
