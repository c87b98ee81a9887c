"""What a job may be asked for. The API, the command line and the workers share these."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from entropick.services.items import Name, Strict
from entropick.services.strategies.registry import STRATEGIES

if TYPE_CHECKING:
    StrategyName = str
else:
    StrategyName = Literal[("auto", *STRATEGIES)]

Purpose = Literal["train", "label"]
Size = Annotated[int, Field(ge=1, le=10**9)]
Repeats = Annotated[int, Field(ge=1, le=50, description="Times that the successor is trained for each point.")]
Seed = Annotated[int, Field(ge=0, le=2**63 - 1)]


class NetworkOptions(Strict):
    """The paper's network. The defaults are its values, where it gives one."""

    max_length: int = Field(default=200, ge=1, le=2000, description="Tokens in a padded text.")
    keep: Literal["first", "last"] = Field(default="last", description="Which words of a longer text are kept.")
    embedding_dim: int = Field(default=32, ge=1, le=300)
    filters: int = Field(default=32, ge=1, le=256)
    kernel_size: int = Field(default=3, ge=1, le=9)
    pooling: Literal["auto", "local", "global"] = Field(
        default="auto", description="local: max over pairs, then flatten. global: max over the text."
    )
    hidden_units: int = Field(default=64, ge=1, le=1024)
    learning_rate: float = Field(default=0.001, gt=0, le=1)
    batch_size: int = Field(default=32, ge=1, le=1024)
    epochs: int | None = Field(default=None, ge=1, le=1000, description="Default: from the number of labels.")


class ModelOptions(NetworkOptions):
    kind: Literal["auto", "cnn", "linear", "encoder", "provided"] = Field(default="auto", description="The scorer.")
    encoder: Name | None = Field(default=None, description="One that the operator allows. Default: the first.")
    ngrams: bool | None = Field(default=None, description="linear: character n-grams. Default: where they help.")
    vocabulary_size: int = Field(default=5000, ge=1, le=100_000, description="Most frequent words kept.")
    seed: Seed = Field(default=0, description="Seeds the weights and the validation share.")


class SuccessorOptions(NetworkOptions):
    """The model that an evaluation trains on the picks."""

    kind: Literal["cnn", "linear", "encoder"] = Field(default="cnn", description="cnn is CNN-2. linear is quicker.")
    encoder: Name | None = Field(default=None, description="One that the operator allows. Default: the first.")
    embedding: Name = Field(default="learned", description="learned, word2vec, or an installed vector file's name.")
    tune_embedding: bool = Field(default=False, description="Let training change pretrained vectors.")
    pooling: Literal["auto", "local", "global"] = "local"


class SelectionOptions(Strict):
    size: Size = Field(description="How many items to pick.")
    strategy: StrategyName = Field(
        default="auto",
        description=" ".join(f"`{name}`: {strategy.summary}" for name, strategy in STRATEGIES.items()),
    )
    purpose: Purpose | None = Field(default=None, description="Default: train if every candidate has a label.")
    model: ModelOptions | None = None
    seed: Seed = Field(default=0, description="Breaks ties, and draws the random picks.")
    exclude: list[Name] = Field(default_factory=list, fail_fast=True, description="Ids that must not be picked.")
    balance: bool | None = Field(default=None, description="An equal share for each predicted class.")
    duplicates: Literal["drop", "keep"] = "drop"
    max_share: float = Field(default=0.1, ge=0, le=1, description="mixed_entropy's share of high-entropy picks.")
    reserve_seconds: float | None = Field(
        default=None, gt=0, le=30 * 86400, description="Hold the picks this long, so that no other selection gets them."
    )
    evaluate: bool = Field(default=False, description="Also compare these picks with random ones. Needs their labels.")
    successor: SuccessorOptions = Field(default_factory=SuccessorOptions, description="With evaluate.")
    repeats: Repeats = 5


class EvaluationOptions(Strict):
    strategies: list[StrategyName] | None = Field(
        default=None, max_length=20, description="random is always included. Default: auto and the paper's."
    )
    sizes: list[Size] | None = Field(
        default=None, min_length=1, max_length=30, description="Numbers of picks. Default: to suit the pool."
    )
    repeats: Repeats = 5
    purpose: Purpose | None = Field(default=None, description="Default: train if every candidate has a label.")
    model: ModelOptions | None = None
    successor: SuccessorOptions = Field(default_factory=SuccessorOptions)
    seed: Seed = Field(default=0, description="Draws the splits, the random picks and the successor's weights.")
    balance: bool | None = Field(default=None, description="As in a selection. The random baseline ignores it.")
    duplicates: Literal["drop", "keep"] = "drop"
    max_share: float = Field(default=0.1, ge=0, le=1, description="mixed_entropy's share of high-entropy picks.")
    simulate: bool = Field(default=False, description="Split the labeled items 40/10/50, and work on those alone.")
    round_size: Size | None = Field(
        default=None, description="Purpose label: picks a round. Default: 50, or a twentieth of the largest size."
    )
    initial_labels: int | None = Field(
        default=None, ge=0, description="Start from only this many of the train items. Default: all of them."
    )


class AuditOptions(Strict):
    size: Size = Field(default=10_000, description="How many items to list, the likeliest to be wrong first.")
    model: ModelOptions | None = None
