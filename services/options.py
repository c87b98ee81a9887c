"""What a job may be asked for. The API, the command line and the workers share these."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from entropick.services.items import Name, Strict
from entropick.services.selection.strategies import STRATEGIES

if TYPE_CHECKING:
    StrategyName = str
else:
    StrategyName = Literal[("auto", *STRATEGIES)]

Purpose = Literal["train", "label"]
Seed = Annotated[int, Field(ge=0, le=2**63 - 1)]


class NetworkOptions(Strict):
    """The paper's network. The defaults are its values, where it gives one."""

    vocabulary_size: int = Field(default=5000, ge=1, le=100_000, description="Most frequent words kept.")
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
    kind: Literal["auto", "cnn"] = "auto"
    seed: Seed = Field(default=0, description="Seeds the weights and the validation share.")


class SelectionOptions(Strict):
    size: int = Field(ge=1, le=10**9, description="How many items to pick.")
    strategy: StrategyName = Field(
        default="auto",
        description=" ".join(f"`{name}`: {strategy.summary}" for name, strategy in STRATEGIES.items()),
    )
    purpose: Purpose | None = Field(default=None, description="Default: train if every candidate has a label.")
    model: ModelOptions | None = None
    seed: Seed = Field(default=0, description="Breaks ties, and draws the random picks.")
    exclude: list[Name] = Field(default_factory=list, description="Ids that must not be picked.")
    balance: bool | None = Field(default=None, description="An equal share for each predicted class.")
    duplicates: Literal["drop", "keep"] = "drop"
    max_share: float = Field(default=0.1, ge=0, le=1, description="mixed_entropy's share of high-entropy picks.")
