"""The one list of the kinds of model. The request's options, the flags and the successors all follow from it."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field, create_model

from ..items import Seed, side_by_side
from .encoder.estimator import Encoder
from .estimator import Estimator, RequestedOptions
from .finetuned.estimator import Finetuned
from .hybrid.estimator import Hybrid
from .linear import Linear
from .paper.estimator import Cnn
from .provided import Provided

_KINDS: list[type[Estimator]] = [
    Cnn,
    Linear,
    Encoder,
    Provided,
    Hybrid,
    Finetuned,
]
MODEL_KINDS = {kind.kind: kind for kind in _KINDS}


class _SeededOptions(RequestedOptions):
    kind: str = "auto"
    seed: Seed = Field(default=0, description="Seeds the weights, and the draw of the validation items.")


if TYPE_CHECKING:
    # A type checker cannot follow `create_model`. Outside a kind's own module, only these fields are read.
    class ModelOptions(_SeededOptions): ...

    class SuccessorOptions(RequestedOptions):
        kind: str = ""

else:
    ModelOptions = create_model(
        "ModelOptions",
        __base__=(_SeededOptions, *side_by_side([kind.options_type for kind in _KINDS])),
        __doc__="The scorer. Each kind uses its own options, and ignores the others.",
        kind=(Literal[("auto", *MODEL_KINDS)], Field(default="auto", description="The scorer.")),
    )
    SuccessorOptions = create_model(
        "SuccessorOptions",
        __base__=(
            RequestedOptions,
            *side_by_side([kind.traits.successor_options_type or kind.options_type for kind in _KINDS]),
        ),
        __doc__="The model that an evaluation trains on the picks.",
        kind=(
            Literal[tuple(MODEL_KINDS)],
            Field(
                default=Cnn.kind,
                description="cnn is CNN-2. When pruning or cross-validating with no successor option, and in a "
                "multi-label pool, the default is linear, which is quicker.",
            ),
        ),
    )
