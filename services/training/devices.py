"""Which device trains the networks, and how a GPU is kept busy."""

import os
from collections.abc import Callable
from typing import Literal

import torch

from entropick.services.errors import UnavailableError


def resolve_device(wanted: str) -> Literal["cpu", "cuda"]:
    # The usual check starts CUDA, after which the forks that run jobs could not use it.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    if wanted != "cpu" and torch.cuda.is_available():
        return "cuda"
    if wanted == "cuda":
        detail = f"ENTROPICK_DEVICE is cuda, and torch {torch.__version__} finds no CUDA device."
        raise UnavailableError("device_unavailable", f"{detail} Install its CUDA build and a driver, or use auto.")
    return "cpu"


class Replayed:
    """A training step as a CUDA graph for each batch size. Launching its small kernels takes longer than they run."""

    def __init__(self, step: Callable[..., None]) -> None:
        self._step = step
        self._graphs: dict[int, tuple[torch.cuda.CUDAGraph, list[torch.Tensor]]] = {}

    def __call__(self, *batch: torch.Tensor) -> None:
        size = len(batch[0])
        if size in self._graphs:
            graph, inputs = self._graphs[size]
            for target, values in zip(inputs, batch, strict=True):
                target.copy_(values, non_blocking=True)
            graph.replay()
            return
        graph, inputs = self._graphs[size] = torch.cuda.CUDAGraph(), [values.cuda() for values in batch]
        self._step(*inputs)  # recording runs nothing, and needs the libraries to have started
        with torch.cuda.graph(graph):
            self._step(*inputs)
