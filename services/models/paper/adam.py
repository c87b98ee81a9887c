"""Adam, through torch's function. Its class takes the same steps, but first imports a compiler, which takes seconds."""

from collections.abc import Sequence

import torch
from torch.optim.adam import adam


class Adam:
    def __init__(self, parameters: Sequence[torch.Tensor]) -> None:
        self._parameters = list(parameters)
        self._means = [torch.zeros_like(weights) for weights in parameters]
        self._mean_squares = [torch.zeros_like(weights) for weights in parameters]
        self._step_counts = [torch.zeros((), device=weights.device) for weights in parameters]

    @torch.no_grad()
    def step(self, gradients: Sequence[torch.Tensor], rate: float | torch.Tensor) -> None:
        """A step in a CUDA graph needs its rate as a tensor. The other values are torch's defaults."""
        adam(
            self._parameters,
            list(gradients),
            exp_avgs=self._means,
            exp_avg_sqs=self._mean_squares,
            max_exp_avg_sqs=[],
            state_steps=self._step_counts,
            fused=True,
            lr=rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
        )
