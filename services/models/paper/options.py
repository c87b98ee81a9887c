"""The network's options, and the memory that they would take."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...items import Name, Strict
from ...limits import Limits

Pooling = Literal["auto", "local", "global"]

SCORING_BATCH = 32  # This is small enough that a batch's activations stay in the processor's cache.
# These count all copies that are alive at the peak. `benchmarks.limits` checks them against real workers.
BYTES_PER_WEIGHT = 32  # with its gradient, Adam's two moments, and the copies for storing it and for the ONNX graph
BYTES_PER_TABLE_ENTRY = 24  # in the ONNX graph's lookup tables
BYTES_PER_ACTIVATION = 24


class NetworkOptions(Strict):
    """The paper's network. The defaults are its values, where it gives one."""

    max_length: int = Field(default=200, ge=1, le=2000, description="Tokens in a padded text.")
    keep: Literal["first", "last"] = Field(default="last", description="Which words of a longer text are kept.")
    embedding_dim: int = Field(default=32, ge=1, le=300)
    filters: int = Field(default=32, ge=1, le=256)
    kernel_size: int = Field(default=3, ge=1, le=9)
    pooling: Pooling = Field(
        default="auto", description="local: max over pairs, then flatten. global: max over the text."
    )
    hidden_units: int = Field(default=64, ge=1, le=1024)
    learning_rate: float = Field(default=0.001, gt=0, le=1)
    batch_size: int = Field(default=32, ge=1, le=1024)
    epochs: int | None = Field(default=None, ge=1, le=1000, description="Default: from the number of labels.")


class Cnn1Options(NetworkOptions):
    vocabulary_size: int = Field(default=5000, ge=1, le=100_000, description="Most frequent words kept.")


class Cnn2Options(NetworkOptions):
    embedding: Name = Field(
        default="learned",
        description="learned, word2vec to train vectors on the pool's texts, or the name of a file in "
        "ENTROPICK_VECTORS_DIR.",
    )
    tune_embedding: bool = Field(default=False, description="Let training change pretrained vectors.")
    pooling: Pooling = "local"

    @model_validator(mode="after")
    def _no_other_kind_ignores_the_embedding(self) -> Self:
        # A request's options inherit this check, and they have a kind.
        if self.embedding != "learned" and getattr(self, "kind", "cnn") != "cnn":
            raise ValueError("embedding applies only to kind cnn")
        return self


def network_bytes(options: NetworkOptions, token_count: int, class_count: int) -> int:
    """Estimate the memory for training and scoring. Pooling `auto` counts as local, which is the larger."""
    filters, length = options.filters, options.max_length
    positions = 1 if options.pooling == "global" else (length + 1) // 2

    weights = options.embedding_dim * (token_count + options.kernel_size * filters)
    weights += options.hidden_units * (positions * filters + class_count)
    table_entries = token_count * options.kernel_size * filters
    activations = (options.batch_size * positions + SCORING_BATCH * length) * filters
    activations += options.batch_size * (length + class_count)
    return BYTES_PER_WEIGHT * weights + BYTES_PER_TABLE_ENTRY * table_entries + BYTES_PER_ACTIVATION * activations


def check_network_size(limits: Limits, request_field: str, options: NetworkOptions, tokens: int, classes: int) -> None:
    size = network_bytes(options, tokens, classes)
    if size > limits.max_model_bytes:
        what = f"The {request_field}'s network would take about {size} bytes"
        remedy = "Lower max_length, filters, hidden_units, vocabulary_size or batch_size, or set pooling to global."
        raise limits.refusal("max_model_bytes", what, remedy, field=request_field, size=size)
