"""What a request and a stored model say of an encoder. The API imports this, and none of the encoder's libraries."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import BaseModel, Field

from ...errors import ConflictError, Notice, quoted
from ...items import Name, Strict
from ...settings import Settings
from ...text.corpus import Corpus
from ..trained import TrainedModel

if TYPE_CHECKING:
    from .sentence_encoder import SentenceEncoder

# "plain" is mean pooling of at most 128 tokens, with no prompt, in float32. The others follow the encoder's own recipe.
Variant = Literal["plain", "float32", "int8"]
READING_SAMPLE = 200


class EncoderOptions(Strict):
    encoder: Name | None = Field(
        default=None, description="One that the operator allows. Default: the first that fits."
    )


class EncoderReference(BaseModel):
    """This stands in a model's settings. The oldest models have only the name."""

    encoder: str
    encoder_revision: str | None = None
    encoder_fingerprint: str | None = None
    encoder_variant: Variant = "plain"


def load(settings: Settings, name: str | None, variant: Variant | Literal["quickest", "simplest"]) -> "SentenceEncoder":
    from .loading import load_encoder

    return load_encoder(settings, name, variant)


def encoder_of(model: TrainedModel, settings: Settings) -> "SentenceEncoder":
    """Load the encoder that a model was trained with, or refuse."""
    if model.own_encoder:
        from .bundles import load_bundled

        return load_bundled(model.own_encoder, settings.device)
    stored = EncoderReference.model_validate(model.settings)
    encoder = load(settings, stored.encoder, stored.encoder_variant)
    if stored.encoder_fingerprint not in (None, encoder.reference.encoder_fingerprint):
        revision = f" (revision {stored.encoder_revision})" if stored.encoder_revision else ""
        raise ConflictError(
            "encoder_changed",
            f"The encoder {quoted(stored.encoder)} is no longer the one that this model was trained with{revision}. "
            "Select again for a new model, or have the operator put the earlier files back.",
        )
    return encoder


def bundle_of(model: TrainedModel, settings: Settings, *, with_graph: bool) -> dict[str, Path | bytes]:
    from .bundles import files_to_bundle

    return files_to_bundle(encoder_of(model, settings), with_graph=with_graph)


def can_read(name: str | None, corpus: Corpus, rows: np.ndarray) -> bool:
    def check() -> bool:
        texts = corpus.texts(corpus.sample(rows, READING_SAMPLE).tolist())
        return load(corpus.settings, name, "float32").can_read(texts)

    return corpus.derived(f"{name} can read", check)


def reading_warnings(name: str | None, corpus: Corpus, rows: np.ndarray) -> list[Notice]:
    if can_read(name, corpus, rows):
        return []
    detail = f"The encoder {quoted(name)} cannot read most of these texts. Use a multilingual one, or leave model out."
    return [Notice("encoder_cannot_read", detail)]
