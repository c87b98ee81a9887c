"""Keep a GPU busy. Launching the network's small kernels one by one would take longer than they run."""

from collections.abc import Callable

import torch


class ReplayedStep:
    """Records a training step as a CUDA graph, once for each batch size, and replays it on later batches."""

    def __init__(self, step: Callable[..., None]) -> None:
        self._step = step
        self._recordings: dict[int, tuple[torch.cuda.CUDAGraph, list[torch.Tensor]]] = {}

    def __call__(self, *batch: torch.Tensor) -> None:
        size = len(batch[0])
        if size not in self._recordings:
            self._run_and_record(size, batch)
            return
        graph, inputs = self._recordings[size]
        for recorded_input, values in zip(inputs, batch, strict=True):
            recorded_input.copy_(values, non_blocking=True)
        graph.replay()

    def _run_and_record(self, size: int, batch: tuple[torch.Tensor, ...]) -> None:
        inputs = [values.cuda() for values in batch]
        self._step(*inputs)  # Recording runs nothing, and needs the libraries to have started.
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self._step(*inputs)
        self._recordings[size] = (graph, inputs)
