"""What a request and a stored model say of an encoder."""

from typing import Literal

from pydantic import BaseModel, Field

from ...items import Name, Strict

# "plain" is mean pooling of at most 128 tokens, with no prompt, in float32. The others follow the encoder's own recipe.
Variant = Literal["plain", "float32", "int8"]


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
