"""The options of kind `finetuned`."""

from pydantic import Field

from ..encoder.reference import EncoderOptions


class FinetunedOptions(EncoderOptions):
    epochs: int | None = Field(default=None, ge=1, le=1000, description="Default: 3 to 10, by the number of labels.")
    learning_rate: float = Field(default=1e-4, gt=0, le=1)
    batch_size: int = Field(default=16, ge=1, le=1024)
