"""What an encoder's ONNX graph may ask for, beside the tokens."""

from collections.abc import Callable

import numpy as np

from .allowed import UnusableEncoderError
from .files import EncoderFiles
from .recipe import read_json

# Each is made from the tokens, (texts, length) with no padding, and has their shape.
INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": lambda tokens: tokens,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda tokens: np.tile(np.arange(tokens.shape[1], dtype=tokens.dtype), (len(tokens), 1)),
}
# A model type with one of these in its name counts positions from the padding token's id, and not from 0.
OFFSET_POSITIONS = ("roberta", "camembert", "mpnet", "longformer")


def require_known_inputs(files: EncoderFiles) -> None:
    for name in files.outline.inputs:
        if name not in INPUTS:
            raise UnusableEncoderError(f"its ONNX graph needs the input {name}, which is not supported")
    if "position_ids" in files.outline.inputs:
        model_type = read_json(files.folder / "config.json").get("model_type", "")
        if any(family in model_type for family in OFFSET_POSITIONS):
            raise UnusableEncoderError(f"its ONNX graph needs position_ids, which are not supported for {model_type}")
