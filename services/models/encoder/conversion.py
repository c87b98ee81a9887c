"""From a torch model to an ONNX graph. Run as a program, this converts the encoder in a folder."""

import sys
import warnings
from pathlib import Path
from typing import IO

import torch
from torch import nn
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding
from transformers.utils import logging


def load_transformer(folder: Path) -> nn.Module:
    """Only safetensors are read, and none of the repository's own code is run."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    loader = AutoModelForTextEncoding if AutoConfig.from_pretrained(folder).is_encoder_decoder else AutoModel
    return loader.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, attn_implementation="eager"
    )


class _TokenStates(nn.Module):
    def __init__(self, transformer: nn.Module) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        return self.transformer(input_ids=input_ids).last_hidden_state


def export_graph(module: nn.Module, target: str | IO[bytes]) -> None:
    """The graph takes `input_ids` of (texts, length), with no padding."""
    example = torch.full((2, 8), 5)
    axes = {"input_ids": {0: "texts", 1: "length"}, "output": {0: "texts"}}
    # The newer exporter needs onnxscript, and takes several times as long.
    with warnings.catch_warnings(action="ignore"):
        names = {"input_names": ["input_ids"], "output_names": ["output"], "dynamic_axes": axes}
        torch.onnx.export(module.cpu().eval(), (example,), target, dynamo=False, opset_version=17, **names)  # type: ignore[arg-type]


if __name__ == "__main__":
    export_graph(_TokenStates(load_transformer(Path(sys.argv[1]))), sys.argv[2])
