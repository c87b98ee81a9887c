"""Torch's fused Adam without its Optimizer class, which imports the compiler: seconds at every worker's start."""

import torch
from torch.optim.adam import adam


class Adam:
    def __init__(self, parameters: list[torch.Tensor]) -> None:
        self._parameters = parameters
        self._means = [torch.zeros_like(weights) for weights in parameters]
        self._squares = [torch.zeros_like(weights) for weights in parameters]
        self._steps = [torch.zeros((), device=weights.device) for weights in parameters]

    def step(self, gradients: list[torch.Tensor], rate: torch.Tensor) -> None:
        with torch.no_grad():
            adam(
                self._parameters,
                gradients,
                self._means,
                self._squares,
                [],
                self._steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate.float() if rate.is_cuda else rate.item(),
                weight_decay=0,
                eps=1e-8,
                maximize=False,
            )
